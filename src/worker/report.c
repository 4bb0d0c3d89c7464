#include "worker/report.h"

#include "base/error.h"
#include "base/settings.h"
#include "worker/worker.h"

#include <inttypes.h>

/* A task costs about 10 us, so below this mean length it is a third of the time or more. */
enum { SMALL_TASK_MICROSECONDS = 30, ENOUGH_TASKS = 100, ENOUGH_EVICTIONS = 10 };

void report_add_stats(int worker, struct starspec_cache_stats *stats)
{
	const struct plan_cache *cache = &workers[worker].cache;
	if (!workers[worker].driver)
		return;
	stats->plans += cache->plans;
	stats->bytes += cache->bytes;
	stats->hits += cache->hits;
	stats->misses += cache->misses;
	stats->evictions += cache->evictions;
	stats->planning_seconds += (double)cache->planning_nanoseconds * 1e-9;
	stats->tasks += workers[worker].tasks;
}

static void start_row(struct text *table, int worker, struct starspec_cache_stats *stats)
{
	*stats = (struct starspec_cache_stats){0};
	report_add_stats(worker, stats);
	text_printf(table, "%6d  %-4s", worker, workers[worker].driver->backend->name);
}

static void end_row(struct text *table, const struct starspec_cache_stats *stats)
{
	text_printf(table, " %10" PRIu64 " %8" PRIu64 " %9" PRIu64 " %11.1f\n", stats->hits, stats->misses,
		    stats->evictions, 1e3 * stats->planning_seconds);
}

void report_caches(struct text *table)
{
	text_printf(table, "worker  kind      tasks  plans        bytes       hits   misses evictions planning ms\n");
	for (int id = 0; id < (int)starpu_worker_get_count(); id++) {
		struct starspec_cache_stats stats;
		if (!workers[id].driver)
			continue;
		start_row(table, id, &stats);
		text_printf(table, " %10" PRIu64 " %6" PRIu64 " %12" PRIu64, stats.tasks, stats.plans, stats.bytes);
		end_row(table, &stats);
	}
}

int report_begin(void)
{
	if (starpu_profiling_status_get() || starpu_profiling_status_set(STARPU_PROFILING_ENABLE) >= 0)
		return 0;
	return fail(EIO, "STARSPEC_REPORT is set, but StarPU's profiling did not start");
}

void report_hints(struct text *table, const struct starspec_cache_stats *sum, double tasks, double busy_us)
{
	if (tasks >= ENOUGH_TASKS && busy_us < SMALL_TASK_MICROSECONDS * tasks)
		text_printf(table,
			    "hint: tasks last %.1f us on average, and each costs about 10 us more. Use batch axes, "
			    "starspec_fft_group() or a chain.\n",
			    busy_us / tasks);
	if (sum->evictions >= ENOUGH_EVICTIONS && sum->misses > sum->hits / 10)
		text_printf(table,
			    "hint: the plan cache thrashes: %" PRIu64
			    " evictions, %.0f ms of planning. Raise STARSPEC_CACHE_PLANS (now %" PRId64
			    ") or STARSPEC_CACHE_BYTES (now %" PRId64 ").\n",
			    sum->evictions, 1e3 * sum->planning_seconds, settings.cache_plans, settings.cache_bytes);
}

void report_workers(struct text *table)
{
	struct starspec_cache_stats sum = {0};
	double tasks = 0;
	double busy_us = 0;
	text_printf(table,
		    "starspec report\nworker  kind      tasks   busy       hits   misses evictions planning ms\n");
	for (int id = 0; id < (int)starpu_worker_get_count(); id++) {
		struct starspec_cache_stats stats;
		struct starpu_profiling_worker_info info;
		if (!workers[id].driver || starpu_profiling_worker_get_info(id, &info))
			continue;
		double busy = starpu_timing_timespec_to_us(&info.executing_time);
		double total = starpu_timing_timespec_to_us(&info.total_time);
		start_row(table, id, &stats);
		text_printf(table, " %10d %5.1f%%", info.executed_tasks, total > 0 ? 100 * busy / total : 0);
		end_row(table, &stats);
		report_add_stats(id, &sum);
		tasks += info.executed_tasks;
		busy_us += busy > 1e6 * stats.planning_seconds ? busy - 1e6 * stats.planning_seconds : 0;
	}
	report_hints(table, &sum, tasks, busy_us);
}
