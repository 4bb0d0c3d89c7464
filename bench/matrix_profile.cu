// The matrix profile example beside a launch a row, as STUMPY's GPU version works. Both start and end in host memory.
#include "bench.h"
#include "examples/matrix_profile/profile.h"

#include <cmath>
#include <cstdlib>
#include <vector>

namespace
{

constexpr unsigned LENGTH = 1000000, WINDOW = 50, WINDOWS = LENGTH - WINDOW + 1, THREADS = 256;

struct Rows {
	const double *values, *mean, *scale;
	double *best;
	unsigned *neighbour;
};

// Row i from row i - 1. By symmetry it needs only the columns' maxima, and so no atomics.
__global__ void next_row(Rows rows, unsigned i, unsigned exclusion, const double *__restrict__ before,
			 double *__restrict__ dots)
{
	const unsigned j = blockIdx.x * THREADS + threadIdx.x;
	if (j >= WINDOWS)
		return;
	const double *t = rows.values;
	double dot = 0;
	if (i && j)
		dot = before[j - 1] - t[i - 1] * t[j - 1] + t[i + WINDOW - 1] * t[j + WINDOW - 1];
	else
		for (unsigned k = 0; k < WINDOW; k++)
			dot += t[i + k] * t[j + k];
	dots[j] = dot;
	const double correlation = (dot - WINDOW * rows.mean[i] * rows.mean[j]) * rows.scale[i] * rows.scale[j];
	if (max(i, j) - min(i, j) > exclusion && correlation > rows.best[j]) {
		rows.best[j] = correlation;
		rows.neighbour[j] = i;
	}
}

std::vector<void *> allocations;

template <class T> T *on_device(const std::vector<T> &values)
{
	T *copy;
	MUST(cudaMalloc(&copy, values.size() * sizeof(T)));
	MUST(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
	allocations.push_back(copy);
	return copy;
}

std::vector<double> by_rows(const std::vector<double> &values, unsigned exclusion)
{
	std::vector<double> mean(WINDOWS), scale(WINDOWS), best(WINDOWS, -1);
	for (unsigned i = 0; i < WINDOWS; i++) {
		for (unsigned k = 0; k < WINDOW; k++)
			mean[i] += values[i + k] / WINDOW;
		for (unsigned k = 0; k < WINDOW; k++)
			scale[i] += (values[i + k] - mean[i]) * (values[i + k] - mean[i]);
		scale[i] = 1 / sqrt(scale[i]);
	}
	const Rows rows = {on_device(values), on_device(mean), on_device(scale), on_device(best),
			   on_device(std::vector<unsigned>(WINDOWS))};
	double *dots[] = {on_device(mean), on_device(mean)};
	for (unsigned i = 0; i < WINDOWS; i++)
		next_row<<<(WINDOWS + THREADS - 1) / THREADS, THREADS>>>(rows, i, exclusion, dots[i % 2],
									 dots[1 - i % 2]);
	MUST(cudaGetLastError());
	MUST(cudaMemcpy(best.data(), rows.best, WINDOWS * sizeof(double), cudaMemcpyDeviceToHost));
	for (void *memory : allocations)
		MUST(cudaFree(memory));
	return best;
}

} // namespace

int main(int argc, char **argv)
{
	bench_start(argc, argv, 0, 1);
	std::vector<double> values(LENGTH);
	for (unsigned i = 1; i < LENGTH; i++)
		values[i] = values[i - 1] + drand48() - 0.5;
	const series whole = {values.data(), LENGTH, WINDOW};
	std::vector<match> matches(WINDOWS);
	// Each side runs for seconds, so once is enough; the first run here compiles.
	double seconds = 0;
	for (int run = 0; run < 2; run++) {
		const double start = bench_now();
		matrix_profile(&whole, matches.data());
		seconds = bench_now() - start;
	}
	const double start = bench_now();
	const std::vector<double> best = by_rows(values, exclusion_zone(&whole));
	bench_report("matrix profile, 10^6 points, window 50", seconds, "a launch a row", bench_now() - start, 5);
	for (unsigned i = 0; i < WINDOWS; i++)
		MUST(!(fabs(1 - best[i] - pow(matches[i].distance, 2) / (2 * WINDOW)) < 1e-4));
	bench_stop();
	return EXIT_SUCCESS;
}
