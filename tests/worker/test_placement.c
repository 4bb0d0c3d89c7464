/* With nothing set, work goes where it ends soonest. Each case is one in which the other choice is many times slower.
 */
#include "worker/sleep.h"
#include "worker/worker.h"

#include "tests/samples.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { LARGE = 128, STEPS = 20 };

static const char *const schedulers[] = {"lws", "eager", "dmdas"};

static uint64_t tasks_on(enum starpu_worker_archtype kind, unsigned *busy_workers)
{
	uint64_t tasks = 0;
	assert_ok(starspec_wait());
	for (int id = 0; id < (int)starpu_worker_get_count(); id++) {
		struct starspec_cache_stats stats;
		assert_ok(starspec_cache_get_stats(id, &stats));
		if (starpu_worker_get_type(id) != kind)
			continue;
		tasks += stats.tasks;
		if (busy_workers)
			*busy_workers += stats.tasks > 0;
	}
	return tasks;
}

static void assign(const char *text, starspec_array_t u, const struct starspec_options *options)
{
	assert_ok(starspec_assign(text, (struct starspec_arg[]){{.name = "u", .array = u}, {0}}, options));
}

static starspec_array_t large_array(const struct starspec_options *options)
{
	starspec_array_t u = owned(array_of(STARSPEC_C128, SHAPE(LARGE, LARGE, LARGE), NULL));
	assign("u = index(0) + index(1) + index(2) == 0", u, options);
	return u;
}

/* Four unitary transforms bring any array back. */
static void transform_often(starspec_array_t u, const struct starspec_options *options)
{
	for (int i = 0; i < STEPS; i++)
		assert_ok(
			starspec_fft_forward(u, u, &(struct starspec_fft_spec){.norm = STARSPEC_NORM_SQRT_N}, options));
}

static void large_dependent_work_stays_on_the_gpu(void **state)
{
	for (size_t s = 0; s < sizeof schedulers / sizeof *schedulers; s++) {
		start_with((const char *[]){"STARPU_SCHED", schedulers[s], NULL});
		(void)options_of(state);
		starspec_array_t u = large_array(NULL);
		transform_often(u, NULL);
		assert_int_equal(tasks_on(STARPU_CUDA_WORKER, NULL), 1 + STEPS);
		assert_values(sliced(sliced(sliced(u, 0, 0, 2, 1), 1, 0, 1, 1), 2, 0, 1, 1), VALUES(1, 0), 1e-13);
		destroy_samples();
		assert_int_equal(stop_and_restore(state), 0);
	}
}

static void host_data_moves_only_once_that_pays(void **state)
{
	enum { LENGTH = 4096, VISITS = 200 };
	static double small[LENGTH];
	start_with(NULL);
	(void)options_of(state);
	starspec_array_t u;
	assert_ok(starspec_array_register(&u, small, STARSPEC_F64, SHAPE(LENGTH), NULL));
	for (int i = 1; i <= VISITS; i++) {
		assign("u += 1", u, NULL);
		assert_ok(starspec_array_acquire(u, STARPU_RW));
		assert_true(small[LENGTH - 1] == i);
		assert_ok(starspec_array_release(u));
	}
	assert_true(tasks_on(STARPU_CUDA_WORKER, NULL) < VISITS / 10);
	double *large = calloc(1 << 24, sizeof *large);
	starspec_array_t v;
	assert_ok(starspec_cache_clear() || starspec_array_register(&v, large, STARSPEC_F64, SHAPE(1 << 24), NULL));
	for (int i = 0; i < VISITS; i++)
		assign("u += 1", v, NULL);
	assert_true(tasks_on(STARPU_CPU_WORKER, NULL) < VISITS / 10);
	destroy_arrays(u, v);
	assert_true(large[0] == VISITS);
	free(large);
}

static atomic_int prologues;

static void count_prologue(void *counter)
{
	++*(atomic_int *)counter;
}

static void give_to_last_worker(struct starpu_task *task, void *arg)
{
	(void)arg;
	task->execute_on_a_specific_worker = 1;
	task->workerid = starpu_worker_get_count() - 1;
	task->prologue_callback_func = count_prologue;
	task->prologue_callback_arg = &prologues;
}

