#include "base/claim.h"

#include "base/error.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>

/* The claims in the tree are disjoint. Late ones are rare, and while there are none no check takes the lock. */
static void *tree;
static LIST_HEAD(, claim) late_claims;
static atomic_size_t late_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Overlapping claims are equal. */
static int compare(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;
	return (a->first >= b->end) - (b->first >= a->end);
}

void claim_make(struct claim *claim, const void *data, size_t bytes)
{
	if (!bytes)
		return;
	*claim = (struct claim){.first = (uintptr_t)data, .end = (uintptr_t)data + bytes};
	pthread_mutex_lock(&lock);
	/* With no memory for a node, the list serves as well. */
	struct claim *const *node = tsearch(claim, &tree, compare);
	claim->late = !node || *node != claim;
	if (claim->late) {
		LIST_INSERT_HEAD(&late_claims, claim, listed);
		late_count++;
	}
	pthread_mutex_unlock(&lock);
}

void claim_drop(struct claim *claim)
{
	if (!claim->end)
		return;
	pthread_mutex_lock(&lock);
	if (claim->late) {
		LIST_REMOVE(claim, listed);
		late_count--;
	} else {
		(void)tdelete(claim, &tree, compare);
	}
	*claim = (struct claim){0};
	pthread_mutex_unlock(&lock);
}

int claim_check_writable(const struct claim *claim)
{
	if (!claim || !late_count)
		return 0;
	pthread_mutex_lock(&lock);
	bool shared = claim->late && tfind(claim, &tree, compare);
	for (const struct claim *other = LIST_FIRST(&late_claims); other && !shared; other = LIST_NEXT(other, listed))
		shared = other != claim && !compare(claim, other);
	pthread_mutex_unlock(&lock);
	return shared ? fail(EINVAL,
			     "the memory of an output is registered as another array too: register it once, and "
			     "take views of that array")
		      : 0;
}
