#include "graph/spread.h"

#include "base/error.h"
#include "graph/factor.h"
#include "program/build.h"

/* A transform above this size is split, until each piece fits a core's cache and there are enough of them. */
enum { LEAST_BYTES = 512 << 10, PIECE_BYTES = 1 << 20, ENOUGH_PIECES = 16 };
/* On one core, FFTW does shorter lines faster whole than factored. */
enum { LONG_LINE = 1 << 19 };

struct spreader {
	struct sequence *sequence;
	const struct backend *backend;
	size_t spare_bytes;
};

static size_t extent_of(const struct step *step, unsigned axes)
{
	size_t count = 1;
	for (unsigned d = 0; d < DIMS; d++)
		count *= has_axis(axes, d) ? step->shape[d] : 1;
	return count;
}

/* The axes that stay together: the halved one, and the fastest others while the pieces stay small and many. */
static unsigned inner_axes(const struct step *step)
{
	const struct access *out = &step->accesses[FFT_OUT];
	unsigned order[DIMS], axes = step->transform.halved;
	layout_order(&out->layout, order);
	for (unsigned k = 0; k < DIMS; k++) {
		const unsigned wider = axes | (step->transform.axes & 1U << order[k]);
		const size_t pieces = extent_of(step, ~wider);
		if (axes && step->shape[order[k]] > 1 &&
		    (pieces < ENOUGH_PIECES || access_bytes(out) / pieces > PIECE_BYTES + PIECE_BYTES / 8))
			continue;
		axes = wider;
	}
	return axes;
}

/* Takes back the steps from number first on, unless the back end accepts them all. */
static bool keeps(const struct spreader *spreader, unsigned first)
{
	struct sequence *sequence = spreader->sequence;
	for (unsigned i = first; i < sequence->step_count; i++)
		if (backend_refusal(spreader->backend, &sequence->steps[i], sequence->slots)) {
			sequence_truncate(sequence, first);
			return false;
		}
	return true;
}

static bool is_long_and_alone(const struct spreader *spreader, const struct access *out, const struct access *in,
			      unsigned axis)
{
	const size_t lines = shape_count(out->layout.shape) / out->layout.shape[axis];
	return lines < ENOUGH_PIECES && out->layout.shape[axis] >= LONG_LINE &&
	       (!access_overlap(out, in) || access_bytes(out) <= spreader->spare_bytes);
}

/* FFTW is slow across strided lines, which a step of lines gathers in the cache. */
static int add_axes(const struct spreader *spreader, const struct access *out, const struct access *in,
		    struct transform transform)
{
	struct sequence *sequence = spreader->sequence;
	const unsigned axis = lowest_axis(transform.axes), first = sequence->step_count;
	const bool is_one_complex_axis = transform.axes == 1U << axis && !transform.halved;
	struct factoring factoring;
	if (is_one_complex_axis && is_long_and_alone(spreader, out, in, axis) &&
	    factoring_find(out->layout.shape, axis, &factoring)) {
		TRY(add_factored_transform(sequence, out, in, &transform, &factoring));
		if (keeps(spreader, first))
			return 0;
	}
	if (is_one_complex_axis && out->layout.stride[axis] > (ptrdiff_t)type_size(out->type)) {
		TRY(add_transform(sequence, out, in, &transform));
		TRY(join_as_lines(sequence, first, axis));
		if (keeps(spreader, first))
			return 0;
	}
	return add_transform(sequence, out, in, &transform);
}

static int add_outer_axes(const struct spreader *spreader, const struct step *step, struct access side, unsigned axes)
{
	side.mode = ACCESS_READ;
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(axes, d))
			TRY(add_axes(spreader, &side, &side,
				     (struct transform){
					     .axes = 1U << d, .direction = step->transform.direction, .scale = 1}));
	return 0;
}

/* A real inverse on several axes has the right to overwrite its input, or the back end would have refused it. */
static int spread(const struct spreader *spreader, const struct step *step)
{
	const struct access *in = &step->accesses[FFT_IN], *out = &step->accesses[FFT_OUT];
	struct transform inner = step->transform;
	inner.axes = inner_axes(step);
	const unsigned outer = step->transform.axes & ~inner.axes, first = spreader->sequence->step_count;
	const bool is_real_inverse = !type_is_complex(out->type);
	TRY(add_outer_axes(spreader, step, *in, is_real_inverse ? outer : 0));
	TRY(add_axes(spreader, out, in, inner));
	TRY(add_outer_axes(spreader, step, *out, is_real_inverse ? 0 : outer));
	for (unsigned i = first; i < spreader->sequence->step_count; i++)
		step_set_name(&spreader->sequence->steps[i], step->name);
	return 0;
}

int spread_transforms(struct sequence *sequence, const struct backend *backend, size_t spare_bytes)
{
	const struct spreader spreader = {sequence, backend, spare_bytes};
	struct sequence old = sequence_take_steps(sequence);
	int status = 0;
	for (struct step *step = old.steps; step < old.steps + old.step_count && !status; step++) {
		const bool is_large = step->kind == STEP_FFT && access_bytes(&step->accesses[FFT_OUT]) > LEAST_BYTES;
		status = is_large ? spread(&spreader, step) : sequence_add_step(sequence, step);
	}
	sequence_free(&old);
	return status;
}
