/* Tridiagonal solves, against solutions that were chosen first and multiplied by the matrix in long double. */
#include "cpu/runners.h"
#include "ir/build.h"
#include "tests/ops/field.h"

#include <math.h>
#include <string.h>

enum { LOWER, DIAGONAL, UPPER, BANDS };

static value_t product_at(const struct field bands[BANDS], const struct field *x, size_t point,
			  const struct starspec_tridiagonal_spec *spec)
{
	const size_t length = x->shape[spec->axis], i = coordinate(x->shape, point, spec->axis);
	value_t sum = 0;
	for (size_t band = 0; band < BANDS; band++)
		if (spec->periodic || (i + band >= 1 && i + band <= length))
			sum += *field_at(&bands[band], x->shape, point, spec->axis, i) *
			       *field_at(x, x->shape, point, spec->axis, (i + band + length - 1) % length);
	return sum;
}

/* The diagonal dominates. The two corners that a plain system has no use for hold NaN, where they have elements of
 * their own. */
static struct field draw_band(uint64_t *seed, unsigned band, enum starspec_type x_type, const size_t *shape,
			      const struct starspec_tridiagonal_spec *spec)
{
	const bool is_complex = (x_type == STARSPEC_C64 || x_type == STARSPEC_C128) && !draw_below(seed, 4);
	const bool is_single = (x_type == STARSPEC_F32 || x_type == STARSPEC_C64) == (draw_below(seed, 6) != 0);
	const enum starspec_type type = is_complex  ? (is_single ? STARSPEC_C64 : STARSPEC_C128)
					: is_single ? STARSPEC_F32
						    : STARSPEC_F64;
	const unsigned forms[] = {0, 7U & ~(1U << spec->axis), (unsigned)draw_below(seed, 8)};
	struct field field = draw_field(seed, type, shape, forms[draw_below(seed, 3)]);
	const size_t length = shape[spec->axis], corner = band == LOWER ? 0 : length - 1;
	for (size_t p = 0; p < field.count; p++)
		if (band == DIAGONAL)
			field.values[p] = (float complex)(field.values[p] + (p % 3 ? 5 : -5));
		else if (!spec->periodic && field.shape[spec->axis] == length &&
			 coordinate(field.shape, p, spec->axis) == corner)
			field.values[p] = NAN;
	write_values(field.array, field.values);
	return field;
}

static void check_system(uint64_t number, const struct starspec_options *options)
{
	uint64_t seed = number;
	size_t shape[FIELD_DIMS];
	draw_shape(&seed, shape);
	const enum starspec_type type = (enum starspec_type)(number % 4);
	const struct starspec_tridiagonal_spec spec = {.axis = (unsigned)draw_below(&seed, FIELD_DIMS),
						       .periodic = number / 4 % 2};
	struct field bands[BANDS], x = draw_field(&seed, type, shape, 0), rhs = draw_field(&seed, type, shape, 0);
	for (unsigned band = 0; band < BANDS; band++)
		bands[band] = draw_band(&seed, band, type, shape, &spec);
	for (size_t p = 0; p < x.count; p++)
		rhs.values[p] = product_at(bands, &x, p, &spec);
	write_values(rhs.array, rhs.values);
	starspec_array_t out = draw_below(&seed, 3) ? x.array : rhs.array;
	assert_ok(starspec_tridiagonal_solve(out, bands[LOWER].array, bands[DIAGONAL].array, bands[UPPER].array,
					     rhs.array, &spec, options));
	value_t *found = read_values(out);
	for (size_t p = 0; p < x.count; p++)
		if (!(cabsl(found[p] - x.values[p]) <= 2 * transform_tolerance(type)))
			fail_msg("seed %u: element %zu is off by %Lg", (unsigned)number, p,
				 cabsl(found[p] - x.values[p]));
	for (unsigned band = 0; band < BANDS; band++)
		free(bands[band].values);
	free(x.values);
	free(rhs.values);
	free(found);
}

