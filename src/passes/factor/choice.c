#include "passes/factor/choice.h"

#include "base/error.h"
#include "base/memory.h"
#include "passes/factor/lone.h"
#include "passes/factor/roles.h"
#include "passes/trial.h"

#include <math.h>
#include <stdlib.h>

/* Shorter lines are refused for their factors, not their length. Between tiles, the exchanges need more to pay. */
enum { LEAST_LENGTH = 8192, LEAST_TILED_LENGTH = 65536, LEAST_DIGIT = 16 };
/* The outer digit of a contiguous line is strided, so a kernel holds many lines of it. It gets the smaller share. */
enum { INNER_SHARE = 4 };
/* With more rows, a plane fits only where the lower axis is so short that it could take the whole middle one. */
enum { MOST_SHARED_DIGIT = 128 };

/* Complex lines along one axis of a view, in place. */
static struct bound_transform lines_of(const struct access *view, unsigned axis)
{
	struct bound_transform lines = {{*view, *view}, transform_fourier(STARSPEC_FORWARD, 1U << axis, 0)};
	lines.side[SIDE_IN].mode = ACCESS_READ;
	return lines;
}

static const struct access *spectrum_of(const struct step *step)
{
	return &step->accesses[transform_spectrum_side(&step->transform)];
}

static bool is_contiguous(const struct access *view, unsigned axis)
{
	return labs(view->layout.stride[axis]) == (ptrdiff_t)type_size(view->type);
}

/* Between the digits the values are out of order, so they need a place of their own. */
static bool has_room(const struct sequence *sequence, const struct pass_context *context, const struct step *step)
{
	return access_bytes(spectrum_of(step)) <= context->spare_bytes ||
	       sequence->slots[step->accesses[SIDE_IN].slot].kind == SLOT_TEMPORARY ||
	       sequence->slots[step->accesses[SIDE_OUT].slot].kind == SLOT_TEMPORARY;
}

/* A filter for so few lines would be read across its rows, which costs a CPU more than the passes that it saves. */
static bool is_left_to_cores(const struct pass_context *context, const struct access *lines, unsigned axis)
{
	return context->backend->shares_steps && !context->is_tile && lines_outgrow_library(lines, axis) &&
	       shape_count(lines->layout.shape) < MANY_LINES * lines->layout.shape[axis];
}

int is_too_long(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		unsigned axis, bool *too_long)
{
	const size_t length = step->shape[axis];
	const struct tiling_facts *tiling = context->tiling;
	*too_long = false;
	if (!transforms_line(step, axis, length))
		return 0;
	if ((context->tactics & TACTIC_SHORT_LINES) && length >= LEAST_FACTORED_LENGTH &&
	    !is_contiguous(spectrum_of(step), axis)) {
		*too_long = has_room(sequence, context, step);
		return 0;
	}
	if (length < (tiling ? LEAST_TILED_LENGTH : LEAST_LENGTH))
		return 0;
	if (tiling) {
		*too_long = step->transform.axes == 1U << axis && has_axis(tiling->cut_axes, axis) &&
			    2 * (shape_count(step->shape) / length) <= tiling->most_tiles;
		return 0;
	}
	if (is_left_to_cores(context, spectrum_of(step), axis))
		return 0;
	bool fuses;
	const struct bound_transform lines = lines_of(spectrum_of(step), axis);
	TRY(try_fusing(context->backend, &lines, sequence->slots, &fuses));
	*too_long = !fuses && has_room(sequence, context, step);
	return 0;
}

static unsigned unused_axes(const struct sequence *sequence, unsigned axis, size_t length)
{
	unsigned axes = ALL_AXES;
	for (const struct step *step = sequence->steps; step < sequence->steps + sequence->step_count; step++)
		for (unsigned d = 0; d < DIMS && step->shape[axis] == length; d++)
			if (step->shape[d] > 1 || has_axis(step->transform.axes, d))
				axes &= ~(1U << d);
	return axes;
}

