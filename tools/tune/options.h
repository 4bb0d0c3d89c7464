/* The command line. */
#ifndef TUNE_OPTIONS_H
#define TUNE_OPTIONS_H

#include "space.h"
#include "workload.h"

#include <regex.h>

enum format { FORMAT_TABLE, FORMAT_ENV, FORMAT_JSON };

struct options {
	char *const *program; /* with its arguments, up to NULL; NULL with a workload */
	struct workload workload;
	char *variations[MAX_PARAMETERS];
	int variation_count;
	bool has_metric, maximizes;
	regex_t metric;
	double budget, timeout;
	enum format format;
	const char *plot;
};

enum { OPTIONS_PROCEED = -1 };

/* Returns OPTIONS_PROCEED, or the exit status after printing help, the version or a complaint. */
int options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

#endif
