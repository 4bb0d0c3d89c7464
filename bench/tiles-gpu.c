/* Tiles from host memory through a GPU and back, beside the bus; and CPUs and a GPU together. */
#include "tiles.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

enum { ROUNDS = 3, CALIBRATION_RUNS = 4, BUS_BYTES = 256 << 20, MEBIBYTE = 1 << 20 };

struct bus {
	void *host[2], *device[2];
	cudaStream_t stream[2];
};

static void run_bus(void *arg)
{
	const struct bus *bus = arg;
	MUST(cudaMemcpyAsync(bus->device[0], bus->host[0], BUS_BYTES, cudaMemcpyHostToDevice, bus->stream[0]));
	MUST(cudaMemcpyAsync(bus->host[1], bus->device[1], BUS_BYTES, cudaMemcpyDeviceToHost, bus->stream[1]));
	MUST(cudaStreamSynchronize(bus->stream[0]));
	MUST(cudaStreamSynchronize(bus->stream[1]));
}

/* In bytes a second each way, with both ways busy. */
static double bus_rate(void)
{
	struct bus bus;
	for (int i = 0; i < 2; i++) {
		MUST(cudaMallocHost(&bus.host[i], BUS_BYTES));
		MUST(cudaMalloc(&bus.device[i], BUS_BYTES));
		MUST(cudaStreamCreateWithFlags(&bus.stream[i], cudaStreamNonBlocking));
	}
	struct contender race = {run_bus, &bus, 0};
	bench_race(&race, 1, 2 * ROUNDS + 1);
	for (int i = 0; i < 2; i++) {
		MUST(cudaFreeHost(bus.host[i]));
		MUST(cudaFree(bus.device[i]));
		MUST(cudaStreamDestroy(bus.stream[i]));
	}
	return BUS_BYTES / race.seconds;
}

/* Element 0 of a transform is the sum of its input. */
static void require_sum(const double complex *in, const double complex *out, size_t count)
{
	long double complex sum = 0;
	for (size_t i = 0; i < count; i++)
		sum += in[i];
	bool sums_agree = cabsl(sum - *out) < 1e-9;
	MUST(!sums_agree);
}

static struct tiled_transform batches(double complex *out, double complex *in, const size_t shape[3], size_t tile)
{
	const struct starspec_tiling tiling = {.tile = {0, tile}};
	struct tiled_transform transform = {.spec.axes = 1};
	MUST(starspec_array_register(&transform.in, in, STARSPEC_C128, 2, shape, &tiling));
	MUST(starspec_array_register(&transform.out, out, STARSPEC_C128, 2, shape, &tiling));
	return transform;
}

static void race_bus_in_batches(double complex *out, double complex *in, const size_t shape[3])
{
	struct tiled_transform ours = batches(out, in, shape, 1024);
	struct contender race = {run_tiled_transform, &ours, 0};
	ours.options.where = STARPU_CUDA;
	bench_race(&race, 1, ROUNDS);
	destroy_tiled_transform(&ours);
	require_sum(in, out, shape[0]);
	bench_report("tiles/gpu/batched", race.seconds, "its bytes over the bus",
		     (double)(shape[0] * shape[1] * sizeof *in) / bus_rate(), 0.9);
}

static void race_each_kind(double complex *out, double complex *in, const size_t shape[3])
{
	struct tiled_transform both = batches(out, in, shape, 256), cpus = both, gpu = both;
	cpus.options.where = STARPU_CPU;
	gpu.options.where = STARPU_CUDA;
	struct contender race[] = {
		{run_tiled_transform, &cpus, 0}, {run_tiled_transform, &gpu, 0}, {run_tiled_transform, &both, 0}};
	bench_race(race, 3, CALIBRATION_RUNS);
	bench_race(race, 3, 2 * ROUNDS + 1);
	destroy_tiled_transform(&both);
	require_sum(in, out, shape[0]);
	bool cpus_win = race[0].seconds < race[1].seconds;
	bench_report("tiles/gpu/with-cpus", race[2].seconds, cpus_win ? "the CPUs alone" : "the GPU alone",
		     race[!cpus_win].seconds, 1 / 1.05);
}

static void race_bus_beyond_memory(double complex *out, double complex *in, const size_t shape[3])
{
	size_t count = shape[0] * shape[1] * shape[2];
	struct tiled_transform ours = {.out = register_tiled(out, shape, 4, STARPU_CUDA),
				       .in = register_tiled(in, shape, 0, STARPU_CUDA)};
	struct contender race = {run_tiled_transform, &ours, 0};
	bench_race(&race, 1, ROUNDS);
	destroy_tiled_transform(&ours);
	require_sum(in, out, count);
	bench_report("tiles/gpu/quarter-memory/512", race.seconds, "its bytes over the bus",
		     (double)(count * sizeof *in) / bus_rate(), 1 / 2.6);
}

int main(int argc, char **argv)
{
	const size_t lines[] = {1024, 65536, 1}, cube[] = {512, 512, 512};
	const size_t count = cube[0] * cube[1] * cube[2];
	bench_start(argc, argv, -1, 1);
	double complex *in = host_values(count), *out = host_values(count);
	fill_values(in, 0, count);
	if (bench_wanted("tiles/gpu/batched"))
		race_bus_in_batches(out, in, lines);
	if (bench_wanted("tiles/gpu/with-cpus"))
		race_each_kind(out, in, lines);
	bench_stop();

	if (bench_wanted("tiles/gpu/quarter-memory/512")) {
		char limit[32];
		(void)snprintf(limit, sizeof limit, "%zu", count * sizeof *in / 4 / MEBIBYTE);
		MUST(setenv("STARPU_LIMIT_CUDA_MEM", limit, 1));
		bench_start(argc, argv, -1, 1);
		race_bus_beyond_memory(out, in, cube);
		bench_stop();
	}
	free(in);
	free(out);
	return 0;
}