static void random_systems(void **state)
{
	for_seeds(state, 240, 24, check_system);
}

/* A GPU takes 32 lines at a time, in chunks of up to 16 rows. The solution is a small integer at each point. */
static void check_packed(enum starspec_type type, size_t length, struct starspec_tridiagonal_spec spec,
			 const struct starspec_options *options)
{
	enum { LINES = 35 };
	const size_t shape[] = {spec.axis ? LINES : length, spec.axis ? length : LINES};
	const size_t line[] = {spec.axis ? 1 : length, spec.axis ? length : 1}, pace = spec.axis ? LINES : 1;
	value_t *x = new_values(LINES * length), *right = new_values(LINES * length);
	value_t *diagonal = new_values(LINES * length), *side = new_values(length);
	for (size_t p = 0; p < LINES * length; p++) {
		x[p] = (long double)(p % 11) - 5;
		diagonal[p] = 7 + (long double)(p % 5);
		side[p % length] = 1 + (long double)(p % length % 2);
	}
	for (size_t p = 0; p < LINES * length; p++) {
		const size_t i = p / pace % length;
		const value_t *own = x + p - i * pace;
		right[p] = diagonal[p] * x[p];
		right[p] += spec.periodic || i ? side[i] * own[(i + length - 1) % length * pace] : 0;
		right[p] += spec.periodic || i + 1 < length ? side[i] * own[(i + 1) % length * pace] : 0;
	}
	starspec_array_t field = sample(type, 2, shape, right), sides = sample(STARSPEC_F64, 2, line, side);
	assert_ok(starspec_tridiagonal_solve(field, sides, sample(STARSPEC_F64, 2, shape, diagonal), sides, field,
					     &spec, options));
	assert_values(field, x, transform_tolerance(type));
	free(x);
	free(right);
	free(diagonal);
	free(side);
	destroy_samples();
}

static void lines_end_anywhere_in_a_chunk(void **state)
{
	static const size_t lengths[] = {15, 16, 17, 32, 33, 50};
	static const enum starspec_type types[] = {STARSPEC_F64, STARSPEC_F32, STARSPEC_C128};
	for (unsigned form = 0; form < 6; form++)
		for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
			check_packed(types[form % 3], lengths[i],
				     (struct starspec_tridiagonal_spec){.axis = form % 2, .periodic = form >= 3},
				     options_of(state));
}

static starspec_array_t constant(value_t value)
{
	return sample(STARSPEC_F64, 0, NULL, &value);
}

static void small_systems_by_hand(void **state)
{
	const struct starspec_options *options = options_of(state);
	const struct starspec_tridiagonal_spec periodic = {.periodic = true};
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(3), NULL), one = constant(1), two = constant(2);
	starspec_array_t integers = sample(STARSPEC_I32, SHAPE(3), VALUES(1, 2, 2));
	assert_ok(starspec_tridiagonal_solve(x, one, integers, one, two, NULL, options));
	expect_values("integer coefficients and a broadcast right side", x, VALUES(4, -2, 2));
	assert_ok(starspec_tridiagonal_solve(x, constant(0), x, constant(0), sliced(x, 0, 2, -1, -1), NULL, options));
	expect_values("operands that overlap x", x, VALUES(0.5, 1, 2));
	starspec_array_t lone = constant(8);
	assert_ok(starspec_tridiagonal_solve(lone, one, two, one, lone, &periodic, options));
	expect_values("one periodic point is its own neighbour", lone, VALUES(2));
	assert_ok(starspec_tridiagonal_solve(sliced(x, 0, 1, 1, 1), one, two, one, one, NULL, options));
	expect_values("an empty system", x, VALUES(0.5, 1, 2));
	destroy_samples();
}

