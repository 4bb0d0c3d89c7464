#include "cuda/cufft/layout.h"

#include "base/length.h"

#include <string.h>

/* Several launches are worth it only where there are few, or each fills the GPU. */
enum { FEW_LAUNCHES = 4, LARGE_LAUNCH_ELEMENTS = 1 << 21 };

static long long element_stride(const struct access *access, unsigned axis)
{
	return access->layout.stride[axis] / (ptrdiff_t)type_size(access->type);
}

/* axes lists the transformed axes, fastest first. */
static const char *describe_side(const struct access *access, const unsigned *axes, struct cufft_problem *problem,
				 unsigned side)
{
	long long span = 0;
	for (int i = 0; i < problem->rank; i++) {
		long long stride = element_stride(access, axes[i]);
		long long extent = (long long)access->layout.shape[axes[i]];
		if (stride <= 0)
			return "cuFFT takes no negative strides";
		long long outer = i + 1 < problem->rank ? element_stride(access, axes[i + 1]) : stride * extent;
		if (outer % stride || outer / stride < extent)
			return "cuFFT needs each stride to be a multiple of the one before";
		problem->side[side].embed[problem->rank - 1 - i] = outer / stride;
		span = outer;
	}
	problem->side[side].stride = element_stride(access, axes[0]);
	problem->side[side].distance = span;
	return NULL;
}

static void merge_batches(struct layout launches[2], const unsigned order[DIMS])
{
	for (unsigned i = 0; i < DIMS; i++)
		for (unsigned j = i + 1; j < DIMS; j++) {
			unsigned inner = order[i];
			unsigned outer = order[j];
			ptrdiff_t extent = (ptrdiff_t)launches[0].shape[inner];
			if (extent == 1 || launches[0].stride[outer] != extent * launches[0].stride[inner] ||
			    launches[1].stride[outer] != extent * launches[1].stride[inner])
				continue;
			for (unsigned side = 0; side < 2; side++) {
				launches[side].shape[inner] *= launches[side].shape[outer];
				layout_narrow(&launches[side], outer, 0, 1);
			}
		}
}

/* cuFFT runs the longest batch axis; the rest take a launch for each index. */
static void take_batch(struct cufft_calls *calls)
{
	struct cufft_problem *problem = &calls->problem;
	unsigned longest = DIMS;
	problem->batch = 1;
	for (unsigned d = 0; d < DIMS; d++)
		if ((long long)calls->launches[0].shape[d] > problem->batch && calls->launches[0].stride[d] > 0 &&
		    calls->launches[1].stride[d] > 0) {
			longest = d;
			problem->batch = (long long)calls->launches[0].shape[d];
		}
	for (unsigned side = 0; side < 2 && longest < DIMS; side++) {
		problem->side[side].distance =
			calls->launches[side].stride[longest] / (ptrdiff_t)type_size(problem->type[side]);
		layout_narrow(&calls->launches[side], longest, 0, 1);
	}
}

static bool side_is_packed(const struct cufft_problem *problem, unsigned side)
{
	bool halved = problem->kind == (side == SIDE_OUT ? TRANSFORM_REAL_FORWARD : TRANSFORM_REAL_INVERSE);
	long long count = 1;
	for (int i = 0; i < problem->rank; i++) {
		long long extent = halved && i == problem->rank - 1 ? problem->n[i] / 2 + 1 : problem->n[i];
		if (problem->side[side].embed[i] != extent)
			return false;
		count *= extent;
	}
	return problem->side[side].stride == 1 && problem->side[side].distance == count;
}

static const char *check_real_side(const struct cufft_calls *calls, unsigned side)
{
	const struct cufft_problem *problem = &calls->problem;
	ptrdiff_t pair = 2 * (ptrdiff_t)type_size(problem->type[side]);
	if (problem->side[0].stride != 1 || problem->side[1].stride != 1)
		return "cuFFT's real transforms are safe only on a contiguous axis";
	bool aligned = calls->launches[side].offset % pair == 0;
	for (unsigned d = 0; d < DIMS; d++)
		aligned &= calls->launches[side].stride[d] % pair == 0;
	if (!side_is_packed(problem, side))
		aligned &= (problem->batch == 1 || problem->side[side].distance % 2 == 0) &&
			   (problem->rank == 1 || problem->side[side].embed[problem->rank - 1] % 2 == 0);
	return aligned ? NULL : "cuFFT needs real lines aligned like complex ones";
}

const char *cufft_describe(const struct step *step, struct cufft_calls *calls)
{
	struct cufft_problem *problem = &calls->problem;
	unsigned order[DIMS], axes[DIMS];
	memset(calls, 0, sizeof *calls);
	if (step->transform.kind == TRANSFORM_R2R)
		return "cuFFT has no cosine or sine transforms";
	problem->kind = step->transform.kind;
	layout_order(&step->accesses[SIDE_IN].layout, order);
	for (unsigned i = 0; i < DIMS; i++)
		if (has_axis(step->transform.axes, order[i]))
			axes[problem->rank++] = order[i];
	if (problem->rank < 1 || problem->rank > CUFFT_MAX_RANK)
		return "cuFFT transforms at most three axes";
	if (step->transform.halved && !has_axis(step->transform.halved, axes[0]))
		return "cuFFT halves only the fastest axis";
	for (unsigned side = 0; side < 2; side++) {
		problem->type[side] = step->accesses[side].type;
		calls->launches[side] = step->accesses[side].layout;
		const char *refusal = describe_side(&step->accesses[side], axes, problem, side);
		if (refusal)
			return refusal;
		for (int i = 0; i < problem->rank; i++) {
			problem->n[problem->rank - 1 - i] = (long long)step->shape[axes[i]];
			layout_narrow(&calls->launches[side], axes[i], 0, 1);
		}
	}
	merge_batches(calls->launches, order);
	take_batch(calls);
	size_t count = shape_count(calls->launches[0].shape);
	if (count > FEW_LAUNCHES && shape_count(step->shape) / count < LARGE_LAUNCH_ELEMENTS)
		return "cuFFT would need a launch for each plane";
	if (step->transform.kind == TRANSFORM_COMPLEX) {
		problem->packed = side_is_packed(problem, SIDE_IN) && side_is_packed(problem, SIDE_OUT);
		return NULL;
	}
	/* In place, the basic layout would mean padded real lines. */
	bool in_place = access_overlap(&step->accesses[SIDE_IN], &step->accesses[SIDE_OUT]);
	problem->packed = !in_place && side_is_packed(problem, SIDE_IN) && side_is_packed(problem, SIDE_OUT);
	return check_real_side(calls, transform_signal_side(&step->transform));
}

const char *cufft_refusal(const struct step *step, const struct slot *slots)
{
	(void)slots;
	if (step->transform.scale != 1)
		return "cuFFT does not scale";
	if (step_is_real_inverse(step) && !(step->accesses[SIDE_IN].mode & ACCESS_WRITE))
		return "cuFFT overwrites the input of a real inverse";
	if (step_is_real_inverse(step) && step->transform.axes != step->transform.halved)
		return "cuFFT's real inverse on several axes needs a Hermitian input";
	struct cufft_calls calls;
	return cufft_describe(step, &calls);
}

bool cufft_has_slow_prime(const struct step *step, unsigned axis)
{
	return !length_is_smooth(step->shape[axis], CUFFT_LARGEST_RADIX);
}

/* A line of even length is a complex one of half the length, and needs no partner. */
bool cufft_mixes_lines(const struct cufft_problem *problem)
{
	return problem->kind != TRANSFORM_COMPLEX && problem->batch > 1 && problem->n[problem->rank - 1] % 2;
}
