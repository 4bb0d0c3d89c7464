/* Fusion among passes. */
#ifndef STARSPEC_GRAPH_FUSE_PASSES_H
#define STARSPEC_GRAPH_FUSE_PASSES_H

#include "program/sequence.h"

/* Lets passes of one shape share a loop. */
int merge_passes(struct sequence *sequence);

#endif
