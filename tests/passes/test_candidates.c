/* What the model of an H100 chooses for shapes of each kind. tests/ops/test_tactics.c checks the values. */
#include "base/settings.h"
#include "cuda/simulated.h"
#include "cuda/target.h"
#include "passes/candidates.h"
#include "tests/passes/sketch.h"

#include <string.h>

static struct candidates found;

/* Leaves the chosen tactics in the sketch, and gives the steps that they make. */
static const char *chosen(void)
{
	assert_ok(candidates_find(&found, &sketch.sequence, &sketch.context));
	for (unsigned i = 2; i < found.count; i++)
		assert_true(found.list[i - 1].seconds <= found.list[i].seconds);
	sketch.context.tactics = found.list->tactics;
	return after_all_passes();
}

static int start(void **state)
{
	sketch_start(state);
	sketch.context.backend = &simulated_cuda_backend;
	sketch.context.spare_bytes = (size_t)4 << 30;
	return 0;
}

static int stop(void **state)
{
	candidates_free(&found);
	devices.count = 0;
	return sketch_free(state);
}

static void plain(const size_t extents[DIMS], unsigned axes)
{
	complexes("ab", extents);
	forward("b", "a", axes);
}

static void convolution(const size_t extents[DIMS], unsigned axes)
{
	complexes("abT", extents);
	forward("T", "a", axes);
	assign("T *= index(0) + index(1)");
	backward("b", "T", axes);
}

CASE(a_power_of_two_stays_with_the_library)
{
	plain(EXTENTS(1024, 8192), X);
	assert_string_equal(chosen(), "F");
	assert_int_equal(found.count, 2);
}

CASE(small_primes_get_our_kernel)
{
	plain(EXTENTS(1001, 8192), X);
	assert_string_equal(chosen(), "1x");
}

CASE(a_prime_that_the_library_is_slow_on_becomes_a_convolution)
{
	plain(EXTENTS(97, 100000), X);
	assert_string_equal(chosen(), "P 1x 2x");
}

CASE(a_prime_that_it_is_fast_on_does_not)
{
	plain(EXTENTS(37, 200000), X);
	assert_string_equal(chosen(), "F");
}

CASE(the_same_prime_does_in_float)
{
	sketch_arrays("ab", STARSPEC_C64, EXTENTS(37, 400000));
	forward("b", "a", X);
	assert_string_equal(chosen(), "P 1x 2x");
}

CASE(the_same_prime_does_on_a_strided_axis)
{
	plain(EXTENTS(128, 37, 2000), Y);
	assert_string_equal(chosen(), "P 1y 2y");
}

CASE(a_multiple_of_that_prime_does_too)
{
	plain(EXTENTS(17 * 37, 13000), X);
	assert_string_equal(chosen(), "P 1x 2x");
}

CASE(a_power_of_a_small_prime_stays_with_the_library)
{
	plain(EXTENTS(529, 16000), X);
	assert_string_equal(chosen(), "F");
}

CASE(a_convolution_of_small_planes_is_one_kernel)
{
	convolution(EXTENTS(48, 40, 4096), XY);
	assert_string_equal(chosen(), "2xy");
}

CASE(a_real_plane_is_halved_on_chip)
{
	reals("a", EXTENTS(32, 30, 8192));
	complexes("T", EXTENTS(17, 30, 8192));
	forward("T", "a", XY);
	assign("T *= index(1)");
	backward("a", "T", XY);
	assert_string_equal(chosen(), "2xy");
}

CASE(less_shared_memory_gives_lines)
{
	devices = (struct devices){1, {{.architecture = 75, .multiprocessors = 40, .shared_bytes = 48 << 10}}};
	convolution(EXTENTS(64, 64, 1024), XY);
	assert_string_equal(chosen(), "F 2y F");
}

CASE(a_cube_takes_two_passes_that_share_its_middle_axis)
{
	plain(EXTENTS(200, 200, 200), XYZ);
	assert_string_equal(chosen(), "P 1xw 1yz");
}

