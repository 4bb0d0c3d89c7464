/* The lowering of each kind of call. Each checks its operands' types and shapes. */
#ifndef STARSPEC_GRAPH_LOWER_H
#define STARSPEC_GRAPH_LOWER_H

#include "graph/request.h"

/* Bindings: in, out, and so on for each transform of a group. */
struct fft_detail {
	enum starspec_direction direction;
	unsigned axes, halved;
	enum starspec_norm norm;
	unsigned destroy_input;
};
int lower_fft(const struct request *request, struct sequence *sequence);

/* The detail is the text, with its NUL. */
int lower_assign(const struct request *request, struct sequence *sequence);

/* Bindings: in, out. */
enum rearrangement { REARRANGE_COPY, REARRANGE_SHIFT, REARRANGE_UNSHIFT, REARRANGE_PAD, REARRANGE_TRUNCATE };
struct rearrange_detail {
	enum rearrangement kind;
	unsigned axes; /* those to shift, or the halved one */
	unsigned odd, split_nyquist;
};
int lower_rearrange(const struct request *request, struct sequence *sequence);

/* The detail is a struct call, then the argument's bytes. The bindings' views carry their modes. */
int lower_call(const struct request *request, struct sequence *sequence);

#endif
