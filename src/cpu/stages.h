/* A STEP_LINES restated as stages that run one after another on a block of lines, through buffers in the cache. */
#ifndef STARSPEC_CPU_STAGES_H
#define STARSPEC_CPU_STAGES_H

#include "cpu/routine.h"

/* What one access of a stage stands for: a buffer of lines or, where that is NO_ITEM, an access of the part. */
struct source {
	uint32_t buffer, access;
};

struct stage {
	unsigned part;
	bool is_part; /* else a copy or scaling that serves it */
	struct step step;
	struct source *sources; /* by access */
	struct routine routine; /* of a pass */
};

struct stages {
	struct stage *list;
	unsigned count;
	size_t block[DIMS];   /* lines on each axis; 1 on the lines' own */
	unsigned order[DIMS]; /* of the axes, fastest first */
	size_t buffer_bytes;  /* of each buffer; they follow the routines' work area */
	size_t routine_bytes, work_bytes;
	size_t block_count, portion_count; /* a portion is a run of blocks */
};

/* The least cache that the step needs for running by blocks to pay. */
size_t stages_least_footprint(const struct step *step, const struct slot *slots);
/* On failure, there is nothing to free. */
int stages_plan(struct stages *stages, const struct step *step, const struct slot *slots);
void stages_free(struct stages *stages);

#endif
