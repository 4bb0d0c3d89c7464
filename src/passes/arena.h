/* Places a sequence's temporaries and work areas in one block of scratch memory. */
#ifndef STARSPEC_PASSES_ARENA_H
#define STARSPEC_PASSES_ARENA_H

#include "ir/sequence.h"

enum { ARENA_ALIGNMENT = 256 };

struct region {
	size_t offset, bytes;
	unsigned first_step, last_step;
};

/*
 * regions has one entry for each slot, then one for each step. The caller sets the bytes of the steps' work areas
 * and leaves the rest 0. Regions that are never alive together share memory.
 */
int arena_lay_out(const struct sequence *sequence, struct region *regions, size_t *arena_bytes);
/* The arena that it would take without work areas. */
int arena_count_temporaries(const struct sequence *sequence, size_t *bytes);

#endif
