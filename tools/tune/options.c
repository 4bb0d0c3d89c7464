#include "options.h"

#include "util.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] = "Usage: starspec-tune [OPTION...] -- PROGRAM [ARGUMENT...]\n"
			   "       starspec-tune [OPTION...] --fft SHAPE\n"
			   "\n"
			   "Finds the StarPU settings under which a program runs fastest: the CPU workers and the\n"
			   "scheduler; with a GPU, also its workers, their threads and the pipeline.\n"
			   "\n"
			   "Examples:\n"
			   "  starspec-tune -- ./my-simulation --steps 20\n"
			   "  starspec-tune --metric 'step: ([0-9.]+) ms' --vary TILE=64,128,256 -- ./solver\n"
			   "  starspec-tune --fft 256x256 --type c128 --batch 8 --plot tuning.svg\n"
			   "  eval \"$(starspec-tune --env --budget 300 -- ./my-simulation)\"\n"
			   "\n"
			   "Search:\n"
			   "  --vary NAME=A,B,...  also search this variable, or replace the values of a usual one\n"
			   "  --metric REGEX       minimise the number that this captures from the output; otherwise\n"
			   "                       the region that the program marks, or else its wall time\n"
			   "  --maximize           the metric is a rate: higher is better\n"
			   "  --budget SECONDS     for all trials together (default: 60)\n"
			   "  --timeout SECONDS    for one trial (default: 5 times the first run, and at least 10)\n"
			   "\n"
			   "A workload instead of a program:\n"
			   "  --fft SHAPE          tasks that each transform an array of this shape, such as 64x64x64\n"
			   "  --type TYPE          c128 (default) or c64; f64 or f32 for real transforms\n"
			   "  --batch COUNT        transforms in each task (default: 1)\n"
			   "  --tasks KIND         independent (default), or dependent: each waits for the one before\n"
			   "  --data PLACE         resident (default), or host: each task's data makes a round trip\n"
			   "  --on WORKERS         gpu (default, if there is one), cpu or any\n"
			   "\n"
			   "Output:\n"
			   "  --env                only export lines, for a job script\n"
			   "  --json               every trial, as JSON\n"
			   "  --plot FILE          also write a chart, as SVG\n"
			   "  --help, --version\n"
			   "\n"
			   "Exit status: 0 with advice, 1 if no trial succeeded, 2 for bad usage, 130 after Ctrl-C.\n";

/* In the order of LONG_OPTIONS. Those from TYPE to ON describe the workload. */
enum option_id {
	VARY,
	METRIC,
	MAXIMIZE,
	BUDGET,
	TIMEOUT,
	FFT,
	TYPE,
	BATCH,
	TASKS,
	DATA,
	ON,
	ENV,
	JSON,
	PLOT,
	USAGE,
	RELEASE
};

static const struct option LONG_OPTIONS[] = {
	{"vary", required_argument, NULL, VARY},
	{"metric", required_argument, NULL, METRIC},
	{"maximize", no_argument, NULL, MAXIMIZE},
	{"budget", required_argument, NULL, BUDGET},
	{"timeout", required_argument, NULL, TIMEOUT},
	{"fft", required_argument, NULL, FFT},
	{"type", required_argument, NULL, TYPE},
	{"batch", required_argument, NULL, BATCH},
	{"tasks", required_argument, NULL, TASKS},
	{"data", required_argument, NULL, DATA},
	{"on", required_argument, NULL, ON},
	{"env", no_argument, NULL, ENV},
	{"json", no_argument, NULL, JSON},
	{"plot", required_argument, NULL, PLOT},
	{"help", no_argument, NULL, USAGE},
	{"version", no_argument, NULL, RELEASE},
	{0},
};

/* The position of the text among the words, or -1. */
static int find_word(const char *text, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (!strcmp(text, words[i]))
			return i;
	return -1;
}

/* Each of the functions below returns what is wrong with the text, or NULL. */

static const char *parse_shape(struct workload *workload, const char *text)
{
	workload->ndim = 0;
	for (;; text++) {
		/* The last dimension is the batch. */
		if (workload->ndim == STARSPEC_MAX_DIMS - 1)
			return "there are too many axes";
		int length = (int)strcspn(text, "x"), extent;
		char *word = format_text("%.*s", length, text);
		bool valid = parse_count(word, &extent) && extent > 0;
		free(word);
		if (!valid)
			return "expected lengths from 1 to 2147483647 joined by x, such as 256x256";
		workload->shape[workload->ndim++] = (size_t)extent;
		text += length;
		if (!*text)
			return NULL;
	}
}

