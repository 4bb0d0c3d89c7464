/* A loop translated for a CPU: instructions that each work on one block of elements. */
#ifndef STARSPEC_CPU_LOOP_ROUTINE_H
#define STARSPEC_CPU_LOOP_ROUTINE_H

#include "cpu/loop/kernels/kernels.h"
#include "cpu/loop/nest.h"
#include "ir/backend.h"

/* What may change from block to block: the position on each axis, in the low bits, and these. */
enum {
	CHANGE_SHAPE = 1 << DIMS,
	CHANGE_RUN = 2 << DIMS, /* the first block of a run */
	CHANGE_ANY = (4 << DIMS) - 1,
};

#define NO_ITEM UINT32_MAX

enum action {
	DO_CONSTANT,
	DO_SCALAR,
	DO_INDEX,
	DO_LOAD,
	DO_GATHER,
	DO_SPREAD, /* repeats a value along the axes that it does not span */
	DO_OPERATE,
	DO_COMBINE,
	DO_STORE,
	DO_COPY, /* from the stream `source`, with no value in between */
	DO_REDUCE,
};

/* An instruction's place in the routine is also the number of its value. */
struct instruction {
	enum action action;
	enum node_op op;
	enum starspec_type type;
	enum starspec_type operand_type; /* chooses the kernels */
	unsigned triggers;		 /* the changes after which it must run again */
	unsigned spans; /* the block's axes along which its value has elements; with none it is uniform, one element */
	bool real_second;
	bool unbuffered; /* a packed run finds its stream contiguous, and leaves its buffer alone */
	bool snapshot;	 /* a load whose memory is overwritten while the value is still needed */
	uint32_t stream; /* its own; for arithmetic, the one that its value may go straight to */
	uint32_t source;
	uint32_t item;	     /* the node's */
	uint32_t operand[3]; /* of a combination: only its scale, if it has one */
	uint32_t first_addend, addend_count;
	size_t buffer; /* where its value goes in the work area, unless it can stay in the arrays */
	union {
		float f32[2];
		double f64[2];
		int32_t i32;
		int64_t i64;
	} constant;
};

/* The work area holds the buffers, then the streams, then the table of values. */
struct routine {
	const struct kernels *kernels;
	struct instruction *instructions;
	struct addend *addends;
	uint32_t *stream_nodes;
	unsigned instruction_count, addend_count, stream_count;
	struct nest_limits limits;
	bool reduces;
	size_t buffer_bytes, work_bytes;
};

enum { ROUTINE_MAX_CAPACITY = 2048 };

/* On failure, there is nothing to free. */
int routine_translate(struct routine *routine, const struct step *loop, const struct kernels *kernels);
/* The end of translation. overwriter gives, for each stream, the one that stores to the same memory. */
int routine_place_values(struct routine *routine, const struct step *loop, const uint32_t *overwriter);
/* loop may differ from the translated one as struct step_runner allows. */
void routine_run(const struct routine *routine, const struct step *loop, const struct frame *frame);
/* The same for a part of a larger loop, whose size tells whether the data is in the cache. */
void routine_run_part(const struct routine *routine, const struct step *loop, const struct step *whole,
		      const struct frame *frame);
void routine_free(struct routine *routine);

/* A reduction's buffer holds two sets of totals. This is the size of one total. */
static inline size_t total_size(enum starspec_type type)
{
	return type_size(total_type(type)) * (type_is_complex(type) ? 2 : 1);
}

#endif
