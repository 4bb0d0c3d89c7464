#include "graph/spread.h"

#include "base/error.h"
#include "program/build.h"

#include <string.h>

/* A transform from this size on is split, until each piece fits a core's cache and there are enough of them. */
enum { LEAST_BYTES = 512 << 10, PIECE_BYTES = 1 << 20, ENOUGH_PIECES = 16 };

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

/* FFTW is slow across strided lines, which a step of lines gathers in the cache. */
static int add_axes(struct sequence *sequence, const struct backend *backend, const struct access *out,
		    const struct access *in, struct transform transform)
{
	TRY(add_transform(sequence, out, in, &transform));
	struct step *part = &sequence->steps[sequence->step_count - 1];
	struct step lines = {.kind = STEP_LINES, .axis = lowest_axis(transform.axes), .part_count = 1, .parts = part};
	memcpy(lines.shape, part->shape, sizeof lines.shape);
	if (transform.axes != 1U << lines.axis || out->layout.stride[lines.axis] == (ptrdiff_t)type_size(out->type) ||
	    transform.halved || backend_refusal(backend, &lines, sequence->slots))
		return 0;
	struct step owned;
	TRY(step_copy(&owned, &lines));
	step_free(part);
	*part = owned;
	return 0;
}

static int add_outer_axes(struct sequence *sequence, const struct backend *backend, const struct step *step,
			  struct access side, unsigned axes)
{
	side.mode = ACCESS_READ;
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(axes, d))
			TRY(add_axes(sequence, backend, &side, &side,
				     (struct transform){
					     .axes = 1U << d, .direction = step->transform.direction, .scale = 1}));
	return 0;
}

/* A real inverse on several axes has the right to overwrite its input, or the back end would have refused it. */
static int spread(struct sequence *sequence, const struct backend *backend, const struct step *step)
{
	const struct access *in = &step->accesses[FFT_IN], *out = &step->accesses[FFT_OUT];
	struct transform inner = step->transform;
	inner.axes = inner_axes(step);
	const unsigned outer = step->transform.axes & ~inner.axes, first = sequence->step_count;
	const bool is_real_inverse = !type_is_complex(out->type);
	TRY(add_outer_axes(sequence, backend, step, *in, is_real_inverse ? outer : 0));
	TRY(add_axes(sequence, backend, out, in, inner));
	TRY(add_outer_axes(sequence, backend, step, *out, is_real_inverse ? 0 : outer));
	for (unsigned i = first; i < sequence->step_count; i++)
		step_set_name(&sequence->steps[i], step->name);
	return 0;
}

int spread_transforms(struct sequence *sequence, const struct backend *backend)
{
	struct sequence old = sequence_take_steps(sequence);
	int status = 0;
	for (struct step *step = old.steps; step < old.steps + old.step_count && !status; step++) {
		const bool is_large = step->kind == STEP_FFT && access_bytes(&step->accesses[FFT_OUT]) >= LEAST_BYTES;
		status = is_large ? spread(sequence, backend, step) : sequence_add_step(sequence, step);
	}
	sequence_free(&old);
	return status;
}
