/* A made-up program's speed under each setting, with a known optimum, and noise to hide it. */
#ifndef TESTS_TUNE_LANDSCAPE_H
#define TESTS_TUNE_LANDSCAPE_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More workers help only with a thread each, and four are best. The pipeline matters only when it is too short. */
static inline double landscape_cost(int workers, int thread_per_worker, int pipeline, const char *scheduler)
{
	double cost = 1;
	if (thread_per_worker && workers > 1)
		cost = workers == 4 ? 0.5 : 0.65;
	if (pipeline < 2)
		cost *= 1.3;
	if (!strcmp(scheduler, "eager"))
		cost *= 0.8;
	return strcmp(scheduler, "dmdas") ? cost : 1.4 * cost;
}

/* A log-normal factor. */
static inline double landscape_noise(unsigned short state[3], double deviation)
{
	double radius = sqrt(-2 * log(1 - erand48(state)));
	return exp(deviation * radius * cos(2 * M_PI * erand48(state)));
}

#endif
