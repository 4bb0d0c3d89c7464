/*
 * Passes over memory for each axis, as timed on an H200 with CUDA 13. Neighbouring lengths can differ threefold, so
 * these are on the low side for each kind: a transform then leaves cuFFT only for a likely gain.
 */
#include "cuda/cufft/cost.h"

#include "cuda/cufft/layout.h"
#include "cuda/target.h"

struct factors {
	size_t largest; /* prime; or the product of those above CUFFT_LARGEST_RADIX */
	unsigned kinds;
};

static struct factors factors_of(size_t length)
{
	struct factors factors = {1, 0};
	for (size_t prime = 2; prime <= CUFFT_LARGEST_RADIX; prime++)
		if (length % prime == 0) {
			factors = (struct factors){prime, factors.kinds + 1};
			while (length % prime == 0)
				length /= prime;
		}
	return length > 1 ? (struct factors){length, factors.kinds + 1} : factors;
}

static double passes_for_factors(size_t length, size_t line_bytes, bool is_strided)
{
	const struct factors factors = factors_of(length);
	if (factors.largest > CUFFT_LARGEST_RADIX)
		return length <= 256 ? 2.9 : length <= 1024 ? 3.6 : line_bytes <= 32 << 10 ? 4.2 : 6;
	if (factors.largest == length)
		return length < 60 ? 1.05 : (double)length / 19;
	if (factors.largest > 31)
		return 1 + (double)factors.largest / 20;
	if (factors.largest > 7)
		return length > 256 ? 2.5 : is_strided ? 1.6 : 1.1;
	return factors.kinds == 1 || length <= 256 ? 1.03 : factors.kinds == 2 ? 1.15 : 1.4;
}

static double slowing_by_length(size_t length, size_t line_bytes, bool is_strided)
{
	if (is_strided)
		return length <= 64 ? 1.05 : length <= 512 ? 1.12 : length <= 1024 ? 1.6 : length <= 4096 ? 2 : 4.3;
	return line_bytes <= 64 << 10 ? 1 : line_bytes <= 160 << 10 ? 1.5 : length < 1 << 19 ? 2.2 : 3;
}

double cufft_seconds(const struct step *step, const struct slot *slots)
{
	const struct access *spectrum = &step->accesses[transform_spectrum_side(&step->transform)];
	const size_t size = type_size(spectrum->type);
	struct cufft_calls calls;
	/* Odd real lines are widened to complex ones, and narrowed again. */
	double passes = !cufft_describe(step, &calls) && cufft_mixes_lines(&calls.problem) ? 3 : 0;
	(void)slots;
	for (unsigned d = 0; d < DIMS; d++) {
		const size_t length = step->shape[d], line_bytes = spectrum->layout.shape[d] * size;
		const bool is_strided = spectrum->layout.stride[d] != (ptrdiff_t)size;
		if (has_axis(step->transform.axes, d) && length > 1)
			passes += passes_for_factors(length, line_bytes, is_strided) *
				  slowing_by_length(length, line_bytes, is_strided);
	}
	return passes * 2 * (double)access_bytes(spectrum) / target_rates().bytes_per_second;
}
