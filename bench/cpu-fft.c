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
static void time_transform(const char *name, unsigned ndim, size_t extent)
{
	if (!bench_wanted(name))
		return;
	const size_t shape[] = {extent, extent, extent};
	const int lengths[] = {(int)extent, (int)extent, (int)extent};
	size_t count = ndim == 1 ? extent : extent * extent * extent;
	fftw_complex *in = fftw_alloc_complex(count);
	fftw_complex *out = fftw_alloc_complex(count);
	MUST(!in || !out);
	starspec_array_t values = bench_array(STARSPEC_C128, ndim, shape, NULL, STARPU_CPU);
	MUST(starspec_array_read(values, in));
	MUST(starspec_array_destroy(values));
	struct transform transform = {.plan = fftw_plan_dft((int)ndim, lengths, in, out, FFTW_FORWARD, FFTW_ESTIMATE)};
	MUST(!transform.plan);
	MUST(starspec_array_register(&transform.in, in, STARSPEC_C128, ndim, shape, NULL));
	MUST(starspec_array_register(&transform.out, out, STARSPEC_C128, ndim, shape, NULL));
	struct contender race[] = {{.run = by_starspec, .arg = &transform}, {.run = by_fftw, .arg = &transform}};
	bench_race(race, 2, 21);
	bench_report(name, race[0].seconds, "FFTW, also estimating", race[1].seconds, 1 / 1.05);
	MUST(starspec_array_destroy(transform.in));
	MUST(starspec_array_destroy(transform.out));
	fftw_destroy_plan(transform.plan);
	fftw_free(in);
	fftw_free(out);
}

enum { SUBMISSIONS = 2000, ROUNDS = 31 };

static void do_nothing(void *buffers[], void *arg)
{
	(void)buffers;
	(void)arg;
}

static void submit_bare(starspec_array_t x, starspec_array_t y)
{
	static struct starpu_codelet codelet = {
		.cpu_funcs = {do_nothing}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};
	static starpu_data_handle_t handles[2];
	if (!handles[0]) {
		MUST(starspec_array_handle(x, 0, &handles[0]));
		MUST(starspec_array_handle(y, 0, &handles[1]));
	}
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
static void time_submission(void)
{
	const char *name = "submitting a known expression";
	if (!bench_wanted(name))
		return;
	void (*const submit[])(starspec_array_t, starspec_array_t) = {submit_axpy, submit_bare};
	starspec_array_t x = bench_array(STARSPEC_F64, 1, &(size_t){16}, NULL, STARPU_CPU);
	starspec_array_t y = bench_array(STARSPEC_F64, 1, &(size_t){16}, NULL, STARPU_CPU);
	double seconds[2][ROUNDS];
	for (int round = 0; round < ROUNDS; round++)
		for (int way = 0; way < 2; way++) {
			double start = bench_now();
			for (int i = 0; i < SUBMISSIONS; i++)
				submit[way](x, y);
			seconds[way][round] = (bench_now() - start) / SUBMISSIONS;
			MUST(starpu_task_wait_for_all());
		}
	bench_report(name, bench_median(seconds[0], ROUNDS), "a bare task plus 2 us",
		     bench_median(seconds[1], ROUNDS) + 2e-6, 1);
	MUST(starspec_array_destroy(x));
	MUST(starspec_array_destroy(y));
}

int main(int argc, char **argv)
{
	bench_start(argc, argv, 1, 0);
	MUST(starspec_set_planner(STARSPEC_PLANNER_ESTIMATE));
	time_submission();
	time_transform("CPU FFT 2^20", 1, 1 << 20);
	time_transform("CPU FFT 128^3", 3, 128);
	bench_stop();
	return EXIT_SUCCESS;
}