static const char *parse_workload_option(struct workload *workload, enum option_id id, const char *text)
{
	int number = 0;
	switch (id) {
	case TYPE:
		number = find_word(text, (const char *[]){"f32", "f64", "c64", "c128", NULL});
		workload->type = STARSPEC_F32 + number;
		return number < 0 ? "expected c128, c64, f64 or f32" : NULL;
	case BATCH:
		workload->batch = parse_count(text, &number) ? (size_t)number : 0;
		return workload->batch ? NULL : "expected a whole number above zero";
	case TASKS:
		number = find_word(text, (const char *[]){"independent", "dependent", NULL});
		workload->dependent = number == 1;
		return number < 0 ? "expected independent or dependent" : NULL;
	case DATA:
		number = find_word(text, (const char *[]){"resident", "host", NULL});
		workload->host_data = number == 1;
		return number < 0 ? "expected resident or host" : NULL;
	case ON:
		number = find_word(text, (const char *[]){"gpu", "cpu", "any", NULL});
		workload->placement = ON_GPU + number;
		return number < 0 ? "expected gpu, cpu or any" : NULL;
	default:
		return parse_shape(workload, text);
	}
}

static const char *parse_metric(struct options *options, const char *text)
{
	static char problem[128];
	options_free(options);
	int error = regcomp(&options->metric, text, REG_EXTENDED);
	options->has_metric = !error;
	if (error)
		regerror(error, &options->metric, problem, sizeof problem);
	return error ? problem : NULL;
}

static const char *parse_option(struct options *options, enum option_id id, char *text)
{
	enum format format = id == ENV ? FORMAT_ENV : FORMAT_JSON;
	switch (id) {
	case VARY:
		if (options->variation_count == MAX_PARAMETERS)
			return "there are too many variables";
		options->variations[options->variation_count++] = text;
		return space_check_variation(text);
	case METRIC:
		return parse_metric(options, text);
	case MAXIMIZE:
		options->maximizes = true;
		return NULL;
	case BUDGET:
	case TIMEOUT:
		return parse_positive(text, id == BUDGET ? &options->budget : &options->timeout)
			       ? NULL
			       : "expected a number of seconds above zero";
	case ENV:
	case JSON:
		if (options->format != FORMAT_TABLE && options->format != format)
			return "choose either --env or --json";
		options->format = format;
		return NULL;
	case PLOT:
		options->plot = text;
		return NULL;
	default:
		return parse_workload_option(&options->workload, id, text);
	}
}

static const char *check_combination(struct options *options, bool describes_workload)
{
	if (options->maximizes && !options->has_metric)
		return "--maximize needs --metric, since a time is better when it is lower";
	if (options->workload.ndim) {
		if (options->program)
			return "give either --fft or a program, not both";
		return options->has_metric ? "--metric is for a program; --fft times itself"
					   : parse_metric(options, WORKLOAD_METRIC);
	}
	if (describes_workload)
		return "--type, --batch, --tasks, --data and --on need --fft";
	return options->program ? NULL : "nothing to tune: give -- PROGRAM or --fft SHAPE";
}

int options_parse(struct options *options, int argc, char **argv)
{
	*options = (struct options){.workload = {.batch = 1, .type = STARSPEC_C128}, .budget = 60};
	bool describes_workload = false;
	optind = 0;
	for (int id; (id = argc < 2 ? USAGE : getopt_long(argc, argv, "+h", LONG_OPTIONS, NULL)) != -1;) {
		if (id == USAGE || id == 'h' || id == RELEASE) {
			fputs(id == RELEASE ? "starspec-tune " PACKAGE_VERSION "\n" : HELP, stdout);
			return 0;
		}
		if (id == '?') {
			complain("see --help");
			return EXIT_USAGE;
		}
		const char *problem = parse_option(options, id, optarg);
		if (problem) {
			complain("--%s%s%s: %s", LONG_OPTIONS[id].name, optarg ? " " : "", optarg ? optarg : "",
				 problem);
			return EXIT_USAGE;
		}
		describes_workload |= id >= TYPE && id <= ON;
	}
	options->program = optind < argc ? argv + optind : NULL;
	const char *problem = check_combination(options, describes_workload);
	if (problem)
		complain("%s", problem);
	return problem ? EXIT_USAGE : OPTIONS_PROCEED;
}

void options_free(struct options *options)
{
	if (options->has_metric)
		regfree(&options->metric);
	options->has_metric = false;
}
