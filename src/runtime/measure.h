/* Chooses among a program's candidates by timing them. */
#ifndef STARSPEC_RUNTIME_MEASURE_H
#define STARSPEC_RUNTIME_MEASURE_H

#include "passes/candidates.h"
#include "worker/program.h"

/*
 * The number of the fastest of the first few, as the back end's stopwatch finds it now or has found it before. Where
 * they cannot be timed, as for lack of room, it is 0.
 */
unsigned measure_candidates(const struct program *program, enum backend_id id, const struct candidates *candidates);

#endif
