/* The FT kernel of the NAS Parallel Benchmarks: a diffusion equation, solved by 3-D transforms. */
#include "example.h"

#include <complex.h>
#include <starspec_tuning.h>
#include <string.h>
#include <strings.h>

enum { STEPS = 6, CHECKSUM_TERMS = 1024 };

struct problem {
	const char *name;
	size_t shape[3];
	double checksums[STEPS][2]; /* as published with NPB 3.4 */
};

static const struct problem problems[] = {
	{"S",
	 {64, 64, 64},
	 {{554.6087004964, 484.5363331978},
	  {554.6385409189, 486.5304269511},
	  {554.6148406171, 488.3910722336},
	  {554.5423607415, 490.1273169046},
	  {554.4255039624, 491.7475857993},
	  {554.2683411902, 493.2597244941}}},
	{"W",
	 {128, 128, 32},
	 {{567.3612178944, 529.3246849175},
	  {563.1436885271, 528.2149986629},
	  {559.4024089970, 527.0996558037},
	  {556.0698047020, 526.0027904925},
	  {553.0898991250, 524.9400845633},
	  {550.4159734538, 523.9212247086}}},
	{"A",
	 {256, 256, 128},
	 {{504.6735008193, 511.4047905510},
	  {505.9412319734, 509.8809666433},
	  {506.9376896287, 509.8144042213},
	  {507.7892868474, 510.1336130759},
	  {508.5233095391, 510.4914655194},
	  {509.1487099959, 510.7917842803}}},
};

/* The benchmark's generator: multiplication by 5^13, modulo 2^46. */
static void fill(double *values, size_t count)
{
	uint64_t state = 314159265;
	for (size_t i = 0; i < count; i++) {
		state = state * 1220703125 & ((UINT64_C(1) << 46) - 1);
		values[i] = (double)state * 0x1p-46;
	}
}

/* Submits one step. The steps share only the spectrum, so different workers can take them. */
static void submit_step(const struct problem *problem, starspec_array_t spectrum, int step, starspec_array_t terms,
			starspec_array_t checksum)
{
	const size_t *n = problem->shape;
	starspec_array_t field, line;
	CHECK(starspec_array_create(&field, STARSPEC_C128, 3, n, NULL));
	CHECK(starspec_array_reshape(&line, field, 1, &(size_t){n[0] * n[1] * n[2]}));
	const struct starspec_arg args[] = {{.name = "u", .array = field},
					    {.name = "line", .array = line},
					    {.name = "spectrum", .array = spectrum},
					    {.name = "terms", .array = terms},
					    {.name = "checksum", .array = checksum},
					    {.name = "t", .value = step},
					    {.name = "n", .value = (double)(n[0] * n[1] * n[2])},
					    {0}};
	CHECK(starspec_assign("k2 = freq(0, extent(0))**2 + freq(1, extent(1))**2 + freq(2, extent(2))**2\n"
			      "u = spectrum * exp(-4e-6 * pi**2 * t * k2)",
			      args, &(struct starspec_options){.name = "evolve"}));
	CHECK(starspec_fft_backward(field, field, NULL, NULL));
	CHECK(starspec_assign("checksum = sum(take(line, 0, terms)) / n", args, NULL));
	CHECK(starspec_array_destroy(line));
	CHECK(starspec_array_destroy(field));
}

static starspec_array_t checksum_terms(const size_t *n)
{
	int64_t positions[CHECKSUM_TERMS];
	for (size_t j = 1; j <= CHECKSUM_TERMS; j++)
		positions[j - 1] = (int64_t)(j % n[0] + n[0] * (3 * j % n[1] + n[1] * (5 * j % n[2])));
	starspec_array_t terms;
	CHECK(starspec_array_create(&terms, STARSPEC_I64, 1, &(size_t){CHECKSUM_TERMS}, NULL));
	CHECK(starspec_array_write(terms, positions));
	return terms;
}

/* Returns the seconds from the grid in host memory to the checksums. */
static double solve(const struct problem *problem, starspec_array_t grid, double complex sums[STEPS])
{
	starspec_array_t spectrum, checksums[STEPS];
	starspec_array_t terms = checksum_terms(problem->shape);
	CHECK(starspec_array_create(&spectrum, STARSPEC_C128, 3, problem->shape, NULL));
	double start = starpu_timing_now();
	CHECK(starspec_fft_forward(spectrum, grid, NULL, NULL));
	for (int t = 0; t < STEPS; t++) {
		CHECK(starspec_array_create(&checksums[t], STARSPEC_C128, 0, NULL, NULL));
		submit_step(problem, spectrum, t + 1, terms, checksums[t]);
	}
	for (int t = 0; t < STEPS; t++) {
		CHECK(starspec_array_read(checksums[t], &sums[t]));
		CHECK(starspec_array_destroy(checksums[t]));
	}
	CHECK(starspec_wait());
	CHECK(starspec_array_destroy(terms));
	CHECK(starspec_array_destroy(spectrum));
	return 1e-6 * (starpu_timing_now() - start);
}

static bool run(const struct problem *problem)
{
	const size_t *n = problem->shape;
	double *values = malloc(n[0] * n[1] * n[2] * 2 * sizeof *values);
	if (!values) {
		perror("nas-ft");
		return false;
	}
	printf("NAS FT class %s, %zux%zux%zu\n", problem->name, n[0], n[1], n[2]);
	fill(values, 2 * n[0] * n[1] * n[2]);
	starspec_array_t grid;
	double complex sums[STEPS];
	CHECK(starspec_array_register(&grid, values, STARSPEC_C128, 3, n, NULL));
	double seconds = solve(problem, grid, sums);
	CHECK(starspec_array_destroy(grid));
	free(values);

	bool verified = true;
	for (int t = 0; t < STEPS; t++) {
		double complex published = problem->checksums[t][0] + problem->checksums[t][1] * I;
		double error = cabs(sums[t] - published) / cabs(published);
		printf("  t = %d  checksum %.10f %.10f  error %.1e\n", t + 1, creal(sums[t]), cimag(sums[t]), error);
		verified &= error <= 1e-12;
	}
	printf("  %s in %.3f s, planning and compiling included\n", verified ? "verified" : "FAILED", seconds);
	return verified;
}

static const struct problem *find_problem(const char *name)
{
	for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
		if (!strcasecmp(name, problems[i].name))
			return &problems[i];
	return NULL;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (!find_problem(argv[i])) {
			bool help = !strcmp(argv[i], "--help");
			(void)fprintf(help ? stdout : stderr,
				      "Usage: nas-ft [S|W|A]...\n"
				      "Runs those classes of the NAS FT benchmark (S by default) and checks the "
				      "published checksums.\n"
				      "STARPU_NCPU=0 or STARPU_NCUDA=0 leaves out one kind of worker.\n");
			return help ? EXIT_SUCCESS : 2;
		}
	if (starpu_init(NULL)) {
		(void)fprintf(stderr, "nas-ft: StarPU could not start any worker\n");
		return EXIT_FAILURE;
	}
	CHECK(starspec_init());
	bool verified = argc > 1 || run(&problems[0]);
	for (int i = 1; i < argc; i++)
		verified &= run(find_problem(argv[i]));
	CHECK(starspec_cache_print(stdout));
	CHECK(starspec_shutdown());
	starpu_shutdown();
	return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
