/* Scatters, bincount() and cumsum(), against plain loops. Values are small integers, so every order of adding is exact.
 */
#include "tests/ops/field.h"

#include <math.h>
#include <string.h>

static struct field draw_integers(uint64_t *seed, enum starspec_type type, const size_t *shape, unsigned broadcast)
{
	struct field field = draw_field(seed, type, shape, broadcast);
	const bool is_complex = type == STARSPEC_C64 || type == STARSPEC_C128;
	for (size_t p = 0; p < field.count; p++) {
		field.values[p] = (long double)draw_below(seed, 17) - 8;
		field.values[p] += is_complex ? I * ((long double)draw_below(seed, 9) - 4) : 0;
	}
	write_values(field.array, field.values);
	return field;
}

static enum starspec_type draw_type(uint64_t *seed)
{
	return (enum starspec_type)draw_below(seed, STARSPEC_I64 + 1);
}

/* Where they must be distinct along the axis, each line gets a rotation of every other place. */
static struct field draw_indices(uint64_t *seed, const size_t *shape, unsigned broadcast, unsigned distinct_axis,
				 size_t places)
{
	struct field index = draw_field(seed, draw_below(seed, 2) ? STARSPEC_I32 : STARSPEC_I64, shape, broadcast);
	for (size_t p = 0; p < index.count; p++) {
		size_t place = distinct_axis < FIELD_DIMS ? 0 : draw_below(seed, places);
		for (unsigned d = 0; d < FIELD_DIMS && distinct_axis < FIELD_DIMS; d++)
			place += (d == distinct_axis ? 2 : 7) * coordinate(index.shape, p, d);
		index.values[p] = (long double)(place % places);
	}
	write_values(index.array, index.values);
	return index;
}

static void expect_field(uint64_t seed, struct field *field)
{
	char what[32];
	(void)snprintf(what, sizeof what, "seed %u", (unsigned)seed);
	expect_values(what, field->array, field->values);
	free(field->values);
}

static void check_scatter(uint64_t number, const struct starspec_options *options)
{
	uint64_t seed = number;
	size_t shape[FIELD_DIMS], out_shape[FIELD_DIMS];
	draw_shape(&seed, shape);
	const struct starspec_scatter_spec spec = {
		.axis = (unsigned)draw_below(&seed, FIELD_DIMS), .add = number % 3, .zero = number / 3 % 2};
	const unsigned others = ~(1U << spec.axis);
	memcpy(out_shape, shape, sizeof shape);
	out_shape[spec.axis] = spec.add && draw_below(&seed, 3) ? 1 + draw_below(&seed, 20) : 2 * shape[spec.axis] + 1;
	const enum starspec_type type = draw_type(&seed);
	struct field out = draw_integers(&seed, type, out_shape, 0);
	struct field index = draw_indices(&seed, shape, (unsigned)draw_below(&seed, 16) & others,
					  spec.add ? FIELD_DIMS : spec.axis, out_shape[spec.axis]);
	struct field values = draw_integers(&seed, draw_below(&seed, 4) ? type : STARSPEC_F32, shape,
					    draw_below(&seed, 3) ? 0 : (unsigned)draw_below(&seed, 8));
	assert_ok(starspec_scatter(out.array, index.array, values.array, &spec, options));
	for (size_t p = 0; p < out.count && spec.zero; p++)
		out.values[p] = 0;
	for (size_t p = 0; p < shape[0] * shape[1] * shape[2]; p++) {
		value_t *to =
			field_at(&out, shape, p, spec.axis, (size_t)creall(*field_at(&index, shape, p, FIELD_DIMS, 0)));
		*to = (spec.add ? *to : 0) + *field_at(&values, shape, p, FIELD_DIMS, 0);
	}
	expect_field(number, &out);
	free(index.values);
	free(values.values);
}

static void random_scatters(void **state)
{
	for_seeds(state, 240, 18, check_scatter);
}

static void check_bincount(uint64_t number, const struct starspec_options *options)
{
	uint64_t seed = number;
	size_t shape[FIELD_DIMS];
	draw_shape(&seed, shape);
	const enum starspec_type type = draw_type(&seed);
	const size_t bins = number % 5 ? 1 + draw_below(&seed, 40) : 3000;
	struct field out = draw_integers(&seed, type, (size_t[]){bins, 1, 1}, 0),
		     weight = draw_integers(&seed, type, shape, 0);
	struct field index =
		draw_indices(&seed, shape, number % 3 ? 0 : (unsigned)draw_below(&seed, 8), FIELD_DIMS, bins);
	const struct starspec_arg args[] = {{.name = "e", .array = out.array},
					    {.name = "i", .array = index.array},
					    {.name = "w", .array = weight.array},
					    {0}};
	const bool adds = number % 2;
	assert_ok(starspec_assign(adds ? "e += bincount(i, w + index(1) % 3)" : "e = bincount(i, w)", args, options));
	for (size_t p = 0; p < bins && !adds; p++)
		out.values[p] = 0;
	for (size_t p = 0; p < weight.count; p++)
		out.values[(size_t)creall(*field_at(&index, shape, p, FIELD_DIMS, 0))] +=
			weight.values[p] + (adds ? (long double)(coordinate(shape, p, 1) % 3) : 0);
	expect_field(number, &out);
	free(index.values);
	free(weight.values);
}

