/* A library takes several passes over memory for a large prime, and joins no loop. A fused convolution takes one. */
#include "passes/primes/expand_primes.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"
#include "passes/fusion/dead.h"
#include "passes/fusion/fuse_transforms.h"
#include "passes/fusion/inline.h"
#include "passes/fusion/uses.h"
#include "passes/primes/bluestein.h"
#include "passes/trial.h"

#include <stdio.h>

/* The tables are filled at each run. That costs as much as a few lines, and a few steps. */
enum { LEAST_LINES = 32, TABLE_STEPS = 3 };

/* A sequence with convolutions, and the slots of their padded lines. */
struct expansion {
	struct sequence sequence;
	uint32_t *padded;
	unsigned padded_count;
};

static void expansion_free(struct expansion *expansion)
{
	sequence_free(&expansion->sequence);
	free(expansion->padded);
	*expansion = (struct expansion){0};
}

static bool repays_tables(const struct backend *backend, const struct step *step, unsigned axis)
{
	const struct rates rates = backend->rates();
	const double pass_seconds = (double)access_bytes(&step->accesses[SIDE_OUT]) / rates.bytes_per_second;
	return shape_count(step->shape) >= LEAST_LINES * step->shape[axis] &&
	       pass_seconds >= TABLE_STEPS * rates.step_seconds;
}

/* A halved axis must go next to the signal. The axes that stay go next to the modes, where a round trip fuses them. */
static unsigned next_piece(const struct transform *rest, unsigned primes)
{
	const unsigned inner = rest->axes & primes & ~rest->halved, kept = rest->axes & ~primes & ~rest->halved;
	const unsigned one_inner = inner ? 1U << lowest_axis(inner) : 0;
	if (rest->direction == STARSPEC_FORWARD)
		return rest->halved ? rest->halved : inner ? one_inner : kept;
	return kept ? kept : inner ? one_inner : rest->halved;
}

static int add_convolution(struct expansion *expansion, const struct bound_transform *lines)
{
	TRY(grow(&expansion->padded, expansion->padded_count, sizeof *expansion->padded));
	return add_bluestein(&expansion->sequence, lines, &expansion->padded[expansion->padded_count++]);
}

static int expand(struct expansion *expansion, const struct step *step, unsigned primes)
{
	struct sequence *sequence = &expansion->sequence;
	struct bound_transform rest = step_bound_transform(step);
	struct access between = step->accesses[transform_spectrum_side(&step->transform)];
	const bool has_place = (between.mode & ACCESS_WRITE) || access_overlap(&between, &step->accesses[SIDE_OUT]);
	if (!has_place && step->transform.axes != step->transform.halved)
		TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, between.type, between.layout.shape, &between));
	while (rest.transform.axes) {
		const unsigned first = sequence->step_count, axes = next_piece(&rest.transform, primes);
		const struct bound_transform piece = transform_split(&rest, axes, &between);
		TRY(axes & primes ? add_convolution(expansion, &piece) : add_bound_transform(sequence, &piece));
		inherit_from(sequence, first, step);
		for (unsigned i = first; i < sequence->step_count; i++)
			sequence->steps[i].provenance.is_explained |= (axes & primes) != 0;
	}
	return 0;
}

static bool uses_padded_lines(const struct expansion *expansion, const struct step *step)
{
	const struct access *access;
	for (unsigned i = 0; (access = step_access(step, i)); i++)
		for (unsigned k = 0; k < expansion->padded_count; k++)
			if (access->slot == expansion->padded[k])
				return true;
	return false;
}

/* In memory, padded lines would take twice the data's room and several passes. Only fusing a copy can tell. */
static int try_expansion(const struct expansion *expansion, const struct backend *backend, bool *fuses)
{
	struct sequence copy;
	TRY(sequence_copy(&copy, &expansion->sequence));
	const int status = fuse_transforms(&copy, &(struct pass_context){.backend = backend, .fusion = true});
	*fuses = !status;
	for (unsigned i = 0; i < copy.step_count && *fuses; i++)
		*fuses = !uses_padded_lines(expansion, &copy.steps[i]);
	sequence_free(&copy);
	return status;
}

/* The halved axis in place fails: a padded load and a padded store share a step only if they are the same, or apart. */
static int try_axis(const struct sequence *sequence, const struct backend *backend, const struct step *step,
		    unsigned axis, bool *fuses)
{
	struct expansion expansion = {0};
	TRY(sequence_copy_slots(&expansion.sequence, sequence));
	/* The result's readers are left out, so it would be dead in a temporary. */
	expansion.sequence.slots[step->accesses[SIDE_OUT].slot].kind = SLOT_DATA;
	int status = expand(&expansion, step, 1U << axis);
	if (!status)
		status = try_expansion(&expansion, backend, fuses);
	expansion_free(&expansion);
	return status;
}

static int is_slow(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		   unsigned axis, bool *slow)
{
	bool fuses = true;
	const struct bound_transform lines = transform_along(step, 1U << axis);
	if ((context->tactics & TACTIC_ALL_PRIMES) && step->shape[axis] > 1)
		TRY(try_fusing(context->backend, &lines, sequence->slots, &fuses));
	*slow = !fuses || context->backend->has_slow_prime(step, axis);
	return 0;
}

