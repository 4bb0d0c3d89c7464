/*
 * The time of a chain's first step, compilation included. A process keeps its kernels, so run-all starts one for each
 * case: with --cold over an empty STARSPEC_KERNEL_CACHE, then with --warm over what that left.
 */
#ifndef STARSPEC_BENCH_FIRST_STEP_H
#define STARSPEC_BENCH_FIRST_STEP_H

#include "bench.h"

enum first_step { FIRST_STEP_NONE, FIRST_STEP_COLD, FIRST_STEP_WARM };

/* What the program's first argument asks for. */
enum first_step first_step_asked(int argc, char **argv);
/* The chain must not have been submitted yet. */
void first_step_report(const char *name, starspec_chain_t step, enum first_step cache);

#endif
