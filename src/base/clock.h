/* Time for counters, reports and waits. */
#ifndef STARSPEC_BASE_CLOCK_H
#define STARSPEC_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline uint64_t clock_nanoseconds(void)
{
	struct timespec now = {0};
	(void)clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

static inline struct timespec clock_deadline(clockid_t clock, long nanoseconds)
{
	struct timespec deadline = {0};
	(void)clock_gettime(clock, &deadline);
	deadline.tv_nsec += nanoseconds;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	return deadline;
}

#endif
