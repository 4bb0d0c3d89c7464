/* Makes a program's schedule for one back end, on the calling thread: slow work would stall a worker. */
#ifndef STARSPEC_GRAPH_PREPARE_H
#define STARSPEC_GRAPH_PREPARE_H

#include "program/program.h"

/* Quick where the schedule exists. */
int program_prepare(struct program *program, const struct backend *backend);

#endif