static void give_to_context(struct starpu_task *task, void *context)
{
	task->sched_ctx = *(unsigned *)context;
}

static void the_applications_choice_wins(void **state)
{
	start_with(NULL);
	starspec_array_t u = large_array(options_of(state));
	int cpu = starpu_worker_get_by_type(STARPU_CPU_WORKER, 0);
	unsigned context = starpu_sched_ctx_create(&cpu, 1, "one core", STARPU_SCHED_CTX_POLICY_NAME, "eager", 0);
	assign("u *= 2", u, &on_cpu);
	assign("u *= 2", u, &(struct starspec_options){.customize = give_to_last_worker});
	assign("u *= 2", u, &(struct starspec_options){.customize = give_to_context, .customize_arg = &context});
	assert_int_equal(tasks_on(STARPU_CPU_WORKER, NULL), 3);
	assert_int_equal(prologues, 1);
	assert_ok(starpu_task_wait_for_all_in_ctx(context));
	starpu_sched_ctx_delete(context);
	destroy_samples();
}

static void note_priority(void *last)
{
	const int priority = starpu_task_get_current()->priority;
	*(int *)last = priority <= *(int *)last ? priority : -1;
}

static void watch_priority(struct starpu_task *task, void *last)
{
	task->callback_func = note_priority;
	task->callback_arg = last;
}

static void a_gpus_tasks_keep_their_priorities_and_spread(void **state)
{
	enum { TASKS = 16 };
	for (unsigned streams = 1; streams <= 4; streams += 3) {
		start_with((const char *[]){"STARPU_NWORKER_PER_CUDA", streams == 1 ? "1" : "4", "STARPU_NCUDA", "1",
					    NULL});
		starspec_array_t arrays[TASKS];
		int last = TASKS;
		unsigned busy = 0;
		for (int i = 0; i < TASKS; i++)
			arrays[i] = large_array(options_of(state));
		assert_ok(starspec_wait() || starspec_cache_clear());
		starpu_pause();
		usleep(100000);
		for (int i = 0; i < TASKS; i++)
			assign("u *= 2", arrays[i],
			       &(struct starspec_options){
				       .priority = i % 4, .customize = watch_priority, .customize_arg = &last});
		starpu_resume();
		assert_int_equal(tasks_on(STARPU_CUDA_WORKER, &busy), TASKS);
		assert_int_equal(busy, streams);
		assert_true(streams > 1 || last == 0);
		destroy_samples();
		assert_int_equal(stop_and_restore(state), 0);
	}
}

static void the_exported_codelets_are_placed_too(void **state)
{
	start_with(NULL);
	starspec_array_t u = large_array(options_of(state));
	const struct starspec_layout layout = {.type = STARSPEC_C128, .ndim = 3, .shape = {LARGE, LARGE, LARGE}};
	starspec_plan_t plan;
	starpu_data_handle_t handle;
	assert_ok(starspec_array_handle(u, 0, &handle));
	assert_ok(starspec_plan_fft(&plan, STARSPEC_FORWARD, &layout, &layout, true,
				    &(struct starspec_fft_spec){.norm = STARSPEC_NORM_SQRT_N}));
	for (int i = 0; i < STEPS; i++)
		assert_ok(starpu_task_insert(&starspec_fft_codelet, STARPU_RW, handle, STARPU_VALUE, &plan,
					     sizeof(starspec_plan_t), 0));
	assert_ok(starpu_task_wait_for_all());
	assert_int_equal(tasks_on(STARPU_CUDA_WORKER, NULL), 1 + STEPS);
	assert_ok(starspec_plan_destroy(plan));
	destroy_samples();
}

static uint64_t workers_tasks(int id)
{
	struct starspec_cache_stats stats = {0};
	return starspec_cache_get_stats(id, &stats) ? 0 : stats.tasks;
}

static void note_turn(void *buffers[], void *turn)
{
	(void)buffers;
	*(atomic_ulong *)turn = 1 + workers_tasks(0);
}

