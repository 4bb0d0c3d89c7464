/* One tuning, from looking at the machine to a finished search, with progress and problems on standard error. */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "options.h"
#include "runner.h"

struct tuning {
	struct space space;
	struct runner runner;
	struct search search;
};

/* If these are the arguments of a probe or a workload's trial, does that job and exits. */
void tune_serve_child(int argc, char **argv);
/* `argv` is what the options came from. Returns 0, or an exit status if there could be no search. */
int tune_run(struct tuning *tuning, const struct options *options, int argc, char **argv);
void tune_free(struct tuning *tuning);

#endif
