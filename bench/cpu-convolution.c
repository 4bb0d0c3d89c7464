/*
 * Chains of transforms on one CPU core beside FFTW, with the same planner on both sides. FFTW runs on starspec's
 * worker, in the same memory.
 */
#include "bench.h"
#include "cpu-loops.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

#define ELEMENTS ((size_t)1 << 24) /* 256 MiB */

enum { ROUNDS = 5, SIDE = 256, MAX_LENGTH = 1 << 16 };

struct trial {
	fftw_complex *x, *y, *spectrum, *filter;
	size_t length;
	starspec_array_t in, out;
	starspec_chain_t chain;
};

static fftw_complex *filled(size_t count)
{
	fftw_complex *values = fftw_alloc_complex(count);
	MUST(!values);
	for (size_t i = 0; values && i < count; i++) {
		values[i][0] = (double)(i * 7 % 1021) / 1021 - 0.5;
		values[i][1] = (double)(i * 11 % 509) / 509 - 0.5;
	}
	return values;
}

static starspec_array_t registered(fftw_complex *data, unsigned ndim, const size_t *shape)
{
	starspec_array_t array;
	MUST(starspec_array_register(&array, data, STARSPEC_C128, ndim, shape, NULL));
	return array;
}

static void run_chain(void *arg)
{
	MUST(starspec_chain_submit(((struct trial *)arg)->chain, NULL));
	MUST(starspec_wait());
}

/* The spectrum goes in y, or in a third array so that the inverse runs out of place, which is often faster. */
struct baseline {
	const struct trial *trial;
	fftw_complex *spectrum;
	fftw_plan forward, backward;
};

/* Neither side scales: a filter can hold the normalisation. */
static void three_passes(void *arg)
{
	const struct baseline *baseline = arg;
	const struct trial *trial = baseline->trial;
	fftw_complex *spectrum = baseline->spectrum;
	const size_t length = trial->length, lines = ELEMENTS / length;
	for (size_t i = 0; i < lines; i++)
		fftw_execute_dft(baseline->forward, trial->x + i * length, spectrum + i * length);
	loop_multiply_in_place(&(struct operands){.array = {*spectrum, *trial->filter}, .shape = {length, lines}});
	for (size_t i = 0; i < lines; i++)
		fftw_execute_dft(baseline->backward, spectrum + i * length, trial->y + i * length);
}

static void run_three_passes(void *arg)
{
	starpu_execute_on_each_worker(three_passes, arg, STARPU_CPU);
}

static struct baseline plan_baseline(const struct trial *trial, fftw_complex *spectrum)
{
	struct baseline baseline = {.trial = trial, .spectrum = spectrum};
	fftw_complex *line = filled(trial->length), *other = filled(trial->length);
	int length = (int)trial->length;
	MUST(!(baseline.forward = fftw_plan_dft_1d(length, line, other, FFTW_FORWARD, FFTW_MEASURE)));
	MUST(!(baseline.backward = fftw_plan_dft_1d(length, line, spectrum == trial->y ? line : other, FFTW_BACKWARD,
						    FFTW_MEASURE)));
	fftw_free(line);
	fftw_free(other);
	return baseline;
}

static void record_convolution(struct trial *trial, starspec_array_t filter, const size_t shape[2])
{
	const struct starspec_fft_spec lines = {.axes = 1};
	starspec_array_t spectrum;
	MUST(starspec_chain_create(&trial->chain));
	const struct starspec_options recorded = {.chain = trial->chain};
	MUST(starspec_chain_temporary(&spectrum, trial->chain, STARSPEC_C128, 2, shape, NULL));
	MUST(starspec_fft_forward(spectrum, trial->in, &lines, &recorded));
	MUST(starspec_assign(
		"s *= h",
		(struct starspec_arg[]){{.name = "s", .array = spectrum}, {.name = "h", .array = filter}, {0}},
		&recorded));
	MUST(starspec_fft_backward(trial->out, spectrum, &lines, &recorded));
}

static double checksum_after(const struct contender *contender, fftw_complex *y)
{
	double total = 0;
	for (size_t i = 0; i < ELEMENTS; i++)
		y[i][0] = NAN;
	contender->run(contender->arg);
	for (size_t i = 0; i < ELEMENTS; i++)
		total += fabs(y[i][0]) * (double)(1 + i % 61);
	return total;
}

/* The first contender is starspec; the fastest of the others is the baseline. */
static void race(struct trial *trial, struct contender *contenders, unsigned count, const char *name,
		 const char *baseline, double target)
{
	double expected = checksum_after(&contenders[count - 1], trial->y), best = INFINITY;
	bool agree = fabs(checksum_after(&contenders[0], trial->y) / expected - 1) < 1e-10;
	MUST(!agree);
	bench_race(contenders, count, ROUNDS);
	for (unsigned i = 1; i < count; i++)
		best = fmin(best, contenders[i].seconds);
	bench_report(name, contenders[0].seconds, baseline, best, target);
	MUST(starspec_chain_destroy(trial->chain));
	MUST(starspec_array_destroy(trial->in));
	MUST(starspec_array_destroy(trial->out));
}

