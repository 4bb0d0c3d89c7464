/*
 * Against long double, a chain errs at most twice as much as its operations submitted one by one, plus a plain
 * transform's bound. `test_chain_random FIRST COUNT` tries other seeds.
 */
#include "base/length.h"
#include "cpu/runners.h"
#include "passes/pass.h"
#include "worker/worker.h"
#undef fail
#include "tests/ops/chain_model.h"

#include <stdlib.h>

static unsigned long first_seed = 1, seed_count;

/* The model's arrays, as temporaries of a chain or, where there is none, as plain arrays. */
struct pool {
	struct starspec_options options;
	starspec_array_t arrays[FAMILIES][MEMBERS], pairs[FAMILIES];
};

static starspec_array_t scratch_array(const struct pool *pool, enum starspec_type type, unsigned ndim,
				      const size_t *shape)
{
	starspec_array_t array;
	if (!pool->options.chain)
		return array_of(type, ndim, shape, NULL);
	assert_ok(starspec_chain_temporary(&array, pool->options.chain, type, ndim, shape, NULL));
	return array;
}

static void fill_pool(struct pool *pool, const struct model *model)
{
	for (enum family family = 0; family < FAMILIES; family++) {
		enum starspec_type type = model_type(model, family);
		const size_t *shape = model->shape[family];
		starspec_array_t *arrays = pool->arrays[family];
		for (unsigned i = 0; i < FIRST_HALF; i++)
			arrays[i] = i < KEPT_MEMBERS ? array_of(type, MODEL_DIMS, shape, model->values[family][i])
						     : scratch_array(pool, type, MODEL_DIMS, shape);
		pool->pairs[family] =
			scratch_array(pool, type, MODEL_DIMS + 1, (size_t[]){shape[0], shape[1], shape[2], 2});
		for (int half = 0; half < 2; half++)
			assert_ok(starspec_array_slice(&arrays[FIRST_HALF + half], pool->pairs[family], MODEL_DIMS,
						       half, half + 1, 1));
	}
}

static void empty_pool(struct pool *pool)
{
	for (enum family family = 0; family < FAMILIES; family++) {
		for (unsigned i = 0; i < MEMBERS; i++)
			if (i != KEPT_MEMBERS || !pool->options.chain)
				assert_ok(starspec_array_destroy(pool->arrays[family][i]));
		if (!pool->options.chain)
			assert_ok(starspec_array_destroy(pool->pairs[family]));
	}
	assert_ok(starspec_chain_destroy(pool->options.chain));
}

static void assign(const struct pool *pool, const struct operation *operation, starspec_array_t y, starspec_array_t a)
{
	const struct starspec_arg args[] = {
		{.name = "y", .array = y},
		{.name = "a", .array = a},
		{.name = "b", .array = pool->arrays[operation->b.family][operation->b.member]},
		{.name = "s", .value = operation->s},
		{0}};
	assert_ok(starspec_assign(model_statement(operation->kind), args, &pool->options));
}

static void patch(const struct pool *pool, const struct operation *operation, starspec_array_t y, starspec_array_t a)
{
	assert_ok(starspec_array_slice(&y, y, 1, 0, PATCH_ROWS, 1));
	assert_ok(starspec_array_slice(&a, a, 1, 0, PATCH_ROWS, 1));
	assign(pool, operation, y, a);
	assert_ok(starspec_array_destroy(y));
	assert_ok(starspec_array_destroy(a));
}

static void perform(const struct pool *pool, const struct operation *operation)
{
	const struct starspec_options *options = &pool->options;
	const struct starspec_resize_spec resize = {.halved = 1};
	starspec_array_t y = pool->arrays[operation->y.family][operation->y.member];
	starspec_array_t a = pool->arrays[operation->a.family][operation->a.member];
	if (operation->kind == OP_TRANSFORM_PAIR)
		y = a = pool->pairs[operation->y.family];
	if (operation->kind <= OP_TRANSFORM_PAIR)
		assert_ok((operation->direction == STARSPEC_FORWARD ? starspec_fft_forward : starspec_fft_backward)(
			y, a, &operation->spec, options));
	else if (operation->kind == OP_R2R)
		assert_ok(submit_r2r(operation->direction, y, a, &operation->r2r, options));
	else if (operation->kind == OP_SHIFT)
		assert_ok(starspec_fftshift(y, a, 0, options));
	else if (operation->kind == OP_RESIZE)
		assert_ok((operation->y.family == SPECTRUM ? starspec_spectrum_pad
							   : starspec_spectrum_truncate)(y, a, &resize, options));
	else if (operation->kind == OP_PATCH)
		patch(pool, operation, y, a);
	else
		assign(pool, operation, y, a);
}