CASE(its_convolution_takes_three)
{
	convolution(EXTENTS(200, 200, 200), XYZ);
	assert_string_equal(chosen(), "P 1xw 2yz 1xw");
}

CASE(no_candidate_takes_more_than_the_spare_memory)
{
	sketch.context.spare_bytes = 1 << 20;
	complexes("a", EXTENTS(200, 200, 200));
	forward("a", "a", XYZ);
	assert_string_equal(chosen(), "F");
	for (unsigned i = 0; i < found.count; i++)
		assert_int_equal(found.list[i].sequence.slot_count, 1);
}

CASE(a_long_strided_axis_is_factored_although_it_fits)
{
	complexes("abcdSTU", EXTENTS(1000, 8192));
	forward("S", "a", Y);
	assign("T = S*c; U = S*d");
	backward("ab", "TU", Y);
	chosen();
	assert_true(sketch.context.tactics & TACTIC_SHORT_LINES);
}

static double slow_seconds(const struct step *step, const struct slot *slots)
{
	return 4 * simulated_cuda_backend.runner[STEP_FUSED]->seconds(step, slots);
}

CASE(slow_kernels_lose_to_no_fusion)
{
	struct backend backend = simulated_cuda_backend;
	struct step_runner slow = *backend.runner[STEP_FUSED];
	slow.seconds = slow_seconds;
	backend.runner[STEP_FUSED] = &slow;
	sketch.context.backend = &backend;
	convolution(EXTENTS(1024, 8192), X);
	assert_string_equal(chosen(), "F P F");
}

static const char *refuse_all(const struct step *step, const struct slot *slots)
{
	(void)step, (void)slots;
	return "there is no library";
}

CASE(a_tactic_that_fails_is_left_out)
{
	struct backend backend = simulated_cuda_backend;
	backend.runner[STEP_TRANSFORM] = &(struct step_runner){.refusal = refuse_all};
	sketch.context.backend = &backend;
	settings.verify = false;
	convolution(EXTENTS(1021, 8192), X);
	assert_non_null(strstr(chosen(), "x"));
}

CASE(small_transforms_have_one_candidate)
{
	plain(EXTENTS(1001, 8), X);
	assert_string_equal(chosen(), "F");
	assert_int_equal(found.count, 1);
}

CASE(without_fusion_there_is_one_too)
{
	sketch.context.fusion = false;
	plain(EXTENTS(1001, 8192), X);
	assert_string_equal(chosen(), "F");
	assert_int_equal(found.count, 1);
}

#undef ENTRY
#define ENTRY(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(a_power_of_two_stays_with_the_library),
		ENTRY(small_primes_get_our_kernel),
		ENTRY(a_prime_that_the_library_is_slow_on_becomes_a_convolution),
		ENTRY(a_prime_that_it_is_fast_on_does_not),
		ENTRY(the_same_prime_does_in_float),
		ENTRY(the_same_prime_does_on_a_strided_axis),
		ENTRY(a_multiple_of_that_prime_does_too),
		ENTRY(a_power_of_a_small_prime_stays_with_the_library),
		ENTRY(a_convolution_of_small_planes_is_one_kernel),
		ENTRY(a_real_plane_is_halved_on_chip),
		ENTRY(less_shared_memory_gives_lines),
		ENTRY(a_cube_takes_two_passes_that_share_its_middle_axis),
		ENTRY(its_convolution_takes_three),
		ENTRY(no_candidate_takes_more_than_the_spare_memory),
		ENTRY(a_long_strided_axis_is_factored_although_it_fits),
		ENTRY(slow_kernels_lose_to_no_fusion),
		ENTRY(a_tactic_that_fails_is_left_out),
		ENTRY(small_transforms_have_one_candidate),
		ENTRY(without_fusion_there_is_one_too),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
