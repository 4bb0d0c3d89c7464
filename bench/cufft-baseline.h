/* What benchmarks beside cuFFT share: its buffers and plans, the race with it, and the check against its result. */
#ifndef STARSPEC_BENCH_CUFFT_BASELINE_H
#define STARSPEC_BENCH_CUFFT_BASELINE_H

#include <cuda_runtime.h>
#include <cufftXt.h>

#include "bench.h"

#include <functional>
#include <string>
#include <vector>

constexpr unsigned BLOCK = 256;

inline unsigned blocks_for(size_t count)
{
	return static_cast<unsigned>((count + BLOCK - 1) / BLOCK);
}

/* Multiplies each run of n elements by the filter, and by scale.x. */
template <class Z> static __global__ void multiply(Z *data, const Z *filter, unsigned n, unsigned count, Z scale)
{
	unsigned i = blockIdx.x * BLOCK + threadIdx.x;
	if (i >= count)
		return;
	const Z a = data[i], b = filter[i % n];
	data[i] = {(a.x * b.x - a.y * b.y) * scale.x, (a.x * b.y + a.y * b.x) * scale.x};
}

/* Device memory that StarPU does not know of. */
struct Buffer {
	void *data = nullptr;
	size_t bytes;

	explicit Buffer(size_t size) : bytes(size)
	{
		MUST(cudaMalloc(&data, bytes));
	}
	Buffer(const Buffer &) = delete;
	~Buffer()
	{
		MUST(cudaFree(data));
	}
	template <class T> T *as() const
	{
		return static_cast<T *>(data);
	}
};

struct Plan {
	cufftHandle handle;

	Plan()
	{
		MUST(cufftCreate(&handle));
	}
	/* Packed transforms; lengths are in cuFFT's order, the contiguous one last. */
	Plan(cufftType type, std::vector<int> lengths, size_t batch) : Plan()
	{
		size_t work;
		MUST(cufftMakePlanMany(handle, static_cast<int>(lengths.size()), lengths.data(), nullptr, 1, 0, nullptr,
				       1, 0, type, static_cast<int>(batch), &work));
	}
	Plan(const Plan &) = delete;
	~Plan()
	{
		MUST(cufftDestroy(handle));
	}
	void run(void *in, void *out, int direction) const
	{
		MUST(cufftXtExec(handle, in, out, direction));
	}
};

/* A chain, with the arrays that are destroyed along with it. */
struct Chain {
	starspec_options record{};
	std::vector<starspec_array_t> arrays;

	Chain();
	Chain(const Chain &) = delete;
	~Chain();
	starspec_array_t array(starspec_type type, const std::vector<size_t> &shape);
	starspec_array_t temporary(starspec_type type, const std::vector<size_t> &shape) const;
	void assign(const char *statements, const std::vector<std::pair<const char *, starspec_array_t>> &names) const;
	void submit() const;
};

starspec_fft_spec along(unsigned axes, starspec_norm norm = STARSPEC_NORM_NONE);
void copy_to_device(void *to, starspec_array_t from, size_t bytes);
/* Ends the program unless the array is, up to rounding, what the baseline left in the buffer. */
void check_against(const Buffer &baseline, starspec_array_t result, bool single, const std::string &name);
/* Each function queues its work once, and is timed on several runs in a row. Gives the median seconds of each. */
std::vector<double> race(const std::vector<std::function<void()>> &contenders, unsigned repeats = 4);

#endif
