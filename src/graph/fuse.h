/* Rewrites a sequence to pass over memory fewer times. Slots keep their numbers; new ones may be added. */
#ifndef STARSPEC_GRAPH_FUSE_H
#define STARSPEC_GRAPH_FUSE_H

#include "program/backend.h"

/* Lets passes share loops, forwards stored values to later loads, and drops stores that nothing reads. */
int fuse_passes(struct sequence *sequence);

/*
 * fuse_passes(), then joins transforms with their neighbours, their scaling and each other in STEP_LINES that the back
 * end accepts. Transforms that gain nothing stay as they are. Adds a line to notes for each fusion that was refused.
 */
int fuse(struct sequence *sequence, const struct backend *backend, struct text *notes);

#endif
