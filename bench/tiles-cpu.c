/* One 3-D transform on all cores, beside threaded FFTW: its time, how that grows, and its peak memory. */
#include "tiles.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 3, ANY_AXIS = 0, LAST_AXIS_WHOLE = 4 };

/* Idle workers spin, which would take the cores from FFTW's threads. */
static void run_fftw(void *plan)
{
	starpu_pause();
	fftw_execute(plan);
	starpu_resume();
}

/* Both of starspec's tilings leave the result in FFTW's order. */
static void race_fftw(size_t n, enum starspec_planner planner)
{
	char name[64], row[96];
	bool measures = planner == STARSPEC_PLANNER_MEASURE;
	(void)snprintf(name, sizeof name, "tiles/cpu/%s/%zu", measures ? "measure" : "estimate", n);
	if (!bench_wanted(name))
		return;
	const size_t shape[] = {n, n, n}, count = n * n * n;
	double complex *in = host_values(count), *out = host_values(count), *expected = host_values(count);
	starpu_pause();
	fftw_plan_with_nthreads((int)starpu_cpu_worker_get_count());
	fftw_plan plan = fftw_plan_dft_3d((int)n, (int)n, (int)n, in, expected, FFTW_FORWARD,
					  measures ? FFTW_MEASURE : FFTW_ESTIMATE);
	MUST(!plan);
	fill_values(in, 0, count);
	starpu_resume();
	MUST(starspec_set_planner(planner));
	for (unsigned rows = 0; rows < 2; rows++) {
		struct tiled_transform ours = {.out = register_tiled(out, shape, rows ? LAST_AXIS_WHOLE : ANY_AXIS, 0),
					       .in = register_tiled(in, shape, ANY_AXIS, 0)};
		struct contender race[] = {{run_tiled_transform, &ours, 0}, {run_fftw, plan, 0}};
		bench_race(race, 2, ROUNDS);
		destroy_tiled_transform(&ours);
		require_equal(out, expected, count);
		(void)snprintf(row, sizeof row, "%s/%s", name, rows ? "slabs-to-rows" : "slabs");
		bench_report(row, race[0].seconds, "threaded FFTW", race[1].seconds, 1);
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
	/* Estimates first, since they would use what measuring has learnt. */
	race_fftw(256, STARSPEC_PLANNER_ESTIMATE);
	race_fftw(512, STARSPEC_PLANNER_ESTIMATE);
	race_fftw(256, STARSPEC_PLANNER_MEASURE);
	race_fftw(512, STARSPEC_PLANNER_MEASURE);
	bench_stop();
	return 0;
}
