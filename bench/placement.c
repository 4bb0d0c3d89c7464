/*
 * Programs that set nothing, beside the best of the settings by hand, under three schedulers. An argument chooses
 * workloads, and STARPU_SCHED one scheduler. STARSPEC_BENCH_ALL adds the microseconds of each setting.
 */
#include "bench.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { ROUNDS = 7, MAX_WIDTH = 256, LEAST_TILED_LENGTH = 128 };
static const double ROUND_SECONDS = 0.015, WARM_UP_SECONDS = 0.06, SLOW_STEP_SECONDS = 0.1;

enum operation { TRANSFORM, ASSIGNMENT, THREE_CALLS, CHAIN };

/* Each operation keeps the norm, which checks it. The arrays of one workload are independent of each other. */
static const struct workload {
	const char *name;
	enum operation operation;
	unsigned ndim;
	size_t length, width;
	bool is_touched; /* by the host, at every step */
} workloads[] = {
	{"transform 32^2", TRANSFORM, 2, 32, 1, false},
	{"transform 32^2 x 256", TRANSFORM, 2, 32, 256, false},
	{"transform 128^2 x 256", TRANSFORM, 2, 128, 256, false},
	{"transform 256^2 x 128", TRANSFORM, 2, 256, 128, false},
	{"transform 360^2", TRANSFORM, 2, 360, 1, false},
	{"transform 512^3", TRANSFORM, 3, 512, 1, false},
	{"three calls 96^3", THREE_CALLS, 3, 96, 1, false},
	{"assignment 2048^2", ASSIGNMENT, 2, 2048, 1, false},
	{"chain 32^2", CHAIN, 2, 32, 1, false},
	{"chain 64^2 x 128", CHAIN, 2, 64, 128, false},
	{"chain 128^3", CHAIN, 3, 128, 1, false},
	{"touched transform 64^2", TRANSFORM, 2, 64, 1, true},
	{"touched transform 128^2 x 64", TRANSFORM, 2, 128, 64, true},
	{"touched assignment 2048^2", ASSIGNMENT, 2, 2048, 1, true},
	{"touched three calls 512^2", THREE_CALLS, 2, 512, 1, true},
	{"touched chain 256^3", CHAIN, 3, 256, 1, true},
};

static const struct setting {
	const char *name;
	int cpus, gpus;
	uint32_t where;
	bool is_tiled;
} settings[] = {
	{"nothing set", -1, 1, 0, false},	   {"where = CUDA", -1, 1, STARPU_CUDA, false},
	{"where = CPU", -1, 1, STARPU_CPU, false}, {"STARPU_NCPU=0", 0, 1, 0, false},
	{"STARPU_NCUDA=0", -1, 0, 0, false},	   {"STARPU_NCUDA=0, tiles", -1, 0, 0, true},
};

struct run {
	const struct workload *workload;
	struct starspec_options options;
	size_t steps;
	double complex *memory;
	starspec_array_t arrays[MAX_WIDTH];
	starspec_chain_t chains[MAX_WIDTH];
};

static void assign(const char *statements, starspec_array_t u, const struct starspec_options *options)
{
	MUST(starspec_assign(statements, (struct starspec_arg[]){{.name = "u", .array = u}, {0}}, options));
}

static void operate(enum operation operation, starspec_array_t u, const struct starspec_options *options)
{
	const struct starspec_fft_spec unitary = {.norm = STARSPEC_NORM_SQRT_N};
	if (operation != ASSIGNMENT)
		MUST(starspec_fft_forward(u, u, &unitary, options));
	if (operation != TRANSFORM)
		assign("u *= complex(0.6, 0.8)", u, options);
	if (operation >= THREE_CALLS)
		MUST(starspec_fft_backward(u, u, &unitary, options));
	if (operation == CHAIN)
		assign("u *= exp(0.01*I*abs2(u))", u, options);
}

static size_t elements_of(const struct workload *workload)
{
	return workload->length * workload->length * (workload->ndim == 3 ? workload->length : 1);
}

static void advance(void *arg)
{
	const struct run *run = arg;
	const struct workload *workload = run->workload;
	for (size_t n = 0; n < run->steps * workload->width; n++) {
		const size_t i = n % workload->width;
		if (workload->is_touched) {
			MUST(starspec_array_acquire(run->arrays[i], STARPU_RW));
			run->memory[i * elements_of(workload)] *= I;
			MUST(starspec_array_release(run->arrays[i]));
		}
		if (workload->operation == CHAIN)
			MUST(starspec_chain_submit(run->chains[i], &run->options));
		else
			operate(workload->operation, run->arrays[i], &run->options);
	}
	MUST(starspec_wait());
}

static double norm_of(starspec_array_t u, const struct starspec_options *options)
{
	starspec_array_t sum;
	double norm;
	MUST(starspec_array_create(&sum, STARSPEC_F64, 0, NULL, NULL));
	MUST(starspec_assign("s = sum(abs2(u))",
			     (struct starspec_arg[]){{.name = "s", .array = sum}, {.name = "u", .array = u}, {0}},
			     options));
	MUST(starspec_array_read(sum, &norm) || starspec_array_destroy(sum));
	return norm;
}

