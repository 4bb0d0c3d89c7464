/* What the single-pass kernels accept, how they are scheduled, and that they compile. Needs no GPU. */
#include "cuda/kernel.h"
#include "cuda/lines_plan.h"
#include "cuda/runners.h"
#include "lines/recipes.h"
#include "lines/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char *refusal_of(struct recipe recipe)
{
	struct group group;
	group_build(&group, &recipe);
	const char *refusal = cuda_lines_runner.refusal(&group.step, group.sequence.slots);
	group_free(&group);
	return refusal;
}

static void every_family_compiles(void **state)
{
	(void)state;
	trials_free(trials_prepare(family_recipes, COUNT_OF(family_recipes)), COUNT_OF(family_recipes));
	kernels_unload();
}

static void lengths_with_small_factors_are_accepted(void **state)
{
	(void)state;
	for (size_t n = 2; n <= 8192; n++) {
		size_t rest = n;
		while (rest % 2 == 0 || rest % 3 == 0 || rest % 5 == 0 || rest % 7 == 0)
			rest /= rest % 2 == 0 ? 2 : rest % 3 == 0 ? 3 : rest % 5 == 0 ? 5 : 7;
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
					 {FAMILY(cross_product), STARSPEC_C128, 0, {8192, 4}, PACKED},
					 {FAMILY(projection), STARSPEC_C128, 2, {8, 8, 4096}, PACKED}};
	for (size_t i = 0; i < COUNT_OF(recipes); i++) {
		const char *refusal = refusal_of(recipes[i]);
		assert_true(refusal && strstr(refusal, "fit on chip"));
	}
}

static void expect_schedule(family *build, unsigned strands, unsigned waiting_bytes)
{
	static struct line_kernel kernel;
	struct group group;
	group_build(&group, &(struct recipe){FAMILY(build), STARSPEC_C128, 0, {64, 8, 8}, PACKED});
	assert_null(line_graph_build(&kernel.graph, &group.step, group.sequence.slots));
	line_schedule_build(&kernel.schedule, &kernel.graph);
	group_free(&group);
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
		cmocka_unit_test(few_lines_wait_beside_a_transform),
	};
	pretend_gpu();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
