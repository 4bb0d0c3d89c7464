#include "report.h"

#include "quote.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *report_source_name(enum source source)
{
	static const char *const names[] = {
		[SOURCE_UNKNOWN] = "unknown", [SOURCE_METRIC] = "metric",      [SOURCE_REGION] = "marked region",
		[SOURCE_WALL] = "wall time",  [SOURCE_TASK] = "time per task", [SOURCE_RATE] = "metric",
	};
	return names[source];
}

double report_value(enum source source, double value)
{
	return source == SOURCE_RATE ? 1 / value : value;
}

char *report_figure(enum source source, double value)
{
	if (source == SOURCE_METRIC || source == SOURCE_RATE)
		return format_text("%.4g", report_value(source, value));
	if (value < 1e-3)
		return format_text("%.4g us", 1e6 * value);
	return value < 1 ? format_text("%.4g ms", 1e3 * value) : format_text("%.4g s", value);
}

char *report_title(const struct report *report)
{
	char *title = format_text("%s", report->command[0]);
	for (char *const *word = report->command + 1; *word; word++) {
		char *longer = format_text("%s %s", title, *word);
		free(title);
		title = longer;
	}
	return title;
}

static char *advise_change(const struct search *search)
{
	const struct record *record = &search->record;
	char *setting = setting_describe(search->space, &record->candidates[search->choice].setting, false), *advice;
	if (search->verdict == VERDICT_CONFIRMED) {
		int runs = record_summary(record, search->choice, PHASE_CONFIRM).count;
		advice = format_text("Use %s: %.2fx as fast as the default. The gain held in %d fresh run%s of each.",
				     setting, record_speed_up(record, search->choice, PHASES_TIMED), runs,
				     runs == 1 ? "" : "s");
	} else if (!record_is_sound(record, DEFAULT_CANDIDATE)) {
		advice = format_text("Use %s: the default failed, and this is the best of the rest.", setting);
	} else {
		advice = format_text("Try %s: it looks %.2fx as fast as the default, but that is not confirmed.",
				     setting, record_speed_up(record, search->choice, PHASES_TIMED));
	}
	free(setting);
	return advice;
}

char *report_advice(const struct report *report)
{
	const struct search *search = report->search;
	int tried, *ranking = record_ranking(&search->record, &tried);
	free(ranking);
	switch (search->verdict) {
	case VERDICT_NONE:
		return format_text("No advice: no trial succeeded.");
	case VERDICT_DEFAULT:
		if (tried == 1)
			return format_text("Keep the default: no other setting was tried.");
		return format_text("Keep the default: no setting beats it by more than the noise.");
	case VERDICT_REFUTED:
		return format_text("Keep the default: the best other setting did not beat it again in fresh runs.");
	default:
		return advise_change(search);
	}
}

static const char *shown_value(const struct space *space, const struct setting *setting, int parameter)
{
	const char *value = setting_value(space, setting, parameter);
	return value ? value : "(unset)";
}

static int column_width(const struct space *space, int parameter)
{
	size_t width = strlen(space->parameters[parameter].label);
	for (struct setting setting = {0}; setting.choice[parameter] < space->parameters[parameter].count;
	     setting.choice[parameter]++) {
		size_t length = strlen(shown_value(space, &setting, parameter));
		width = length > width ? length : width;
	}
	return (int)width;
}

static void print_figures(FILE *out, const struct report *report, int candidate)
{
	const struct record *record = &report->search->record;
	struct summary summary = record_summary(record, candidate, PHASES_TIMED);
	char *median = report_figure(report->source, summary.median);
	fprintf(out, "%10s  ", median);
	free(median);
	if (summary.count > 1)
		fprintf(out, "%5.1f%%", 100 * (summary.highest - summary.lowest) / summary.median);
	else
		fprintf(out, "%6s", "-");
	fprintf(out, "  %4d", summary.count);
	if (record_is_sound(record, DEFAULT_CANDIDATE))
		fprintf(out, "  %7.2fx", record_speed_up(record, candidate, PHASES_TIMED));
	else
		fprintf(out, "  %8s", "-");
}

/* Why a row that looks faster than the choice is not it. */
static const char *remark_on(const struct search *search, int candidate)
{
	const struct record *record = &search->record;
	if (!record_is_sound(record, candidate) || search->verdict == VERDICT_NONE ||
	    !(record_summary(record, candidate, PHASES_TIMED).median <
	      record_summary(record, search->choice, PHASES_TIMED).median))
		return "";
	return search->verdict == VERDICT_REFUTED ? "  (not confirmed)" : "  (ties with *)";
}

static void print_row(FILE *out, const struct report *report, int index)
{
	const struct search *search = report->search;
	const struct candidate *candidate = &search->record.candidates[index];
	fputs(search->verdict != VERDICT_NONE && index == search->choice ? "* " : "  ", out);
	for (int i = 0; i < search->space->count; i++)
		fprintf(out, "%-*s  ", column_width(search->space, i),
			shown_value(search->space, &candidate->setting, i));
	if (candidate->fault < 0)
		print_figures(out, report, index);
	else
		fputs(search->record.trials[candidate->fault].problem, out);
	fprintf(out, "%s%s\n", index == DEFAULT_CANDIDATE ? "  (default)" : "", remark_on(search, index));
}

static void print_rows(FILE *out, const struct report *report)
{
	const struct search *search = report->search;
	int count, *ranking = record_ranking(&search->record, &count);
	if (count) {
		fputs("  ", out);
		for (int i = 0; i < search->space->count; i++)
			fprintf(out, "%-*s  ", column_width(search->space, i), search->space->parameters[i].label);
		fprintf(out, "%10s  %6s  %4s  %8s\n", "median", "spread", "runs", "speed-up");
		for (int i = 0; i < count; i++)
			print_row(out, report, ranking[i]);
		fputc('\n', out);
	}
	free(ranking);
}

void report_table(FILE *out, const struct report *report)
{
	const struct search *search = report->search;
	print_rows(out, report);
	if (search->verdict != VERDICT_NONE)
		fprintf(out, "Figure: %s, %s is better. %d trials in %.1f s; noise %.1f%%.\n",
			report_source_name(report->source), report->source == SOURCE_RATE ? "higher" : "lower",
			search->record.trial_count, search->spent, 100 * record_noise(&search->record));
	char *advice = report_advice(report);
	fprintf(out, "%s\n", advice);
	free(advice);
}

/* Only what the trials had in their environment: even StarPU's default, once exported, overrides the program's own. */
void report_env(FILE *out, const struct report *report)
{
	const struct search *search = report->search;
	if (search->verdict == VERDICT_NONE)
		return;
	const struct setting *setting = &search->record.candidates[search->choice].setting;
	for (int i = 0; i < search->space->count; i++) {
		const struct parameter *parameter = &search->space->parameters[i];
		if (!setting->choice[i] && !parameter->inherited)
			continue;
		fprintf(out, "export %s=", parameter->name);
		quote_shell(out, setting_value(search->space, setting, i));
		fputc('\n', out);
	}
}
