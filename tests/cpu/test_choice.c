/* Who does a CPU's transform. FFTW remembers each plan that it makes, so its wisdom tells. */
#include "base/machine.h"
#include "tests/support.h"

#include <fftw3.h>
#include <stdlib.h>
#include <string.h>

static bool fftw_has_planned(void)
{
	assert_true(total_stats().misses > 0);
	char *wisdom = fftw_export_wisdom_to_string();
	const bool has_plan = strstr(wisdom, "\n  (") != NULL;
	free(wisdom);
	return has_plan;
}

static bool needs_fftw(const char *setting, const char *value, size_t length)
{
	uint64_t seed = length;
	start_with((const char *[]){setting, value, NULL});
	fftw_forget_wisdom();
	check_both_ways(&seed, STARSPEC_C128, 2, (size_t[]){32, length}, 2, &on_cpu);
	return fftw_has_planned();
}

static void strided_lines_go_to_the_vector_kernels(void **state)
{
	(void)state;
	assert_false(needs_fftw("STARSPEC_PLANNER", "measure", 256));
}

static void a_large_prime_goes_to_fftw(void **state)
{
	(void)state;
	assert_true(needs_fftw("STARSPEC_VECTOR_FFT", "1", 257));
}

static void a_variable_gives_everything_to_fftw(void **state)
{
	(void)state;
	assert_true(needs_fftw("STARSPEC_VECTOR_FFT", "0", 256));
}

/* Multiplying the modes by exp(-2 pi i k / n) shifts each line by one point. */
static void short_fused_lines_of_a_large_array_go_to_the_vector_kernels(void **state)
{
	(void)state;
	enum { LENGTH = 64, LINES = 2048, COUNT = LENGTH * LINES };
	start_with((const char *[]){"STARSPEC_PLANNER", "measure", NULL});
	machine.l3_bytes = 1 << 20;
	fftw_forget_wisdom();
	value_t *values = calloc(COUNT, sizeof *values), *shifted = calloc(COUNT, sizeof *shifted);
	for (size_t i = 0; i < COUNT; i++)
		values[i] = shifted[i - i % LENGTH + (i + 1) % LENGTH] = (long double)(i * i % 101);
	const size_t shape[] = {LENGTH, LINES};
	const struct starspec_fft_spec lines = {.axes = 1};
	struct starspec_options record = {0};
	starspec_array_t spectrum, u = array_of(STARSPEC_C128, 2, shape, values);
	assert_ok(starspec_chain_create(&record.chain));
	assert_ok(starspec_chain_temporary(&spectrum, record.chain, STARSPEC_C128, 2, shape, NULL));
	assert_ok(starspec_fft_forward(spectrum, u, &lines, &record));
	assert_ok(starspec_assign("s *= exp(-2*pi*I*index(0)/extent(0))/extent(0)",
				  (struct starspec_arg[]){{.name = "s", .array = spectrum}, {0}}, &record));
	assert_ok(starspec_fft_backward(u, spectrum, &lines, &record));
	assert_ok(starspec_chain_submit(record.chain, &on_cpu));
	assert_values(u, shifted, 2 * transform_tolerance(STARSPEC_C128));
	assert_false(fftw_has_planned());
	assert_ok(starspec_chain_destroy(record.chain));
	assert_ok(starspec_array_destroy(u));
	free(values);
	free(shifted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(strided_lines_go_to_the_vector_kernels, stop_and_restore),
		cmocka_unit_test_teardown(short_fused_lines_of_a_large_array_go_to_the_vector_kernels,
					  stop_and_restore),
		cmocka_unit_test_teardown(a_large_prime_goes_to_fftw, stop_and_restore),
		cmocka_unit_test_teardown(a_variable_gives_everything_to_fftw, stop_and_restore)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
