/* The walk along diagonals of the distance matrix, shared by the CPU and CUDA codelets. */
#ifndef MATRIX_PROFILE_DIAGONALS_H
#define MATRIX_PROFILE_DIAGONALS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Tiles take bands of diagonals in turn, so that each has long and short ones. */
enum { BAND = 256 };

/*
 * A match is one double: 3 + the correlation, which is positive and so orders like an integer, with the neighbour's
 * index in place of its lowest bits. The best match is then simply the largest.
 */
struct tile {
	size_t windows, first_diagonal, diagonal_step;
	uint64_t index_mask;
};

/*
 * Buffers: the covariance of window 0 with each window; then df, dg and 1/norm of each, one list after the other; then
 * the best matches. arg is the tile. Along a diagonal, cov(i, j) = cov(i-1, j-1) + df[i] dg[j] + df[j] dg[i].
 */
void diagonals_on_cpu(void *buffers[], void *arg);
void diagonals_on_cuda(void *buffers[], void *arg);

#ifdef __cplusplus
}
#endif

#endif
