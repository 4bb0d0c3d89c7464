/**
 * @file
 * starspec's plan caches, settings and timing. The @ref conventions "conventions" are those of starspec.h.
 */
#ifndef STARSPEC_TUNING_H
#define STARSPEC_TUNING_H

#include <starspec.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * @defgroup tuning Plan caches, settings and timing
 * Each worker keeps its own plans, and drops the least recently used.
 * @{
 */

/** Asks starspec_cache_get_stats() for the sum over all workers. */
#define STARSPEC_ALL_WORKERS (-1)

/**
 * Limits each worker's cache. 0 keeps no plan, and -1 lifts a limit. It blocks until the surplus is evicted.
 * @param plans The most plans that a worker keeps.
 * @param bytes The most bytes that they take.
 * @retval -EINVAL A limit is below -1.
 */
int starspec_cache_set_limits(int64_t plans, int64_t bytes);

/**
 * Tells the limits of each worker's cache.
 * @param[out] plans The most plans, or -1 for no limit.
 * @param[out] bytes The most bytes, or -1 for no limit.
 * @return 0, or a @ref errors "common error".
 */
int starspec_cache_get_limits(int64_t *plans, int64_t *bytes);

/**
 * Drops every plan, the remembered calls and idle work areas, and resets the counters. It blocks.
 * @return 0, or a @ref errors "common error".
 */
int starspec_cache_clear(void);

/** A worker's counters, since starspec_init() or starspec_cache_clear(). */
struct starspec_cache_stats {
	uint64_t plans,		 /**< The plans that are held now. */
		bytes;		 /**< Their bytes, which are an estimate for FFTW's and cuFFT's plans. */
	uint64_t hits,		 /**< How often a plan was found. */
		misses,		 /**< How often one had to be made. */
		evictions;	 /**< How often one was dropped to keep within the limits. */
	double planning_seconds; /**< The time spent on making plans. */
	uint64_t tasks;		 /**< The library's tasks that ran. */
	uint64_t reserved[8];	 /**< This is set to zero. */
};

/**
 * Reads the counters of one worker, or of all.
 * @param worker StarPU's id of the worker, or #STARSPEC_ALL_WORKERS for the sum.
 * @param[out] stats The counters.
 * @retval -EINVAL There is no such worker.
 */
int starspec_cache_get_stats(int worker, struct starspec_cache_stats *stats);

/**
 * Prints the same counters as a table, one line a worker.
 * @param stream Where to print.
 * @retval -EIO The stream could not be written.
 */
int starspec_cache_print(FILE *stream);

/**
 * Sets how hard to look for a fast plan. It applies to FFTW's plans made from now on, and to operations and chains that
 * a GPU has not yet been prepared for.
 * @param planner The effort.
 * @return 0, or a @ref errors "common error".
 */
int starspec_set_planner(enum starspec_planner planner);

/**
 * Loads FFTW's wisdom, for both precisions, from one file. Do not call it while the application plans with FFTW.
 * @param path A file from starspec_wisdom_save() or `fftw-wisdom`.
 * @retval -EINVAL The file is damaged, or is not wisdom of this build of FFTW.
 * @return The system's error, such as `-ENOENT`.
 */
int starspec_wisdom_load(const char *path);

/**
 * Saves FFTW's wisdom, for both precisions, in one file. Do not call it while the application plans with FFTW.
 * @param path The file, which is replaced in one step.
 * @retval -EINVAL The path names something other than a regular file.
 * @return The system's error, such as `-EACCES`.
 */
int starspec_wisdom_save(const char *path);

/**
 * Sets whether operations may share passes over memory, from now on. The statements of one assignment always do.
 * @param enabled Whether they may. The default is true, unless `STARSPEC_FUSION` says otherwise.
 * @return 0, or a @ref errors "common error".
 */
int starspec_set_fusion(bool enabled);

/**
 * Begins a region that starspec-tune times. It first waits for all of StarPU's tasks. Several regions add up.
 * @retval -EINVAL A region has begun already; regions do not nest.
 */
int starspec_region_begin(void);

/**
 * Ends the region. It first waits for all of StarPU's tasks.
 * @retval -EINVAL No region has begun.
 */
int starspec_region_end(void);

/** @} */

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
