/* Transforms and convolutions under each of a GPU's tactics, against long double FFTW. */
#include "passes/pass.h"
#include "runtime/programs.h"
#include "worker/worker.h"
#undef fail
#include "tests/samples.h"

#include <stdlib.h>
#include <string.h>

static struct backend backend;

static const struct starspec_options *follow(void **state, unsigned tactics)
{
	const struct starspec_options *options = options_of(state);
	backend = *worker_kinds[BACKEND_CUDA].backend;
	backend.tactics = tactics;
	backend.compares_tactics = false;
	worker_kinds[BACKEND_CUDA].backend = &backend;
	programs_forget();
	return options;
}

/* In place, with a filter that depends on every index. The plan must hold the given words. */
static void check_convolution(enum starspec_type type, unsigned ndim, const size_t *shape, unsigned axes,
			      const char *words, const struct starspec_options *options)
{
	const bool real = type == STARSPEC_F32 || type == STARSPEC_F64;
	const enum starspec_type complex_type = type == STARSPEC_F32 ? STARSPEC_C64 : real ? STARSPEC_C128 : type;
	const struct starspec_fft_spec forward = {.axes = axes}, backward = {.axes = axes, .norm = STARSPEC_NORM_N};
	const size_t modes[] = {real ? shape[0] / 2 + 1 : shape[0], shape[1], ndim > 2 ? shape[2] : 1};
	const size_t count = modes[0] * modes[1] * modes[2];
	uint64_t seed = count;
	value_t *signal = draw_values(&seed, type, shape[0] * modes[1] * modes[2]);
	value_t *filter = draw_values(&seed, complex_type, count);
	value_t *spectrum = reference_fft(signal, ndim, shape, STARSPEC_FORWARD, real, &forward);
	for (size_t i = 0; i < count; i++)
		spectrum[i] *= filter[i] + (i / modes[0] % modes[1] == 3);
	value_t *expected = reference_fft(spectrum, ndim, shape, STARSPEC_BACKWARD, real, &backward);

	starspec_array_t x = array_of(type, ndim, shape, signal), k = array_of(complex_type, ndim, modes, filter), s;
	struct starspec_options record = {0};
	assert_ok(starspec_chain_create(&record.chain));
	assert_ok(starspec_chain_temporary(&s, record.chain, complex_type, ndim, modes, NULL));
	assert_ok(starspec_fft_forward(s, x, &forward, &record));
	assert_ok(starspec_assign("s *= k + (index(1) == 3)",
				  (struct starspec_arg[]){{.name = "s", .array = s}, {.name = "k", .array = k}, {0}},
				  &record));
	assert_ok(starspec_fft_backward(x, s, &backward, &record));
	char *text = description_of(record.chain, options);
	if (!strstr(text, words))
		fail_msg("the plan lacks \"%s\":\n%s", words, text);
	assert_ok(starspec_chain_submit(record.chain, options));
	assert_values(x, expected, transform_tolerance(type));
	assert_ok(starspec_chain_destroy(record.chain));
	destroy_arrays(x, k);
	free(text);
	free(expected);
	free(spectrum);
	free(filter);
	free(signal);
}

static void own_kernels_keep_the_bounds(void **state)
{
	const struct starspec_options *options = follow(state, TACTIC_OWN_KERNELS);
	uint64_t seed = 1;
	check_both_ways(&seed, STARSPEC_C128, SHAPE(1001, 70), 1, options);
	check_both_ways(&seed, STARSPEC_F32, SHAPE(66, 95, 52), 7, options);
}

static void planes_keep_the_bounds(void **state)
{
	const struct starspec_options *options = follow(state, TACTIC_PLANES);
	uint64_t seed = 2;
	check_both_ways(&seed, STARSPEC_C128, SHAPE(64, 64, 3), 3, options);
	check_both_ways(&seed, STARSPEC_F64, SHAPE(15, 22, 9), 7, options);
	check_both_ways(&seed, STARSPEC_C64, SHAPE(19, 6, 35), 6, options);
	check_convolution(STARSPEC_C64, SHAPE(32, 32, 5), 3, "planes of axes 0 and 1", options);
	check_convolution(STARSPEC_F64, SHAPE(20, 7, 18), 5, "planes of axes 0 and 2", options);
}

static void shared_axes_keep_the_bounds(void **state)
{
	const struct starspec_options *options = follow(state, TACTIC_SHARED_AXIS | TACTIC_PLANES | TACTIC_OWN_KERNELS);
	uint64_t seed = 3;
	check_both_ways(&seed, STARSPEC_C128, SHAPE(32, 60, 24), 7, options);
	check_both_ways(&seed, STARSPEC_F32, SHAPE(50, 64, 9), 7, options);
	check_both_ways(&seed, STARSPEC_F64, SHAPE(21, 300, 2), 3, options);
	check_convolution(STARSPEC_C128, SHAPE(16, 36, 20), 7, "planes of axes 1 and 2", options);
	check_convolution(STARSPEC_F32, SHAPE(48, 1000), 3, "planes of axes 0 and 2", options);
}

static void short_lines_keep_the_bounds(void **state)
{
	const struct starspec_options *options = follow(state, TACTIC_SHORT_LINES);
	check_convolution(STARSPEC_C128, SHAPE(9, 2048), 2, "along axis 2", options);
	check_convolution(STARSPEC_F32, SHAPE(30, 4200), 3, "along axis 2", options);
}

static void small_primes_keep_the_bounds_as_convolutions(void **state)
{
	const struct starspec_options *options = follow(state, TACTIC_ALL_PRIMES);
	check_convolution(STARSPEC_C128, SHAPE(97, 11000), 1, "goes through a convolution", options);
	check_convolution(STARSPEC_F64, SHAPE(74, 29000), 1, "goes through a convolution", options);
}

static void the_library_alone_keeps_the_bounds(void **state)
{
	check_convolution(STARSPEC_F64, SHAPE(20, 7, 18), 7, "are not fused", follow(state, TACTIC_LIBRARY));
}

int main(void)
{
	const struct CMUnitTest tests[] = {ON_CUDA(own_kernels_keep_the_bounds),
					   ON_CUDA(planes_keep_the_bounds),
					   ON_CUDA(shared_axes_keep_the_bounds),
					   ON_CUDA(short_lines_keep_the_bounds),
					   ON_CUDA(small_primes_keep_the_bounds_as_convolutions),
					   ON_CUDA(the_library_alone_keeps_the_bounds)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
