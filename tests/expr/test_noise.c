/* Random fields: their definition, what a value depends on, and their statistics. */
#include "tests/samples.h"

#include <math.h>
#include <string.h>

struct block {
	uint32_t word[4];
};

/* Philox4x32-10, as its paper gives it. */
static struct block philox(struct block counter, uint32_t key0, uint32_t key1)
{
	for (int round = 0; round < 10; round++, key0 += 0x9E3779B9U, key1 += 0xBB67AE85U) {
		const uint32_t *x = counter.word;
		const uint64_t p = (uint64_t)x[0] * 0xD2511F53U, q = (uint64_t)x[2] * 0xCD9E8D57U;
		counter = (struct block){{(uint32_t)(q >> 32) ^ x[1] ^ key0, (uint32_t)q,
					  (uint32_t)(p >> 32) ^ x[3] ^ key1, (uint32_t)p}};
	}
	return counter;
}

/* These are the known answers that come with Random123. */
static void the_reference_gives_the_published_vectors(void **state)
{
	(void)state;
	static const struct {
		struct block counter, result;
		uint32_t key[2];
	} vectors[] = {
		{{{0, 0, 0, 0}}, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}, {0, 0}},
		{{{~0U, ~0U, ~0U, ~0U}}, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}, {~0U, ~0U}},
		{{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
		 {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
		 {0xa4093822, 0x299f31d0}},
	};
	for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
		const struct block found = philox(vectors[i].counter, vectors[i].key[0], vectors[i].key[1]);
		assert_memory_equal(&found, &vectors[i].result, sizeof found);
	}
}

static double uniform_at(uint64_t seed, uint64_t step, uint64_t position)
{
	const struct block counter = {
		{(uint32_t)(position / 2), (uint32_t)(position / 2 >> 32), (uint32_t)step, (uint32_t)(step >> 32)}};
	const struct block bits = philox(counter, (uint32_t)seed, (uint32_t)(seed >> 32));
	const uint32_t *half = bits.word + 2 * (position % 2);
	return ldexp((double)(((uint64_t)half[1] << 32 | half[0]) >> 11), -53);
}

enum { N0 = 37, N1 = 5, N2 = 6, COUNT = N0 * N1 * N2 };

static void expect_uniform(const char *what, starspec_array_t array, uint64_t seed, uint64_t step)
{
	value_t *expected = new_values(element_count(array));
	for (size_t i = 0; i < element_count(array); i++)
		expected[i] = uniform_at(seed, step, i);
	expect_values(what, array, expected);
	free(expected);
}

static void values_depend_on_the_scalars_and_the_index_alone(void **state)
{
	const struct starspec_options *options = options_of(state);
	starspec_array_t tiled, plain = sample(STARSPEC_F64, SHAPE(N0, N1, N2), NULL);
	assert_ok(starspec_array_create(&tiled, STARSPEC_F64, SHAPE(N0, N1, N2),
					&(struct starspec_tiling){.tile = {11, 0, 4}}));
	const starspec_array_t targets[] = {plain, owned(tiled), permuted(plain, (unsigned[]){2, 0, 1}),
					    sliced(tiled, 0, 30, 3, -2), sample(STARSPEC_F64, 0, NULL, NULL)};
	struct starspec_arg args[] = {{.name = "x"},
				      {.name = "seed", .value = 0x1p40 + 7},
				      {.name = "step", .value = -3},
				      {.name = "y", .array = sample(STARSPEC_F64, SHAPE(N0, N1, N2), NULL)},
				      {0}};
	for (size_t i = 0; i < sizeof targets / sizeof(starspec_array_t); i++) {
		args[0].array = targets[i];
		assert_ok(starspec_assign("x = uniform(seed, step)", args, options));
		expect_uniform("a view", targets[i], (1ULL << 40) + 7, (uint64_t)-3);
	}
	static const char *const texts[] = {"t = uniform(9007199254740993, 5); y = t[1, -1]; x = y[-1, 1]",
					    "x = 1; x = uniform(9007199254740993, 5*sum(x)/1110)",
					    "x = 0; t = x + uniform(9007199254740993, 5); x = 2; x = t",
					    "x = fmin(uniform(9007199254740993, 5), 1 + 0*sum(y))"};
	args[0].array = plain;
	for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
		assert_ok(starspec_assign(texts[i], args, options));
		expect_uniform(texts[i], plain, 9007199254740993, 5);
	}
	assert_ok(starspec_assign("x = uniform(1.5e19, 2**63)", args, options));
	expect_uniform("past the range of an I64", plain, 15000000000000000000U, 1ULL << 63);
	assert_ok(starspec_assign("x = uniform(0, 0.5)", args, options));
	expect_uniform("a fraction counts", plain, 0, 1ULL << 62);
	destroy_samples();
}

