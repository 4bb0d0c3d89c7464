/*
 * A transform of the digit that counts most, twiddle factors, and a transform of the other digit give the spectrum,
 * with the digits' places exchanged. The loops nearby go by the digits too, so they fuse, and a spectrum that only they
 * see is never put in order. A convolution then takes three passes over memory.
 */
#include "passes/factor/factor_axes.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"
#include "passes/factor/choice.h"
#include "passes/factor/roles.h"
#include "passes/factor/twiddle.h"

#include <stdio.h>

/* Each length takes a walk over all the steps, so a limit keeps the time linear. */
enum { MAX_LENGTHS = 8 };

struct factoring {
	struct sequence *sequence;
	const struct pass_context *context;
	struct digits digits;
	struct role *roles; /* by step */
	struct uses uses;
	struct access *places;	 /* by use: where a value that is never put in order lives; else a mode of 0 */
	struct access chirps[2]; /* in double and single precision; a mode of 0 until they are filled */
};

static int place_result(struct factoring *factoring, struct use result)
{
	const struct access *view = &factoring->sequence->steps[result.step].accesses[result.access];
	const enum digit low = factoring->roles[result.step].low[SIDE_OUT];
	struct use readers[LISTED_READERS];
	/* Tiles can cut either digit only in a temporary that has both as axes. */
	if (view->mode != ACCESS_WRITE || (low == INNER && !factoring->context->tiling))
		return 0;
	const unsigned count = find_private_readers(&factoring->uses, factoring->roles, result, readers);
	struct access place = view_by_digits(view, &factoring->digits, low);
	if (!count)
		return 0;
	TRY(add_matrix_temporary(factoring->sequence, &factoring->digits, &place, &place));
	for (unsigned i = 0; i < count; i++)
		factoring->places[factoring->uses.first[readers[i].step] + readers[i].access] = place;
	place.mode = ACCESS_WRITE;
	factoring->places[factoring->uses.first[result.step] + result.access] = place;
	return 0;
}

static bool is_transposed(const struct access *matrix, const struct digits *digits)
{
	return labs(matrix->layout.stride[digits->axis[OUTER]]) == (ptrdiff_t)type_size(matrix->type);
}

static int copy_in_reading_order(struct factoring *factoring, const struct step *loop, struct access *load)
{
	struct access copy;
	if (load->mode != ACCESS_READ || access_mapped_axes(load) || !is_transposed(load, &factoring->digits) ||
	    shape_count(load->layout.shape) * MANY_LINES > shape_count(loop->shape) || factoring->context->tiling)
		return 0;
	TRY(add_matrix_temporary(factoring->sequence, &factoring->digits, load, &copy));
	TRY(add_copy(factoring->sequence, &copy, load, load->layout.shape, 1));
	*load = copy;
	return 0;
}

static int add_loop(struct factoring *factoring, unsigned index, struct step *loop)
{
	const struct access *places = &factoring->places[factoring->uses.first[index]];
	const unsigned first = factoring->sequence->step_count;
	TRY(loop_by_digits(loop, &factoring->digits, factoring->roles[index].low[SIDE_IN]));
	for (unsigned i = 0; i < loop->access_count; i++) {
		if (places[i].mode)
			loop->accesses[i] = places[i];
		else
			TRY(copy_in_reading_order(factoring, loop, &loop->accesses[i]));
	}
	inherit_from(factoring->sequence, first, loop);
	return sequence_add_step(factoring->sequence, loop);
}

/* The sides are views by the digits, of which `first` counts most in the input. */
static int add_digit_transforms(struct factoring *factoring, const struct bound_transform *line, enum digit first)
{
	struct sequence *sequence = factoring->sequence;
	const struct digits *digits = &factoring->digits;
	const struct access *out = &line->side[SIDE_OUT];
	const enum starspec_direction direction = line->transform.direction;
	struct access *chirps = &factoring->chirps[type_is_single(out->type)];
	const struct access *spectrum = &line->side[transform_spectrum_side(&line->transform)];
	struct access middle = *out;
	if (!chirps->mode)
		TRY(add_chirps(sequence, digits, spectrum->type, chirps));
	if (factoring->context->tiling || spectrum != out || is_transposed(out, digits) ||
	    access_overlap(out, &line->side[SIDE_IN]))
		TRY(add_matrix_temporary(sequence, digits, spectrum, &middle));
	middle.mode = ACCESS_READ;
	struct bound_transform rest = *line;
	rest.transform.axes |= 1U << digits->axis[OUTER];
	const struct bound_transform piece =
		transform_split(&rest, digit_axes(digits, first, &line->transform), &middle);
	TRY(add_bound_transform(sequence, &piece));
	TRY(add_twiddles(sequence, digits, chirps, direction, &middle, &middle));
	/* The inner digit's step has two transforms and a filter already, where the outer one's waits for memory. */
	sequence->steps[sequence->step_count - 1].joins_reader = first == INNER && !digits->are_shared;
	return add_bound_transform(sequence, &rest);
}

