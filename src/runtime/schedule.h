/* Turns what the passes have made of a program into a schedule: compiles its kernels, and lays out its arena. */
#ifndef STARSPEC_RUNTIME_SCHEDULE_H
#define STARSPEC_RUNTIME_SCHEDULE_H

#include "passes/candidates.h"
#include "worker/program.h"

/* Release it with schedule_free(). */
int schedule_create(const struct program *program, enum backend_id id, const struct candidate *candidate,
		    struct schedule **result);

#endif
