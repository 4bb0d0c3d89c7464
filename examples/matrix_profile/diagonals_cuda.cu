#include "diagonals.h"

#include <starpu.h>

namespace
{

// A stale `best` only costs a needless atomic.
__device__ void offer(double *best, double known, double score, unsigned neighbour, uint64_t index_mask)
{
	if (score < known)
		atomicMin(reinterpret_cast<unsigned long long *>(best),
			  (__double_as_longlong(score) & ~index_mask) | neighbour);
}

// A thread walks one whole diagonal, so its correlation never leaves a register.
__global__ void __launch_bounds__(BAND)
	walk(tile tile, const double *__restrict__ first_row, double *__restrict__ known, double *best)
{
	constexpr unsigned AHEAD = 4;
	const unsigned n = tile.windows;
	const lists lists = lists_at(known, n);
	const size_t k = tile.first_diagonal + blockIdx.x * tile.diagonal_step + threadIdx.x;
	if (k >= n)
		return;
	double correlation = first_row[k];
	for (unsigned row = 0; row + k < n; row += AHEAD) {
		// All loads come before any atomic, which the compiler would not move them across.
		double factor[AHEAD], term[AHEAD], row_best[AHEAD], column_best[AHEAD];
#pragma unroll
		for (unsigned a = 0; a < AHEAD; a++) {
			const unsigned i = min(row + a, n - 1), j = min(row + a + unsigned(k), n - 1);
			factor[a] = lists.ratio[i] * lists.ratio[j];
			term[a] = lists.df[i] * lists.dg[j] + lists.df[j] * lists.dg[i];
			row_best[a] = best[i];
			column_best[a] = best[j];
		}
#pragma unroll
		for (unsigned a = 0; a < AHEAD; a++) {
			const unsigned i = row + a, j = i + k;
			if (j >= n)
				return;
			if (isnan(correlation))
				correlation = correlate_afresh(lists, tile.window, i, j);
			offer(&best[i], row_best[a], ABOVE_ONE - correlation, j, tile.index_mask);
			offer(&best[j], column_best[a], ABOVE_ONE - correlation, i, tile.index_mask);
			correlation = correlation * factor[a] + term[a];
		}
	}
}

double *pointer(void *vector)
{
	return reinterpret_cast<double *>(STARPU_VECTOR_GET_PTR(vector));
}

} // namespace

void diagonals_on_cuda(void *buffers[], void *arg)
{
	const tile &own = *static_cast<const tile *>(arg);
	const unsigned bands = (own.windows - own.first_diagonal + own.diagonal_step - 1) / own.diagonal_step;
	walk<<<bands, BAND, 0, starpu_cuda_get_local_stream()>>>(own, pointer(buffers[0]), pointer(buffers[1]),
								 pointer(buffers[2]));
	const cudaError_t status = cudaGetLastError();
	if (status != cudaSuccess)
		STARPU_CUDA_REPORT_ERROR(status);
}
