/* starspec's plan caches, settings and timing. The conventions are those of <starspec.h>. */
#ifndef STARSPEC_TUNING_H
#define STARSPEC_TUNING_H

#include <starspec.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define STARSPEC_ALL_WORKERS (-1)

/* Limits each worker's cache. 0 keeps no plan, -1 lifts a limit. Blocks until the surplus is evicted. */
int starspec_cache_set_limits(int64_t plans, int64_t bytes);
int starspec_cache_get_limits(int64_t *plans, int64_t *bytes);
/* Drops every plan, and resets the counters. Blocks. */
int starspec_cache_clear(void);

struct starspec_cache_stats {
	uint64_t plans, bytes; /* held now */
	uint64_t hits, misses, evictions;
	double planning_seconds;
	uint64_t tasks; /* the library's tasks that ran */
	uint64_t reserved[8];
};
/* worker is StarPU's id, or STARSPEC_ALL_WORKERS for the sum. */
int starspec_cache_get_stats(int worker, struct starspec_cache_stats *stats);
/* The same counters as a table, one line a worker. */
int starspec_cache_print(FILE *stream);

/* Applies to CPU plans made from now on. */
int starspec_set_planner(enum starspec_planner planner);
/* FFTW's wisdom for both precisions, in one file. */
int starspec_wisdom_load(const char *path);
int starspec_wisdom_save(const char *path);
/* Whether operations may share passes over memory, from now on. */
int starspec_set_fusion(bool enabled);

/* Marks what starspec-tune times. Each call first waits for all of StarPU's tasks; several regions add up. */
int starspec_region_begin(void);
int starspec_region_end(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
