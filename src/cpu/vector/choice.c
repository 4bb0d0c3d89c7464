#include "cpu/vector/choice.h"

#include "base/length.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/settings.h"

enum {
	MOST_BLOCK_BYTES = 5 << 19,
	LEAST_DEALT_POINTS = 32,
	LEAST_POINTS = 2048,
	SHORT_STRIDE = 512,
	CROWDING_STRIDE = 2048
};
/* Past this prime, FFTW falls back on general code. */
enum { LARGEST_FFTW_RADIX = 13 };
/* Up to this one, its own convolutions are as fast as ours, whose loops each go over the lines in the cache. */
enum { LARGEST_FFTW_PRIME = 4096 };
/* The one cosine transform for which it has straight code. */
enum { R2R_CODE_LENGTH = 8 };

size_t vector_block_limit(void)
{
	return max_size(machine.l2_bytes, min_size(5 * machine.l2_bytes, MOST_BLOCK_BYTES));
}

static bool is_contiguous(const struct step *step, unsigned axis)
{
	for (const struct access *side = step->accesses; side < step->accesses + 2; side++)
		if (side->layout.stride[axis] != (ptrdiff_t)type_size(side->type))
			return false;
	return true;
}

struct line_problem vector_problem(const struct step *step, unsigned axis)
{
	const struct transform *transform = &step->transform;
	const bool is_r2r = transform->kind == TRANSFORM_R2R;
	struct line_problem problem = {.kernels = vector_kernels_best(type_is_single(step->accesses[SIDE_IN].type)),
				       .length = step->shape[axis],
				       .kind = is_r2r || has_axis(transform->halved, axis) ? transform->kind
											   : TRANSFORM_COMPLEX,
				       .direction = is_r2r ? STARSPEC_FORWARD : transform->direction,
				       .r2r = transform->r2r[axis]};
	problem.is_dealt = is_contiguous(step, axis) && problem.length / problem.kernels->lanes >= LEAST_DEALT_POINTS;
	problem.is_dealt = problem.is_dealt && line_core_length(&problem);
	return problem;
}

size_t vector_panel_lines(const struct step *step)
{
	const struct line_problem problem = vector_problem(step, lowest_axis(step->transform.axes));
	return panel_lines(&problem);
}

/* Whether most panels would find their lines side by side in memory. */
static bool has_wide_rows(const struct access *side, unsigned axis, size_t lanes)
{
	struct layout lines = side->layout;
	layout_narrow(&lines, axis, 0, 1);
	const size_t row = layout_take_run(&lines, type_size(side->type)) / type_size(side->type);
	return row % lanes == 0 || row >= 2 * lanes;
}

/* FFTW is at its best on contiguous lines in the cache, most of all where a length is mainly twos. */
static size_t least_contiguous_length(const struct line_problem *problem, const struct access *spectrum, bool is_fused)
{
	const bool is_single = type_is_single(spectrum->type);
	const bool is_mainly_twos = problem->length >> __builtin_ctzll(problem->length) <= 5;
	const size_t bytes = access_bytes(spectrum);
	if (problem->kind == TRANSFORM_R2R)
		return (is_single || type_is_complex(spectrum->type)) && problem->length != R2R_CODE_LENGTH ? 2 : 16;
	if (problem->kind != TRANSFORM_COMPLEX)
		return is_single ? 24 : 40;
	/* A fused step leaves memory idle between its transforms, and only our kernels fetch the next block early. */
	if (bytes > machine.l3_bytes / 4)
		return is_fused ? 24 : is_single && is_mainly_twos ? 512 : 120;
	return !is_mainly_twos ? 300 : bytes > 4 * machine.l2_bytes && !is_single ? 2048 : 4096;
}

/* FFTW has straight code for short lines. It suffers where strides crowd the cache, or lines are copied for it. */
static size_t least_strided_length(const struct line_problem *problem, const struct access *spectrum, unsigned axis,
				   bool is_fused)
{
	const bool is_large = access_bytes(spectrum) > machine.l2_bytes;
	const bool is_wide = has_wide_rows(spectrum, axis, problem->kernels->lanes);
	const ptrdiff_t stride = spectrum->layout.stride[axis];
	if (problem->kind == TRANSFORM_R2R)
		return is_wide && problem->length != R2R_CODE_LENGTH ? 2 : 16;
	if (problem->kind != TRANSFORM_COMPLEX)
		return type_is_single(spectrum->type) ? 24 : is_wide ? 28 : 40;
	if (!is_wide)
		return is_large && !type_is_single(spectrum->type) ? 64 : SIZE_MAX;
	if ((is_large || is_fused) && length_is_smooth(problem->length, 5))
		return 6;
	return stride < SHORT_STRIDE ? 130 : stride % CROWDING_STRIDE ? 40 : 16;
}

static bool is_faster(const struct step *step, unsigned axis, bool is_fused)
{
	const struct line_problem problem = vector_problem(step, axis);
	const struct access *spectrum = &step->accesses[transform_spectrum_side(&step->transform)];
	const size_t count = shape_count(spectrum->layout.shape), lines = count / spectrum->layout.shape[axis];
	if (!line_core_length(&problem) || count < LEAST_POINTS || line_panel_bytes(&problem) > vector_block_limit())
		return false;
	/* Empty lanes cost as much as full ones. */
	const size_t lanes = round_up(lines, panel_lines(&problem));
	if (!length_is_smooth(problem.length, LARGEST_FFTW_RADIX))
		return 2 * lines >= lanes;
	return 5 * lines >= 4 * lanes &&
	       problem.length >= (is_contiguous(step, axis) ? least_contiguous_length(&problem, spectrum, is_fused)
							    : least_strided_length(&problem, spectrum, axis, is_fused));
}

unsigned vector_axes(const struct step *step, bool is_fused)
{
	unsigned axes = 0;
	for (unsigned d = 0; d < DIMS && settings.vector_fft; d++)
		if (has_axis(step->transform.axes, d) && is_faster(step, d, is_fused))
			axes |= 1U << d;
	return axes;
}

/* FFTW does a real line of even length as a complex one of half the length. */
bool vector_convolution_is_faster(const struct step *step, unsigned axis)
{
	const size_t length = step->shape[axis];
	const bool is_packed = has_axis(step->transform.halved, axis) && length % 2 == 0;
	return settings.vector_fft && length > LARGEST_FFTW_PRIME && !is_packed &&
	       !length_is_smooth(length, LARGEST_FFTW_PRIME);
}
