/*
 * Passes over memory for each axis, as timed on an H200 with CUDA 13. Neighbouring lengths can differ threefold, so
 * these are on the low side for each kind: a transform then leaves cuFFT only for a likely gain.
 */
#include "cuda/cufft/cost.h"

#include "cuda/cufft/layout.h"
#include "cuda/target.h"

enum { LARGEST_SMALL_PRIME = 31 };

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

struct line {
	size_t length, bytes;
	bool is_strided, is_single;
};

static double passes_for_small_primes(const struct line *line, struct factors factors)
{
	if (factors.kinds == 1)
		return 1.03;
	if (factors.largest > 7)
		return line->length > 256 ? 2.5 : line->is_strided ? 1.6 : 1.1;
	if (line->length <= 256)
		return 1.03;
	return factors.kinds == 2 || (line->is_single && !line->is_strided) ? 1.15 : 1.4;
}

static double passes_for_large_primes(const struct line *line, struct factors factors)
{
	const size_t length = line->length;
	const double prime = (double)factors.largest;
	if (factors.largest > CUFFT_LARGEST_RADIX)
		return length <= 256 ? 2.7 : length <= 1024 ? 3.6 : line->bytes <= 32 << 10 ? 4.2 : 6;
	if (factors.kinds > 1)
		return (factors.kinds > 2 ? 2.8 : 1.8) + prime / 25;
	if (factors.largest < length)
		return prime / 25;
	if (factors.largest > 50)
		return prime / 19;
	return line->is_single || line->is_strided ? 2.7 : 1.05;
}

/* Arithmetic bounds the large primes, and floats need more of it for the same bytes. */
static double passes_for_factors(const struct line *line)
{
	const struct factors factors = factors_of(line->length);
	if (factors.largest <= LARGEST_SMALL_PRIME)
		return passes_for_small_primes(line, factors);
	return (line->is_single ? 1.25 : 1) * passes_for_large_primes(line, factors);
}

static double slowing_by_length(const struct line *line)
{
	const size_t length = line->length;
	if (line->is_strided)
		return length <= 64 ? 1.05 : length <= 512 ? 1.12 : length <= 1024 ? 1.6 : length <= 4096 ? 2 : 4.3;
	return line->bytes <= 64 << 10 ? 1 : line->bytes <= 160 << 10 ? 1.5 : length < 1 << 19 ? 2.2 : 3;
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
		const struct line line = {.length = step->shape[d],
					  .bytes = spectrum->layout.shape[d] * size,
					  .is_strided = spectrum->layout.stride[d] != (ptrdiff_t)size,
					  .is_single = type_is_single(spectrum->type)};
		if (has_axis(step->transform.axes, d) && line.length > 1)
			passes += passes_for_factors(&line) * slowing_by_length(&line);
	}
	return passes * 2 * (double)access_bytes(spectrum) / target_rates().bytes_per_second;
}
