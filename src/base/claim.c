#include "base/claim.h"

#include "base/error.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>

/* The claims in the tree are disjoint. Late and lapsed ones are rare, and without them no check takes the lock. */
static void *tree;
static LIST_HEAD(, claim) late_claims;
static atomic_size_t rare_count;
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
	claim->state = node && *node == claim ? CLAIM_FIRST : CLAIM_LATE;
	if (claim->state == CLAIM_LATE) {
		LIST_INSERT_HEAD(&late_claims, claim, listed);
		rare_count++;
	}
	pthread_mutex_unlock(&lock);
}

static void withdraw(struct claim *claim, enum claim_state next)
{
	if (claim->state == CLAIM_NONE)
		return;
	pthread_mutex_lock(&lock);
	if (next == CLAIM_LAPSED)
		rare_count++;
	if (claim->state == CLAIM_LATE)
		LIST_REMOVE(claim, listed);
	if (claim->state == CLAIM_FIRST)
		(void)tdelete(claim, &tree, compare);
	else
		rare_count--;
	claim->state = next;
	pthread_mutex_unlock(&lock);
}

void claim_lapse(struct claim *claim)
{
	withdraw(claim, CLAIM_LAPSED);
}

void claim_drop(struct claim *claim)
{
	withdraw(claim, CLAIM_NONE);
}

/* Under the lock. */
static bool meets_another(const struct claim *claim)
{
	bool meets = claim->state != CLAIM_FIRST && tfind(claim, &tree, compare);
	for (const struct claim *other = LIST_FIRST(&late_claims); other && !meets; other = LIST_NEXT(other, listed))
		meets = other != claim && !compare(claim, other);
	return meets;
}

bool claim_is_shared(const struct claim *claim)
{
	pthread_mutex_lock(&lock);
	bool shared = claim->state != CLAIM_NONE && meets_another(claim);
	pthread_mutex_unlock(&lock);
	return shared;
}

int claim_check(const struct claim *claim, bool writes)
{
	if (!claim || !rare_count)
		return 0;
	pthread_mutex_lock(&lock);
	bool lapsed = claim->state == CLAIM_LAPSED;
	bool refused = claim->state != CLAIM_NONE && (writes || lapsed) && meets_another(claim);
	pthread_mutex_unlock(&lock);
	if (!refused)
		return 0;
	if (lapsed)
		return fail(EINVAL,
			    "a view or chain lies on the memory of a destroyed array, which is now registered as "
			    "another array: use that one");
	return fail(EINVAL, "the memory of an output is registered as another array too: register it once, and take "
			    "views of that array");
}
