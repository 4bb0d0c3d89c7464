#include "runner.h"

#include "util.h"
#include "workspace.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_OVERRIDES = MAX_PARAMETERS + 4 };

/* Without --timeout, a run may take this many times the first good one, and at least this many seconds. */
static const double TIMEOUT_FACTOR = 5, MIN_TIMEOUT = 10;

struct observation {
	const regex_t *metric;
	char *captured; /* by the metric's last match */
	double region_seconds;
	struct workers workers;
};

static void match_metric(const char *line, void *context)
{
	struct observation *seen = context;
	regmatch_t matches[2];
	size_t group = seen->metric->re_nsub ? 1 : 0;
	for (int flags = 0; !regexec(seen->metric, line, 2, matches, flags) && matches[0].rm_eo; flags = REG_NOTBOL) {
		if (matches[group].rm_so >= 0) {
			free(seen->captured);
			seen->captured = format_text("%.*s", matches[group].rm_eo - matches[group].rm_so,
						     line + matches[group].rm_so);
		}
		line += matches[0].rm_eo;
	}
}

/* Several processes, such as MPI ranks, may have written to the file; the slowest sets the pace. */
static void read_library_report(const char *path, struct observation *seen)
{
	FILE *file = fopen(path, "re");
	if (!file)
		return;
	for (char line[128]; fgets(line, sizeof line, file);) {
		line[strcspn(line, "\n")] = '\0';
		const char *text = value_after(line, "region_seconds");
		double seconds;
		if (text && parse_positive(text, &seconds))
			seen->region_seconds = fmax(seen->region_seconds, seconds);
		workers_read_line(&seen->workers, line);
	}
	fclose(file);
	unlink(path);
}

/* Sets the trial's value, or returns why there is none. */
static char *take_figure(struct runner *runner, const struct observation *seen, struct trial *trial)
{
	if (runner->metric) {
		if (!seen->captured)
			return format_text("no line of its output matches --metric");
		if (!parse_positive(seen->captured, &trial->value))
			return format_text("--metric captured '%.40s', which is not a number above zero",
					   seen->captured);
		if (runner->source == SOURCE_RATE)
			trial->value = 1 / trial->value;
		return NULL;
	}
	if (runner->source == SOURCE_UNKNOWN)
		runner->source = seen->region_seconds > 0 ? SOURCE_REGION : SOURCE_WALL;
	trial->value = runner->source == SOURCE_REGION ? seen->region_seconds : trial->wall_seconds;
	return trial->value > 0 ? NULL : format_text("it marked no region, unlike earlier runs");
}

static const struct setting *setting_of(const struct search *search, const struct trial *trial)
{
	return &search->record.candidates[trial->candidate].setting;
}

/* The workers that a setting asks for by name, with zero where it leaves the number to StarPU. */
static struct workers asked_workers(const struct search *search, const struct setting *setting)
{
	const struct space *space = search->space;
	int gpus = space->machine.gpus;
	/* The program itself may use fewer GPUs than there are, and the default's run shows that. */
	int usual_per_gpu = setting_number(space, &(struct setting){0}, "STARPU_NWORKER_PER_CUDA", 1);
	int usual_cuda = search->record.trial_count ? search->record.trials[0].workers.cuda : -1;
	if (usual_cuda >= 0 && usual_per_gpu > 0)
		gpus = (usual_cuda + usual_per_gpu - 1) / usual_per_gpu;
	gpus = setting_number(space, setting, "STARPU_NCUDA", gpus);
	double cuda = (double)gpus * setting_number(space, setting, "STARPU_NWORKER_PER_CUDA", 1);
	return (struct workers){setting_number(space, setting, "STARPU_NCPU", 0), (int)fmin(cuda, INT_MAX)};
}