/* Idle CPU workers sleep through such a run, but not past a task of the application's. */
static void the_applications_tasks_do_not_wait_for_a_run_of_short_ones(void **state)
{
	enum { RUN = 8000 };
	static struct starpu_codelet codelet = {.cpu_funcs = {note_turn}};
	atomic_ulong turn = 0;
	start_with((const char *[]){"STARPU_NCUDA", "1", NULL});
	starspec_array_t u = sample(STARSPEC_F64, SHAPE(2), VALUES(0, 1));
	assert_ok(starspec_array_acquire(u, STARPU_RW));
	for (int i = 0; i < RUN; i++)
		assign("u += 1", u, options_of(state));
	assert_ok(starspec_array_release(u));
	while (workers_tasks(0) < RUN / 10)
		usleep(100);
	const uint64_t before = workers_tasks(0);
	struct starpu_task *task = starpu_task_create();
	task->cl = &codelet;
	task->cl_arg = &turn;
	assert_ok(starpu_task_submit(task) || starpu_task_wait_for_all());
	assert_in_range(turn, before, before + RUN / 10);
	expect_values("u", u, VALUES(RUN, RUN + 1));
	destroy_samples();
}

static void compile_until_asleep(void)
{
	int patience = 10000;
	for (; patience && starpu_task_nready() < 2; patience--) {
		sleeps_note_compiling();
		usleep(1000);
	}
	assert_true(patience);
}

static void idle_workers_sleep_while_kernels_compile(void **state)
{
	static struct starpu_codelet codelet = {.cpu_funcs = {note_turn}};
	atomic_ulong turn = 0;
	(void)state;
	if (!WORKERS_SHOW_PAUSES) {
		print_message("this StarPU cannot say whether it is paused\n");
		skip();
	}
	start_with((const char *[]){"STARPU_NCPU", "2", NULL});
	compile_until_asleep();
	struct starpu_task *task = starpu_task_create();
	task->cl = &codelet;
	task->cl_arg = &turn;
	assert_ok(starpu_task_submit(task));
	sleeps_note_compiling();
	assert_ok(starpu_task_wait_for_all());
	assert_true(turn);
	compile_until_asleep();
	/* A sleep ends by itself, so this returns in the midst of compiling. */
	assert_ok(starpu_task_wait_for_all());
	sleeps_note_compiled();
}

static void paused_workers_are_sent_no_sleep(void **state)
{
	(void)state;
	start_with((const char *[]){"STARPU_NCPU", "2", NULL});
	/* StarPU may still be counting a task of the start that has just ended. */
	assert_ok(starpu_task_wait_for_all());
	starpu_pause();
	for (int i = 0; i < 100; i++)
		sleeps_note_compiling();
	sleeps_note_compiled();
	const int submitted = starpu_task_nsubmitted();
	starpu_resume();
	assert_int_equal(submitted, 0);
}

static void the_description_says_where_and_why(void **state)
{
	for (int is_on = 0; is_on < 2; is_on++) {
		start_with((const char *[]){"STARSPEC_PLACEMENT", is_on ? "1" : "0", NULL});
		struct starspec_options record = {0};
		starspec_array_t u = large_array(options_of(state));
		assert_ok(starspec_chain_create(&record.chain) || starspec_wait());
		assert_ok(starspec_fft_forward(u, u, NULL, &record));
		char *description = description_of(record.chain, NULL);
		assert_int_equal(strstr(description, "a GPU, since it runs faster there") != NULL, is_on);
		free(description);
		assert_ok(starspec_chain_destroy(record.chain));
		destroy_samples();
		assert_int_equal(stop_and_restore(state), 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RESTARTING(large_dependent_work_stays_on_the_gpu, on_cuda),
		RESTARTING(host_data_moves_only_once_that_pays, on_cuda),
		RESTARTING(the_applications_choice_wins, on_cuda),
		RESTARTING(a_gpus_tasks_keep_their_priorities_and_spread, on_cuda),
		RESTARTING(the_exported_codelets_are_placed_too, on_cuda),
		RESTARTING(the_applications_tasks_do_not_wait_for_a_run_of_short_ones, on_cuda),
		RESTARTING(idle_workers_sleep_while_kernels_compile, on_cpu),
		RESTARTING(paused_workers_are_sent_no_sleep, on_cpu),
		RESTARTING(the_description_says_where_and_why, on_cuda)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
