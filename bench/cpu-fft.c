/* One CPU worker: transforms beside FFTW called directly, and the cost of submitting beside a bare StarPU task. */
#include "bench.h"

#include <fftw3.h>
#include <stdlib.h>

struct transform {
	starspec_array_t in, out;
	fftw_plan plan;
};

static void by_starspec(void *arg)
{
	const struct transform *transform = arg;
	MUST(starspec_fft_forward(transform->out, transform->in, NULL, NULL));
	MUST(starspec_wait());
}

static void by_fftw(void *arg)
{
	fftw_execute(((struct transform *)arg)->plan);
}

/* Both sides work on the same memory. */
static void time_transform(const char *shape_name, unsigned ndim, size_t extent, enum starspec_planner planner)
{
	char name[64];
	(void)snprintf(name, sizeof name, "CPU FFT %s, %s", shape_name,
		       planner == STARSPEC_PLANNER_MEASURE ? "measure" : "estimate");
	if (!bench_wanted(name))
		return;
	const size_t shape[] = {extent, extent, extent};
	const int lengths[] = {(int)extent, (int)extent, (int)extent};
	size_t count = ndim == 1 ? extent : extent * extent * extent;
	fftw_complex *in = fftw_alloc_complex(count);
	fftw_complex *out = fftw_alloc_complex(count);
	MUST(!in || !out);
	struct transform transform = {.plan = fftw_plan_dft((int)ndim, lengths, in, out, FFTW_FORWARD, FFTW_MEASURE)};
	MUST(!transform.plan);
	/* Or starspec's estimates would draw on the baseline's measurements. */
	fftw_forget_wisdom();
	MUST(starspec_set_planner(planner));
	starspec_array_t values = bench_array(STARSPEC_C128, ndim, shape, NULL, STARPU_CPU);
	MUST(starspec_array_read(values, in));
	MUST(starspec_array_destroy(values));
	MUST(starspec_array_register(&transform.in, in, STARSPEC_C128, ndim, shape, NULL));
	MUST(starspec_array_register(&transform.out, out, STARSPEC_C128, ndim, shape, NULL));
	struct contender race[] = {{.run = by_starspec, .arg = &transform}, {.run = by_fftw, .arg = &transform}};
	bench_race(race, 2, 21);
	bench_report(name, race[0].seconds, "FFTW_MEASURE", race[1].seconds, 1 / 1.05);
	MUST(starspec_array_destroy(transform.in));
	MUST(starspec_array_destroy(transform.out));
	fftw_destroy_plan(transform.plan);
	fftw_free(in);
	fftw_free(out);
}

enum { SUBMISSIONS = 2000, ROUNDS = 31 };

static starpu_data_handle_t handles[2];

static void do_nothing(void *buffers[], void *arg)
{
	(void)buffers;
	(void)arg;
}

static void submit_bare(starspec_array_t x, starspec_array_t y)
{
	static struct starpu_codelet codelet = {
		.cpu_funcs = {do_nothing}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};
	(void)x;
	(void)y;
	struct starpu_task *task = starpu_task_create();
	task->cl = &codelet;
	task->handles[0] = handles[0];
	task->handles[1] = handles[1];
	MUST(starpu_task_submit(task));
}

static void submit_axpy(starspec_array_t x, starspec_array_t y)
{
	MUST(starspec_assign(
		"y = a*x + y",
		(struct starspec_arg[]){
			{.name = "x", .array = x}, {.name = "y", .array = y}, {.name = "a", .value = 0.5}, {0}},
		NULL));
}

/* The submitting thread's time alone, while the worker runs the tasks. */
static void time_submission(const char *name)
{
	if (!bench_wanted(name))
		return;
	void (*const submit[])(starspec_array_t, starspec_array_t) = {submit_axpy, submit_bare};
	starspec_array_t x = bench_array(STARSPEC_F64, 1, &(size_t){16}, NULL, STARPU_CPU);
	starspec_array_t y = bench_array(STARSPEC_F64, 1, &(size_t){16}, NULL, STARPU_CPU);
	MUST(starspec_array_handle(x, 0, &handles[0]) || starspec_array_handle(y, 0, &handles[1]));
	double seconds[2][ROUNDS];
	for (int round = 0; round < ROUNDS; round++)
		for (int way = 0; way < 2; way++) {
			double start = bench_now();
			for (int i = 0; i < SUBMISSIONS; i++)
				submit[way](x, y);
			seconds[way][round] = (bench_now() - start) / SUBMISSIONS;
			MUST(starpu_task_wait_for_all());
		}
	bench_report(name, bench_median(seconds[0], ROUNDS), "a bare task", bench_median(seconds[1], ROUNDS), 0);
	MUST(starspec_array_destroy(x));
	MUST(starspec_array_destroy(y));
}

int main(int argc, char **argv)
{
	bench_start(argc, argv, 1, 0);
	time_submission("submitting a known expression, one worker");
	for (enum starspec_planner planner = STARSPEC_PLANNER_ESTIMATE; planner <= STARSPEC_PLANNER_MEASURE;
	     planner++) {
		time_transform("2^20", 1, 1 << 20, planner);
		time_transform("128^3", 3, 128, planner);
	}
	bench_stop();
	bench_start(argc, argv, -1, -1);
	time_submission("submitting a known expression, nothing set");
	bench_stop();
	return EXIT_SUCCESS;
}