static double error_of(starspec_array_t array, const value_t *expected)
{
	value_t *values = read_values(array);
	double error = relative_error(values, expected, element_count(array));
	free(values);
	return error;
}

static void compare(const struct model *model, const struct pool *chained, const struct pool *plain, unsigned long seed)
{
	for (enum family family = 0; family < FAMILIES; family++)
		for (unsigned i = 0; i < KEPT_MEMBERS; i++) {
			double bound = transform_tolerance(model_type(model, family));
			double error = error_of(chained->arrays[family][i], model->values[family][i]);
			double plain_error = error_of(plain->arrays[family][i], model->values[family][i]);
			/* The second test keeps a fault that both ways share from widening the bound. */
			if (error <= 2 * plain_error + bound && plain_error <= 100 * bound)
				continue;
			assert_ok(starspec_chain_print(chained->options.chain, stdout, &plain->options));
			fail_msg("seed %lu, array %u of family %d: error %g chained, %g one by one", seed, i,
				 (int)family, error, plain_error);
		}
}

static void run_seed(unsigned long seed, size_t scale, const struct starspec_options *options)
{
	struct model model;
	struct pool plain = {.options = *options};
	struct pool chained = plain;
	model_start(&model, seed, scale);
	assert_ok(starspec_chain_create(&chained.options.chain));
	fill_pool(&plain, &model);
	fill_pool(&chained, &model);
	for (size_t left = 6 + draw_below(&model.seed, 14); left--;) {
		struct operation operation = model_advance(&model, !left);
		perform(&plain, &operation);
		perform(&chained, &operation);
	}
	assert_ok(starspec_chain_submit(chained.options.chain, options));
	compare(&model, &chained, &plain, seed);
	empty_pool(&plain);
	empty_pool(&chained);
	model_free(&model);
}

static void random_chains(void **state)
{
	const struct starspec_options *options = options_of(state);
	/* A GPU compiles some twenty kernels for each seed. */
	unsigned long count = seed_count ? seed_count : options->where == STARPU_CPU ? 200 : 3;
	/* Only larger arrays reach a CPU's vector kernels. */
	for (unsigned long seed = first_seed; seed < first_seed + count; seed++)
		run_seed(seed, options->where == STARPU_CPU && seed % 8 == 0 ? 5 : 1, options);
}

static bool has_factor_above_3(const struct step *step, unsigned axis)
{
	return !length_is_smooth(step->shape[axis], 3);
}

static struct rates rates_with_free_steps(void)
{
	struct rates rates = cpu_backend.rates();
	rates.step_seconds = 0;
	return rates;
}

/* The model's lengths are too short for a real back end to make convolutions of. */
static int start_with_eager_cpus(void **state)
{
	static struct backend backend;
	const int status = start_runtime(state);
	backend = cpu_backend;
	backend.has_slow_prime = has_factor_above_3;
	backend.rates = rates_with_free_steps;
	worker_kinds[BACKEND_CPU].backend = &backend;
	return status;
}

static void random_chains_with_slow_primes(void **state)
{
	for (unsigned long i = 0; i < (seed_count ? seed_count : 80); i++)
		run_seed(first_seed + i, 1, options_of(state));
}

/* Its arrays are also too small for a GPU to compare tactics on. */
static void run_with_tactics(void **state, unsigned tactics)
{
	static struct backend backend;
	const struct starspec_options *options = options_of(state);
	backend = *worker_kinds[BACKEND_CUDA].backend;
	backend.tactics = tactics;
	worker_kinds[BACKEND_CUDA].backend = &backend;
	for (unsigned long i = 0; i < (seed_count ? seed_count : 2); i++)
		run_seed(first_seed + 1000UL * tactics + i, 1, options);
}

static void random_chains_on_planes(void **state)
{
	run_with_tactics(state, TACTIC_PLANES);
}

static void random_chains_with_shared_axes(void **state)
{
	run_with_tactics(state, TACTIC_SHARED_AXIS | TACTIC_PLANES);
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		first_seed = strtoul(argv[1], NULL, 10);
		seed_count = strtoul(argv[2], NULL, 10);
	}
	const struct CMUnitTest tests[] = {ON_EACH_WORKER(random_chains), ON_CUDA(random_chains_on_planes),
					   ON_CUDA(random_chains_with_shared_axes)};
	const struct CMUnitTest eager_tests[] = {ON_CPU(random_chains_with_slow_primes)};
	const int failures = cmocka_run_group_tests(tests, start_runtime, stop_runtime);
	return failures + cmocka_run_group_tests(eager_tests, start_with_eager_cpus, stop_runtime);
}
