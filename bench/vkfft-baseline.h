/* VkFFT as a baseline on the GPU. It does nothing unless configure was given --with-vkfft. */
#ifndef STARSPEC_BENCH_VKFFT_BASELINE_H
#define STARSPEC_BENCH_VKFFT_BASELINE_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

struct vkfft_case {
	enum starspec_type type;
	size_t shape[4];	     /* padded with 1 */
	unsigned first_axis, ndim;   /* the axes from first_axis up to ndim are transformed */
	enum starspec_r2r_kind kind; /* 0 for a Fourier transform */
	starspec_array_t in;
	starspec_array_t filter;   /* NULL, or what multiplies the first ndim axes before a normalised inverse */
	starspec_array_t expected; /* the right result */
};

/* Reports starspec's seconds beside VkFFT's fastest way to the right result, or prints why it has none. */
void vkfft_report(const char *name, double seconds, const struct vkfft_case *test);

#ifdef __cplusplus
}
#endif

#endif
