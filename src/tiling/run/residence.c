#include "tiling/run/residence.h"

#include "array/storage.h"
#include "base/memory.h"
#include "runtime/scratch.h"
#include "worker/worker.h"

/*
 * What a byte counts for a task's home. A tile that is written elsewhere would stay there. An exchange buffer has no
 * home, but follows the order of the tasks where the tiles are too small to matter.
 */
enum { WRITTEN_WEIGHT = 16, READ_WEIGHT = 4, BUFFER_WEIGHT = 1 };

static size_t bytes_of(const struct planned_task *task, unsigned buffer)
{
	return slot_bytes(&task->program->source.slots[task->program->buffers[buffer].slot]);
}

/* The copies that the GPUs have, as a plan's tasks go by. */
struct census {
	size_t *first_tile; /* by slot, in the list below, which starts with the exchange buffers */
	struct copies {
		size_t bytes;
		unsigned home; /* a tile's */
		bool is_on[STARPU_MAXNODES];
	} * copies;
	size_t tile_bytes[STARPU_MAXNODES], buffer_bytes[STARPU_MAXNODES], work_bytes[STARPU_MAXNODES];
	size_t next_event;
};

/* The tiles of other ranks take no part. */
static void find_homes(const struct storage *storage, struct copies *tiles)
{
	size_t count = 0;
	for (size_t i = 0; i < storage->tile_count; i++)
		count += storage_holds(storage, i);
	for (size_t i = 0, before = 0; i < storage->tile_count; i++)
		if (storage_holds(storage, i))
			tiles[i].home = home_of(before++, count);
}

static int census_start(struct census *census, const struct sequence *source, const struct tiled_plan *plan)
{
	size_t count = plan->buffer_count;
	if (!(census->first_tile = allocate(source->slot_count, sizeof(size_t))))
		return -ENOMEM;
	for (unsigned i = 0; i < source->slot_count; i++) {
		const struct storage *storage = source->slots[i].owner;
		census->first_tile[i] = count;
		count += source->slots[i].kind == SLOT_DATA ? storage->tile_count : 0;
	}
	if (!(census->copies = allocate(count, sizeof *census->copies)))
		return -ENOMEM;
	for (unsigned i = 0; i < source->slot_count; i++)
		if (source->slots[i].kind == SLOT_DATA)
			find_homes(source->slots[i].owner, &census->copies[census->first_tile[i]]);
	return 0;
}

static struct copies *copies_at(const struct census *census, struct location at)
{
	return &census->copies[(at.array == NONE ? 0 : census->first_tile[at.array]) + at.index];
}

static unsigned task_home(const struct census *census, const struct planned_task *task)
{
	const unsigned by_place = home_of(task->place, task->place_count);
	size_t votes[STARPU_MAXNODES] = {0};
	for (unsigned b = 0; b < task->program->buffer_count; b++) {
		const struct location at = task->locations[b];
		if (at.array == NONE)
			votes[by_place] += BUFFER_WEIGHT * bytes_of(task, b);
		else
			votes[copies_at(census, at)->home] +=
				(task->program->buffers[b].usage.writes ? WRITTEN_WEIGHT : READ_WEIGHT) *
				bytes_of(task, b);
	}
	votes[NO_HOME] = 0;
	unsigned best = by_place;
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		best = votes[node] > votes[best] ? node : best;
	return best;
}

static void add_task(struct census *census, const struct planned_task *task, unsigned node)
{
	const struct schedule *schedule = task->program->schedule[BACKEND_CUDA];
	for (unsigned b = 0; b < task->program->buffer_count; b++) {
		struct copies *copies = copies_at(census, task->locations[b]);
		size_t *held = task->locations[b].array == NONE ? census->buffer_bytes : census->tile_bytes;
		if (copies->is_on[node])
			continue;
		copies->bytes = bytes_of(task, b);
		copies->is_on[node] = true;
		held[node] += copies->bytes;
	}
	if (schedule)
		census->work_bytes[node] = max_size(census->work_bytes[node], scratch_size(schedule->arena_bytes));
}

static void note_load(const struct census *census, unsigned node, struct residence *residence)
{
	const size_t work_bytes = census->work_bytes[node] * worker_kinds[BACKEND_CUDA].sharers;
	residence->fits &= census->tile_bytes[node] + census->buffer_bytes[node] + work_bytes <= home_bytes(node);
	residence->exchange_bytes[node] = max_size(residence->exchange_bytes[node], census->buffer_bytes[node]);
}

static void drop_dead_buffers(struct census *census, const struct tiled_plan *plan, size_t tasks_done)
{
	for (; census->next_event < plan->event_count; census->next_event++) {
		const struct event *event = &plan->events[census->next_event];
		if (event->tasks_before > tasks_done)
			return;
		if (event->kind != EVENT_DEAD || event->location.array != NONE)
			continue;
		struct copies *copies = copies_at(census, event->location);
		for (unsigned node = 0; node < STARPU_MAXNODES; node++)
			census->buffer_bytes[node] -= copies->is_on[node] ? copies->bytes : 0;
		*copies = (struct copies){0};
	}
}

/* StarPU fetches for all ready tasks, so nothing counts as gone before its stage is over. */
static void census_take(struct census *census, const struct tiled_plan *plan, struct residence *residence)
{
	for (size_t i = 0; i < plan->task_count; i++) {
		const struct planned_task *task = &plan->tasks[i];
		const unsigned home = residence->homes[i] = task_home(census, task);
		if (!task->place)
			drop_dead_buffers(census, plan, i);
		for (unsigned node = 0; node < STARPU_MAXNODES; node++)
			if (home_bytes(node) && (home == node || home == NO_HOME)) {
				add_task(census, task, node);
				note_load(census, node, residence);
			}
	}
}

int residence_count(const struct sequence *source, const struct tiled_plan *plan, struct residence *residence)
{
	struct census census = {0};
	*residence = (struct residence){.fits = true, .homes = allocate(plan->task_count, sizeof *residence->homes)};
	const int status = residence->homes ? census_start(&census, source, plan) : -ENOMEM;
	if (!status)
		census_take(&census, plan, residence);
	free(census.first_tile);
	free(census.copies);
	return status;
}

void residence_free(struct residence *residence)
{
	free(residence->homes);
}
