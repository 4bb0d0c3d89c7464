#include "report.h"
#include "tune.h"
#include "util.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Asked before the search, so that a mistyped path does not waste it. Leaves any existing file as it is. */
static bool can_write(const char *path)
{
	struct stat status;
	if (!stat(path, &status)) {
		errno = EISDIR;
		return !S_ISDIR(status.st_mode) && !access(path, W_OK);
	}
	if (errno != ENOENT || !*path)
		return false;
	char *copy = format_text("%s", path);
	bool writable = !access(dirname(copy), W_OK);
	free(copy);
	return writable;
}

static bool write_plot(const char *path, const struct report *report)
{
	FILE *file = fopen(path, "w");
	if (!file)
		return false;
	report_plot(file, report);
	bool written = !ferror(file);
	return !fclose(file) && written;
}

static int present(const struct options *options, const struct report *report)
{
	static void (*const formats[])(FILE *, const struct report *) = {
		[FORMAT_TABLE] = report_table, [FORMAT_ENV] = report_env, [FORMAT_JSON] = report_json};
	const struct search *search = report->search;
	int status = search->verdict == VERDICT_NONE ? EXIT_NO_RESULT : 0;
	if (process_interruption())
		complain("interrupted; this is what is known so far");
	else if (search->cut_short && (search->verdict != VERDICT_NONE || search->spent >= search->budget))
		complain("the budget of %g s ended the search early; raise --budget, or tune a shorter run",
			 search->budget);

	formats[options->format](stdout, report);
	if (fflush(stdout) || ferror(stdout)) {
		complain("cannot write the result: %s", strerror(errno));
		status = EXIT_NO_RESULT;
	}
	if (options->format == FORMAT_ENV) {
		char *advice = report_advice(report);
		complain("%s", advice);
		free(advice);
	}
	if (options->plot && search->verdict != VERDICT_NONE && !write_plot(options->plot, report)) {
		complain("--plot %s: %s", options->plot, strerror(errno));
		status = EXIT_NO_RESULT;
	}
	return status;
}

static int tune(const struct options *options, int argc, char **argv)
{
	if (options->plot && !can_write(options->plot)) {
		complain("--plot %s: %s", options->plot, strerror(errno));
		return EXIT_USAGE;
	}
	int status = process_catch_signals();
	if (status) {
		complain("cannot catch signals: %s", strerror(-status));
		return EXIT_NO_RESULT;
	}
	struct tuning tuning;
	status = tune_run(&tuning, options, argc, argv);
	if (!status) {
		struct report report = {&tuning.search, options->program ? options->program : argv,
					tuning.runner.source};
		status = present(options, &report);
	}
	tune_free(&tuning);
	return process_interruption() ? EXIT_SIGNAL_BASE + process_interruption() : status;
}

int main(int argc, char **argv)
{
	/* For getopt's messages and the chart's title. */
	argv[0] = "starspec-tune";
	tune_serve_child(argc, argv);
	struct options options;
	int status = options_parse(&options, argc, argv);
	if (status == OPTIONS_PROCEED)
		status = tune(&options, argc, argv);
	options_free(&options);
	return status;
}
