/* The fused kernels against long double, on a GPU. An argument is a pattern that picks the tests to run. */
#include "base/memory.h"
#include "base/settings.h"
#include "cuda/device.h"
#include "cuda/jit/kernel.h"
#include "tests/cuda/fused_trial.h"
#include "tests/ir/fused_oracle.h"
#include "tests/ir/fused_recipes.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void need_gpu(void)
{
	if (!devices.count) {
		print_message("there is no GPU that this toolkit supports\n");
		skip();
	}
}

static void check(const struct recipe *recipes, size_t count, void (*spoil)(const struct fused_model *, char *const *))
{
	need_gpu();
	struct trial *trials = trials_prepare(recipes, count);
	unsigned failures = 0;
	for (size_t i = 0; i < count; i++)
		failures += !trial_passes(&trials[i], spoil);
	trials_free(trials, count);
	assert_int_equal(failures, 0);
}

static void families(void **state)
{
	(void)state;
	check(family_recipes, COUNT_OF(family_recipes), NULL);
}

static void planes(void **state)
{
	(void)state;
	check(plane_recipes, COUNT_OF(plane_recipes), NULL);
}

/* Each length gets one complex and one real kernel; the kinds, precisions and axes take turns. */
static void lengths(void **state)
{
	static const size_t sizes[] = {2,   3,	  4,	5,    6,    7,	  8,	9,    10,   14,	  18,  25,
				       30,  49,	  63,	64,   98,   128,  243,	256,  343,  420,  500, 625,
				       768, 1000, 2048, 2401, 3125, 4096, 5040, 6561, 8192, 11,	  13,  26,
				       31,  34,	  57,	92,   116,  121,  143,	713,  1001, 2197, 4199};
	static const struct recipe kinds[] = {{FAMILY(forward), .spacing = PACKED},
					      {FAMILY(backward_in_place), .spacing = PACKED},
					      {FAMILY(real_forward), .spacing = PACKED},
					      {FAMILY(real_backward), .spacing = PACKED}};
	struct recipe recipes[2 * COUNT_OF(sizes)];
	(void)state;
	for (size_t i = 0; i < COUNT_OF(recipes); i++) {
		size_t turn = i / 2;
		recipes[i] = kinds[i % 2 * 2 + turn / 2 % 2];
		recipes[i].type = (turn + i) % 2 ? STARSPEC_C64 : STARSPEC_C128;
		/* A line must fit in shared memory, and 64 KiB hold the longest only in single precision. */
		if (sizes[turn] * type_size(recipes[i].type) > target_shared_bytes())
			recipes[i].type = STARSPEC_C64;
		recipes[i].axis = i % 3 == 2;
		recipes[i].shape[recipes[i].axis] = sizes[turn];
		recipes[i].shape[!recipes[i].axis] = sizes[turn] < 500 ? 67 : 5;
	}
	check(recipes, COUNT_OF(recipes), NULL);
}

static void layouts(void **state)
{
	struct recipe recipes[2 * (TRANSPOSED + 1)];
	(void)state;
	for (unsigned spacing = PACKED; spacing <= TRANSPOSED; spacing++) {
		recipes[2 * spacing] = (struct recipe){FAMILY(real_convolution), STARSPEC_C128, 0, {60, 5, 7}, spacing};
		recipes[2 * spacing + 1] = (struct recipe){FAMILY(convolution), STARSPEC_C64, 1, {19, 40, 3}, spacing};
	}
	check(recipes, COUNT_OF(recipes), NULL);
}

static void random_groups(void **state)
{
	static const size_t sizes[] = {8, 12, 15, 42, 64, 70};
	struct recipe recipes[24];
	(void)state;
	for (unsigned i = 0; i < COUNT_OF(recipes); i++) {
		recipes[i] = (struct recipe){FAMILY(random_parts), i % 5 < 2 ? STARSPEC_C64 : STARSPEC_C128,
					     .axis = i % 4 == 3, .shape = {13, 13}, .seed = i};
		recipes[i].shape[recipes[i].axis] = sizes[i % COUNT_OF(sizes)];
	}
	check(recipes, COUNT_OF(recipes), NULL);
}

