/* Adds the common steps to a sequence. The accesses' modes are filled in here. */
#ifndef STARSPEC_PROGRAM_BUILD_H
#define STARSPEC_PROGRAM_BUILD_H

#include "program/sequence.h"

/* A pass over shape: to = scale * from, converted. The two must be the same or disjoint. */
int add_copy(struct sequence *sequence, const struct access *to, const struct access *from, const size_t shape[DIMS],
	     double scale);
/* A pass that sets every element of a view to 0. */
int add_zero_fill(struct sequence *sequence, const struct access *to);
/* The sides must meet STEP_FFT's rule on overlap. The input keeps ACCESS_WRITE if it has it. */
int add_transform(struct sequence *sequence, const struct access *out, const struct access *in,
		  const struct transform *transform);

/* Whether a transform may run straight from in to out although they overlap. */
bool transform_is_in_place(const struct access *out, const struct access *in, unsigned halved);
/* The axis of a mask's lowest bit. */
static inline unsigned lowest_axis(unsigned axes)
{
	return (unsigned)__builtin_ctz(axes);
}

#endif
