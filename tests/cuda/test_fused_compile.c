/* What the fused kernels accept, how they are scheduled, and that they compile. Needs no GPU. */
#include "base/length.h"
#include "cuda/fused/plan.h"
#include "cuda/jit/kernel.h"
#include "cuda/runners.h"
#include "tests/cuda/fused_trial.h"
#include "tests/ir/fused_recipes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char *refusal_of(struct recipe recipe)
{
	struct fused_model model;
	fused_model_build(&model, &recipe);
	const char *refusal = cuda_fused_runner.refusal(&model.step, model.sequence.slots);
	fused_model_free(&model);
	return refusal;
}

static void every_family_compiles(void **state)
{
	(void)state;
	trials_free(trials_prepare(family_recipes, COUNT_OF(family_recipes)), COUNT_OF(family_recipes));
	trials_free(trials_prepare(plane_recipes, COUNT_OF(plane_recipes)), COUNT_OF(plane_recipes));
	kernels_unload();
}

static void lengths_with_small_factors_are_accepted(void **state)
{
	(void)state;
	for (size_t n = 2; n <= 8192; n++) {
		size_t rest = n;
		for (size_t factor = 2; factor <= 31; factor++)
			while (rest % factor == 0)
				rest /= factor;
		/* With large radices, long lines and some products of two run out of registers. */
		if (rest == 1 && !length_is_smooth(n, n > 5900 ? 7 : n > 800 ? 13 : 31))
			continue;
		assert_int_equal(!refusal_of((struct recipe){FAMILY(convolution), STARSPEC_C128, 0, {n, 9}, PACKED}),
				 rest == 1);
		assert_int_equal(!refusal_of((struct recipe){FAMILY(real_forward), STARSPEC_C64, 1, {9, n}, PACKED}),
				 rest == 1);
	}
}

static void what_does_not_fit_is_refused(void **state)
{
	(void)state;
	const struct recipe recipes[] = {{FAMILY(forward), STARSPEC_C128, 0, {16384, 4}, PACKED},
					 {FAMILY(forward), STARSPEC_C64, 0, {1 << 20, 4}, PACKED},
					 {FAMILY(convolution), STARSPEC_C128, 0, {961, 4}, PACKED},
					 {FAMILY(cross_product), STARSPEC_C128, 0, {8192, 4}, PACKED},
					 {FAMILY(projection), STARSPEC_C128, 2, {8, 8, 4096}, PACKED}};
	for (size_t i = 0; i < COUNT_OF(recipes); i++) {
		const char *refusal = refusal_of(recipes[i]);
		assert_true(refusal && strstr(refusal, "fit on chip"));
	}
}

static void type_1_goes_by_the_length_of_its_extension(void **state)
{
	(void)state;
	assert_string_equal(
		refusal_of((struct recipe){FAMILY(r2r_in_place), STARSPEC_C128, 0, {2, 4}, .r2r = {STARSPEC_DCT1}}),
		"the line is too short for a kernel");
	assert_null(
		refusal_of((struct recipe){FAMILY(r2r_in_place), STARSPEC_C128, 0, {257, 4}, .r2r = {STARSPEC_DCT1}}));
	assert_null(
		refusal_of((struct recipe){FAMILY(r2r_in_place), STARSPEC_C128, 0, {255, 4}, .r2r = {STARSPEC_DST1}}));
	assert_string_equal(
		refusal_of((struct recipe){FAMILY(r2r_in_place), STARSPEC_C128, 0, {128, 4}, .r2r = {STARSPEC_DCT1}}),
		"the length less 1 has a prime factor above 31");
	assert_string_equal(
		refusal_of((struct recipe){
			FAMILY(r2r_filter), STARSPEC_C128, 0, {9, 4}, .r2r = {STARSPEC_DCT1, STARSPEC_DST1}}),
		"a transform of type 1 shares a kernel only with its own kind");
}

static void expect_schedule(family *build, unsigned strands, unsigned waiting_bytes)
{
	static struct line_kernel kernel;
	struct fused_model model;
	fused_model_build(&model, &(struct recipe){FAMILY(build), STARSPEC_C128, 0, {64, 8, 8}, PACKED});
	assert_null(line_graph_build(&kernel.graph, &model.step, model.sequence.slots));
	line_schedule_build(&kernel.schedule, &kernel.graph);
	fused_model_free(&model);
	assert_int_equal(kernel.schedule.strand_count, strands);
	assert_int_equal(kernel.schedule.waiting[0] + kernel.schedule.waiting[1], waiting_bytes);
}

static void few_lines_wait_beside_a_transform(void **state)
{
	(void)state;
	expect_schedule(convolution, 1, 0);
	expect_schedule(curl, 6, 0);
	expect_schedule(bracket, 1, 2 * sizeof(double));
	expect_schedule(cross_product, 1, 5 * sizeof(double));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_family_compiles),
		cmocka_unit_test(lengths_with_small_factors_are_accepted),
		cmocka_unit_test(what_does_not_fit_is_refused),
		cmocka_unit_test(type_1_goes_by_the_length_of_its_extension),
		cmocka_unit_test(few_lines_wait_beside_a_transform),
	};
	pretend_gpu();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