/* The note accounts for the digits' shapes and for the table, whose loop is the only new step that reads nothing. */
static void explain(const struct factoring *factoring, const struct step *transform, unsigned first)
{
	const struct digits *digits = &factoring->digits;
	struct sequence *sequence = factoring->sequence;
	char outcome[128];
	(void)snprintf(outcome, sizeof outcome, "has axis %u factored into %zu x %zu, on axes %u and %u",
		       digits->axis[INNER], digits->extent[INNER], digits->extent[OUTER], digits->axis[INNER],
		       digits->axis[OUTER]);
	note_step(factoring->context->notes, transform, outcome,
		  digits->are_shared ? "the factors share kernels with the other axes" : "the lines are long");
	for (unsigned i = first; i < sequence->step_count; i++)
		sequence->steps[i].provenance.is_explained |= sequence->steps[i].access_count == 1;
}

static int add_transforms(struct factoring *factoring, unsigned index, const struct step *step)
{
	struct sequence *sequence = factoring->sequence;
	const struct role *role = &factoring->roles[index];
	const struct access *places = &factoring->places[factoring->uses.first[index]];
	const unsigned own = 1U << factoring->digits.axis[INNER], first = sequence->step_count;
	struct bound_transform rest = step_bound_transform(step);
	struct access between = step->accesses[transform_spectrum_side(&step->transform)];
	if (step_is_real_inverse(step) && role->plain_sides)
		TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, between.type, between.layout.shape, &between));
	if (role->plain_sides >> SIDE_IN & 1) {
		const struct bound_transform others = transform_split(&rest, rest.transform.axes & ~own, &between);
		TRY(add_bound_transform(sequence, &others));
	}
	struct bound_transform line =
		transform_split(&rest, factoring->digits.are_shared ? rest.transform.axes : own, &between);
	for (unsigned side = 0; side < 2; side++)
		line.side[side] = places[side].mode
					  ? places[side]
					  : view_by_digits(&line.side[side], &factoring->digits, role->low[side]);
	line.side[SIDE_IN].mode = ACCESS_READ;
	TRY(add_digit_transforms(factoring, &line, other_digit(role->low[SIDE_IN])));
	if (rest.transform.axes)
		TRY(add_bound_transform(sequence, &rest));
	inherit_from(sequence, first, step);
	explain(factoring, step, first);
	return 0;
}

static int rewrite(struct factoring *factoring)
{
	struct sequence *sequence = factoring->sequence;
	TRY(uses_find(&factoring->uses, sequence));
	if (!(factoring->places = allocate(factoring->uses.first[sequence->step_count], sizeof *factoring->places)))
		return -ENOMEM;
	for (unsigned i = 0; i < sequence->step_count; i++)
		for (unsigned a = 0; factoring->roles[i].is_factored && a < sequence->steps[i].access_count; a++)
			TRY(place_result(factoring, (struct use){.step = i, .access = a}));
	struct sequence old = sequence_take_steps(sequence);
	int status = 0;
	for (unsigned i = 0; i < old.step_count && !status; i++) {
		struct step *step = &old.steps[i];
		if (!factoring->roles[i].is_factored)
			status = sequence_add_step(sequence, step);
		else
			status = step->kind == STEP_LOOP ? add_loop(factoring, i, step)
							 : add_transforms(factoring, i, step);
	}
	sequence_free(&old);
	return status;
}

/* A library does a lone transform in as few passes, so it gains only on tiles, or where the digits are shared. */
static int factor_length(struct sequence *sequence, const struct pass_context *context, const struct digits *digits,
			 bool *changed)
{
	struct factoring factoring = {.sequence = sequence, .context = context, .digits = *digits};
	if (!(factoring.roles = allocate(sequence->step_count, sizeof *factoring.roles)))
		return -ENOMEM;
	*changed = assign_roles(sequence, digits, factoring.roles) || context->tiling || digits->are_shared;
	const int status = *changed ? rewrite(&factoring) : 0;
	uses_free(&factoring.uses);
	free(factoring.places);
	free(factoring.roles);
	return status;
}

struct lengths {
	unsigned count, axis[MAX_LENGTHS];
	size_t length[MAX_LENGTHS];
	bool has_shared; /* the planes that sharing leaves would look like middle axes again */
};

static int try_axis(struct sequence *sequence, const struct pass_context *context, const struct step *step,
		    unsigned axis, struct lengths *seen, bool *changed)
{
	bool too_long;
	struct digits digits = {0};
	for (unsigned i = 0; i < seen->count; i++)
		if (seen->axis[i] == axis && seen->length[i] == step->shape[axis])
			return 0;
	const bool shares = (context->tactics & TACTIC_SHARED_AXIS) && !seen->has_shared &&
			    is_middle_axis(sequence, context, step, axis);
	TRY(is_too_long(sequence, context, step, axis, &too_long));
	if (!too_long && !shares)
		return 0;
	seen->axis[seen->count] = axis;
	seen->length[seen->count++] = step->shape[axis];
	if (shares)
		TRY(choose_shared_digits(sequence, context, step, axis, &digits));
	seen->has_shared |= digits.are_shared;
	if (too_long && !digits.extent[INNER])
		TRY(choose_digits(sequence, context, step, axis, &digits));
	return digits.extent[INNER] ? factor_length(sequence, context, &digits, changed) : 0;
}

int factor_axes(struct sequence *sequence, const struct pass_context *context)
{
	struct lengths seen = {0};
	for (unsigned i = 0; i < sequence->step_count && seen.count < MAX_LENGTHS;) {
		bool changed = false;
		for (unsigned d = 0; d < DIMS && !changed && seen.count < MAX_LENGTHS; d++)
			TRY(try_axis(sequence, context, &sequence->steps[i], d, &seen, &changed));
		i = changed ? 0 : i + 1;
	}
	return 0;
}
