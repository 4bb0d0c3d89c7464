/* Starts from the back end's tactics, tries one change at a time, and keeps each that its model finds worth it. */
#include "passes/candidates.h"

#include "base/error.h"
#include "base/length.h"
#include "base/memory.h"
#include "base/settings.h"
#include "ir/cost.h"
#include "passes/arena.h"
#include "passes/pipeline.h"

#include <string.h>

/* Each change runs all the passes again, which small transforms and very long sequences do not repay. */
enum { LEAST_BYTES = 4 << 20, MOST_STEPS = 512 };
/* The model is rough, and a kernel takes time to compile, so a change must promise this much. */
static const double LEAST_GAIN = 0.05;

static bool always(const struct step *transform)
{
	(void)transform;
	return true;
}

static bool has_several_axes(const struct step *transform)
{
	return __builtin_popcount(transform->transform.axes) > 1 && transform->transform.kind != TRANSFORM_R2R;
}

static bool has_long_axis(const struct step *transform)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(transform->transform.axes, d) && transform->shape[d] >= LEAST_FACTORED_LENGTH)
			return true;
	return false;
}

static bool has_rough_length(const struct step *transform)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(transform->transform.axes, d) && !length_is_smooth(transform->shape[d], 13))
			return true;
	return transform->transform.kind == TRANSFORM_R2R;
}

static const struct change {
	unsigned adds, removes;
	bool (*concerns)(const struct step *transform);
} changes[] = {
	{TACTIC_OWN_KERNELS, 0, always},
	{TACTIC_PLANES, 0, has_several_axes},
	{TACTIC_ALL_PRIMES | TACTIC_OWN_KERNELS, 0, has_rough_length},
	{TACTIC_NO_PRIMES, TACTIC_ALL_PRIMES, has_rough_length},
	{TACTIC_SHORT_LINES, 0, has_long_axis},
	{TACTIC_SHARED_AXIS | TACTIC_PLANES | TACTIC_OWN_KERNELS, TACTIC_SHORT_LINES, has_several_axes},
	{TACTIC_LIBRARY, ~0U, always},
};

static bool applies(const struct change *change, const struct sequence *source)
{
	for (const struct step *step = source->steps; step < source->steps + source->step_count; step++)
		if (step->kind == STEP_TRANSFORM && access_bytes(&step->accesses[SIDE_OUT]) >= LEAST_BYTES &&
		    change->concerns(step))
			return true;
	return false;
}

static void candidate_free(struct candidate *candidate)
{
	sequence_free(&candidate->sequence);
	text_free(&candidate->key);
}

static int rewrite(struct candidate *candidate, const struct sequence *source, struct pass_context context)
{
	context.tactics = candidate->tactics;
	context.notes = NULL;
	TRY(sequence_copy(&candidate->sequence, source));
	return pipeline_run(&candidate->sequence, &context);
}

/* The application's functions are the same in all candidates, and their addresses differ between processes. */
static int make_key(struct candidate *candidate)
{
	const struct sequence *sequence = &candidate->sequence;
	for (const struct step *step = sequence->steps; step < sequence->steps + sequence->step_count; step++)
		if (step->kind != STEP_CALL)
			step_serialize(step, &candidate->key);
	return text_status(&candidate->key);
}

static bool is_new(const struct candidates *candidates, const struct text *key)
{
	for (const struct candidate *known = candidates->list; known < candidates->list + candidates->count; known++)
		if (known->key.length == key->length && !memcmp(known->key.data, key->data, key->length))
			return false;
	return true;
}

struct search {
	struct candidates *candidates;
	const struct sequence *source;
	const struct pass_context *context;
	size_t most_bytes; /* of temporaries */
};

static int try_tactics(const struct search *search, struct candidate *trial)
{
	struct candidates *candidates = search->candidates;
	struct candidate *chosen = candidates->list;
	size_t bytes;
	TRY(rewrite(trial, search->source, *search->context));
	TRY(make_key(trial));
	TRY(arena_count_temporaries(&trial->sequence, &bytes));
	if (bytes > search->most_bytes || !is_new(candidates, &trial->key))
		return 0;
	if (!chosen->seconds)
		chosen->seconds = sequence_seconds(&chosen->sequence, search->context->backend);
	trial->seconds = sequence_seconds(&trial->sequence, search->context->backend);
	if (trial->seconds < (1 - LEAST_GAIN) * chosen->seconds) {
		const struct candidate beaten = *chosen;
		*chosen = *trial;
		*trial = beaten;
	}
	unsigned place = candidates->count++;
	for (; place > 1 && candidates->list[place - 1].seconds > trial->seconds; place--)
		candidates->list[place] = candidates->list[place - 1];
	candidates->list[place] = *trial;
	*trial = (struct candidate){0};
	return 0;
}

int candidates_find(struct candidates *candidates, const struct sequence *source, const struct pass_context *context)
{
	_Static_assert(COUNT_OF(changes) < MAX_CANDIDATES, "each change can add a candidate");
	struct search search = {candidates, source, context, 0};
	*candidates = (struct candidates){.count = 1, .list[0].tactics = context->backend->tactics};
	TRY(rewrite(candidates->list, source, *context));
	if (!context->fusion || !context->backend->compares_tactics || source->step_count > MOST_STEPS ||
	    !applies(&changes[0], source))
		return 0;
	TRY(make_key(candidates->list));
	TRY(arena_count_temporaries(&candidates->list->sequence, &search.most_bytes));
	/* The tiler has shared out the memory already. */
	search.most_bytes += context->is_tile ? 0 : min_size(context->spare_bytes, SIZE_MAX - search.most_bytes);
	for (const struct change *change = changes; change < changes + COUNT_OF(changes); change++) {
		struct candidate trial = {.tactics = (candidates->list->tactics & ~change->removes) | change->adds};
		const int status = applies(change, source) ? try_tactics(&search, &trial) : 0;
		candidate_free(&trial);
		/* A tactic that meets a limit is only left out. The verifier's findings must still come to light. */
		if (status && settings.verify)
			return status;
	}
	return 0;
}

void candidates_free(struct candidates *candidates)
{
	while (candidates->count)
		candidate_free(&candidates->list[--candidates->count]);
}
