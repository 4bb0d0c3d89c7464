/* Lets a shift of a transform's result join the transform. */
#ifndef STARSPEC_GRAPH_FUSE_SHIFT_H
#define STARSPEC_GRAPH_FUSE_SHIFT_H

#include "program/sequence.h"

/* Where a pass only reads a transform's result at a periodic offset, it stores at the opposite offset instead. */
void move_shifts_to_stores(struct sequence *sequence);

#endif
