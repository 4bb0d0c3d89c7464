#include "tune.h"

#include "quote.h"
#include "report.h"
#include "util.h"
#include "workspace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* On a machine that it has not seen, StarPU first measures the bus. That is not charged to the budget. */
static const double FIRST_PROBE_SECONDS = 900;

void tune_serve_child(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], PROBE_ARGUMENT))
		exit(machine_answer_probe());
	if (argc > 1 && !strcmp(argv[1], WORKLOAD_ARGUMENT)) {
		struct options options;
		int status = options_parse(&options, argc - 1, argv + 1);
		options_free(&options);
		exit(status == OPTIONS_PROCEED ? workload_run(&options.workload) : status);
	}
}

/* Replaces the terminal's last line. The text is cut to fit, since a line that wraps cannot be replaced. */
static void show_status(const char *text)
{
	const char *terminal = getenv("TERM");
	struct winsize size;
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || (terminal && !strcmp(terminal, "dumb")))
		return;
	fprintf(stderr, "\r%.*s\033[K", size.ws_col > 1 ? size.ws_col - 1 : 79, text);
}

static void show_progress(const struct search *search, const struct trial *trial, const char *setting)
{
	int count, *ranking = record_ranking(&search->record, &count);
	double best = count ? record_speed_up(&search->record, ranking[0], PHASES_TIMED) : 1;
	const char *verb = trial->phase == PHASE_CONFIRM ? "confirming" : "timing";
	char *text = format_text("%3.0f of %g s, trial %d, best %.2fx: %s %s", search->spent, search->budget,
				 search->record.trial_count + 1, best > 0 ? best : 1,
				 trial->phase == PHASE_WARM_UP ? "warming up" : verb, setting);
	show_status(text);
	free(text);
	free(ranking);
}

static void measure(const struct search *search, struct trial *trial, double seconds)
{
	struct runner *runner = search->context;
	char *setting = setting_describe(search->space, &search->record.candidates[trial->candidate].setting, true);
	show_progress(search, trial, setting);
	runner_measure(runner, search, trial, seconds);
	show_status("");
	if (trial->problem && !process_interruption()) {
		const char *name = runner->source == SOURCE_TASK ? "the workload" : runner->command[0];
		complain("%s (%s): %s", name, setting, trial->problem);
		quote_lines(stderr, trial->output ? trial->output : "", "  | ");
	}
	free(setting);
}

static int survey(struct space *space, const struct options *options)
{
	struct machine machine;
	struct process_result result;
	show_status("starting StarPU");
	bool found = machine_probe(&machine, NULL, FIRST_PROBE_SECONDS, &result);
	show_status("");
	if (!found) {
		char *problem = process_failure(&result);
		complain("StarPU does not start in this environment: %s", problem);
		quote_lines(stderr, result.tail, "  | ");
		free(problem);
		return EXIT_NO_RESULT;
	}
	if (!space_init(space, &machine, options->variations, options->variation_count)) {
		complain("--vary: there are too many variables; %d can be searched in all", MAX_PARAMETERS);
		return EXIT_USAGE;
	}
	if (!machine.gpus)
		complain("StarPU finds no GPU here, so the scheduler and the number of CPU workers are tuned");
	return 0;
}

/* A workload's trial is this program again, with the same arguments after one more. */
static char **workload_command(int argc, char **argv)
{
	char **command = resize(NULL, argc + 2, sizeof *command);
	command[0] = OWN_EXECUTABLE;
	command[1] = WORKLOAD_ARGUMENT;
	memcpy(command + 2, argv + 1, argc * sizeof *command);
	return command;
}

int tune_run(struct tuning *tuning, const struct options *options, int argc, char **argv)
{
	*tuning = (struct tuning){0};
	int status = survey(&tuning->space, options);
	if (status)
		return status;
	char *workspace = workspace_create();
	if (!workspace) {
		complain("cannot make a temporary folder (see TMPDIR): %s", strerror(errno));
		return EXIT_NO_RESULT;
	}
	char **own_command = options->program ? NULL : workload_command(argc, argv);
	struct runner *runner = &tuning->runner;
	*runner = (struct runner){.command = own_command ? own_command : options->program,
				  .timeout = options->timeout,
				  .workspace = workspace};
	if (options->has_metric) {
		runner->metric = &options->metric;
		runner->source = own_command ? SOURCE_TASK : options->maximizes ? SOURCE_RATE : SOURCE_METRIC;
	}
	/* The workload calibrates its models itself, before it starts the clock. */
	tuning->search = (struct search){.space = &tuning->space,
					 .budget = options->budget,
					 .measure = measure,
					 .context = runner,
					 .warm_models = !own_command};
	search_run(&tuning->search);
	*runner = (struct runner){.source = runner->source};
	free(own_command);
	workspace_remove(workspace);
	return 0;
}

void tune_free(struct tuning *tuning)
{
	record_free(&tuning->search.record);
	space_free(&tuning->space);
}
