/* On simulated GPUs: no call changes its thread's device, or opens a context on a GPU that StarPU was not given. */
#include "tests/simulated/fixture.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

enum { LENGTH = 1 << 20, NEVER_CHOSE = -1 };

static int chosen;

static void check_device(const char *call, const char *file, int line)
{
	int device = -1;
	const char *fault = simulated_take_fault();
	if (!fault && !cudaGetDevice(&device) && device == (chosen == NEVER_CHOSE ? 0 : chosen) &&
	    (chosen == NEVER_CHOSE || simulated_context() == chosen))
		return;
	print_error("after %s, on device %d: %s\n", call, device, fault ? fault : "the device has changed");
	_fail(file, line);
}
#define assert_harmless(call) (assert_ok(call), check_device(#call, __FILE__, __LINE__))

static void use_arrays(starspec_array_t a, starspec_array_t b, void *values)
{
	const struct starspec_arg args[] = {{.name = "a", .array = a}, {.name = "b", .array = b}, {0}};
	assert_harmless(starspec_array_write(a, values));
	assert_harmless(starspec_assign("b = 2 * a", args, &on_cuda));
	assert_harmless(starspec_fft_warm_up(STARSPEC_FORWARD, a, b, NULL, &on_cuda));
	assert_harmless(starspec_fft_forward(a, b, NULL, &on_cuda));
	assert_harmless(starspec_array_read(a, values));
	assert_harmless(starspec_assign("b = 2 * a", args, &on_cpu));
	assert_harmless(starspec_assign("b = 2 * a", args, &on_cuda));
	assert_harmless(starspec_wait());
	assert_harmless(starspec_array_destroy(a));
	assert_harmless(starspec_array_destroy(b));
}

/* GPUs 1 and 2 are StarPU's, and with them GPU 0 or not. */
static void tour(int device, bool has_gpu_0)
{
	const size_t length = LENGTH;
	const struct starspec_tiling quarters = {.tile = {LENGTH / 4}};
	double complex *values = calloc(LENGTH, sizeof *values), *memory = calloc(LENGTH, sizeof *memory);
	starspec_array_t a, b;
	assert_true(values && memory);
	start_simulated(&(struct computer){.gpus = {has_gpu_0 ? h100 : (struct gpu_kind){0}, h100, h100}, .cpus = 1});
	chosen = device;
	if (device != NEVER_CHOSE) {
		assert_int_equal(cudaSetDevice(device), cudaSuccess);
		/* That is the application's right. */
		simulated_take_fault();
	}
	for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
		const struct starspec_tiling *tiling = is_tiled ? &quarters : NULL;
		assert_harmless(starspec_array_create(&a, STARSPEC_C128, 1, &length, tiling));
		assert_harmless(starspec_array_register(&b, memory, STARSPEC_C128, 1, &length, tiling));
		use_arrays(a, b, values);
	}
	assert_harmless(starspec_cache_clear());
	assert_harmless(starspec_shutdown());
	const struct activity activity = simulated_take_activity();
	assert_harmless(starspec_init());
	assert_true(activity.launches[1] + activity.launches[2] && activity.to_gpus && activity.to_host);
	free(values);
	free(memory);
}

static void thread_that_never_chose_a_device(void **state)
{
	(void)state;
	tour(NEVER_CHOSE, false);
}

static void thread_on_its_own_gpu_0(void **state)
{
	(void)state;
	tour(0, false);
}

static void thread_on_its_own_gpu_3(void **state)
{
	(void)state;
	tour(3, true);
}

static void thread_on_one_of_the_gpus(void **state)
{
	(void)state;
	tour(1, true);
}

static void note_device(void *device)
{
	(void)cudaGetDevice(device);
}

static const struct computer new_gpu = {.gpus = {[2] = {90, (size_t)80 << 30, 227 << 10}}, .cpus = 1};
static const struct computer old_gpu = {.gpus = {[2] = {70, (size_t)32 << 30, 96 << 10}}, .cpus = 1};

/* StarPU pins host memory on whichever worker's thread gets to the request, even for a GPU that we leave out. */
static void cpu_workers_are_on_one_of_the_gpus(void **state)
{
	int device = -1;
	start_simulated(*state);
	starpu_execute_on_each_worker(note_device, &device, STARPU_CPU);
	assert_int_equal(device, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SIMULATED(thread_that_never_chose_a_device),
		SIMULATED(thread_on_its_own_gpu_0),
		SIMULATED(thread_on_its_own_gpu_3),
		SIMULATED(thread_on_one_of_the_gpus),
		SIMULATED_ON(cpu_workers_are_on_one_of_the_gpus, new_gpu),
		SIMULATED_ON(cpu_workers_are_on_one_of_the_gpus, old_gpu),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
