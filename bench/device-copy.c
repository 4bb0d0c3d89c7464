#include "device-copy.h"

#include <cuda_runtime_api.h>

enum { ROUNDS = 7 };

struct transfer {
	bool fills;
	size_t bytes;
	void *from, *to;
	cudaStream_t stream;
};

static void transfer(void *arg)
{
	const struct transfer *run = arg;
	for (int i = 0; i < DEVICE_REPEATS; i++)
		MUST(run->fills
			     ? cudaMemsetAsync(run->to, 0x5a, run->bytes, run->stream)
			     : cudaMemcpyAsync(run->to, run->from, run->bytes, cudaMemcpyDeviceToDevice, run->stream));
	MUST(cudaStreamSynchronize(run->stream));
}

static double race(const char *name, struct contender contender, struct transfer run, double most)
{
	MUST(cudaSetDevice(starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0))));
	MUST(cudaStreamCreateWithFlags(&run.stream, cudaStreamNonBlocking));
	MUST(cudaMalloc(&run.from, run.bytes) || cudaMalloc(&run.to, run.bytes));
	MUST(cudaMemsetAsync(run.from, 0x5a, run.bytes, run.stream));
	struct contender both[] = {contender, {.run = transfer, .arg = &run}};
	bench_race(both, 2, ROUNDS);
	bench_report(name, both[0].seconds / DEVICE_REPEATS, run.fills ? "a device fill" : "a device copy",
		     both[1].seconds / DEVICE_REPEATS, most > 0 ? 1 / most : 0);
	MUST(cudaFree(run.from) || cudaFree(run.to) || cudaStreamDestroy(run.stream));
	return both[0].seconds / DEVICE_REPEATS;
}

double race_device_copy(const char *name, struct contender contender, size_t bytes, double most)
{
	return race(name, contender, (struct transfer){.bytes = bytes}, most);
}

double race_device_fill(const char *name, struct contender contender, size_t bytes, double most)
{
	return race(name, contender, (struct transfer){.fills = true, .bytes = bytes}, most);
}
