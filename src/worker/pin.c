#include "worker/pin.h"

#include "worker/worker.h"

static LIST_HEAD(, pin) pins;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool contains(const struct pin *outer, const struct pin *inner)
{
	return outer->first <= inner->first && inner->end <= outer->end;
}

static void unpin(struct pin *pin)
{
	if (pin->pinned)
		gpus_unpin(pin->first, (size_t)(pin->end - pin->first));
	pin->pinned = false;
}

/* A range stays pinned only while it contains each one that it meets. */
bool pin_make(struct pin *pin, void *memory, size_t bytes, bool overlaps_another)
{
	if (!worker_kinds[BACKEND_CUDA].backend)
		return true;
	*pin = (struct pin){.first = memory, .end = (char *)memory + bytes};
	bool may_pin = true;
	pthread_mutex_lock(&lock);
	for (struct pin *other = LIST_FIRST(&pins); other && overlaps_another; other = LIST_NEXT(other, listed)) {
		if (other->first >= pin->end || pin->first >= other->end)
			continue;
		if (!contains(other, pin))
			unpin(other);
		may_pin &= contains(pin, other) && !other->pinned;
	}
	pin->pinned = may_pin && gpus_pin(memory, bytes);
	const bool can_copy = pin->pinned || gpus_can_copy(memory, bytes);
	LIST_INSERT_HEAD(&pins, pin, listed);
	pthread_mutex_unlock(&lock);
	return can_copy;
}

void pin_drop(struct pin *pin)
{
	if (!pin->first)
		return;
	pthread_mutex_lock(&lock);
	unpin(pin);
	LIST_REMOVE(pin, listed);
	pthread_mutex_unlock(&lock);
	pin->first = NULL;
}
