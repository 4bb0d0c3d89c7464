/* How a block shares out its lines, and the stages of their transform. */
#ifndef STARSPEC_CUDA_LINES_PLAN_H
#define STARSPEC_CUDA_LINES_PLAN_H

#include "base/memory.h"
#include "cuda/lines_batch.h"
#include "cuda/lines_schedule.h"

enum { LINES_MAX_STAGES = 6, LINES_MAX_RADIX = 32, WARP = 32 };

/*
 * An index is a number with one digit a stage, the first the most significant. Stage s transforms digit s in place,
 * so that the line goes through shared memory between stages, with one barrier. From side 0 the stages run first to
 * last, and from side 1 last to first. Thread t takes butterflies t, t + threads, ... of each stage.
 */
struct line_plan {
	unsigned length; /* of the complex transform */
	unsigned stage_count, radix[LINES_MAX_STAGES];
	unsigned threads;			      /* a line */
	unsigned lines;				      /* a block */
	unsigned blocks;			      /* that the registers of a multiprocessor should hold */
	unsigned pitch[LINES_MAX_STAGES], line_pitch; /* of each digit and of the line, in shared memory's elements */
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
/* The most shared memory that a block can have on every device. */
size_t line_shared_limit(void);

/* The digits that number a stage's butterflies, least significant first. Returns their count. */
unsigned line_stage_digits(const struct line_plan *plan, unsigned stage, unsigned digits[LINES_MAX_STAGES]);

/* The elements that a thread holds in a stage. Some are idle where the threads do not divide the butterflies. */
static inline unsigned line_stage_slots(const struct line_plan *plan, unsigned stage)
{
	return divide_up(plan->length / plan->radix[stage], plan->threads) * plan->radix[stage];
}

/* The indices of a line on one side that a thread holds. */
static inline unsigned line_side_slots(const struct line_plan *plan, bool packed, unsigned side)
{
	if (!packed)
		return line_stage_slots(plan, side ? plan->stage_count - 1 : 0);
	return 2 * (side ? divide_up(plan->length / 2 + 1, plan->threads) : line_stage_slots(plan, 0));
}

/* Then a warp's barrier is enough. */
static inline bool lines_stay_in_warps(const struct line_batch *batch, const struct line_plan *plan)
{
	return !batch->strided && WARP % plan->threads == 0;
}

static inline bool line_plan_uses_shared(const struct line_plan *plan, bool packed)
{
	return plan->stage_count > 1 || packed;
}

#endif
