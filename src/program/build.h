/* Adds the common steps to a sequence. The accesses' modes are filled in here. */
#ifndef STARSPEC_PROGRAM_BUILD_H
#define STARSPEC_PROGRAM_BUILD_H

#include "program/sequence.h"

/* A pass over shape: to = scale * from, converted. The two must be the same or disjoint. */
int add_copy(struct sequence *sequence, const struct access *to, const struct access *from, const size_t shape[DIMS],
	     double scale);
/* Copies a view to a new temporary, and points the view there: how a step reads first what it will overwrite. */
int add_snapshot(struct sequence *sequence, struct access *view);
/* A pass that sets every element of a view to 0. */
int add_zero_fill(struct sequence *sequence, const struct access *to);
/* The sides must meet STEP_FFT's rule on overlap. The input keeps ACCESS_WRITE if it has it. */
int add_transform(struct sequence *sequence, const struct access *out, const struct access *in,
		  const struct transform *transform);
/* Adds a load, or a store of *value, to a pass. *value becomes the new node. */
int add_access_node(struct step *pass, enum node_op op, const struct access *access, uint32_t *value);
int add_converting_load(struct step *pass, const struct access *from, enum starspec_type type, uint32_t *value);
/* The truth value of the pass's index on an axis being this one. */
int add_index_test(struct step *pass, unsigned axis, size_t index, uint32_t *truth);
/* Gives a step its shape and moves it to the sequence; after a nonzero status from building it, only frees it. */
int finish_step(struct sequence *sequence, struct step *step, const size_t shape[DIMS], int status);

/* Makes the steps from number first on the parts of one step of lines, of the first one's shape. */
int join_as_lines(struct sequence *sequence, unsigned first, unsigned axis);

/* Whether a transform may run straight from in to out although they overlap. */
bool transform_is_in_place(const struct access *out, const struct access *in, unsigned halved);
/* The axis of a mask's lowest bit. */
static inline unsigned lowest_axis(unsigned axes)
{
	return (unsigned)__builtin_ctz(axes);
}

#endif
