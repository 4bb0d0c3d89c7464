/* Scaling for transforms that stay whole. */
#ifndef STARSPEC_GRAPH_FUSE_SCALE_H
#define STARSPEC_GRAPH_FUSE_SCALE_H

#include "program/sequence.h"

/* Moves each STEP_FFT's scale to the passes that read its result, or the one that writes its input, where it can. */
int fold_scales(struct sequence *sequence);

#endif
