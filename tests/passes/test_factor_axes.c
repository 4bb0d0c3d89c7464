/* Which long axes are factored, and what then fuses. tests/ops/test_long_axes.c checks the values. */
#include "cpu/runners.h"
#include "cuda/simulated.h"
#include "tests/passes/sketch.h"

enum { LONG = 65536 };

/* A GPU's limits decide what is long. */
static void lines(const char *letters, const size_t extents[DIMS])
{
	sketch.context.backend = &simulated_cuda_backend;
	complexes(letters, extents);
}

static void convolve(unsigned axes, const char *statements)
{
	forward("T", "a", axes);
	assign(statements);
	sketch_transform(STARSPEC_BACKWARD, 'b', 'T', axes, 1.0 / LONG);
}

CASE(a_convolution_takes_three_passes_and_its_spectrum_is_never_stored)
{
	lines("abkT", EXTENTS(LONG));
	convolve(X, "T *= k");
	assert_string_equal(after_all_passes(), "P 1y 2x 1y");
	assert_transforms("y 512x128, x 512x128, x 512x128, y 512x128");
	assert_never_in_memory("T");
	/* Both steps on the outer digit have the twiddle factors. */
	assert_int_equal(step_at(1)->part_count, 2);
	assert_int_equal(step_at(3)->part_count, 2);
}

CASE(a_filter_for_many_lines_is_put_in_their_order_once)
{
	lines("abT", EXTENTS(LONG, 8));
	lines("k", EXTENTS(LONG));
	convolve(X, "T *= k");
	after_all_passes();
	assert_int_equal(step_at(step_of('k', ACCESS_READ))->kind, STEP_LOOP);
	assert_string_equal(shape_name(step_at(step_of('k', ACCESS_READ))->shape).text, "512x1x128");
}

CASE(split_steps_take_two_passes_each)
{
	lines("aT", EXTENTS(LONG));
	for (unsigned i = 0; i < 2; i++) {
		forward("T", "a", X);
		assign("T *= exp(I*freq(0, 65536)**2)");
		sketch_transform(STARSPEC_BACKWARD, 'a', 'T', X, 1.0 / LONG);
		assign("a *= exp(I*abs2(a))");
	}
	assert_string_equal(after_all_passes(), "P 1y 2x 2y 2x 1y");
}

CASE(a_spectrum_that_the_application_keeps_is_stored_in_order)
{
	lines("abt", EXTENTS(LONG));
	sketch.context.spare_bytes = SIZE_MAX;
	forward("t", "a", X);
	backward("b", "t", X);
	after("factor_axes");
	const struct layout *spectrum = &access_to(step_of('t', ACCESS_WRITE), 't')->layout;
	assert_int_equal(spectrum->stride[0], 128 * sizeof(double complex));
	assert_int_equal(spectrum->stride[1], sizeof(double complex));
}

CASE(the_applications_arrays_need_spare_memory)
{
	lines("a", EXTENTS(LONG));
	forward("a", "a", X);
	backward("a", "a", X);
	assert_unchanged_by("factor_axes");
}

CASE(a_long_strided_axis_of_a_real_transform_is_factored)
{
	lines("T", EXTENTS(9, LONG));
	reals("ab", EXTENTS(16, LONG));
	convolve(XY, "T *= freq(1, 65536)");
	after_all_passes();
	assert_transforms("x 16x65536, z 9x256x256, y 9x256x256, y 9x256x256, z 9x256x256, x 16x65536");
}

CASE(a_lone_transform_stays_with_the_library)
{
	lines("abT", EXTENTS(LONG));
	forward("T", "a", X);
	assign("b = 2*T");
	assert_unchanged_by("factor_axes");
}

CASE(a_shifted_spectrum_ends_the_round_trip)
{
	lines("abTU", EXTENTS(LONG));
	forward("T", "a", X);
	assign("U = T[1]");
	backward("b", "U", X);
	assert_unchanged_by("factor_axes");
}

CASE(a_line_that_fuses_stays_whole)
{
	lines("abkT", EXTENTS(8192));
	convolve(X, "T *= k");
	assert_unchanged_by("factor_axes");
}

CASE(a_length_with_a_large_prime_stays_whole)
{
	lines("abkT", EXTENTS((size_t)1021 * 64));
	convolve(X, "T *= k");
	assert_unchanged_by("factor_axes");
}

CASE(cores_factor_a_lone_line_for_themselves)
{
	complexes("abkT", EXTENTS(1 << 20));
	sketch.context.backend = &cpu_backend;
	convolve(X, "T *= k");
	assert_unchanged_by("factor_axes");
	sketch.context.is_tile = true;
	after("factor_axes");
	assert_transforms("y 2048x512, x 2048x512, x 2048x512, y 2048x512");
}

static bool has_no_stride_above_128(const struct slot *slot, const struct access *view)
{
	(void)slot;
	return view->layout.stride[1] <= 128 * (ptrdiff_t)sizeof(double complex) &&
	       view->layout.stride[0] <= 128 * (ptrdiff_t)sizeof(double complex);
}

static bool is_any_view(const struct slot *slot, const struct access *view)
{
	(void)slot, (void)view;
	return true;
}

static void before_tiling(size_t lines_in_all, bool (*allows_view)(const struct slot *, const struct access *))
{
	const struct tiling_facts facts = {.cut_axes = X, .most_tiles = 4, .allows_view = allows_view};
	lines("ab", EXTENTS(LONG, lines_in_all));
	forward("b", "a", X);
	assert_ok(pipeline_run_before_tiling(&sketch.sequence, &facts, true));
}

CASE(one_line_is_factored_for_its_tiles)
{
	before_tiling(1, is_any_view);
	assert_transforms("y 256x256, x 256x256");
}

CASE(enough_lines_for_the_tiles_stay_whole)
{
	before_tiling(4, is_any_view);
	assert_transforms("x 65536x4");
}

CASE(tiles_that_suit_no_digits_keep_the_line_whole)
{
	before_tiling(1, has_no_stride_above_128);
	assert_transforms("x 65536");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(a_convolution_takes_three_passes_and_its_spectrum_is_never_stored),
		ENTRY(a_filter_for_many_lines_is_put_in_their_order_once),
		ENTRY(split_steps_take_two_passes_each),
		ENTRY(a_spectrum_that_the_application_keeps_is_stored_in_order),
		ENTRY(the_applications_arrays_need_spare_memory),
		ENTRY(a_long_strided_axis_of_a_real_transform_is_factored),
		ENTRY(a_lone_transform_stays_with_the_library),
		ENTRY(a_shifted_spectrum_ends_the_round_trip),
		ENTRY(a_line_that_fuses_stays_whole),
		ENTRY(a_length_with_a_large_prime_stays_whole),
		ENTRY(cores_factor_a_lone_line_for_themselves),
		ENTRY(one_line_is_factored_for_its_tiles),
		ENTRY(enough_lines_for_the_tiles_stay_whole),
		ENTRY(tiles_that_suit_no_digits_keep_the_line_whole),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