static void set_up(struct run *run, bool is_tiled)
{
	const struct workload *workload = run->workload;
	const size_t shape[] = {workload->length, workload->length, workload->length};
	struct starspec_tiling tiling = {0};
	if (is_tiled)
		MUST(starspec_tiling_propose(&tiling, STARSPEC_C128, workload->ndim, shape, NULL));
	if (workload->is_touched)
		MUST(!(run->memory = calloc(workload->width * elements_of(workload), sizeof *run->memory)));
	for (size_t i = 0; i < workload->width; i++) {
		if (workload->is_touched)
			MUST(starspec_array_register(&run->arrays[i], run->memory + i * elements_of(workload),
						     STARSPEC_C128, workload->ndim, shape, &tiling));
		else
			MUST(starspec_array_create(&run->arrays[i], STARSPEC_C128, workload->ndim, shape, &tiling));
		assign("t = 0.618034*index(0)*(1 + index(1)) + 0.732051*index(2); u = t - floor(t)", run->arrays[i],
		       &run->options);
		MUST(starspec_chain_create(&run->chains[i]));
		operate(CHAIN, run->arrays[i], &(struct starspec_options){.chain = run->chains[i]});
	}
}

/* The seconds that one array's step takes. */
static double measure(const struct workload *workload, const struct setting *setting)
{
	struct run run = {.workload = workload, .options.where = setting->where, .steps = 1};
	set_up(&run, setting->is_tiled);
	const double norm = norm_of(run.arrays[0], &run.options);
	advance(&run);
	double step = 0;
	for (double start = bench_now(), before; (before = bench_now()) < start + WARM_UP_SECONDS;) {
		advance(&run);
		step = (bench_now() - before) / (double)run.steps;
		run.steps = (size_t)fmin(ceil(ROUND_SECONDS / step), 4 * (double)run.steps);
	}
	struct contender contender = {advance, &run, 0};
	if (step < SLOW_STEP_SECONDS)
		bench_race(&contender, 1, ROUNDS);
	MUST(!(fabs(norm_of(run.arrays[0], &run.options) / norm - 1) < 1e-9));
	for (size_t i = 0; i < workload->width; i++)
		MUST(starspec_chain_destroy(run.chains[i]) || starspec_array_destroy(run.arrays[i]));
	free(run.memory);
	return (step < SLOW_STEP_SECONDS ? contender.seconds / (double)run.steps : step) / (double)workload->width;
}

static void measure_all(const struct setting *setting, double seconds[COUNT_OF(workloads)])
{
	for (size_t w = 0; w < COUNT_OF(workloads); w++) {
		const bool can_tile = workloads[w].length >= LEAST_TILED_LENGTH && workloads[w].width == 1;
		seconds[w] = bench_wanted(workloads[w].name) && (can_tile || !setting->is_tiled)
				     ? measure(&workloads[w], setting)
				     : INFINITY;
	}
}

static void compare(int argc, char **argv, const char *scheduler)
{
	double seconds[COUNT_OF(settings)][COUNT_OF(workloads)];
	MUST(setenv("STARPU_SCHED", scheduler, 1));
	/* A scheduler with models counts from its second run. */
	if (!strncmp(scheduler, "dm", 2)) {
		bench_start(argc, argv, -1, 1);
		measure_all(settings, seconds[0]);
		bench_stop();
	}
	for (size_t s = 0; s < COUNT_OF(settings); s++) {
		bench_start(argc, argv, settings[s].cpus, settings[s].gpus);
		measure_all(&settings[s], seconds[s]);
		bench_stop();
	}
	for (size_t w = 0; w < COUNT_OF(workloads); w++) {
		char name[64];
		size_t best = 1;
		for (size_t s = 2; s < COUNT_OF(settings); s++)
			best = seconds[s][w] < seconds[best][w] ? s : best;
		(void)snprintf(name, sizeof name, "%s: %s", scheduler, workloads[w].name);
		if (isfinite(seconds[0][w]))
			bench_report(name, seconds[0][w], settings[best].name, seconds[best][w], 0.9);
		if (isfinite(seconds[0][w]) && getenv("STARSPEC_BENCH_ALL"))
			for (size_t s = 1; s < COUNT_OF(settings); s++)
				printf(" %.1f%s", 1e6 * seconds[s][w], s + 1 < COUNT_OF(settings) ? "" : "\n");
	}
}

int main(int argc, char **argv)
{
	static const char *const schedulers[] = {"lws", "eager", "dmdas"};
	const char *set = getenv("STARPU_SCHED");
	char *chosen = set ? strdup(set) : NULL;
	for (size_t i = 0; i < (chosen ? 1 : COUNT_OF(schedulers)); i++)
		compare(argc, argv, chosen ? chosen : schedulers[i]);
	free(chosen);
	return 0;
}
