#include "tiling/plan/stage.h"

#include "base/memory.h"

/* This rank's parts of a step. */
struct own_parts {
	const struct parts *all;
	struct part **items;
	size_t count;
};

/* The first stage in which part number `place` comes after a task. */
static uint32_t stage_after(const struct tiler *tiler, uint32_t task, size_t place)
{
	if (task == NONE)
		return 1;
	uint32_t stage = tiler->tasks[task].stage;
	return stage + (!stage || task != tiler->stages[stage].first_task + place);
}

static uint32_t earliest_stage(const struct tiler *tiler, const struct own_parts *own)
{
	size_t earliest = 1;
	const struct access *access;
	for (size_t p = 0; p < own->count; p++)
		FOR_EACH_ACCESS (access, own->items[p]) {
			const struct shard *shard = &tiler->shards[access->slot];
			earliest = max_size(earliest, stage_after(tiler, shard->writer, p));
			if (access->mode & ACCESS_WRITE)
				earliest = max_size(
					earliest, stage_after(tiler, shard->reader, shard->several_readers ? NONE : p));
		}
	return (uint32_t)earliest;
}

static size_t added_bytes(struct tiler *tiler, const struct part *part, uint32_t task)
{
	size_t visit = ++tiler->visits;
	size_t bytes = 0;
	const struct access *access;
	FOR_EACH_ACCESS (access, part) {
		struct shard *shard = &tiler->shards[access->slot];
		if (shard->visit != visit && shard->writer != task && shard->reader != task)
			bytes += slot_bytes(&shard->slot);
		shard->visit = visit;
	}
	return bytes;
}

static bool continues_from(const struct tiler *tiler, const struct part *part, uint32_t task)
{
	const struct access *access;
	FOR_EACH_ACCESS (access, part)
		if ((access->mode & ACCESS_READ) && tiler->shards[access->slot].writer == task)
			return true;
	return false;
}

/* Undivided steps that have nothing to do with each other stay apart, for different workers to take. */
static bool can_take(struct tiler *tiler, const struct stage *stage, const struct own_parts *own)
{
	if (stage->round != own->all->round || stage->count != own->count || stage->part_count != own->all->count ||
	    (own->all->count == 1 && !continues_from(tiler, own->items[0], stage->first_task)))
		return false;
	return stage->task_bytes + added_bytes(tiler, own->items[0], stage->first_task) <= tiler->target.task_bytes;
}

static int add_stage(struct tiler *tiler, const struct own_parts *own)
{
	TRY(grow(&tiler->stages, tiler->stage_count, sizeof *tiler->stages));
	tiler->stages[tiler->stage_count] = (struct stage){.first_task = tiler->task_count,
							   .count = (uint32_t)own->count,
							   .round = own->all->round,
							   .part_count = own->all->count};
	for (size_t p = 0; p < own->count; p++) {
		TRY(grow(&tiler->tasks, tiler->task_count, sizeof *tiler->tasks));
		tiler->tasks[tiler->task_count++] = (struct tile_task){.stage = tiler->stage_count};
	}
	tiler->stage_count++;
	return 0;
}

static void note_use(struct tiler *tiler, const struct access *access, uint32_t task)
{
	struct shard *shard = &tiler->shards[access->slot];
	uint32_t stage = tiler->tasks[task].stage;
	if (shard->free_round <= tiler->stages[stage].round)
		shard->free_round = tiler->stages[stage].round + 1;
	if (access->mode & ACCESS_WRITE) {
		shard->writer = task;
		shard->write_count++;
		shard->destroyable = false;
	} else if (shard->reader == NONE || tiler->tasks[shard->reader].stage < stage) {
		shard->reader = task;
		shard->several_readers = false;
	} else if (tiler->tasks[shard->reader].stage == stage) {
		shard->several_readers |= shard->reader != task;
	}
}

static int move_work(struct tiler *tiler, struct part *part, uint32_t task)
{
	const struct access *access;
	FOR_EACH_ACCESS (access, part)
		note_use(tiler, access, task);
	for (unsigned i = 0; i < part->work.step_count; i++)
		if (!step_is_empty(&part->work.steps[i]))
			TRY(sequence_add_step(&tiler->tasks[task].work, &part->work.steps[i]));
	/* The next task's list can then have this memory, while it is in the cache. */
	sequence_free(&part->work);
	return 0;
}

static int join(struct tiler *tiler, const struct own_parts *own)
{
	uint32_t chosen = earliest_stage(tiler, own);
	while (chosen < tiler->stage_count && !can_take(tiler, &tiler->stages[chosen], own))
		chosen++;
	if (chosen == tiler->stage_count)
		TRY(add_stage(tiler, own));
	struct stage *stage = &tiler->stages[chosen];
	stage->task_bytes += added_bytes(tiler, own->items[0], stage->first_task);
	for (size_t p = 0; p < own->count; p++)
		TRY(move_work(tiler, own->items[p], stage->first_task + (uint32_t)p));
	return 0;
}

int join_stage(struct tiler *tiler, const struct parts *parts)
{
	struct own_parts own = {.all = parts, .items = allocate(parts->count, sizeof(struct part *))};
	if (!own.items)
		return -ENOMEM;
	for (size_t p = 0; p < parts->count; p++)
		if (parts->items[p].rank == tiler->target.rank)
			own.items[own.count++] = &parts->items[p];
	const int status = own.count ? join(tiler, &own) : 0;
	free(own.items);
	return status;
}

/* Within a round, stages keep the order in which they were made. */
static int compare_stages(const void *first, const void *second)
{
	const struct stage *a = first, *b = second;
	if (a->round != b->round)
		return a->round < b->round ? -1 : 1;
	if (a->first_task != b->first_task)
		return a->first_task < b->first_task ? -1 : 1;
	return (a->count > b->count) - (a->count < b->count);
}

void order_stages(struct tiler *tiler)
{
	qsort(tiler->stages, tiler->stage_count, sizeof *tiler->stages, compare_stages);
	for (uint32_t s = 0; s < tiler->stage_count; s++)
		for (uint32_t i = 0; i < tiler->stages[s].count; i++)
			tiler->tasks[tiler->stages[s].first_task + i].stage = s;
}
