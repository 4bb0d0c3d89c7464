/* A long complex transform as two steps of short ones, on its line seen as a matrix. */
#ifndef STARSPEC_GRAPH_FACTOR_H
#define STARSPEC_GRAPH_FACTOR_H

#include "program/backend.h"

/* The length is low * high * columns. The steps take two axes that the transform does not use. */
struct factoring {
	size_t low, high, columns;
	unsigned axis, low_axis, high_axis;
};

/* False if the length has no factors that would do. The transform is complex, on one axis. */
bool factoring_find(const size_t shape[DIMS], unsigned axis, struct factoring *factoring);
/* In place, this takes a temporary. The back end may refuse the steps of lines that it adds. */
int add_factored_transform(struct sequence *sequence, const struct access *out, const struct access *in,
			   const struct transform *transform, const struct factoring *factoring);

#endif
