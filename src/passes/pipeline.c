#include "passes/pipeline.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/inspect.h"
#include "passes/expand_r2r.h"
#include "passes/factor/factor_axes.h"
#include "passes/fusion/dead.h"
#include "passes/fusion/fuse_transforms.h"
#include "passes/fusion/inline.h"
#include "passes/fusion/merge_loops.h"
#include "passes/fusion/scale.h"
#include "passes/fusion/shift.h"
#include "passes/legalize.h"
#include "passes/planes.h"
#include "passes/primes/expand_primes.h"
#include "passes/prune/prune_transforms.h"
#include "passes/spread.h"
#include "passes/stack.h"

#include <string.h>

/* What must hold for a pass to run. */
enum {
	NEEDS_BACKEND = 1,
	NEEDS_FUSION = 2,
	NEEDS_STACKS = 4,
	NEEDS_IDLE_WORKERS = 8,
	NEEDS_NO_R2R = 16,
	NEEDS_OWN_TRANSFORMS = 32,
	NEEDS_SLOW_PRIMES = 64,
	NEEDS_REWRITES = 128, /* fusion is on, and transforms are not left to the back end's library */
};

#define PASS(function, conditions)                                          \
	{                                                                   \
		.name = #function, .run = (function), .needs = (conditions) \
	}

static const struct pass {
	const char *name;
	int (*run)(struct sequence *sequence, const struct pass_context *context);
	unsigned needs;
} passes[] = {
	PASS(stack_transforms, NEEDS_BACKEND | NEEDS_STACKS),
	PASS(prune_transforms, NEEDS_REWRITES),
	PASS(factor_axes, NEEDS_REWRITES),
	PASS(expand_r2r, NEEDS_BACKEND | NEEDS_NO_R2R),
	PASS(inline_producers, NEEDS_FUSION),
	PASS(drop_dead_steps, NEEDS_FUSION),
	PASS(release_dead_inputs, NEEDS_BACKEND | NEEDS_FUSION),
	PASS(expand_primes, NEEDS_REWRITES | NEEDS_SLOW_PRIMES),
	PASS(move_shifts_to_stores, NEEDS_REWRITES),
	PASS(fuse_transforms, NEEDS_REWRITES),
	PASS(fold_scales, NEEDS_BACKEND | NEEDS_FUSION),
	/* Loops merge this late so that each is free to join the transform that it belongs with. */
	PASS(merge_loops, NEEDS_FUSION),
	PASS(legalize, NEEDS_BACKEND),
	PASS(join_planes, NEEDS_BACKEND | NEEDS_IDLE_WORKERS | NEEDS_OWN_TRANSFORMS),
	PASS(spread_transforms, NEEDS_BACKEND | NEEDS_IDLE_WORKERS),
};

/* These change what the tiles exchange, so they must see the whole sequence. Each task then gets all the others. */
static const struct pass passes_before_tiling[] = {PASS(prune_transforms, NEEDS_FUSION), PASS(factor_axes, 0)};

static unsigned conditions_met(const struct pass_context *context)
{
	const struct backend *backend = context->backend;
	const unsigned fusion = context->fusion ? NEEDS_FUSION : 0;
	if (!backend)
		return fusion;
	return fusion | NEEDS_BACKEND | (backend->runner[STEP_STACK] ? NEEDS_STACKS : 0) |
	       (backend->has_r2r ? 0 : NEEDS_NO_R2R) | (backend->has_own_transform ? NEEDS_OWN_TRANSFORMS : 0) |
	       (backend->has_slow_prime && !(context->tactics & TACTIC_NO_PRIMES) ? NEEDS_SLOW_PRIMES : 0) |
	       (fusion && !(context->tactics & TACTIC_LIBRARY) ? NEEDS_REWRITES : 0) |
	       (backend->shares_steps && !context->is_tile ? NEEDS_IDLE_WORKERS : 0);
}

static int run(const struct pass *pass, struct sequence *sequence, const struct pass_context *context)
{
	if (pass->needs & ~conditions_met(context))
		return 0;
	TRY(pass->run(sequence, context));
	return inspect(sequence, pass->name, context->backend);
}

int pipeline_run(struct sequence *sequence, const struct pass_context *context)
{
	for (size_t i = 0; i < COUNT_OF(passes); i++)
		TRY(run(&passes[i], sequence, context));
	return 0;
}

int pipeline_run_on_loops(struct sequence *sequence)
{
	return pipeline_run(sequence, &(struct pass_context){.fusion = true});
}

int pipeline_run_before_tiling(struct sequence *sequence, const struct tiling_facts *tiling, bool fusion)
{
	/* Every rank must decide alike, so its own memory cannot count. */
	const struct pass_context context = {.fusion = fusion, .tiling = tiling, .spare_bytes = SIZE_MAX};
	sequence->awaits_tiling = true;
	for (size_t i = 0; i < COUNT_OF(passes_before_tiling); i++)
		TRY(run(&passes_before_tiling[i], sequence, &context));
	return 0;
}

int pipeline_run_pass(const char *name, struct sequence *sequence, const struct pass_context *context)
{
	for (size_t i = 0; i < COUNT_OF(passes); i++)
		if (!strcmp(passes[i].name, name))
			return run(&passes[i], sequence, context);
	return fail(EINVAL, "there is no pass named %.64s", name);
}