static int find_prime_axes(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
			   unsigned *axes)
{
	const struct backend *backend = context->backend;
	*axes = 0;
	for (unsigned d = 0; d < DIMS && step->kind == STEP_TRANSFORM && step->transform.kind != TRANSFORM_R2R; d++) {
		bool slow = false, fuses = false;
		if (has_axis(step->transform.axes, d) && repays_tables(backend, step, d))
			TRY(is_slow(sequence, context, step, d, &slow));
		if (slow)
			TRY(try_axis(sequence, backend, step, d, &fuses));
		*axes |= (unsigned)fuses << d;
	}
	return 0;
}

static void explain(struct notes *notes, const struct step *step, unsigned primes)
{
	for (unsigned d = 0; d < DIMS; d++) {
		if (!has_axis(primes, d))
			continue;
		char outcome[96];
		(void)snprintf(outcome, sizeof outcome, "goes through a convolution on axis %u, of length %zu", d,
			       step->shape[d]);
		note_step(notes, step, outcome, "the length has a large prime factor");
	}
}

/*
 * A loop in place, such as a filter, cannot be inlined: it overwrites what it reads. Where only the transform reads
 * its result, that result gets a temporary of its own, which inlining then removes.
 */
static int free_producer(struct sequence *sequence, const struct uses *uses, unsigned index)
{
	struct access *in = &sequence->steps[index].accesses[SIDE_IN], own;
	struct use writer;
	if (!find_writer(sequence, index, in, &writer) || sequence->steps[writer.step].kind != STEP_LOOP)
		return 0;
	struct access *result = &sequence->steps[writer.step].accesses[writer.access];
	const struct liveness liveness = uses_liveness(uses, writer.step, writer.access, NULL);
	if (liveness.escapes || liveness.readers != 1 || result->mode != ACCESS_WRITE || !access_same(result, in))
		return 0;
	TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, in->type, in->layout.shape, &own));
	in->slot = result->slot = own.slot;
	in->layout = result->layout = own.layout;
	return 0;
}

static int free_producers(struct sequence *sequence, const struct pass_context *context, const unsigned *primes)
{
	struct uses uses;
	int status = uses_find(&uses, sequence);
	for (unsigned i = 0; i < sequence->step_count && !status; i++) {
		const struct step *step = &sequence->steps[i];
		if (primes[i] && (next_piece(&step->transform, primes[i]) & primes[i]) &&
		    access_bytes(&step->accesses[SIDE_IN]) <= context->spare_bytes)
			status = free_producer(sequence, &uses, i);
	}
	uses_free(&uses);
	return status;
}

static int expand_all(struct expansion *expansion, const unsigned *primes)
{
	struct sequence old = sequence_take_steps(&expansion->sequence);
	int status = 0;
	for (unsigned i = 0; i < old.step_count && !status; i++)
		status = primes[i] ? expand(expansion, &old.steps[i], primes[i])
				   : sequence_add_step(&expansion->sequence, &old.steps[i]);
	sequence_free(&old);
	return status;
}

/* An inlined loop can keep a convolution from fusing, for example if it reads the result's memory in another order. */
static int write_expansion(struct expansion *expansion, const struct sequence *sequence,
			   const struct pass_context *context, const unsigned *primes)
{
	bool fuses;
	TRY(sequence_copy(&expansion->sequence, sequence));
	TRY(free_producers(&expansion->sequence, context, primes));
	TRY(expand_all(expansion, primes));
	TRY(inline_producers(&expansion->sequence, context));
	TRY(drop_dead_steps(&expansion->sequence, context));
	TRY(try_expansion(expansion, context->backend, &fuses));
	if (fuses)
		return 0;
	expansion_free(expansion);
	TRY(sequence_copy(&expansion->sequence, sequence));
	return expand_all(expansion, primes);
}

static int rewrite(struct sequence *sequence, const struct pass_context *context, const unsigned *primes)
{
	struct expansion expansion = {0};
	const int status = write_expansion(&expansion, sequence, context, primes);
	if (!status) {
		const struct sequence old = *sequence;
		*sequence = expansion.sequence;
		expansion.sequence = old;
	}
	expansion_free(&expansion);
	return status;
}

static int choose(const struct sequence *sequence, const struct pass_context *context, unsigned *primes, bool *any)
{
	for (unsigned i = 0; i < sequence->step_count; i++) {
		TRY(find_prime_axes(sequence, context, &sequence->steps[i], &primes[i]));
		explain(context->notes, &sequence->steps[i], primes[i]);
		*any |= primes[i] != 0;
	}
	return 0;
}

int expand_primes(struct sequence *sequence, const struct pass_context *context)
{
	bool any = false;
	unsigned *primes = allocate(sequence->step_count, sizeof *primes);
	int status = primes ? choose(sequence, context, primes, &any) : -ENOMEM;
	if (!status && any)
		status = rewrite(sequence, context, primes);
	free(primes);
	return status;
}
