/* Running all of a sequence's steps on one slice after another, so that a CPU finds each slice in its cache. */
#ifndef STARSPEC_PROGRAM_SWEEP_H
#define STARSPEC_PROGRAM_SWEEP_H

#include "program/sequence.h"

/* With a width of 0, the steps run whole. */
struct sweep_plan {
	unsigned axis;
	size_t extent, width;
};

struct sweep_plan sweep_find(const struct sequence *sequence, size_t cache_bytes);
/* Narrows a step to the slice from start. Every slice uses the first one's part of each temporary. */
void sweep_narrow(const struct sweep_plan *sweep, const struct slot *slots, size_t start, struct step *step);

#endif
