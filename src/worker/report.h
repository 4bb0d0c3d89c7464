/* The workers' counters, as numbers and as tables. */
#ifndef STARSPEC_WORKER_REPORT_H
#define STARSPEC_WORKER_REPORT_H

#include "base/text.h"

#include <starspec_tuning.h>

/* Adds one worker's counters to stats. */
void report_add_stats(int worker, struct starspec_cache_stats *stats);
void report_caches(struct text *table);
/* Starts StarPU's profiling, from which the report takes all tasks and not only the library's. */
int report_begin(void);
void report_workers(struct text *table);
/* Its closing advice, from the totals of all workers. busy_us leaves planning out. */
void report_hints(struct text *table, const struct starspec_cache_stats *sum, double tasks, double busy_us);

#endif
