/* Convolution and correlation by FFT. The conventions are those of <starspec.h>. */
#ifndef STARSPEC_SIGNAL_H
#define STARSPEC_SIGNAL_H

#include <starspec.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The result's extent on an axis where the signal has n elements and the kernel m. The linear modes are SciPy's. */
enum starspec_convolve_mode {
	STARSPEC_CONVOLVE_FULL,	    /* n + m - 1: every position where the two meet */
	STARSPEC_CONVOLVE_SAME,	    /* n: the full result from index (m - 1) / 2 on */
	STARSPEC_CONVOLVE_VALID,    /* |n - m| + 1: where one, the same on every axis, lies wholly inside the other */
	STARSPEC_CONVOLVE_CIRCULAR, /* n: the signal is periodic; m <= n */
};

struct starspec_convolve_spec {
	unsigned axes; /* bit d: axis d; 0: all. On the others an input of extent 1 is broadcast. */
	enum starspec_convolve_mode mode;
	/* Linear modes: the transform length for overlap-save on the longest axis, at least 2m; 0: chosen. */
	size_t block;
	uint64_t reserved[8];
};

/*
 * out[t] = sum over k of signal[t - k] * kernel[k]. The inputs are converted to the precision of out, which must be
 * complex if either of them is. They are kept, unless out overlaps them, which it may.
 */
int starspec_convolve(starspec_array_t out, starspec_array_t signal, starspec_array_t kernel,
		      const struct starspec_convolve_spec *spec, const struct starspec_options *options);
/*
 * The sum over k of signal[lag + k] * conj(kernel[k]). The full result starts at lag 1 - m, and the circular one at 0;
 * so does the valid one if m <= n.
 */
int starspec_correlate(starspec_array_t out, starspec_array_t signal, starspec_array_t kernel,
		       const struct starspec_convolve_spec *spec, const struct starspec_options *options);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
