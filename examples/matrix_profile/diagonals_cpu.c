#include "diagonals.h"

#include <starpu.h>
#include <string.h>

static void offer(double *best, double score, size_t neighbour, uint64_t index_mask)
{
	if (!(score < *best))
		return;
	uint64_t bits;
	memcpy(&bits, &score, sizeof bits);
	bits = (bits & ~index_mask) | neighbour;
	memcpy(best, &bits, sizeof bits);
}

void diagonals_on_cpu(void *buffers[], void *arg)
{
	const struct tile *tile = arg;
	size_t n = tile->windows;
	// NOLINTBEGIN(performance-no-int-to-ptr): StarPU's pointer type
	const double *first_row = (double *)STARPU_VECTOR_GET_PTR(buffers[0]);
	const struct lists lists = lists_at((double *)STARPU_VECTOR_GET_PTR(buffers[1]), n);
	double *best = (double *)STARPU_VECTOR_GET_PTR(buffers[2]);
	// NOLINTEND(performance-no-int-to-ptr)
	for (size_t band = tile->first_diagonal; band < n; band += tile->diagonal_step)
		for (size_t k = band; k < band + BAND && k < n; k++) {
			double correlation = first_row[k];
			for (size_t i = 0, j = k; j < n; i++, j++) {
				if (isnan(correlation))
					correlation = correlate_afresh(lists, tile->window, i, j);
				offer(&best[i], ABOVE_ONE - correlation, j, tile->index_mask);
				offer(&best[j], ABOVE_ONE - correlation, i, tile->index_mask);
				correlation = correlation * (lists.ratio[i] * lists.ratio[j]) +
					      (lists.df[i] * lists.dg[j] + lists.df[j] * lists.dg[i]);
			}
		}
}
