#include "worker/cache.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "worker/worker.h"

struct cached_plan {
	const struct plan_kind *kind;
	void *plan;
	size_t bytes;
	void *fence;
	struct cached_plan *next;
};

static void destroy(struct cached_plan *cached)
{
	cached->kind->destroy(cached->plan);
	free(cached);
}

static int add(struct plan_cache *cache, const struct frame *frame, const struct plan_kind *kind, const void *key,
	       size_t key_size, void **plan)
{
	struct cached_plan *cached = allocate(1, sizeof *cached);
	int status = cached ? kind->create(key, frame, &cached->plan, &cached->bytes) : -ENOMEM;
	if (status) {
		free(cached);
		return status;
	}
	cached->kind = kind;
	status = lru_insert(&cache->entries, key, key_size, cached);
	if (status) {
		destroy(cached);
		return status;
	}
	cache->plans++;
	cache->bytes += cached->bytes;
	*plan = cached->plan;
	return 0;
}

int cache_find(const struct frame *frame, const struct plan_kind *kind, const void *key, size_t key_size, void **plan)
{
	struct plan_cache *cache = &((struct worker *)frame->worker)->cache;
	struct lru_entry *entry = lru_find(&cache->entries, key, key_size);
	if (entry) {
		cache->hits++;
		*plan = ((struct cached_plan *)entry->value)->plan;
		return 0;
	}
	uint64_t start = clock_nanoseconds();
	int status = add(cache, frame, kind, key, key_size, plan);
	cache->misses++;
	cache->planning_nanoseconds += clock_nanoseconds() - start;
	return status;
}

static bool over_limits(const struct plan_cache *cache)
{
	/* A limit of -1 converts to the largest value. */
	return cache->plans > (uint64_t)settings.cache_plans || cache->bytes > (uint64_t)settings.cache_bytes;
}

static struct cached_plan *remove_oldest(struct plan_cache *cache)
{
	struct cached_plan *cached = lru_remove(&cache->entries, cache->entries.oldest);
	cache->plans--;
	cache->bytes -= cached->bytes;
	cache->evictions++;
	cache->departures++;
	return cached;
}

static void destroy_finished(struct worker *worker)
{
	for (struct cached_plan **link = &worker->cache.retired; *link;) {
		struct cached_plan *cached = *link;
		if (worker->driver->pass_fence(cached->fence)) {
			*link = cached->next;
			destroy(cached);
		} else {
			link = &cached->next;
		}
	}
}

void cache_lend(struct worker *worker)
{
	worker->cache.lent_to = worker_task(worker);
	worker->cache.lent_job = worker->cache.lent_to ? starpu_task_get_job_id(worker->cache.lent_to) : 0;
}

bool cache_is_lent(const struct worker *worker)
{
	struct starpu_task *task = worker_task(worker);
	/* An unknown task may be the borrower, and a later one may have the borrower's address. */
	return !task || (worker->cache.lent_to == task && worker->cache.lent_job == starpu_task_get_job_id(task));
}

void cache_trim(struct worker *worker)
{
	struct plan_cache *cache = &worker->cache;
	if (!over_limits(cache) || cache_is_lent(worker))
		return;
	/* Destroying may wait for the device, so it happens only here, where a miss has already cost more. */
	destroy_finished(worker);
	while (over_limits(cache)) {
		void *fence = NULL;
		/* With no fence the plan stays, and the next trim tries again. */
		if (worker->driver->make_fence && worker->driver->make_fence(worker, &fence))
			return;
		struct cached_plan *cached = remove_oldest(cache);
		if (!fence) {
			destroy(cached);
			continue;
		}
		cached->fence = fence;
		cached->next = cache->retired;
		cache->retired = cached;
	}
}

int cache_purge(struct worker *worker, bool everything)
{
	struct plan_cache *cache = &worker->cache;
	int status = worker_drain(worker);
	destroy_finished(worker);
	while (everything ? cache->plans > 0 : over_limits(cache))
		destroy(remove_oldest(cache));
	if (everything)
		cache->hits = cache->misses = cache->evictions = cache->planning_nanoseconds = 0;
	return status;
}
