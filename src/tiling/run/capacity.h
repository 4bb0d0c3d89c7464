/* Data that is larger than a worker's memory. */
#ifndef STARSPEC_TILING_RUN_CAPACITY_H
#define STARSPEC_TILING_RUN_CAPACITY_H

#include "runtime/job.h"
#include "tiling/run/residence.h"

struct streaming {
	bool through_gpu, from_disk;
	bool has_homes, excludes_cpus; /* the data stays on several GPUs; and it is too much for CPUs to be of help */
	struct residence residence;
};

/* The least memory that a task may have to fit in, on the kinds of worker in `where`. */
size_t capacity_bytes(uint32_t where);
/* Whether data stays in host memory, so that a task pays nothing for the parts of a tile that it does not read. */
bool capacity_is_shared(uint32_t where);
/*
 * Refuses a plan on which StarPU would stall for lack of host memory, and says what must be streamed. The caller frees
 * the residence.
 */
int capacity_check(const struct sequence *source, const struct tiled_plan *plan, uint32_t where,
		   struct streaming *streaming);
/* Prepares a program for the kinds of worker, among `where`, whose memory holds its data. */
int capacity_prepare(struct program *program, uint32_t where);
/* Keeps prepared jobs from stalling a stream, and says how many may be under way at once; 0: any number. */
int capacity_fit_stream(struct job *jobs, size_t count, struct streaming streaming, size_t *window);
/* Once the tasks submitted so far are done with it, copies a value to the host and makes it first to be evicted. */
int capacity_vacate(struct datum *datum);

#endif
