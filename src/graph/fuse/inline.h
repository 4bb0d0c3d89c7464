/* Recomputes cheap temporaries where they are read. */
#ifndef STARSPEC_GRAPH_FUSE_INLINE_H
#define STARSPEC_GRAPH_FUSE_INLINE_H

#include "program/sequence.h"

/* The producers stay, for drop_dead_steps() to remove. */
int inline_producers(struct sequence *sequence);

#endif
