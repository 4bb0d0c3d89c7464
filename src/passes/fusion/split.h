/* Cuts a transform into pieces that can join their neighbours: one axis or plane each, and one field of a batch. */
#ifndef STARSPEC_PASSES_FUSION_SPLIT_H
#define STARSPEC_PASSES_FUSION_SPLIT_H

#include "passes/pass.h"

/* Appends the pieces of a step of `from` to `to`, which has all the slots of `from`. There is at least one. */
int split_transform(struct sequence *to, const struct sequence *from, const struct pass_context *context,
		    unsigned index);

#endif
