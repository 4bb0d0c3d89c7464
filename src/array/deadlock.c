#include "array/deadlock.h"

#include "array/order.h"
#include "base/memory.h"

/* Under the submission lock. */
static struct waiters *watched;

static bool delays(struct waiters *waiters, const struct datum *datum, bool writes)
{
	return lru_find(&waiters->delayed[writes], &datum, sizeof(struct datum *)) != NULL;
}

static bool is_own(const struct waiters *waiters)
{
	return pthread_equal(waiters->thread, pthread_self());
}

bool holds_delay(const struct datum *datum)
{
	struct waiters *waiters = watched;
	while (waiters && !delays(waiters, datum, true))
		waiters = waiters->next;
	return waiters != NULL;
}

bool holds_delay_storage(const struct storage *storage)
{
	for (size_t i = 0; watched && storage->tiles && i < storage->tile_count; i++)
		if (holds_delay(storage->tiles[i]))
			return true;
	return false;
}

static int note_delay(struct waiters *waiters, struct datum *datum, bool writes)
{
	if (delays(waiters, datum, writes))
		return 0;
	TRY(lru_insert(&waiters->delayed[writes], &datum, sizeof(struct datum *), datum));
	datum_retain(datum);
	return 0;
}

/* A later write waits for any access, and a later read for a write. */
int waiters_note_access(struct waiters *waiters, struct datum *datum, bool writes)
{
	TRY(note_delay(waiters, datum, true));
	return writes ? note_delay(waiters, datum, false) : 0;
}

static bool delays_task(struct waiters *waiters, const struct program *program, struct datum *const *data)
{
	for (unsigned b = 0; b < program->buffer_count; b++)
		if (delays(waiters, data[b], program->buffers[b].usage.writes))
			return true;
	return false;
}

void holds_note_task(const struct program *program, struct datum *const *data)
{
	for (struct waiters *waiters = watched; waiters; waiters = waiters->next) {
		if (!delays_task(waiters, program, data))
			continue;
		waiters->blocks_tasks = true;
		/* The task is submitted, so all that a lack of memory can cost is a warning of deadlock. */
		for (unsigned b = 0; b < program->buffer_count; b++)
			(void)waiters_note_access(waiters, data[b], program->buffers[b].usage.writes);
	}
}

void holds_note_transfers(struct datum *shard, bool writes, struct datum *staging)
{
	for (struct waiters *waiters = watched; waiters; waiters = waiters->next) {
		if (!delays(waiters, shard, writes) && !(staging && delays(waiters, staging, true)))
			continue;
		waiters->blocks_tasks = true;
		(void)waiters_note_access(waiters, shard, writes);
		if (staging)
			(void)waiters_note_access(waiters, staging, true);
	}
}

int holds_check_task(const struct program *program, struct datum *const *data)
{
	for (struct waiters *waiters = watched; waiters; waiters = waiters->next)
		if (is_own(waiters) && delays_task(waiters, program, data))
			return fail(EDEADLK,
				    "the task would wait for data that this thread has acquired; release that first");
	return 0;
}

int holds_check_none_block(void)
{
	bool blocks = false;
	submission_lock();
	for (const struct waiters *waiters = watched; waiters; waiters = waiters->next)
		blocks |= waiters->blocks_tasks && is_own(waiters);
	submission_unlock();
	return blocks ? fail(EDEADLK, "a task waits for an array that this thread has acquired; release it first") : 0;
}

int holds_check_access(const struct datum *datum, bool writes)
{
	for (struct waiters *waiters = watched; waiters; waiters = waiters->next)
		if (is_own(waiters) && delays(waiters, datum, writes))
			return fail(EDEADLK, "array waits for data that this thread has acquired; release that first");
	return 0;
}

struct hold *holds_newest(void)
{
	return watched ? watched->hold : NULL;
}

void waiters_watch(struct waiters *waiters)
{
	waiters->next = watched;
	watched = waiters;
}

void waiters_unwatch(struct waiters *waiters)
{
	submission_lock();
	for (struct waiters **link = &watched; *link; link = &(*link)->next)
		if (*link == waiters) {
			*link = waiters->next;
			break;
		}
	submission_unlock();
}

void waiters_free(struct waiters *waiters)
{
	for (size_t i = 0; i < COUNT_OF(waiters->delayed); i++)
		while (waiters->delayed[i].oldest)
			datum_release(lru_remove(&waiters->delayed[i], waiters->delayed[i].oldest));
}
