#include "quote.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>

static void put_number(FILE *out, const char *key, double value)
{
	if (isfinite(value))
		fprintf(out, ", \"%s\": %.9g", key, value);
	else
		fprintf(out, ", \"%s\": null", key);
}

static void put_text(FILE *out, const char *key, const char *text)
{
	fprintf(out, ", \"%s\": ", key);
	quote_json(out, text);
}

static void put_setting(FILE *out, const struct search *search, int candidate)
{
	for (int i = 0; i < search->space->count; i++) {
		fprintf(out, "%s\"%s\": ", i ? ", " : "{", search->space->parameters[i].name);
		quote_json(out, setting_value(search->space, &search->record.candidates[candidate].setting, i));
	}
	fputc('}', out);
}

static void put_candidates(FILE *out, const struct search *search, enum source source)
{
	const struct record *record = &search->record;
	int count, *ranking = record_ranking(record, &count);
	for (int i = 0; i < count; i++) {
		struct summary summary = record_summary(record, ranking[i], PHASES_TIMED);
		int fault = record->candidates[ranking[i]].fault;
		fprintf(out, "%s\n    {\"setting\": ", i ? "," : "");
		put_setting(out, search, ranking[i]);
		put_number(out, "runs", summary.count);
		put_number(out, "median", report_value(source, summary.median));
		put_number(out, "lowest",
			   fmin(report_value(source, summary.lowest), report_value(source, summary.highest)));
		put_number(out, "highest",
			   fmax(report_value(source, summary.lowest), report_value(source, summary.highest)));
		put_number(out, "speed_up", record_speed_up(record, ranking[i], PHASES_TIMED));
		put_text(out, "problem", fault < 0 ? NULL : record->trials[fault].problem);
		fputc('}', out);
	}
	free(ranking);
}

static void put_trials(FILE *out, const struct search *search, enum source source)
{
	static const char *const phases[] = {
		[PHASE_WARM_UP] = "warm-up", [PHASE_SEARCH] = "search", [PHASE_CONFIRM] = "confirm"};
	static const char *const outcomes[] = {[TRIAL_OK] = "ok",
					       [TRIAL_FAILED] = "failed",
					       [TRIAL_SHORT] = "fewer-workers",
					       [TRIAL_STOPPED] = "stopped"};
	for (int i = 0; i < search->record.trial_count; i++) {
		const struct trial *trial = &search->record.trials[i];
		fprintf(out, "%s\n    {\"setting\": ", i ? "," : "");
		put_setting(out, search, trial->candidate);
		put_text(out, "phase", phases[trial->phase]);
		put_text(out, "outcome", outcomes[trial->outcome]);
		put_number(out, "value", trial->outcome == TRIAL_OK ? report_value(source, trial->value) : NAN);
		put_number(out, "wall_seconds", trial->wall_seconds);
		put_number(out, "cpu_workers", trial->workers.cpu < 0 ? NAN : (double)trial->workers.cpu);
		put_number(out, "cuda_workers", trial->workers.cuda < 0 ? NAN : (double)trial->workers.cuda);
		put_text(out, "problem", trial->problem);
		put_text(out, "output", trial->output);
		fputc('}', out);
	}
}

void report_json(FILE *out, const struct report *report)
{
	static const char *const verdicts[] = {
		[VERDICT_NONE] = "none",	   [VERDICT_DEFAULT] = "default",
		[VERDICT_REFUTED] = "refuted",	   [VERDICT_UNCONFIRMED] = "unconfirmed",
		[VERDICT_CONFIRMED] = "confirmed",
	};
	const struct search *search = report->search;
	fputs("{\n  \"command\": [", out);
	for (char *const *word = report->command; *word; word++) {
		fputs(word == report->command ? "" : ", ", out);
		quote_json(out, *word);
	}
	fprintf(out, "],\n  \"cores\": %d, \"gpus\": %d", search->space->machine.cores, search->space->machine.gpus);
	put_text(out, "figure", report_source_name(report->source));
	put_text(out, "better", report->source == SOURCE_RATE ? "higher" : "lower");
	put_number(out, "noise", record_noise(&search->record));
	put_number(out, "seconds", search->spent);
	fprintf(out, ", \"complete\": %s,\n  \"choice\": ", search->cut_short ? "false" : "true");
	if (search->verdict == VERDICT_NONE)
		fputs("null", out);
	else
		put_setting(out, search, search->choice);
	char *advice = report_advice(report);
	put_text(out, "verdict", verdicts[search->verdict]);
	put_text(out, "advice", advice);
	free(advice);
	fputs(",\n  \"settings\": [", out);
	put_candidates(out, search, report->source);
	fputs("\n  ],\n  \"trials\": [", out);
	put_trials(out, search, report->source);
	fputs("\n  ]\n}\n", out);
}
