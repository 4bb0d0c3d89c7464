/*
 * Solves, running sums, histograms and random fields on one GPU, in double, beside the device's own copy or fill. The
 * periodic Poisson solve is also beside CuPy where STARSPEC_BENCH_PEERS names a file with the output of
 * peers_poisson.py.
 */
#include "device-copy.h"
#include "examples/channel/pressure.h"
#include "peers.h"

enum { BINS = 512, POISSON_OVER_CUPY = 5 };

enum work { POISSON_PERIODIC, POISSON_CLOSED, SOLVE, SOLVE_PERIODIC, CUMSUM, SPECTRUM, UNIFORM };

static const struct operator_case {
	const char *name;
	enum work work;
	unsigned axis;
	size_t shape[3];
	double most; /* the target, or 0 */
} cases[] = {
	{"Poisson 256^3, Fourier", POISSON_PERIODIC, 0, {256, 256, 256}, 9},
	{"Poisson 256^3, cosines", POISSON_CLOSED, 0, {256, 256, 256}, 9},
	{"Poisson 384x200x150, Fourier", POISSON_PERIODIC, 0, {384, 200, 150}, 0},
	{"solve 512^3, axis 0", SOLVE, 0, {512, 512, 512}, 2.5},
	{"solve 512^3, axis 1", SOLVE, 1, {512, 512, 512}, 2.5},
	{"solve 512^3, axis 2", SOLVE, 2, {512, 512, 512}, 2.5},
	{"periodic solve 301x300x500, axis 0", SOLVE_PERIODIC, 0, {301, 300, 500}, 0},
	{"solve 4096^2, axis 1", SOLVE, 1, {4096, 4096, 1}, 0},
	{"cumsum 512^3, axis 0", CUMSUM, 0, {512, 512, 512}, 1.5},
	{"cumsum 512^3, axis 1", CUMSUM, 1, {512, 512, 512}, 1.5},
	{"cumsum 512^3, axis 2", CUMSUM, 2, {512, 512, 512}, 1.5},
	{"cumsum 10^8", CUMSUM, 0, {100000000, 1, 1}, 0},
	{"shell spectrum of 256^3 complex modes", SPECTRUM, 0, {256, 256, 256}, 1},
	{"uniform 512^3", UNIFORM, 0, {512, 512, 512}, 1.25},
};

static void submit(void *chain)
{
	for (int i = 0; i < DEVICE_REPEATS; i++)
		MUST(starspec_chain_submit(chain, NULL));
	MUST(starspec_wait());
}

/* The coefficients vary along the line alone. */
static void record_solve(const struct operator_case *test, starspec_array_t in, starspec_array_t out,
			 const struct starspec_options *record)
{
	size_t line[] = {1, 1, 1};
	line[test->axis] = test->shape[test->axis];
	starspec_array_t side = bench_array(STARSPEC_F64, 3, line, NULL, STARPU_CUDA);
	starspec_array_t diagonal = bench_array(STARSPEC_F64, 3, line, NULL, STARPU_CUDA);
	const struct starspec_tridiagonal_spec spec = {.axis = test->axis, .periodic = test->work == SOLVE_PERIODIC};
	MUST(starspec_assign("d += 2", (struct starspec_arg[]){{.name = "d", .array = diagonal}, {0}}, NULL));
	MUST(starspec_tridiagonal_solve(out, side, diagonal, side, in, &spec, record));
	MUST(starspec_array_destroy(side) || starspec_array_destroy(diagonal));
}

static const char *statement_of(const struct operator_case *test)
{
	static const char *const sums[] = {"y = cumsum(x, 0)", "y = cumsum(x, 1)", "y = cumsum(x, 2)"};
	if (test->work == SPECTRUM)
		return "y = bincount(round(sqrt(freq(0, n)**2 + freq(1, n)**2 + freq(2, n)**2)), abs2(x))";
	return test->work == CUMSUM ? sums[test->axis] : "y = uniform(n, 1)";
}

static starspec_chain_t record_case(const struct operator_case *test, starspec_array_t in)
{
	const size_t *shape = test->shape;
	if (test->work == POISSON_PERIODIC || test->work == POISSON_CLOSED)
		return pressure_solver(&(struct channel){{shape[0], shape[1], shape[2]}, test->work == POISSON_CLOSED},
				       in);
	struct starspec_options record = {0};
	starspec_array_t out = bench_array(STARSPEC_F64, 3, test->work == SPECTRUM ? (size_t[]){BINS, 1, 1} : shape,
					   NULL, STARPU_CUDA);
	const struct starspec_arg args[] = {
		{.name = "x", .array = in}, {.name = "y", .array = out}, {.name = "n", .value = (double)shape[0]}, {0}};
	MUST(starspec_chain_create(&record.chain));
	if (test->work == SOLVE || test->work == SOLVE_PERIODIC)
		record_solve(test, in, out, &record);
	else
		MUST(starspec_assign(statement_of(test), args, &record));
	MUST(starspec_array_destroy(out));
	return record.chain;
}

/* The field and the checksum are those of peers_poisson.py. */
static double poisson_checksum(starspec_chain_t solver, starspec_array_t field)
{
	starspec_array_t total;
	double checksum;
	MUST(starspec_array_create(&total, STARSPEC_F64, 0, NULL, NULL));
	const struct starspec_arg args[] = {{.name = "p", .array = field}, {.name = "t", .array = total}, {0}};
	const struct starspec_options on_gpu = {.where = STARPU_CUDA};
	MUST(starspec_assign("i = index(0); j = index(1); k = index(2); p = cos(i*i + 2*i*j + 3*j*k + k)", args,
			     &on_gpu));
	MUST(starspec_chain_submit(solver, NULL));
	MUST(starspec_assign("t = sum(p*p * (2 + cos(index(0) + 2*index(1) + 3*index(2))))", args, &on_gpu));
	MUST(starspec_array_read(total, &checksum));
	MUST(starspec_array_destroy(total));
	return checksum;
}

static void measure_all(void)
{
	for (const struct operator_case *test = cases; test < cases + sizeof cases / sizeof *cases; test++) {
		if (!bench_wanted(test->name))
			continue;
		const bool is_complex = test->work == SPECTRUM;
		const size_t bytes = (is_complex ? 16 : 8) * test->shape[0] * test->shape[1] * test->shape[2];
		starspec_array_t in =
			bench_array(is_complex ? STARSPEC_C128 : STARSPEC_F64, 3, test->shape, NULL, STARPU_CUDA);
		const struct contender chain = {.run = submit, .arg = record_case(test, in)};
		const double seconds = (test->work == UNIFORM ? race_device_fill : race_device_copy)(test->name, chain,
												     bytes, test->most);
		if (test->work == POISSON_PERIODIC && test->most > 0)
			peers_report(test->name, seconds, poisson_checksum(chain.arg, in), POISSON_OVER_CUPY);
		MUST(starspec_chain_destroy(chain.arg) || starspec_array_destroy(in));
	}
}

int main(int argc, char **argv)
{
	bench_on_gpu(argc, argv, measure_all);
	return 0;
}
