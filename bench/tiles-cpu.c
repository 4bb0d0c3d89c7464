/* One 3-D transform on all cores, beside threaded FFTW: its time, how that grows, and its peak memory. */
#include "tiles.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 3, ANY_AXIS = 0, LAST_AXIS_WHOLE = 4, ALL_AXES_WHOLE = 7 };

/* Idle workers spin, which would take the cores from FFTW's threads. */
static void run_fftw(void *plan)
{
	starpu_pause();
	fftw_execute(plan);
	starpu_resume();
}

/* Each of starspec's tilings leaves the result in FFTW's order. */
static void race_fftw(size_t n)
{
	static const char *const tilings[] = {"untiled", "slabs", "slabs-to-rows"};
	char name[64], row[96];
	(void)snprintf(name, sizeof name, "tiles/cpu/%zu", n);
	if (!bench_wanted(name))
		return;
	const size_t shape[] = {n, n, n}, count = n * n * n;
	double complex *in = host_values(count), *out = host_values(count), *expected = host_values(count);
	starpu_pause();
	fftw_plan_with_nthreads((int)starpu_cpu_worker_get_count());
	fftw_plan plan = fftw_plan_dft_3d((int)n, (int)n, (int)n, in, expected, FFTW_FORWARD, FFTW_MEASURE);
	MUST(!plan);
	/* Or starspec's estimates would draw on the baseline's measurements. */
	fftw_forget_wisdom();
	fill_values(in, 0, count);
	starpu_resume();
	for (unsigned i = 0; i < 6; i++) {
		const unsigned tiling = i % 3, measures = i / 3;
		const unsigned whole[][2] = {
			{ALL_AXES_WHOLE, ALL_AXES_WHOLE}, {ANY_AXIS, ANY_AXIS}, {LAST_AXIS_WHOLE, ANY_AXIS}};
		MUST(starspec_set_planner(measures ? STARSPEC_PLANNER_MEASURE : STARSPEC_PLANNER_ESTIMATE));
		struct tiled_transform ours = {.out = register_tiled(out, shape, whole[tiling][0], 0),
					       .in = register_tiled(in, shape, whole[tiling][1], 0)};
		struct contender race[] = {{run_tiled_transform, &ours, 0}, {run_fftw, plan, 0}};
		bench_race(race, 2, ROUNDS);
		destroy_tiled_transform(&ours);
		require_equal(out, expected, count);
		(void)snprintf(row, sizeof row, "%s/%s/%s", name, measures ? "measure" : "estimate", tilings[tiling]);
		bench_report(row, race[0].seconds, "threaded FFTW_MEASURE", race[1].seconds, 1);
	}
	MUST(starspec_set_planner(STARSPEC_PLANNER_ESTIMATE));
	MUST(starspec_cache_clear());
	fftw_destroy_plan(plan);
	free(in);
	free(out);
	free(expected);
}

/* The growth of the resident set, in arrays, from before the input exists. Returns the transform's time. */
static double transform_alone(const size_t shape[3], bool destroys, double *peak)
{
	size_t count = shape[0] * shape[1] * shape[2];
	MUST(starspec_cache_clear());
	double before = reset_peak_bytes();
	double complex *in = host_values(count), *out = host_values(count);
	fill_values(in, 0, count);
	struct tiled_transform ours = {.out = register_tiled(out, shape, ANY_AXIS, 0),
				       .in = register_tiled(in, shape, ANY_AXIS, 0),
				       .spec.destroy_input = destroys};
	struct contender race = {run_tiled_transform, &ours, 0};
	bench_race(&race, 1, ROUNDS);
	*peak = (peak_bytes() - before) / (double)(count * sizeof *in);
	destroy_tiled_transform(&ours);
	free(in);
	free(out);
	return race.seconds;
}

static void measure_growth_and_memory(void)
{
	const size_t small[] = {256, 256, 128}, large[] = {512, 512, 320};
	const double count = 256.0 * 256 * 128;
	double peak;
	if (bench_wanted("tiles/cpu/memory/destroyed")) {
		(void)transform_alone(large, true, &peak);
		bench_report_limit("tiles/cpu/memory/destroyed", peak, "arrays", 2.25);
	}
	if (bench_wanted("tiles/cpu/growth") || bench_wanted("tiles/cpu/memory/kept")) {
		double expected = transform_alone(small, false, &peak) * 10 * log2(10 * count) / log2(count);
		bench_report("tiles/cpu/growth", transform_alone(large, false, &peak), "a tenth, scaled by N log N",
			     expected, 1);
		bench_report_limit("tiles/cpu/memory/kept", peak, "arrays", 3.25);
	}
}

int main(int argc, char **argv)
{
	MUST(!fftw_init_threads());
	bench_start(argc, argv, -1, 0);
	measure_growth_and_memory();
	race_fftw(256);
	race_fftw(512);
	bench_stop();
	return 0;
}