/* The reciprocals of some of these pivots overflow or vanish. Each line has one row. */
static void pivots_may_have_any_size(void **state)
{
	static const struct {
		enum starspec_type type;
		long double least, most;
	} ranges[] = {{STARSPEC_F32, 0x1p-149L, 0x1p125L}, {STARSPEC_F64, 0x1p-1074L, 0x1p1021L}};
	for (size_t i = 0; i < 2; i++) {
		const long double least = ranges[i].least, most = ranges[i].most;
		starspec_array_t x = sample(ranges[i].type, SHAPE(1, 5), VALUES(21 * least, 3 * most, 147, 0, 5));
		starspec_array_t diagonal =
			sample(ranges[i].type, SHAPE(1, 5), VALUES(7 * least, -6 * most, 49, least, INFINITY));
		assert_ok(
			starspec_tridiagonal_solve(x, constant(0), diagonal, constant(0), x, NULL, options_of(state)));
		expect_values("quotients", x, VALUES(3, -0.5, 3, 0, 0));
	}
	destroy_samples();
}

/* A Laplacian with no flux at the ends, shifted on every line but one. 1/49 times 49 is not 1. */
static void check_singular_line(enum starspec_type type, const struct starspec_tiling *tiling,
				const struct starspec_options *options)
{
	starspec_array_t x, diagonal;
	assert_ok(starspec_array_create(&x, type, SHAPE(70, 30, 40), tiling));
	assert_ok(starspec_array_create(&diagonal, type, SHAPE(70, 30, 40), tiling));
	starspec_array_t side = constant(49);
	const struct starspec_arg args[] = {
		{.name = "x", .array = owned(x)}, {.name = "d", .array = owned(diagonal)}, {0}};
	const struct starspec_tridiagonal_spec spec = {.axis = 1};
	assert_ok(starspec_assign("x = 1; d = (index(1) % 29 ? -98 : -49) - (index(0) != 67 || index(2) != 33)", args,
				  options));
	assert_ok(starspec_tridiagonal_solve(x, side, diagonal, side, x, &spec, options));
	assert_refused(starspec_wait(), EDOM, "zero pivot on the line (67, :, 33)");
	assert_refused(starspec_array_acquire(x, STARPU_R), EDOM, "zero pivot");

	/* Changing one diagonal element pins the line's constant. */
	assert_ok(starspec_assign("x = 0; d -= 49*(index(1) == 0)", args, options));
	assert_ok(starspec_tridiagonal_solve(x, side, diagonal, side, x, &spec, options));
	assert_ok(starspec_wait());
	destroy_samples();
}

static void a_zero_pivot_names_its_line(void **state)
{
	const struct starspec_options *options = options_of(state);
	check_singular_line(STARSPEC_F64, NULL, options);
	check_singular_line(STARSPEC_C64, NULL, options);
	check_singular_line(STARSPEC_F32, &(struct starspec_tiling){.tile = {32, 7, 11}}, options);
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(2), VALUES(1, 1)), one = constant(1);
	assert_ok(starspec_tridiagonal_solve(x, one, constant(-2), one, x,
					     &(struct starspec_tridiagonal_spec){.periodic = true}, options));
	assert_refused(starspec_wait(), EDOM, "line (:)");
	destroy_samples();
}

/* A GPU has several of these tasks in its stream at once. */
static void a_zero_pivot_fails_its_own_task_alone(void **state)
{
	enum { TASKS = 30 };
	const struct starspec_options *options = options_of(state);
	starspec_array_t x[TASKS], zero = constant(0), two = constant(2);
	double values[2];
	starpu_pause();
	for (unsigned i = 0; i < TASKS; i++) {
		assert_ok(starspec_array_create(&x[i], STARSPEC_F64, SHAPE(2), NULL));
		assert_ok(starspec_tridiagonal_solve(x[i], zero, i % 3 == 1 ? zero : two, zero, two, NULL, options));
	}
	starpu_resume();
	assert_refused(starspec_wait(), EDOM, "zero pivot");
	for (unsigned i = 0; i < TASKS; i++) {
		assert_int_equal(starspec_array_read(x[i], values), i % 3 == 1 ? -EDOM : 0);
		assert_true(i % 3 == 1 || (values[0] == 1 && values[1] == 1));
	}
	destroy_list(x, TASKS);
	destroy_samples();
}