static void random_histograms(void **state)
{
	for_seeds(state, 120, 12, check_bincount);
}

/* Equal indices come in runs of every length up to ROW. A GPU keeps fewer copies of the bins the more there are. */
static void histograms_of_runs(void **state)
{
	enum { ROW = 70, ROWS = 45, PLANES = 350 };
	static const struct {
		enum starspec_type type;
		size_t bins;
	} cases[] = {{STARSPEC_F64, 9}, {STARSPEC_I64, 500}, {STARSPEC_F64, 2000}, {STARSPEC_C128, 1000}};
	for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
		const size_t bins = cases[c].bins;
		const bool is_complex = cases[c].type == STARSPEC_C128;
		const struct starspec_arg args[] = {
			{.name = "e", .array = sample(cases[c].type, SHAPE(bins), NULL)},
			{.name = "w", .array = sample(cases[c].type, SHAPE(ROW, ROWS, PLANES), NULL)},
			{.name = "n", .value = (double)bins},
			{0}};
		assert_ok(starspec_assign(is_complex ? "w = complex(index(0) % 7, 1)" : "w = index(0) % 7", args,
					  options_of(state)));
		assert_ok(starspec_assign("e = bincount((floor(index(0)/(1 + index(2) % 70)) + 43*index(1)) % n, w)",
					  args, options_of(state)));
		value_t *expected = new_values(bins);
		for (size_t p = 0; p < bins; p++)
			expected[p] = 0;
		for (size_t p = 0; p < (size_t)ROW * ROWS * PLANES; p++) {
			const size_t i = p % ROW, j = p / ROW % ROWS, k = p / ROW / ROWS;
			expected[(i / (1 + k % ROW) + 43 * j) % bins] += (long double)(i % 7) + (is_complex ? I : 0);
		}
		expect_values("sums", args[0].array, expected);
		free(expected);
		destroy_samples();
	}
}

static void check_cumsum(uint64_t number, const struct starspec_options *options)
{
	uint64_t seed = number;
	size_t shape[FIELD_DIMS];
	char text[64];
	draw_shape(&seed, shape);
	const enum starspec_type type = draw_type(&seed);
	const unsigned axis = (unsigned)draw_below(&seed, FIELD_DIMS), shift = number % 3 == 2;
	struct field x = draw_integers(&seed, type, shape, 0), y = draw_integers(&seed, type, shape, 0);
	y.array = number % 2 ? x.array : y.array;
	const struct starspec_arg args[] = {{.name = "x", .array = x.array}, {.name = "y", .array = y.array}, {0}};
	(void)snprintf(text, sizeof text, "y = cumsum(%s, %u)", shift ? "x[0, 1] - index(2) % 2" : "x", axis);
	assert_ok(starspec_assign(text, args, options));
	for (size_t p = 0; p < x.count; p++) {
		const size_t i = coordinate(shape, p, axis);
		y.values[p] = *field_at(&x, shape, p, 1, coordinate(shape, p, 1) + shift) -
			      (long double)(shift * coordinate(shape, p, 2) % 2);
		y.values[p] += i ? *field_at(&y, shape, p, axis, i - 1) : 0;
	}
	expect_field(number, &y);
	free(x.values);
}

static void random_running_sums(void **state)
{
	for_seeds(state, 200, 24, check_cumsum);
}

/* Added one by one as floats, these would be a percent off. */
static void floats_are_added_as_doubles(void **state)
{
	const struct starspec_options *options = options_of(state);
	enum { COUNT = 1 << 20 };
	starspec_array_t x = sample(STARSPEC_F32, SHAPE(COUNT), NULL), e = sample(STARSPEC_F32, SHAPE(2), NULL);
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "e", .array = e}, {0}};
	assert_ok(starspec_assign("x = 0.1; e = bincount(index(0) % 2, x)", args, options));
	expect_values("bincount", e, VALUES(0.1F * COUNT / 2, 0.1F * COUNT / 2));
	assert_ok(starspec_scatter(e, sample(STARSPEC_I32, 0, NULL, VALUES(1)), x,
				   &(struct starspec_scatter_spec){.add = true, .zero = true}, options));
	expect_values("scatter", e, VALUES(0, 0.1F * COUNT));
	assert_ok(starspec_assign("x = cumsum(x, 0)", args, options));
	expect_values("cumsum", sliced(x, 0, COUNT / 2 - 1, COUNT, COUNT / 2), VALUES(0.1F * COUNT / 2, 0.1F * COUNT));
	destroy_samples();
}