static void measure_convolution(struct trial trial, size_t length, bool measured, double target)
{
	const size_t shape[] = {length, ELEMENTS / length};
	char name[96];
	(void)snprintf(name, sizeof name, "convolution c128 %zux%zu, %s", shape[0], shape[1],
		       measured ? "measure" : "estimate");
	if (!bench_wanted(name))
		return;
	MUST(starspec_set_planner(measured ? STARSPEC_PLANNER_MEASURE : STARSPEC_PLANNER_ESTIMATE));
	trial.length = length;
	trial.in = registered(trial.x, 2, shape);
	trial.out = registered(trial.y, 2, shape);
	starspec_array_t filter = registered(trial.filter, 1, shape);
	record_convolution(&trial, filter, shape);
	struct baseline ways[] = {plan_baseline(&trial, trial.y), plan_baseline(&trial, trial.spectrum)};
	fftw_forget_wisdom();
	struct contender contenders[] = {{.run = run_chain, .arg = &trial},
					 {.run = run_three_passes, .arg = &ways[0]},
					 {.run = run_three_passes, .arg = &ways[1]}};
	race(&trial, contenders, 3, name, "FFTW in three passes", target);
	MUST(starspec_array_destroy(filter));
	for (unsigned i = 0; i < 2; i++) {
		fftw_destroy_plan(ways[i].forward);
		fftw_destroy_plan(ways[i].backward);
	}
}

struct cube {
	const struct trial *trial;
	fftw_plan plan;
};

static void transform_here(void *arg)
{
	const struct cube *cube = arg;
	fftw_execute_dft(cube->plan, cube->trial->x, cube->trial->y);
}

static void run_plan(void *cube)
{
	starpu_execute_on_each_worker(transform_here, cube, STARPU_CPU);
}

static fftw_plan plan_cube(const struct trial *trial, unsigned axes)
{
	fftw_iodim64 transformed[3], batches[3];
	int rank = 0, batch_rank = 0;
	for (ptrdiff_t d = 2, stride = (ptrdiff_t)SIDE * SIDE; d >= 0; d--, stride /= SIDE)
		*(axes >> d & 1 ? &transformed[rank++] : &batches[batch_rank++]) = (fftw_iodim64){SIDE, stride, stride};
	/* Measuring overwrites the input. */
	fftw_complex *stand_in = filled(ELEMENTS);
	fftw_plan plan = fftw_plan_guru64_dft(rank, transformed, batch_rank, batches, stand_in, trial->y, FFTW_FORWARD,
					      FFTW_MEASURE);
	MUST(!plan);
	fftw_free(stand_in);
	fftw_forget_wisdom();
	return plan;
}

static void measure_cube(struct trial trial, unsigned axes, const char *name)
{
	const size_t shape[] = {SIDE, SIDE, SIDE};
	if (!bench_wanted(name))
		return;
	trial.in = registered(trial.x, 3, shape);
	trial.out = registered(trial.y, 3, shape);
	MUST(starspec_chain_create(&trial.chain));
	MUST(starspec_fft_forward(trial.out, trial.in, &(struct starspec_fft_spec){.axes = axes},
				  &(struct starspec_options){.chain = trial.chain}));
	struct cube cube = {&trial, plan_cube(&trial, axes)};
	struct contender contenders[] = {{.run = run_chain, .arg = &trial}, {.run = run_plan, .arg = &cube}};
	race(&trial, contenders, 2, name, "FFTW_MEASURE", 0);
	fftw_destroy_plan(cube.plan);
}

/* The baselines measure, and then forget, since starspec's estimates would draw on their wisdom. */
int main(int argc, char **argv)
{
	bench_start(argc, argv, 1, 0);
	const struct trial trial = {.x = filled(ELEMENTS),
				    .y = filled(ELEMENTS),
				    .spectrum = filled(ELEMENTS),
				    .filter = filled(MAX_LENGTH)};
	MUST(starspec_set_planner(STARSPEC_PLANNER_ESTIMATE));
	measure_cube(trial, 2, "FFT c128 256x256x256, axis 1");
	measure_cube(trial, 4, "FFT c128 256x256x256, axis 2");
	measure_cube(trial, 7, "FFT c128 256x256x256, all axes");
	measure_convolution(trial, 64, false, 0);
	measure_convolution(trial, 1024, false, 1.25);
	measure_convolution(trial, 16384, false, 0);
	measure_convolution(trial, 1024, true, 1.25);
	fftw_free(trial.x);
	fftw_free(trial.y);
	fftw_free(trial.spectrum);
	fftw_free(trial.filter);
	bench_stop();
	return 0;
}