/* The index that is out of range reads 0, which then is a pivot. */
static void a_zero_pivot_does_not_hide_its_cause(void **state)
{
	const struct starspec_options *options = options_of(state);
	struct starspec_options recording = *options;
	starspec_array_t diagonal, x = sample(STARSPEC_F64, SHAPE(3), VALUES(1, 1, 1)), one = constant(1);
	assert_ok(starspec_chain_create(&recording.chain));
	assert_ok(starspec_chain_temporary(&diagonal, recording.chain, STARSPEC_F64, SHAPE(3), NULL));
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "d", .array = diagonal}, {0}};
	assert_ok(starspec_assign("d = 4*take(x, 0, index(0) - 1)", args, &recording));
	assert_ok(starspec_tridiagonal_solve(x, one, diagonal, one, x, NULL, &recording));
	assert_ok(starspec_chain_submit(recording.chain, options));
	assert_refused(starspec_wait(), ERANGE, "take(): an index is out of range");
	assert_ok(starspec_chain_destroy(recording.chain));
	destroy_samples();
}

/* A GPU replays a chain of this many kernels from a graph, from its fourth run on. */
static void a_repeated_chain_reports_each_zero_pivot(void **state)
{
	enum { SOLVES = 8, RUNS = 12 };
	const struct starspec_options *options = options_of(state);
	struct starspec_options recording = *options;
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(2), NULL), diagonal = constant(2), zero = constant(0);
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "d", .array = diagonal}, {0}};
	assert_ok(starspec_chain_create(&recording.chain));
	assert_ok(starspec_assign("x = 512 + 256*index(0)", args, &recording));
	for (unsigned i = 0; i < SOLVES; i++)
		assert_ok(starspec_tridiagonal_solve(x, zero, diagonal, zero, x, NULL, &recording));
	for (unsigned run = 0; run < RUNS; run++) {
		const bool is_singular = run % 5 == 4;
		assert_ok(starspec_assign(is_singular ? "d = 0" : "d = 2", args, options));
		assert_ok(starspec_chain_submit(recording.chain, options));
		assert_int_equal(starspec_wait(), is_singular ? -EDOM : 0);
		if (!is_singular)
			expect_values("x", x, VALUES(2, 3));
	}
	assert_ok(starspec_chain_destroy(recording.chain));
	destroy_samples();
}

static void a_computed_diagonal_is_not_stored(void **state)
{
	enum { N = 40, COUNT = N * N * N };
	const struct starspec_options *options = options_of(state);
	struct starspec_options recording = *options;
	starspec_array_t diagonal, x = sample(STARSPEC_F64, SHAPE(N, N, N), NULL), one = constant(1);
	assert_ok(starspec_chain_create(&recording.chain));
	assert_ok(starspec_chain_temporary(&diagonal, recording.chain, STARSPEC_F64, SHAPE(N, N, N), NULL));
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {.name = "d", .array = diagonal}, {0}};
	assert_ok(starspec_assign("d = -5 + cos(index(0)) + sin(index(1) + index(2))", args, &recording));
	assert_ok(starspec_tridiagonal_solve(x, one, diagonal, one, x,
					     &(struct starspec_tridiagonal_spec){.axis = 2, .periodic = true},
					     &recording));
	char *description = description_of(recording.chain, options);
	assert_int_equal(number_after(description, "passes: "), 1);
	assert_non_null(strstr(description, "tridiagonal solve of 40x40x40"));
	free(description);

	assert_ok(starspec_assign("x = -3 + cos(index(0)) + sin(index(1) + index(2))", args, options));
	assert_ok(starspec_chain_submit(recording.chain, options));
	value_t *ones = new_values(COUNT);
	for (size_t i = 0; i < COUNT; i++)
		ones[i] = 1;
	assert_values(x, ones, 1e-15);
	free(ones);
	assert_ok(starspec_chain_destroy(recording.chain));
	destroy_samples();
}

