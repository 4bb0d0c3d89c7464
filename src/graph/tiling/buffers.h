/* Finds memory for the cells that outlive a task: exchange buffers, used again and again, or idle tiles. */
#ifndef STARSPEC_GRAPH_TILING_BUFFERS_H
#define STARSPEC_GRAPH_TILING_BUFFERS_H

#include "graph/tiling/plan.h"

/* What this rank does with a cell. */
struct life {
	uint32_t first_draft, last_draft, first_stage, last_stage;
	uint32_t last_step; /* within the last draft */
	uint32_t draft_count;
	bool travels;
	bool starts_fresh; /* its first task leaves nothing of an earlier value */
	bool located;
	struct location location;
	uint32_t lent_until; /* a tile: the last stage in which it holds another cell */
	uint32_t local;	     /* scratch: its slot in the task at hand */
};

struct list {
	uint32_t *items;
	size_t count;
};

int list_push(struct list *list, uint32_t item);

struct allocator {
	const struct planner *planner;
	struct tiled_plan *plan;
	struct life *lives; /* by cell */
	struct list lenders;
	/* Buffers whose values ended in an earlier stage, in this one, and in this task. */
	struct list free, free_after_stage, free_in_task;
	uint32_t stage;
};

static inline bool outlives_task(const struct cell *cell, const struct life *life)
{
	return cell->array != NONE || life->draft_count > 1 || life->travels;
}

/* Once the lives are known. */
int allocator_start(struct allocator *allocator);
void allocator_free(struct allocator *allocator);
int allocator_enter_stage(struct allocator *allocator, uint32_t stage);
int allocator_locate(struct allocator *allocator, uint32_t cell);
/* Locates what a draft is first to use, and takes back what it is last to use, with an event for each. */
int allocator_follow_draft(struct allocator *allocator, uint32_t draft);
int allocator_retire(struct allocator *allocator, uint32_t buffer);
int add_event(struct tiled_plan *plan, struct event event);

#endif
