/* Plain transforms on a GPU, data resident: large ones beside raw cuFFT, small ones beside other ways to make tasks. */
#include "bench.h"

#include <starpufft.h>
#include <starspec_cuda.h>
#include <stdlib.h>

enum { LENGTH = 1024, WIDTH = 64, SMALL_TASKS = 4096, LARGE_MILLISECONDS = 20 };

struct large {
	const char *name;
	size_t shape[3];
	unsigned axes;
	size_t repeats;
	starspec_array_t in, out[2];
	void *raw_in, *raw_out[2];
	cufftHandle plan;
	cudaStream_t stream;
};

/* Two outputs in turn, so that transforms are independent, as throughput assumes. */
static void large_by_starspec(void *arg)
{
	const struct large *large = arg;
	for (size_t i = 0; i < large->repeats; i++)
		MUST(starspec_fft_forward(large->out[i % 2], large->in,
					  &(struct starspec_fft_spec){.axes = large->axes}, NULL));
	MUST(starspec_wait());
}

static void large_by_cufft(void *arg)
{
	const struct large *large = arg;
	for (size_t i = 0; i < large->repeats; i++)
		MUST(cufftExecZ2Z(large->plan, large->raw_in, large->raw_out[i % 2], CUFFT_FORWARD));
	MUST(cudaStreamSynchronize(large->stream));
}

static starpu_data_handle_t handle_of(starspec_array_t array)
{
	starpu_data_handle_t handle;
	MUST(starspec_array_handle(array, 0, &handle));
	return handle;
}

static void time_large(struct large large)
{
	if (!bench_wanted(large.name))
		return;
	const size_t *n = large.shape;
	size_t bytes = 16 * n[0] * n[1] * n[2];
	large.repeats = 4 + (size_t)(LARGE_MILLISECONDS * 5e8) / bytes;
	large.in = bench_array(STARSPEC_C128, 3, n, NULL, STARPU_CUDA);
	MUST(cudaMalloc(&large.raw_in, bytes));
	void *values = starpu_data_handle_to_pointer(handle_of(large.in), starpu_worker_get_memory_node(0));
	MUST(cudaMemcpy(large.raw_in, values, bytes, cudaMemcpyDeviceToDevice));
	for (int i = 0; i < 2; i++) {
		MUST(starspec_array_create(&large.out[i], STARSPEC_C128, 3, n, NULL));
		MUST(cudaMalloc(&large.raw_out[i], bytes));
	}
	MUST(large.axes ? cufftPlan1d(&large.plan, (int)n[0], CUFFT_Z2Z, (int)n[1])
			: cufftPlan3d(&large.plan, (int)n[2], (int)n[1], (int)n[0], CUFFT_Z2Z));
	MUST(cudaStreamCreateWithFlags(&large.stream, cudaStreamNonBlocking));
	MUST(cufftSetStream(large.plan, large.stream));

	struct contender race[] = {{.run = large_by_starspec, .arg = &large}, {.run = large_by_cufft, .arg = &large}};
	bench_race(race, 2, 7);
	bench_report(large.name, race[0].seconds / (double)large.repeats, "cuFFT",
		     race[1].seconds / (double)large.repeats, 0.97);

	MUST(cufftDestroy(large.plan));
	MUST(cudaStreamDestroy(large.stream));
	for (int i = 0; i < 2; i++) {
		MUST(starspec_array_destroy(large.out[i]));
		MUST(cudaFree(large.raw_out[i]));
	}
	MUST(starspec_array_destroy(large.in));
	MUST(cudaFree(large.raw_in));
}

static struct {
	size_t width; /* how many pairs the tasks go round */
	starspec_array_t in[SMALL_TASKS], out[SMALL_TASKS];
	starpu_data_handle_t in_handles[SMALL_TASKS], out_handles[SMALL_TASKS];
	struct starpu_task *starpufft_tasks[SMALL_TASKS];
	cufftHandle plans[STARPU_NMAXWORKERS];
	starpufft_plan starpufft;
} small;

static void plan_by_hand(void *arg)
{
	(void)arg;
	cufftHandle *plan = &small.plans[starpu_worker_get_id()];
	MUST(cufftPlan1d(plan, LENGTH, CUFFT_Z2Z, 1));
	MUST(cufftSetStream(*plan, starpu_cuda_get_local_stream()));
}

static void unplan_by_hand(void *arg)
{
	(void)arg;
	MUST(cufftDestroy(small.plans[starpu_worker_get_id()]));
}

static void transform_by_hand(void *buffers[], void *arg)
{
	(void)arg;
	// NOLINTNEXTLINE(performance-no-int-to-ptr): StarPU's pointer type
	void *in = (void *)STARPU_VECTOR_GET_PTR(buffers[0]), *out = (void *)STARPU_VECTOR_GET_PTR(buffers[1]);
	MUST(cufftExecZ2Z(small.plans[starpu_worker_get_id()], in, out, CUFFT_FORWARD));
}

static void small_by_hand(void *arg)
{
	(void)arg;
	static struct starpu_codelet codelet = {.cuda_funcs = {transform_by_hand},
						.cuda_flags = {STARPU_CUDA_ASYNC},
						.nbuffers = 2,
						.modes = {STARPU_R, STARPU_W}};
	for (size_t i = 0; i < SMALL_TASKS; i++) {
		struct starpu_task *task = starpu_task_create();
		task->cl = &codelet;
		task->handles[0] = small.in_handles[i % small.width];
		task->handles[1] = small.out_handles[i % small.width];
		MUST(starpu_task_submit(task));
	}
	MUST(starpu_task_wait_for_all());
}