static bool same_request(const struct search *search, const struct trial *left, const struct trial *right)
{
	static const char *const names[] = {"STARPU_NCPU", "STARPU_NCUDA", "STARPU_NWORKER_PER_CUDA",
					    "STARPU_CUDA_THREAD_PER_WORKER"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (setting_number(search->space, setting_of(search, left), names[i], -1) !=
		    setting_number(search->space, setting_of(search, right), names[i], -1))
			return false;
	return true;
}

/* For a program that does not report its workers: those of an earlier trial that asked the same, or of a probe. */
static void find_workers(const struct search *search, struct trial *trial, char *const *overrides, double seconds)
{
	if (same_request(search, trial, &(struct trial){.candidate = DEFAULT_CANDIDATE})) {
		trial->workers = search->space->machine.workers;
		return;
	}
	for (int i = 0; i < search->record.trial_count; i++) {
		const struct trial *earlier = &search->record.trials[i];
		if (earlier->workers.cpu >= 0 && same_request(search, trial, earlier)) {
			trial->workers = earlier->workers;
			return;
		}
	}
	struct machine machine;
	struct process_result result;
	if (machine_probe(&machine, overrides, seconds, &result))
		trial->workers = machine.workers;
	trial->wall_seconds += result.seconds;
}

/* A shortfall that the default has too is not the setting's fault. */
static char *find_shortfall(const struct search *search, const struct trial *trial)
{
	struct workers asked = asked_workers(search, setting_of(search, trial)), got = trial->workers;
	struct workers usual = asked_workers(search, &(struct setting){0});
	if (asked.cuda != usual.cuda && got.cuda >= 0 && got.cuda < asked.cuda)
		return format_text("StarPU gave %d of the %d CUDA workers asked for", got.cuda, asked.cuda);
	if (asked.cpu != usual.cpu && got.cpu >= 0 && got.cpu < asked.cpu)
		return format_text("StarPU gave %d of the %d CPU workers asked for", got.cpu, asked.cpu);
	return NULL;
}

static double timeout_of(const struct runner *runner, const struct search *search)
{
	if (runner->timeout > 0)
		return runner->timeout;
	for (int i = 0; i < search->record.trial_count; i++)
		if (search->record.trials[i].outcome == TRIAL_OK)
			return fmax(MIN_TIMEOUT, TIMEOUT_FACTOR * search->record.trials[i].wall_seconds);
	return INFINITY;
}

static void run_and_judge(struct runner *runner, const struct search *search, struct trial *trial, double seconds,
			  char *const *overrides, const char *report)
{
	double timeout = timeout_of(runner, search);
	struct observation seen = {.metric = runner->metric, .workers = {-1, -1}};
	struct process_request request = {runner->command, overrides, fmin(timeout, seconds),
					  runner->metric ? match_metric : NULL, &seen};
	struct process_result result;
	process_run(&request, &result);
	read_library_report(report, &seen);
	trial->wall_seconds = result.seconds;
	trial->workers = seen.workers;
	trial->problem = process_failure(&result);
	if (!trial->problem)
		trial->problem = take_figure(runner, &seen, trial);
	free(seen.captured);

	if (trial->problem) {
		bool out_of_budget = result.end == PROCESS_TIMED_OUT && seconds < timeout;
		bool stopped = out_of_budget || result.end == PROCESS_INTERRUPTED || result.end == PROCESS_NOT_STARTED;
		trial->outcome = stopped ? TRIAL_STOPPED : TRIAL_FAILED;
		trial->output = format_text("%s", result.tail);
		return;
	}
	if (trial->workers.cpu < 0)
		find_workers(search, trial, overrides, seconds - result.seconds);
	trial->problem = find_shortfall(search, trial);
	trial->outcome = trial->problem ? TRIAL_SHORT : TRIAL_OK;
}

void runner_measure(struct runner *runner, const struct search *search, struct trial *trial, double seconds)
{
	const struct space *space = search->space;
	char *models = workspace_models(runner->workspace, trial->candidate, space->machine.bus_folder);
	if (!models) {
		trial->outcome = TRIAL_STOPPED;
		trial->problem = format_text("cannot write in %s: %s", runner->workspace, strerror(errno));
		return;
	}
	char *report = format_text("%s/report", runner->workspace), *overrides[MAX_OVERRIDES] = {0};
	int count = 0;
	for (int i = 0; i < space->count; i++)
		if (setting_of(search, trial)->choice[i])
			overrides[count++] = format_text("%s=%s", space->parameters[i].name,
							 setting_value(space, setting_of(search, trial), i));
	overrides[count++] = format_text("STARPU_PERF_MODEL_DIR=%s", models);
	overrides[count++] = format_text("STARSPEC_TUNE_FILE=%s", report);
	overrides[count++] = workspace_home(runner->workspace);

	run_and_judge(runner, search, trial, seconds, overrides, report);
	while (count)
		free(overrides[--count]);
	free(report);
	free(models);
}
