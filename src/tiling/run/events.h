/* What a tiled operation submits between its tasks. All of it runs under the submission lock. */
#ifndef STARSPEC_TILING_RUN_EVENTS_H
#define STARSPEC_TILING_RUN_EVENTS_H

#include "array/distribution.h"
#include "tiling/plan/plan.h"
#include "tiling/run/underway.h"
#include "worker/ledger.h"

/* A plan's events, on particular handles. */
struct events {
	const struct tiled_plan *plan;
	const struct sequence *source;
	struct datum *const *buffers;
	const struct distribution *distribution;
	bool vacates;		   /* idle values leave the GPU */
	bool invalidates;	   /* dead values give up their memory */
	struct underway *underway; /* made by the first check, for the caller to submit */
	size_t next_checked, next_submitted;
};

struct datum *events_datum(const struct events *events, struct location location);
/* Adds the handles that messages use to a trial that has the tasks' own. */
int events_try(const struct events *events, struct ledger *trial);
/* Both take the events that come before task number `task`. A segmented transfer's tile is checked as a task's would
 * be. */
int events_check(struct events *events, size_t task);
int events_submit(struct events *events, size_t task);
/* After the checks, whatever their outcome. */
void events_end_checks(const struct events *events);

#endif