static void small_by_starspec(void *arg)
{
	(void)arg;
	for (size_t i = 0; i < SMALL_TASKS; i++)
		MUST(starspec_fft_forward(small.out[i % small.width], small.in[i % small.width], NULL, NULL));
	MUST(starspec_wait());
}

static void small_by_starpufft(void *arg)
{
	(void)arg;
	for (size_t i = 0; i < SMALL_TASKS; i++)
		MUST(!(small.starpufft_tasks[i] =
			       starpufft_start_handle(small.starpufft, small.in_handles[i % small.width],
						      small.out_handles[i % small.width])));
	MUST(starpu_task_wait_for_all());
	for (size_t i = 0; i < SMALL_TASKS; i++)
		MUST(starpu_task_wait(small.starpufft_tasks[i]));
}

static void small_as_group(void *arg)
{
	(void)arg;
	MUST(starspec_fft_group(STARSPEC_FORWARD, SMALL_TASKS, small.out, small.in, NULL, NULL));
	MUST(starspec_wait());
}

static void create_small(void)
{
	for (size_t i = 0; i < SMALL_TASKS; i++) {
		small.in[i] = bench_array(STARSPEC_C128, 1, &(size_t){LENGTH}, NULL, STARPU_CUDA);
		small.out[i] = bench_array(STARSPEC_C128, 1, &(size_t){LENGTH}, NULL, STARPU_CUDA);
		small.in_handles[i] = handle_of(small.in[i]);
		small.out_handles[i] = handle_of(small.out[i]);
	}
}

static void destroy_small(void)
{
	for (size_t i = 0; i < SMALL_TASKS; i++)
		MUST(starspec_array_destroy(small.in[i]) || starspec_array_destroy(small.out[i]));
}

static void time_small(void)
{
	if (!bench_wanted("tasks of length 1024, group of 4096"))
		return;
	create_small();
	starpu_execute_on_each_worker(plan_by_hand, NULL, STARPU_CUDA);
	MUST(!(small.starpufft = starpufft_plan_dft_1d(LENGTH, STARPUFFT_FORWARD, 0)));

	small.width = WIDTH;
	struct contender tasks[] = {{.run = small_by_starspec}, {.run = small_by_hand}, {.run = small_by_starpufft}};
	/* Beside idle CPU workers, one run of a baseline would take seconds. */
	const bool is_alone = !starpu_cpu_worker_get_count();
	bench_race(tasks, is_alone ? 3 : 1, 9);
	bench_report("tasks of length 1024", tasks[0].seconds / SMALL_TASKS, "hand-written codelet",
		     tasks[1].seconds / SMALL_TASKS, 1 / 1.1);
	bench_report("tasks of length 1024", tasks[0].seconds / SMALL_TASKS, "starpufft",
		     tasks[2].seconds / SMALL_TASKS, 1.4);

	small.width = SMALL_TASKS;
	struct contender group[] = {{.run = small_as_group}, {.run = small_by_starpufft}};
	bench_race(group, is_alone ? 2 : 1, 9);
	bench_report("group of 4096, length 1024", group[0].seconds / SMALL_TASKS, "starpufft",
		     group[1].seconds / SMALL_TASKS, 6);

	starpufft_destroy_plan(small.starpufft);
	starpu_execute_on_each_worker(unplan_by_hand, NULL, STARPU_CUDA);
	destroy_small();
}

enum { OPERATIONS = 20, SEQUENCES = 100 };

static void submit_operations(starspec_array_t x, const struct starspec_options *options)
{
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "a", .value = 1. / 32}, {0}};
	for (int i = 0; i < OPERATIONS / 2; i++) {
		MUST(starspec_fft_forward(x, x, NULL, options));
		MUST(starspec_assign("x *= a", args, options));
	}
}

static void sequence_as_tasks(void *x)
{
	for (int i = 0; i < SEQUENCES; i++)
		submit_operations(x, NULL);
	MUST(starspec_wait());
}

static void sequence_as_chain(void *chain)
{
	for (int i = 0; i < SEQUENCES; i++)
		MUST(starspec_chain_submit(chain, NULL));
	MUST(starspec_wait());
}

static void time_sequence(void)
{
	const char *name = "chain of 20 small operations, unfused";
	if (!bench_wanted(name))
		return;
	starspec_array_t x = bench_array(STARSPEC_C128, 1, &(size_t){LENGTH}, NULL, STARPU_CUDA);
	starspec_chain_t chain;
	MUST(starspec_set_fusion(false));
	MUST(starspec_chain_create(&chain));
	submit_operations(x, &(struct starspec_options){.chain = chain});
	struct contender race[] = {{.run = sequence_as_chain, .arg = chain}, {.run = sequence_as_tasks, .arg = x}};
	bench_race(race, 2, 7);
	bench_report(name, race[0].seconds / SEQUENCES, "20 tasks", race[1].seconds / SEQUENCES, 4);
	MUST(starspec_set_fusion(true));
	MUST(starspec_chain_destroy(chain));
	MUST(starspec_array_destroy(x));
}

static void time_all(void)
{
	time_small();
	time_sequence();
	time_large((struct large){.name = "FFT 256^3", .shape = {256, 256, 256}});
	time_large((struct large){.name = "FFT 512^3", .shape = {512, 512, 512}});
	time_large((struct large){.name = "FFT 1024 x 65536 batched", .shape = {1024, 65536, 1}, .axes = 1});
	time_large((struct large){.name = "FFT 198x597x418", .shape = {198, 597, 418}});
}

int main(int argc, char **argv)
{
	bench_on_gpu(argc, argv, time_all);
	return EXIT_SUCCESS;
}
