/*
 * Holds starspec-tune's choice against an exhaustive sweep of the same settings.
 *
 * The tuner runs as it does for a user, with a process for each trial. The sweep restarts StarPU inside one process
 * instead, which spares it the loading of CUDA. The best of many noisy figures is flattered, so the sweep's leaders,
 * the choice and the default are then timed again, in turns, and only those last figures are compared.
 */
#include "bench.h"
#include "tools/tune/tune.h"
#include "tools/tune/util.h"
#include "tools/tune/workspace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SWEEP_ROUNDS = 3, FINAL_ROUNDS = 5, LEADERS = 3, MAX_ARGUMENTS = 8 };

static struct benchmark {
	const char *name;
	char *arguments[MAX_ARGUMENTS];
	double speed_up; /* the target, if there is one */
} benchmarks[] = {
	{"1024", {"starspec-tune", "--fft", "1024"}, 0},
	{"65536", {"starspec-tune", "--fft", "65536"}, 1.8},
	{"1048576", {"starspec-tune", "--fft", "1048576"}, 0},
	{"128x128x128x2", {"starspec-tune", "--fft", "128x128x128", "--batch", "2"}, 0},
};

struct sweep {
	const struct space *space;
	const struct workload *workload;
	char *workspace;
	struct record record;
};

static bool apply_setting(const struct sweep *sweep, int candidate)
{
	const struct space *space = sweep->space;
	char *models = workspace_models(sweep->workspace, candidate, space->machine.bus_folder);
	bool applied = models && !setenv("STARPU_PERF_MODEL_DIR", models, 1);
	free(models);
	for (int i = 0; applied && i < space->count; i++)
		applied = !setenv(space->parameters[i].name,
				  setting_value(space, &sweep->record.candidates[candidate].setting, i), 1);
	return applied;
}

static bool time_candidate(struct sweep *sweep, int candidate, enum phase phase)
{
	struct trial trial = {.candidate = candidate, .phase = phase};
	if (process_interruption() || !apply_setting(sweep, candidate) ||
	    !workload_measure(sweep->workload, &trial.value))
		return false;
	record_trial(&sweep->record, &trial);
	return true;
}

static bool sweep_all(struct sweep *sweep)
{
	/* Listed first, since a trial changes the environment that space_allows() reads. */
	struct setting setting = {0};
	do
		if (space_allows(sweep->space, &setting))
			record_candidate(&sweep->record, &setting);
	while (space_next(sweep->space, &setting, 0, sweep->space->count));
	for (int round = 1; round <= SWEEP_ROUNDS; round++) {
		double start = clock_seconds();
		for (int candidate = 0; candidate < sweep->record.candidate_count; candidate++)
			if (!time_candidate(sweep, candidate, PHASE_SEARCH))
				return false;
		printf("  round %d of %d of the sweep took %.0f s\n", round, SWEEP_ROUNDS, clock_seconds() - start);
	}
	return true;
}

static double final_figure(const struct sweep *sweep, int candidate)
{
	return record_summary(&sweep->record, candidate, PHASE_CONFIRM).median;
}

/* Returns the fastest of the finalists, or -1 after a failure. */
static int run_final(struct sweep *sweep, int choice)
{
	int count, *ranking = record_ranking(&sweep->record, &count), best = -1;
	for (int round = 0; round < FINAL_ROUNDS; round++)
		for (int i = 0; i < count; i++) {
			if (i >= LEADERS && ranking[i] != choice && ranking[i] != DEFAULT_CANDIDATE)
				continue;
			if (!time_candidate(sweep, ranking[i], PHASE_CONFIRM)) {
				free(ranking);
				return -1;
			}
			if (round == FINAL_ROUNDS - 1 &&
			    (best < 0 || final_figure(sweep, ranking[i]) < final_figure(sweep, best)))
				best = ranking[i];
		}
	free(ranking);
	return best;
}

static void print_finalist(const struct sweep *sweep, const char *role, int candidate)
{
	char *setting = setting_describe(sweep->space, &sweep->record.candidates[candidate].setting, true);
	printf("  %s: %s\n", role, setting);
	free(setting);
}

static bool compare(struct sweep *sweep, const struct search *search, const struct benchmark *benchmark)
{
	if (!sweep_all(sweep))
		return false;
	int sweep_trials = sweep->record.trial_count;
	int choice = record_candidate(&sweep->record, &search->record.candidates[search->choice].setting);
	int best = run_final(sweep, choice);
	if (best < 0)
		return false;
	print_finalist(sweep, "the tuner's choice", choice);
	print_finalist(sweep, "the sweep's best", best);
	char *name = format_text("tuned %s", benchmark->name);
	bench_report_limit(name, search->record.trial_count, "trials", sweep_trials / 3.0);
	double seconds = final_figure(sweep, choice);
	bench_report(name, seconds, "best of a sweep", final_figure(sweep, best), 1 / 1.05);
	bench_report(name, seconds, "default settings", final_figure(sweep, DEFAULT_CANDIDATE), benchmark->speed_up);
	free(name);
	return true;
}

static bool tune_and_compare(struct benchmark *benchmark, const struct options *options, int argc)
{
	struct tuning tuning;
	bool done = !tune_run(&tuning, options, argc, benchmark->arguments) && tuning.search.verdict != VERDICT_NONE;
	if (done) {
		printf("  the tuner ran %d trials in %.0f s\n", tuning.search.record.trial_count, tuning.search.spent);
		struct sweep sweep = {
			.space = &tuning.space, .workload = &options->workload, .workspace = workspace_create()};
		/* The environment keeps the string. */
		done = sweep.workspace && !putenv(workspace_home(sweep.workspace)) &&
		       compare(&sweep, &tuning.search, benchmark);
		record_free(&sweep.record);
		if (sweep.workspace)
			workspace_remove(sweep.workspace);
	}
	tune_free(&tuning);
	return done;
}

/* In a child, so that each tuner starts from a process that has touched neither CUDA nor the environment. */
static bool run_benchmark(struct benchmark *benchmark)
{
	printf("%s\n", benchmark->name);
	int status;
	pid_t child = fork();
	if (child)
		return child > 0 && waitpid(child, &status, 0) == child && status == 0;

	int argc = 0;
	while (benchmark->arguments[argc])
		argc++;
	struct options options;
	bool done = !process_catch_signals() &&
		    options_parse(&options, argc, benchmark->arguments) == OPTIONS_PROCEED &&
		    tune_and_compare(benchmark, &options, argc);
	exit(!done);
}

static bool has_gpu(void)
{
	struct machine machine;
	struct process_result result;
	return machine_probe(&machine, NULL, INFINITY, &result) && machine.gpus;
}

int main(int argc, char **argv)
{
	tune_serve_child(argc, argv);
	setvbuf(stdout, NULL, _IOLBF, 0);
	/* Resident data: CPU workers would only take the cores from the GPU's threads. */
	MUST(setenv("STARPU_NCPU", "0", 0));
	if (!has_gpu()) {
		puts("skipped: there is no GPU");
		return 77;
	}
	int chosen = 0, failed = 0;
	for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
		if (argc == 1 || (argc == 2 && !strcmp(argv[1], benchmarks[i].name))) {
			chosen++;
			failed += !run_benchmark(&benchmarks[i]);
		}
	if (!chosen) {
		fputs("Usage: tune-sweep [WORKLOAD]\nWorkloads, of independent c128 transforms (default: all):",
		      stderr);
		for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
			fprintf(stderr, " %s", benchmarks[i].name);
		fputc('\n', stderr);
		return EXIT_USAGE;
	}
	return failed != 0;
}