static bool suit_tiles(const struct sequence *sequence, const struct tiling_facts *tiling, const struct digits *digits)
{
	const unsigned axis = digits->axis[INNER];
	for (const struct step *step = sequence->steps; step < sequence->steps + sequence->step_count; step++)
		for (unsigned i = 0; i < step->access_count && step->shape[axis] == digits_length(digits); i++) {
			const struct access *line = &step->accesses[i];
			if (line->layout.shape[axis] != digits_length(digits) ||
			    line->layout.shape[digits->axis[OUTER]] > 1)
				continue;
			for (enum digit low = INNER; low <= OUTER; low++) {
				const struct access matrix = view_by_digits(line, digits, low);
				if (!tiling->allows_view(&sequence->slots[line->slot], &matrix))
					return false;
			}
		}
	return true;
}

static int try_digits(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		      const struct digits *digits, bool *suit)
{
	const struct access matrix = view_by_digits(spectrum_of(step), digits, INNER);
	*suit = !context->tiling || suit_tiles(sequence, context->tiling, digits);
	for (enum digit digit = INNER; digit <= OUTER && !context->tiling && *suit; digit++) {
		const struct bound_transform lines = lines_of(&matrix, digits->axis[digit]);
		TRY(try_fusing(context->backend, &lines, sequence->slots, suit));
	}
	return 0;
}

int choose_digits(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		  unsigned axis, struct digits *digits)
{
	const size_t length = step->shape[axis];
	const double ideal =
		sqrt((double)length / (is_contiguous(spectrum_of(step), axis) && !context->tiling ? INNER_SHARE : 1));
	const unsigned unused = unused_axes(sequence, axis, length);
	double least_miss = INFINITY;
	*digits = (struct digits){0};
	for (size_t outer = (size_t)sqrt((double)length); outer >= LEAST_DIGIT && unused; outer--) {
		const double miss = fmax((double)outer / ideal, ideal / (double)outer);
		const struct digits candidate = {{length / outer, outer}, {axis, lowest_axis(unused)}, false};
		bool suit = false;
		if (length % outer == 0 && miss < least_miss)
			TRY(try_digits(sequence, context, step, &candidate, &suit));
		if (suit) {
			*digits = candidate;
			least_miss = miss;
		}
	}
	return 0;
}

bool is_middle_axis(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		    unsigned axis)
{
	const unsigned axes = step->transform.axes, lower = axes & ((1U << axis) - 1);
	return transforms_line(step, axis, step->shape[axis]) && __builtin_popcount(lower) == 1 &&
	       __builtin_popcount(axes) <= 3 && !(step->transform.halved & ~lower) && has_room(sequence, context, step);
}

static int time_shared_digits(const struct sequence *sequence, const struct pass_context *context,
			      const struct step *step, const struct digits *digits, double *total)
{
	*total = 0;
	for (enum digit digit = INNER; digit <= OUTER && isfinite(*total); digit++) {
		struct bound_transform plane = transform_along(step, digit_axes(digits, digit, &step->transform));
		double seconds;
		for (unsigned side = 0; side < 2; side++)
			plane.side[side] = view_by_digits(&plane.side[side], digits, INNER);
		TRY(time_fusing(context->backend, &plane, sequence->slots, &seconds));
		*total += seconds;
	}
	return 0;
}

int choose_shared_digits(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
			 unsigned axis, struct digits *digits)
{
	const size_t length = step->shape[axis];
	const unsigned unused = unused_axes(sequence, axis, length) & ~((1U << axis) - 1);
	double least = INFINITY;
	*digits = (struct digits){0};
	for (size_t outer = 2; outer <= min_size(length / 2, MOST_SHARED_DIGIT) && unused; outer++) {
		const struct digits candidate = {{length / outer, outer}, {axis, lowest_axis(unused)}, true};
		double seconds = INFINITY;
		if (length % outer == 0)
			TRY(time_shared_digits(sequence, context, step, &candidate, &seconds));
		if (seconds < least) {
			*digits = candidate;
			least = seconds;
		}
	}
	return 0;
}
