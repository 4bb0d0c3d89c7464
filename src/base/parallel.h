/* Runs a few slow, independent jobs side by side. */
#ifndef STARSPEC_BASE_PARALLEL_H
#define STARSPEC_BASE_PARALLEL_H

#include <stdbool.h>

/*
 * Calls job for each index below count: on the calling thread or, with spread, on as many new ones as it has cores,
 * with large stacks. The caller then runs `meanwhile`, if any, every millisecond until they have ended.
 * No job starts after one has failed; that one's status is returned, and its message becomes the caller's.
 */
int parallel_for(unsigned count, bool spread, int (*job)(void *context, unsigned index), void *context,
		 void (*meanwhile)(void));

#endif