/* Enough lines to fill the chip, which get other plans than a few do. */
static void large_batches(void **state)
{
	static const struct recipe recipes[] = {
		{FAMILY(convolution), STARSPEC_C64, 0, {1000, 2001}, PACKED},
		{FAMILY(bracket), STARSPEC_C128, 0, {64, 20011}, PACKED},
		{FAMILY(cross_product), STARSPEC_C128, 0, {256, 3001}, PACKED},
		{FAMILY(shifted_in_place), STARSPEC_C128, 1, {129, 256, 40}, PACKED},
		{FAMILY(real_in_place), STARSPEC_C64, 0, {4096, 700}, PACKED},
	};
	(void)state;
	check(recipes, COUNT_OF(recipes), NULL);
}

/* Line 1 gets a NaN and line 4 a huge value; in line 6 the imaginary parts that a real inverse ignores are NaN. */
static void spoil_lines(const struct fused_model *model, char *const *data)
{
	const struct access *in = step_access(&model->step, 0);
	char *first = data[in->slot] + in->layout.offset;
	ptrdiff_t along = in->layout.stride[0], across = in->layout.stride[1];
	oracle_write(first + across + along, in->type, NAN, 0);
	oracle_write(first + 4 * across + along, in->type, 1e30, 0);
	for (size_t k = 0; type_is_complex(in->type) && k < model->modes; k++)
		if (2 * k % model->n == 0)
			oracle_write(first + 6 * across + (ptrdiff_t)k * along, in->type, 0.25, NAN);
}

static void bad_values_stay_in_their_line(void **state)
{
	static const struct recipe recipes[] = {
		{FAMILY(real_forward), STARSPEC_C64, 0, {64, 8}, PACKED},
		{FAMILY(real_forward), STARSPEC_C128, 0, {21, 8}, PACKED},
		{FAMILY(real_backward), STARSPEC_C64, 0, {21, 8}, PACKED},
		{FAMILY(real_backward), STARSPEC_C64, 0, {8192, 8}, PACKED},
		{FAMILY(bracket), STARSPEC_C128, 0, {24, 8}, PACKED},
		{FAMILY(real_forward), STARSPEC_C128, 0, {10, 8, 6}, PACKED, .outer = 2},
	};
	(void)state;
	check(recipes, COUNT_OF(recipes), spoil_lines);
}

/* In place on 2^32 + 2 lines of two: the last holds (1, 3), and the one that a 32-bit number would mistake for it 0. */
static void more_than_2_to_the_32_lines(void **state)
{
	const size_t lines = ((size_t)1 << 32) + 2, bytes = 16 * lines;
	const float input[4] = {1, 0, 3, 0}, expected[2][4] = {{0}, {2, 0, -1, 0}};
	float output[2][4];
	char *data;
	(void)state;
	need_gpu();
	if (cudaMalloc((void **)&data, bytes) != cudaSuccess) {
		print_message("the GPU has no %zu GiB free: %s\n", bytes >> 30, cudaGetErrorString(cudaGetLastError()));
		skip();
	}
	struct trial *trial =
		trials_prepare(&(struct recipe){FAMILY(backward_in_place), STARSPEC_C64, 0, {2, lines}, PACKED}, 1);
	assert_int_equal(cudaMemset(data, 0, 32), cudaSuccess);
	assert_int_equal(cudaMemcpy(data + bytes - 16, input, 16, cudaMemcpyHostToDevice), cudaSuccess);
	trial_launch(trial, &data);
	assert_int_equal(cudaMemcpy(output[0], data + 16, 16, cudaMemcpyDeviceToHost), cudaSuccess);
	assert_int_equal(cudaMemcpy(output[1], data + bytes - 16, 16, cudaMemcpyDeviceToHost), cudaSuccess);
	assert_int_equal(cudaFree(data), cudaSuccess);
	trials_free(trial, 1);
	for (unsigned i = 0; i < 8; i++)
		assert_true(output[i / 4][i % 4] == expected[i / 4][i % 4]);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(families),
		cmocka_unit_test(planes),
		cmocka_unit_test(lengths),
		cmocka_unit_test(layouts),
		cmocka_unit_test(random_groups),
		cmocka_unit_test(large_batches),
		cmocka_unit_test(bad_values_stay_in_their_line),
		cmocka_unit_test(more_than_2_to_the_32_lines),
	};
	int count = 0;
	if (settings_load() || (cudaGetDeviceCount(&count) == cudaSuccess && count && devices_add(0))) {
		print_error("%s\n", error_message());
		return EXIT_FAILURE;
	}
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	int failures = cmocka_run_group_tests(tests, NULL, NULL);
	kernels_unload();
	return failures;
}