/* The work area is as large as these few lines, so no second core must take one of its own. */
static void few_long_lines_stay_together(void **state)
{
	(void)state;
	struct sequence sequence = {0};
	struct step step = {.kind = STEP_OPERATOR, .shape = {1000000, 8, 1, 1, 1, 1, 1, 1}};
	struct access x;
	uint32_t value;
	void *prepared;
	size_t work_bytes;
	assert_ok(sequence_add_temporary(&sequence, SLOT_DATA, STARSPEC_F64, step.shape, &x));
	assert_ok(add_access_node(&step, NODE_LOAD, &x, &value));
	assert_ok(add_operator_node(&step, (struct node){.op = NODE_SOLVE, .type = x.type}, &x));
	assert_ok(cpu_operator_runner.prepare(&step, sequence.slots, &prepared, &work_bytes));
	assert_true(cpu_operator_runner.portions(prepared) * work_bytes < 3 * access_bytes(&x));
	cpu_operator_runner.release(prepared);
	step_free(&step);
	sequence_free(&sequence);
}

static void bad_arguments_change_nothing(void **state)
{
	(void)state;
	starspec_array_t x = sample(STARSPEC_F64, SHAPE(2, 2), VALUES(1, 2, 3, 4)), one = constant(1);
	starspec_array_t three = sample(STARSPEC_F64, SHAPE(1, 3), NULL), z = sample(STARSPEC_C64, SHAPE(2), NULL);
	assert_refused(starspec_tridiagonal_solve(x, NULL, one, one, x, NULL, NULL), EINVAL, "lower");
	assert_refused(starspec_tridiagonal_solve(x, one, three, one, x, NULL, NULL), EINVAL, "diagonal has shape 1x3");
	assert_refused(starspec_tridiagonal_solve(x, one, one, z, x, NULL, NULL), EINVAL, "upper is c64, but x is f64");
	assert_refused(starspec_tridiagonal_solve(one, one, one, one, x, NULL, NULL), EINVAL, "rhs has shape 2x2");
	assert_refused(starspec_tridiagonal_solve(sample(STARSPEC_I64, SHAPE(2), NULL), one, one, one, one, NULL, NULL),
		       EINVAL, "x is i64");
	assert_refused(
		starspec_tridiagonal_solve(x, one, one, one, x, &(struct starspec_tridiagonal_spec){.axis = 2}, NULL),
		EINVAL, "spec.axis is 2");
	assert_refused(starspec_tridiagonal_solve(x, one, one, one, x,
						  &(struct starspec_tridiagonal_spec){.reserved = {1}}, NULL),
		       EINVAL, "reserved");
	expect_values("x", x, VALUES(1, 2, 3, 4));
	destroy_samples();
}

int main(void)
{
	const struct CMUnitTest tests[] = {ON_EACH_WORKER(random_systems),
					   ON_EACH_WORKER(lines_end_anywhere_in_a_chunk),
					   ON_EACH_WORKER(small_systems_by_hand),
					   ON_EACH_WORKER(pivots_may_have_any_size),
					   ON_EACH_WORKER(a_zero_pivot_names_its_line),
					   ON_EACH_WORKER(a_zero_pivot_fails_its_own_task_alone),
					   ON_EACH_WORKER(a_zero_pivot_does_not_hide_its_cause),
					   ON_EACH_WORKER(a_repeated_chain_reports_each_zero_pivot),
					   ON_EACH_WORKER(a_computed_diagonal_is_not_stored),
					   cmocka_unit_test(few_long_lines_stay_together),
					   cmocka_unit_test(bad_arguments_change_nothing)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
