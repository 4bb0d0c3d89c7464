/* Cuts a transform into pieces that can join their neighbours: one axis each, and one field of a small batch. */
#ifndef STARSPEC_GRAPH_FUSE_SPLIT_H
#define STARSPEC_GRAPH_FUSE_SPLIT_H

#include "program/sequence.h"

static inline bool is_real_inverse(const struct step *step)
{
	return step->kind == STEP_FFT && !type_is_complex(step->accesses[FFT_OUT].type);
}

/* Lets each real inverse overwrite an input that nothing reads afterwards. */
int release_dead_inputs(struct sequence *sequence);
/* Appends the pieces of a step of `from` to `to`, which has all the slots of `from`. There is at least one. */
int split_transform(struct sequence *to, const struct sequence *from, unsigned index);

#endif
