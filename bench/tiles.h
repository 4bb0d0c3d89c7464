/* What the benchmarks of tiled arrays share: transforms of complex doubles in the application's own memory. */
#ifndef STARSPEC_BENCH_TILES_H
#define STARSPEC_BENCH_TILES_H

#include "bench.h"

#include <complex.h>

/* Uninitialised, and freed with free(). */
double complex *host_values(size_t count);
/* Element i gets a value that depends only on first + i. */
void fill_values(double complex *values, size_t first, size_t count);
/* Ends the program unless a sample of the two lists agrees. */
void require_equal(const double complex *values, const double complex *expected, size_t count);

/* With the proposed tiling that keeps whole_axes whole. */
starspec_array_t register_tiled(double complex *values, const size_t shape[3], unsigned whole_axes, uint32_t where);

struct tiled_transform {
	starspec_array_t out, in;
	struct starspec_fft_spec spec;
	struct starspec_options options;
};
/* A contender: from current data in host memory to the result there, with no copy left on a GPU. */
void run_tiled_transform(void *transform);
void destroy_tiled_transform(const struct tiled_transform *transform);

/* The resident set now, and its peak since. Some kernels never reset the peak, so measure the lowest case first. */
double reset_peak_bytes(void);
double peak_bytes(void);

#endif
