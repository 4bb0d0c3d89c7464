/* Keeps a plan on several GPUs: each task goes to the home of its tiles, if the homes can hold them all. */
#ifndef STARSPEC_TILING_RUN_RESIDENCE_H
#define STARSPEC_TILING_RUN_RESIDENCE_H

#include "tiling/plan/plan.h"
#include "worker/home.h"

struct residence {
	bool fits;				/* each GPU can hold all that its tasks use, with nothing evicted */
	size_t exchange_bytes[STARPU_MAXNODES]; /* the most that each holds of exchange buffers */
	/* By task: a memory node, or NO_HOME for one that is alone in its stage and uses no tiled array. */
	unsigned *homes;
};

/* The residence must be freed even after a failure. */
int residence_count(const struct sequence *source, const struct tiled_plan *plan, struct residence *residence);
void residence_free(struct residence *residence);

#endif
