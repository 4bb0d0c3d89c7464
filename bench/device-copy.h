/* The baseline of work that memory bounds: the device's own copy or fill of as many bytes. */
#ifndef STARSPEC_BENCH_DEVICE_COPY_H
#define STARSPEC_BENCH_DEVICE_COPY_H

#include "bench.h"

/* The contender does its work this many times in a run. */
enum { DEVICE_REPEATS = 20 };

/* Reports the contender, and gives its seconds. most is the target, as a multiple of the baseline's time, or 0. */
double race_device_copy(const char *name, struct contender contender, size_t bytes, double most);
double race_device_fill(const char *name, struct contender contender, size_t bytes, double most);

#endif