static void repeated_indices_and_overlap(void **state)
{
	const struct starspec_options *options = options_of(state);
	starspec_array_t x = sample(STARSPEC_I64, SHAPE(4), VALUES(2, 0, 3, 1));
	assert_ok(starspec_scatter(x, x, sliced(x, 0, 3, -1, -1), NULL, options));
	expect_values("out is its own index and values", x, VALUES(3, 2, 1, 0));
	starspec_array_t values = sample(STARSPEC_F64, SHAPE(3), VALUES(10, 20, 30));
	assert_ok(starspec_scatter(x, sample(STARSPEC_I32, SHAPE(3), VALUES(1, 3, 1)), values, NULL, options));
	value_t *found = read_values(x);
	assert_true(found[0] == 3 && found[2] == 1 && found[3] == 20);
	assert_true(found[1] == 30 || (found[1] == 10 && options->where == STARPU_CUDA));
	free(found);
	assert_ok(starspec_scatter(x, sliced(x, 0, 0, 0, 1), sliced(values, 0, 0, 1, 1),
				   &(struct starspec_scatter_spec){.zero = true}, options));
	expect_values("no values", x, VALUES(0, 0, 0, 0));
	destroy_samples();
}

/* The bins lie inside registered memory, whose other elements show a wild write. */
static void an_index_out_of_range_writes_nothing(void **state)
{
	static const long double strays[] = {-1, 3, 0x1p32L + 1, -0x1p63L};
	const struct starspec_options *options = options_of(state);
	for (size_t i = 0; i < 3 * sizeof strays / sizeof *strays; i++) {
		double memory[] = {5, 5, 5, 5, 5};
		starspec_array_t whole, weight = sample(STARSPEC_F64, 0, NULL, VALUES(1));
		assert_ok(starspec_array_register(&whole, memory, STARSPEC_F64, SHAPE(5), NULL));
		starspec_array_t bins, index = sample(STARSPEC_I64, SHAPE(2), VALUES(0, strays[i / 3]));
		assert_ok(starspec_array_slice(&bins, whole, 0, 1, 4, 1));
		const struct starspec_arg args[] = {{.name = "e", .array = bins}, {.name = "i", .array = index}, {0}};
		assert_ok(i % 3 == 2 ? starspec_assign("e = bincount(i, 1.0)", args, options)
				     : starspec_scatter(bins, index, weight,
							&(struct starspec_scatter_spec){.add = i % 3}, options));
		assert_refused(starspec_wait(), ERANGE, "scatter or bincount(): an index is out of range");
		assert_refused(starspec_array_acquire(bins, STARPU_R), ERANGE, "out of range");
		assert_ok(starspec_array_destroy(bins));
		(void)starspec_array_destroy(whole);
		assert_true(memory[0] == 5 && memory[4] == 5 && memory[2] == memory[3]);
		destroy_samples();
	}
}

static void bad_arguments_change_nothing(void **state)
{
	(void)state;
	starspec_array_t out = sample(STARSPEC_F64, SHAPE(2, 2), VALUES(1, 2, 3, 4)),
			 index = sample(STARSPEC_I32, SHAPE(3), VALUES(0, 1, 0));
	assert_refused(starspec_scatter(out, NULL, index, NULL, NULL), EINVAL, "index");
	assert_refused(starspec_scatter(out, out, out, NULL, NULL), EINVAL, "index is f64");
	assert_refused(starspec_scatter(out, index, out, NULL, NULL), EINVAL, "values has shape 2x2");
	assert_refused(starspec_scatter(out, index, index, &(struct starspec_scatter_spec){.axis = 1}, NULL), EINVAL,
		       "index has shape 3");
	assert_refused(starspec_scatter(out, index, sample(STARSPEC_C128, SHAPE(3), NULL), NULL, NULL), EINVAL,
		       "values is c128");
	assert_refused(starspec_scatter(out, index, index, &(struct starspec_scatter_spec){.axis = 8}, NULL), EINVAL,
		       "spec.axis is 8");
	assert_refused(starspec_scatter(sliced(out, 0, 0, 0, 1), index, index, NULL, NULL), EINVAL, "empty on axis 0");
	starspec_array_t full = sample(STARSPEC_I32, SHAPE(2, 2, 2, 2, 2, 2, 2, 2), NULL);
	assert_refused(starspec_scatter(full, full, full, NULL, NULL), ENOTSUP, "at most 7 axes");
	expect_values("out", out, VALUES(1, 2, 3, 4));
	destroy_samples();
}

int main(void)
{
	const struct CMUnitTest tests[] = {ON_EACH_WORKER(random_scatters),
					   ON_EACH_WORKER(random_histograms),
					   ON_EACH_WORKER(histograms_of_runs),
					   ON_EACH_WORKER(random_running_sums),
					   ON_EACH_WORKER(floats_are_added_as_doubles),
					   ON_EACH_WORKER(repeated_indices_and_overlap),
					   ON_EACH_WORKER(an_index_out_of_range_writes_nothing),
					   cmocka_unit_test(bad_arguments_change_nothing)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
