/* How a block shares out its lines, and the levels of their transform. */
#ifndef STARSPEC_CUDA_FUSED_PLAN_H
#define STARSPEC_CUDA_FUSED_PLAN_H

#include "base/memory.h"
#include "cuda/fused/batch.h"
#include "cuda/fused/schedule.h"

enum { LINES_MAX_LEVELS = 6, WARP = 32 };

/*
 * An index is a number with one digit a level, the first the most significant. Level s transforms digit s in place,
 * so that the line goes through shared memory between levels, with one barrier. From side 0 the levels run first to
 * last, and from side 1 last to first. Thread t takes butterflies t, t + threads, ... of each level.
 *
 * A plane's two indices each have digits of their own. The levels of its inner axis follow each other, and those of
 * the outer one may come before and after them.
 */
struct line_plan {
	unsigned length; /* of the complex transform */
	unsigned level_count, radix[LINES_MAX_LEVELS];
	unsigned outer_levels;			      /* a bit for each level that belongs to a plane's outer axis */
	unsigned threads;			      /* a line */
	unsigned lines;				      /* a block */
	unsigned blocks;			      /* that the registers of a multiprocessor should hold */
	unsigned pitch[LINES_MAX_LEVELS], line_pitch; /* of each digit and of the line, in shared memory's elements */
	double cycles;				      /* of a multiprocessor for a line: see line_model_cycles() */
	unsigned lookahead;			      /* a block prefetches the lines this many further on; 0: none */
};

/* All that decides a kernel's source. It is large, so keep it off the stack. */
struct line_kernel {
	struct line_graph graph;
	struct line_batch batch;
	struct line_schedule schedule;
	struct line_plan plan;
};

/* Fills in the plan but for its pitches: the fastest, or with `any` the first found. False if none fits. */
bool line_plan_choose(struct line_kernel *kernel, bool any);
/* Fills in the pitches, padded against bank conflicts. */
void line_plan_pad(struct line_kernel *kernel);
/* The digits that number a level's butterflies, least significant first. Returns their count. */
unsigned line_level_digits(const struct line_plan *plan, unsigned level, unsigned digits[LINES_MAX_LEVELS]);

/* All the digits, from the least significant of a point's index up. Returns their count. */
unsigned line_point_digits(const struct line_plan *plan, unsigned digits[LINES_MAX_LEVELS]);

static inline bool line_level_is_outer(const struct line_plan *plan, unsigned level)
{
	return plan->outer_levels >> level & 1;
}

/* The elements that a thread holds in a level. Some are idle where the threads do not divide the butterflies. */
static inline unsigned line_level_slots(const struct line_plan *plan, unsigned level)
{
	return divide_up(plan->length / plan->radix[level], plan->threads) * plan->radix[level];
}

/* The indices of a line on one side that a thread holds. */
static inline unsigned line_side_slots(const struct line_plan *plan, enum line_form form, unsigned side)
{
	const unsigned mode_pairs = divide_up(plan->length / 2 + 1, plan->threads);
	switch (form) {
	case FORM_PACKED:
		return 2 * (side ? mode_pairs : line_level_slots(plan, 0));
	case FORM_R2R_WHOLE:
		return line_level_slots(plan, plan->level_count - 1);
	case FORM_R2R_HALF:
		return side ? 4 * mode_pairs : 2 * divide_up(plan->length, plan->threads);
	case FORM_R2R_EXTENDED:
		return 2 * mode_pairs;
	case FORM_COMPLEX:
		break;
	}
	return line_level_slots(plan, side ? plan->level_count - 1 : 0);
}

/* Then a warp's barrier is enough. */
static inline bool lines_stay_in_warps(const struct line_batch *batch, const struct line_plan *plan)
{
	return !batch->strided && WARP % plan->threads == 0;
}

static inline bool line_plan_uses_shared(const struct line_plan *plan, enum line_form form)
{
	return plan->level_count > 1 || form != FORM_COMPLEX;
}

#endif
