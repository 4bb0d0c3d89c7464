/* Follows what waits for the tiles that the application holds, so that a thread is never left to wait for itself. */
#ifndef STARSPEC_ARRAY_DEADLOCK_H
#define STARSPEC_ARRAY_DEADLOCK_H

#include "array/storage.h"
#include "base/lru.h"
#include "worker/program.h"

#include <pthread.h>

/* What waits for one hold. */
struct waiters {
	struct waiters *next;
	struct hold *hold;
	pthread_t thread;      /* that took it */
	struct lru delayed[2]; /* the data, retained, whose next read [0] and write [1] would wait for it */
	bool blocks_tasks;
};

/* Under the submission lock: notes an access that the hold makes or delays. */
int waiters_note_access(struct waiters *waiters, struct datum *datum, bool writes);
/* Under the submission lock: from now on, the holds_ functions take the hold into account. */
void waiters_watch(struct waiters *waiters);
void waiters_unwatch(struct waiters *waiters);
void waiters_free(struct waiters *waiters);

/* Under the submission lock: follows which holds a task that was just submitted will wait for. */
void holds_note_task(const struct program *program, struct datum *const *data);
/* The same for messages that hold a shard, and write a staging buffer unless that is NULL. */
void holds_note_transfers(struct datum *shard, bool writes, struct datum *staging);
/* Under the submission lock: -EDEADLK if a task would wait for something that the calling thread holds. */
int holds_check_task(const struct program *program, struct datum *const *data);
/* The same for one access. */
int holds_check_access(const struct datum *datum, bool writes);
/* Under the submission lock: whether a task that writes the handle would wait for a hold. */
bool holds_delay(const struct datum *datum);
/* The same for any of a storage's tiles. */
bool holds_delay_storage(const struct storage *storage);
/* -EDEADLK if a task waits for something that the calling thread holds. */
int holds_check_none_block(void);
/* NULL if there is none. */
struct hold *holds_newest(void);

#endif
