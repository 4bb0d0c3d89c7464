/* The walk along diagonals of the distance matrix, shared by the CPU and CUDA codelets. */
#ifndef MATRIX_PROFILE_DIAGONALS_H
#define MATRIX_PROFILE_DIAGONALS_H

#include "window.h"

#include <math.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Tiles take bands of diagonals in turn, so that each has long and short ones. */
enum { BAND = 256 };

/*
 * A match is one double: ABOVE_ONE less the correlation, which is positive and so orders like an integer, with the
 * neighbour's index in place of its lowest bits. The best match is then simply the least, and a close one keeps its
 * digits.
 */
#define ABOVE_ONE (1 + 1e-6)
#define NO_MATCH 4.0

struct tile {
	size_t windows, window, first_diagonal, diagonal_step;
	uint64_t index_mask;
};

/*
 * What is known of each window, one list after the other. Along a diagonal, the correlation of windows i + 1 and j + 1
 * is that of i and j times ratio[i] ratio[j], plus df[i] dg[j] + df[j] dg[i]. Where that gives NaN, the walk starts
 * afresh from the values.
 */
struct lists {
	double *ratio, *df, *dg, *unit, *mean, *scale, *values;
};
enum { LISTS_BEFORE_VALUES = 6 };

static inline HOST_AND_DEVICE struct lists lists_at(double *start, size_t n)
{
	struct lists lists = {start,	     start + n,	    start + 2 * n, start + 3 * n,
			      start + 4 * n, start + 5 * n, start + 6 * n};
	return lists;
}

/* NaN, at once, if either window is constant or has a gap. */
static inline HOST_AND_DEVICE double correlate_afresh(struct lists lists, size_t m, size_t i, size_t j)
{
	struct moments a = {lists.unit[i], lists.mean[i], lists.scale[i]};
	struct moments b = {lists.unit[j], lists.mean[j], lists.scale[j]};
	if (!isfinite(a.scale * b.scale))
		return NAN;
	double sum = 0;
	for (size_t k = 0; k < m; k++)
		sum += normalised(lists.values + i, a, k) * normalised(lists.values + j, b, k);
	return sum;
}

/* Buffers: the correlation of window 0 with each window, or NaN; the lists; the best matches. arg is the tile. */
void diagonals_on_cpu(void *buffers[], void *arg);
void diagonals_on_cuda(void *buffers[], void *arg);

#ifdef __cplusplus
}
#endif

#endif