/* On a GPU, each thread then takes several points along one axis, which the steps do not divide. */
static void large_fields_have_the_same_values(void **state)
{
	static const size_t shapes[][3] = {{1100006, 1, 1}, {1026, 1031, 1}, {513, 347, 5}};
	for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
		const struct starspec_arg args[] = {{.name = "x", .array = sample(STARSPEC_F64, 3, shapes[i], NULL)},
						    {.name = "one", .array = sample(STARSPEC_F64, 0, NULL, VALUES(1))},
						    {0}};
		assert_ok(starspec_assign("x = uniform(7, 2)", args, options_of(state)));
		expect_uniform("filled", args[0].array, 7, 2);
		assert_ok(starspec_assign("x = 2*x - one*uniform(7, 2)", args, options_of(state)));
		expect_uniform("updated", args[0].array, 7, 2);
		destroy_samples();
	}
}

static void normal_values_follow_from_pairs_of_uniform_ones(void **state)
{
	const struct starspec_options *options = options_of(state);
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(N0, N1, N2), NULL);
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {0}};
	value_t *expected = new_values(COUNT), mean = 0;
	for (uint64_t i = 0; i < COUNT; i++) {
		const long double u = uniform_at(3, 4, (1ULL << 63) + 2 * i),
				  v = uniform_at(3, 4, (1ULL << 63) + 2 * i + 1);
		expected[i] = sqrtl(-2 * logl(1 - u)) * cosl(2 * acosl(-1) * v);
		mean += expected[i] / COUNT;
	}
	assert_ok(starspec_assign("x = normal(3, 4)", args, options));
	assert_values(x, expected, 1e-15);
	for (size_t i = 0; i < COUNT; i++)
		expected[i] -= mean;
	assert_ok(starspec_assign("t = normal(3, 4); x = t - mean(t)", args, options));
	assert_values(x, expected, 1e-15);
	free(expected);
	destroy_samples();
}

static void a_float_stays_below_one(void **state)
{
	enum { STEP = 405665 };
	const struct starspec_options *options = options_of(state);
	starspec_array_t x = sample(STARSPEC_F32, 0, NULL, NULL);
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "step", .value = STEP}, {0}};
	assert_true((float)uniform_at(1, STEP, 0) == 1);
	assert_ok(starspec_assign("x = uniform(1, step)", args, options));
	expect_values("rounded", x, VALUES(1 - 0x1p-24));
	assert_ok(starspec_assign("t = uniform(1, step); x = step > 0 ? t : 0", args, options));
	expect_values("chosen", x, VALUES(1 - 0x1p-24));
	destroy_samples();
}

enum { SIDE = 256, POINTS = SIDE * SIDE, PATCH = 32, PATCHES = SIDE / PATCH };

