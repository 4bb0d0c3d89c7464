#include "diagonals.h"

#include <starpu.h>

namespace
{

// A stale `best` only costs a needless atomic.
__device__ void offer(double *best, double known, double score, unsigned neighbour, uint64_t index_mask)
{
	if (score > known)
		atomicMax(reinterpret_cast<unsigned long long *>(best),
			  (__double_as_longlong(score) & ~index_mask) | neighbour);
}

// A thread walks one whole diagonal, so its covariance never leaves a register.
__global__ void __launch_bounds__(BAND)
	walk(tile tile, const double *__restrict__ first_row, const double *__restrict__ df, double *best)
{
	constexpr unsigned AHEAD = 4;
	const unsigned n = tile.windows;
	const double *dg = df + n, *scale = dg + n;
	const size_t k = tile.first_diagonal + blockIdx.x * tile.diagonal_step + threadIdx.x;
	if (k >= n)
		return;
	double covariance = first_row[k];
	for (unsigned row = 0; row + k < n; row += AHEAD) {
		// All loads come before any atomic, which the compiler would not move them across.
		double score[AHEAD], row_best[AHEAD], column_best[AHEAD];
#pragma unroll
		for (unsigned a = 0; a < AHEAD; a++) {
			const unsigned i = min(row + a, n - 1), j = min(row + a + unsigned(k), n - 1);
			covariance += df[i] * dg[j] + df[j] * dg[i];
			score[a] = row + a + k < n ? 3 + covariance * scale[i] * scale[j] : 0;
			row_best[a] = best[i];
			column_best[a] = best[j];
		}
#pragma unroll
		for (unsigned a = 0; a < AHEAD; a++) {
			offer(&best[row + a], row_best[a], score[a], row + a + k, tile.index_mask);
			offer(&best[row + a + k], column_best[a], score[a], row + a, tile.index_mask);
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
