/* Turns a trial into a process, and what the process leaves into a figure. */
#ifndef TUNE_RUNNER_H
#define TUNE_RUNNER_H

#include "search.h"

#include <regex.h>

enum source {
	SOURCE_UNKNOWN,
	SOURCE_METRIC,
	SOURCE_RATE,
	/* a metric that is better when higher; trials hold its reciprocal */ SOURCE_REGION,
	SOURCE_WALL,
	SOURCE_TASK
};

struct runner {
	char *const *command;
	const regex_t *metric; /* or NULL */
	double timeout;	       /* 0: from the time that the first good run took */
	const char *workspace;
	enum source source; /* if unknown, the first good trial fixes it, so that all figures compare */
};

/* A measure function for a search. */
void runner_measure(struct runner *runner, const struct search *search, struct trial *trial, double seconds);

#endif