/* The field has mean 0 and variance 1. Each bound is five standard deviations. */
static void check_white(const value_t *field, long double fourth_moment)
{
	long double moments[3] = {0}, power[PATCHES][PATCHES] = {{0}};
	for (size_t i = 0; i < POINTS; i++) {
		const long double x = creall(field[i]);
		moments[0] += x / POINTS;
		moments[1] += x * x / POINTS;
		moments[2] += x * x * x * x / POINTS;
	}
	assert_true(fabsl(moments[0]) < 5.0 / SIDE && fabsl(moments[1] - 1) < 5 * sqrtl(fourth_moment - 1) / SIDE);
	assert_true(fabsl(moments[2] - fourth_moment) < 5 * sqrt(96.0) / SIDE);
	value_t *spectrum = reference_fft(field, SHAPE(SIDE, SIDE), STARSPEC_FORWARD, false,
					  &(struct starspec_fft_spec){.norm = STARSPEC_NORM_SQRT_N});
	for (size_t i = 0; i < POINTS; i++) {
		const long double own = creall(spectrum[i] * conjl(spectrum[i]));
		power[i % SIDE / PATCH][i / SIDE / PATCH] += own / (PATCH * PATCH);
		/* No single mode stands out: one in e^25 would by chance. */
		assert_true(own < 25);
	}
	for (size_t i = 0; i < (size_t)PATCHES * PATCHES; i++)
		assert_true(fabsl(power[i / PATCHES][i % PATCHES] - 1) < 5.0 / PATCH);
	free(spectrum);
}

/* Products of independent fields are white too, and those of related ones have a mean. */
static void fields_are_white_and_independent(void **state)
{
	static const struct {
		const char *text;
		long double fourth_moment;
	} fields[] = {{"x = sqrt(12)*(uniform(s, 0) - 0.5)", 1.8},
		      {"x = normal(s, 0)", 3},
		      {"x = normal(s, 0)*sign(normal(s, 1))", 3},
		      {"x = normal(s, 0)*sign(normal(s + 1, 0))", 3},
		      {"x = abs(normal(s, 0))*sign(uniform(s, 0) - 0.5)", 3}};
	const struct starspec_options *options = options_of(state);
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(SIDE, SIDE), NULL);
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "s", .value = 1}, {0}};
	for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
		assert_ok(starspec_assign(fields[i].text, args, options));
		value_t *field = read_values(x);
		check_white(field, fields[i].fourth_moment);
		free(field);
	}
	destroy_samples();
}

/* A chain's program is made once, so a new step can only come as a scalar. */
static void a_chain_takes_new_steps_through_a_fused_transform(void **state)
{
	const struct starspec_options *options = options_of(state);
	struct starspec_options recording = *options;
	starspec_array_t noise, spectrum = sample(STARSPEC_C128, SHAPE(64, 9), NULL);
	assert_ok(starspec_chain_create(&recording.chain));
	assert_ok(starspec_chain_temporary(&noise, recording.chain, STARSPEC_C128, SHAPE(64, 9), NULL));
	const struct starspec_arg args[] = {{.name = "x", .array = noise}, {.name = "step"}, {0}};
	const struct starspec_fft_spec spec = {.axes = 1};
	assert_ok(starspec_assign("x = uniform(8, step)", args, &recording));
	assert_ok(starspec_fft_forward(spectrum, noise, &spec, &recording));
	for (unsigned step = 1; step < 4; step++) {
		value_t values[64 * 9];
		for (size_t i = 0; i < element_count(spectrum); i++)
			values[i] = uniform_at(8, step, i);
		value_t *expected = reference_fft(values, SHAPE(64, 9), STARSPEC_FORWARD, false, &spec);
		assert_ok(starspec_chain_set(recording.chain, "step", step, 0));
		assert_ok(starspec_chain_submit(recording.chain, options));
		assert_values(spectrum, expected, transform_tolerance(STARSPEC_C128));
		free(expected);
	}
	assert_ok(starspec_chain_destroy(recording.chain));
	destroy_samples();
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(the_reference_gives_the_published_vectors),
					   ON_EACH_WORKER(values_depend_on_the_scalars_and_the_index_alone),
					   ON_EACH_WORKER(large_fields_have_the_same_values),
					   ON_EACH_WORKER(normal_values_follow_from_pairs_of_uniform_ones),
					   ON_EACH_WORKER(a_float_stays_below_one),
					   ON_EACH_WORKER(fields_are_white_and_independent),
					   ON_EACH_WORKER(a_chain_takes_new_steps_through_a_fused_transform)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
