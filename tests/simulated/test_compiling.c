/* On a simulated GPU, with the real compiler: idle CPU workers leave their cores to it. */
#include "tests/simulated/fixture.h"
#include "worker/worker.h"

static void idle_workers_sleep_through_a_compilation(void **state)
{
	(void)state;
	start_simulated(&(struct computer){.gpus = {h100}, .cpus = 1, .settings = {"STARSPEC_KERNEL_CACHE", "0"}});
	if (!WORKERS_SHOW_PAUSES) {
		print_message("this StarPU cannot say whether it is paused\n");
		skip();
	}
	starspec_array_t u = array_of(STARSPEC_F64, 1, (size_t[]){1000}, NULL);
	const struct starspec_arg args[] = {{.name = "u", .array = u}, {0}};
	struct starpu_profiling_worker_info info;
	assert_true(starpu_profiling_status_set(STARPU_PROFILING_ENABLE) >= 0);
	assert_ok(starspec_assign("u = exp(sin(index(0)))", args, &on_cuda) || starpu_task_wait_for_all());
	assert_ok(starpu_profiling_worker_get_info(starpu_worker_get_by_type(STARPU_CPU_WORKER, 0), &info));
	assert_true(starpu_profiling_status_set(STARPU_PROFILING_DISABLE) >= 0);
	destroy_arrays(u);
	/* The one task of the call went to the GPU, so any other was a sleep. */
	assert_true(info.executed_tasks > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {SIMULATED(idle_workers_sleep_through_a_compilation)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
