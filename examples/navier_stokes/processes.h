/* All that differs between navier-stokes (one_process.c) and navier-stokes-mpi (mpi_processes.c). */
#ifndef NAVIER_STOKES_PROCESSES_H
#define NAVIER_STOKES_PROCESSES_H

#include <starspec.h>

/* Starts StarPU. Returns 0 or a negative errno value. */
int processes_start(int *rank, int *count);
void processes_stop(void);
int processes_create_array(starspec_array_t *array, enum starspec_type type, unsigned ndim, const size_t *shape,
			   const struct starspec_tiling *tiling);

#endif
