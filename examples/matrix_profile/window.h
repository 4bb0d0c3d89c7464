/* One window of a series, z-normalised. */
#ifndef MATRIX_PROFILE_WINDOW_H
#define MATRIX_PROFILE_WINDOW_H

#include <stddef.h>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Values are first multiplied by unit, a power of two, so that no square overflows or vanishes. The mean is counted
 * from the window's first value, so that a high level takes no digits. scale is 1 over the norm of the window less its
 * mean: infinite if the window is constant, and NaN if a value is not finite.
 */
struct moments {
	double unit, mean, scale;
};

struct moments moments_of(const double *window, size_t m);

/* Value k of the window, shifted and scaled to mean 0 and norm 1. */
static inline HOST_AND_DEVICE double normalised(const double *window, struct moments moments, size_t k)
{
	return (window[k] * moments.unit - window[0] * moments.unit - moments.mean) * moments.scale;
}

/* The z-normalised distance by its definition. A constant window is at 0 from another, at sqrt(m) from the rest. */
double window_distance(const double *a, const double *b, size_t m);

#ifdef __cplusplus
}
#endif

#endif
