/* Restates a transform in the few layouts that cuFFT takes. */
#ifndef STARSPEC_CUDA_CUFFT_LAYOUT_H
#define STARSPEC_CUDA_CUFFT_LAYOUT_H

#include "ir/sequence.h"

enum { CUFFT_MAX_RANK = 3 };
/* The largest prime for which cuFFT has butterflies. */
enum { CUFFT_LARGEST_RADIX = 127 };

/* The arguments of cufftMakePlanMany64, and the key of the cache. Slowest axis first. Zero-filled; no padding. */
struct cufft_problem {
	enum transform_kind kind;
	int unused;
	enum starspec_type type[2]; /* by SIDE_IN and SIDE_OUT, like the fields of side */
	int rank;
	int packed; /* both sides have cuFFT's basic layout, out of place */
	long long n[CUFFT_MAX_RANK], batch;
	struct {
		long long embed[CUFFT_MAX_RANK], stride, distance;
	} side[2];
};

/* One call for each index of launches[SIDE_IN].shape, at the two layouts' positions. */
struct cufft_calls {
	struct cufft_problem problem;
	struct layout launches[2];
};

/* NULL, or why cuFFT cannot take these layouts. The scale and the input's mode do not count. */
const char *cufft_describe(const struct step *step, struct cufft_calls *calls);
/* NULL, or why the step cannot run as it is. */
const char *cufft_refusal(const struct step *step, const struct slot *slots);
/* Whether cuFFT would run a convolution of its own for an axis, in several kernels. */
bool cufft_has_slow_prime(const struct step *step, unsigned axis);
/* Whether cuFFT would transform real lines in pairs, so that a NaN or a huge value in one spoils the other. */
bool cufft_mixes_lines(const struct cufft_problem *problem);

#endif
