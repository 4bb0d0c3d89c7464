/* Statements, locals, stencils, gathers and reductions on arrays small enough to work out by hand; and bad input. */
#include "tests/samples.h"

#include <string.h>

struct example {
	const char *text, *output;
	value_t expected[6];
};

enum { MAX_NAMES = 24 };

static void bind_names(struct starspec_arg args[MAX_NAMES])
{
	starspec_array_t u = sample(STARSPEC_F64, SHAPE(5), VALUES(1, 2, 4, 8, 16));
	starspec_array_t q = sample(STARSPEC_F64, SHAPE(2, 2), VALUES(1, 2, 3, 4));
	const struct starspec_arg list[MAX_NAMES] = {
		{.name = "u", .array = u},
		{.name = "inner", .array = sliced(u, 0, 1, 4, 1)},
		{.name = "head", .array = sliced(u, 0, 0, 3, 1)},
		{.name = "middle", .array = sliced(u, 0, 2, 3, 1)},
		{.name = "last", .array = sliced(u, 0, 4, 5, 1)},
		{.name = "back", .array = sliced(u, 0, 4, -1, -1)},
		{.name = "none", .array = sliced(u, 0, 2, 2, 1)},
		{.name = "q", .array = q},
		{.name = "qt", .array = permuted(q, (unsigned[]){1, 0})},
		{.name = "v", .array = sample(STARSPEC_F64, SHAPE(5), VALUES(5, 4, 3, 2, 1))},
		{.name = "m", .array = sample(STARSPEC_F64, SHAPE(3, 2), VALUES(1, 2, 3, 4, 5, 6))},
		{.name = "col", .array = sample(STARSPEC_F64, SHAPE(3), VALUES(10, 20, 30))},
		{.name = "row", .array = sample(STARSPEC_F64, SHAPE(1, 2), VALUES(100, 200))},
		{.name = "r", .array = sample(STARSPEC_F64, 0, NULL, VALUES(7))},
		{.name = "z", .array = sample(STARSPEC_C64, SHAPE(2), VALUES(1 + 2 * I, 3 - I))},
		{.name = "k", .array = sample(STARSPEC_I32, SHAPE(5), VALUES(4, 0, 7, -1, 2))},
		{.name = "a", .value = 2},
		{.name = "tan", .value = 3},
	};
	memcpy(args, list, sizeof list);
}

static starspec_array_t array_named(const struct starspec_arg *args, const char *name)
{
	while (strcmp(args->name, name) != 0)
		args++;
	return args->array;
}

static void check_examples(void **state, const struct example *examples)
{
	const struct starspec_options *options = options_of(state);
	for (const struct example *example = examples; example->text; example++) {
		struct starspec_arg args[MAX_NAMES];
		bind_names(args);
		if (starspec_assign(example->text, args, options) || starspec_wait())
			fail_msg("%s: %s", example->text, starspec_last_error());
		expect_values(example->text, array_named(args, example->output), example->expected);
		destroy_samples();
	}
}

static void reductions_with_axes(void **state)
{
	check_examples(
		state,
		(const struct example[]){
			{"m -= mean(m, 1)", "m", {-1.5, -1.5, -1.5, 1.5, 1.5, 1.5}},
			{"m = sum(m, 0)", "m", {6, 6, 6, 15, 15, 15}},
			{"m = max(m, 1, 0) - min(m, 3 - 2)", "m", {5, 4, 3, 5, 4, 3}},
			{"t = sum(m, 0); r = max(t*row)", "r", {3000}},
			{"t = sum(m, 1); m = 21*t/sum(m)", "m", {5, 7, 9, 5, 7, 9}},
			{"v = sum(u, 1)", "v", {1, 2, 4, 8, 16}},
			{"m = mean(index(0), 0) + argmax(-abs(index(0) - 1), 0)", "m", {2, 2, 2, 2, 2, 2}},
			{"row = mean(m)", "row", {2, 5}},
			{"v = u - 5*mean(u)", "v", {-30, -29, -27, -23, -15}},
			{"z = mean(z)", "z", {2 + 0.5 * I, 2 + 0.5 * I}},
			{"r = isnan(mean(none)) + norm(none)", "r", {1}},
			{"r = norm(2*(u > 1))", "r", {4}},
			{"r = argmax(m) + 10*argmin(back) + 100*argmax(k)", "r", {245}},
			{"r = argmax(qt == 2) + 10*argmax(u > 3)", "r", {22}},
			{"row = argmin(abs(m - 2.9))", "row", {2, 0}},
			{"m = argmax(sin(m), 1)", "m", {0, 0, 0, 0, 0, 0}},
			{"col = take(m, 1, argmax(cos(m), 1))", "col", {1, 5, 6}},
			{"t = 2*index(0) + 0*col; col = t < 3 ? sum(take(m, 0, floor(t)), 1) : -1", "col", {5, 9, -1}},
			{"v = cumsum(u, 0) - cumsum(index(0), 0)", "v", {1, 2, 4, 9, 21}},
			{"m = cumsum(cumsum(m, 0), 1)", "m", {1, 3, 6, 5, 12, 21}},
			{"u = cumsum(back, 0)", "u", {16, 24, 28, 30, 31}},
			{"col = bincount(k % 3)", "col", {1, 2, 2}},
			{"col = bincount(k % 3, u)/bincount(k % 3)", "col", {2, 2.5, 12}},
			{"s = freq(0, 3)**2 + freq(1, 2)**2; col = bincount(round(sqrt(s)), m)", "col", {1, 20, 0}},
			{"col = bincount(floor(2*m/max(m)), 21*m/sum(m))", "col", {3, 12, 6}},
			{"col = a > 5 ? bincount(k) : 1", "col", {1, 1, 1}},
			{"v = floor(2**-index(0)) + 10*ceil(2**-index(0))", "v", {11, 10, 10, 10, 10}},
			{"k = round(6*2**-index(0)); v = k + take(u, 0, floor(2**-index(0)))", "v", {8, 4, 3, 2, 1}},
			{"col = 1 + bincount(floor(none))", "col", {1, 1, 1}},
			{"k %= 3; k //= 2", "k", {0, 0, 0, 1, 1}},
			{"mean = 2; norm = mean*u; v = norm + mean(mean)", "v", {4, 6, 10, 18, 34}},
			{0}});
}

static void layout_of_the_text(void **state)
{
	check_examples(
		state,
		(const struct example[]){
			{"v = u + a", "v", {3, 4, 6, 10, 18}},
			{"\xEF\xBB\xBF# caf\xC3\xA9; v = 0\r\n\r\n\tv\t= u + a;;  \r\n    ", "v", {3, 4, 6, 10, 18}},
			{"v =\n u + # more\n\n a", "v", {3, 4, 6, 10, 18}},
			{"t = (u\n + a\n)\rv = t", "v", {3, 4, 6, 10, 18}},
			{"", "v", {5, 4, 3, 2, 1}},
			{"pi = 1; I = u; v = tan + tan(0)*pi + I", "v", {4, 5, 7, 11, 19}},
			{0}});
}

static void assignment_and_broadcasting(void **state)
{
	check_examples(state,
		       (const struct example[]){{"v += u; v *= a + 1; v -= 2; v /= 4", "v", {4, 4, 4.75, 7, 12.25}},
						{"m = col + row + r", "m", {117, 127, 137, 217, 227, 237}},
						{"col *= 2; r = 1; m = col + r", "m", {21, 41, 61, 21, 41, 61}},
						{"k = (u - 5)/2", "k", {-2, -1, 0, 1, 5}},
						{"k = sqrt(u - 2)*(u - 8)*1e30", "k", {0, 0, INT32_MIN, 0, INT32_MAX}},
						{"z = a", "z", {2, 2}},
						{"inner = index(0) + extent(0)", "u", {1, 3, 4, 5, 16}},
						{"none = 3; none += none[1]", "u", {1, 2, 4, 8, 16}},
						{0}});
}

static void locals(void **state)
{
	check_examples(state,
		       (const struct example[]){
			       {"t = u; u = v; v = t", "v", {1, 2, 4, 8, 16}},
			       {"t = a; v = t[1] + u", "v", {3, 4, 6, 10, 18}},
			       {"t = col; t += row; t = t + t; m = t", "m", {220, 240, 260, 420, 440, 460}},
			       {"t = u*u; middle = 0; v = t + u", "v", {2, 6, 16, 72, 272}},
			       {"k2 = freq(0, 3)**2 + 10*freq(1, 2); m *= k2", "m", {0, 2, 3, -40, -45, -54}},
			       {"i = index(0)*extent(0); col = i; s = sum(col); v = i + s", "v", {9, 14, 19, 24, 29}},
			       {"t = col*index(1); col = 0; m = t", "m", {0, 0, 0, 10, 20, 30}},
			       {"i = index(0); d = i[1] - i; v = d", "v", {1, 1, 1, 1, -4}},
			       {"t = take(u, 0, index(1)); u = 0; row = t", "row", {1, 2}},
			       {0}});
}

static void stencils_and_overlap(void **state)
{
	check_examples(state, (const struct example[]){
				      {"v = u[1] - u[-1]", "v", {-14, 3, 6, 12, -7}},
				      {"u = u[-2*3]", "u", {16, 1, 2, 4, 8}},
				      {"m = m[1, 1] + col[0, 1] + row[1]", "m", {115, 126, 134, 212, 223, 231}},
				      {"t = u*v; s = t[1]; v = s[1]", "v", {12, 16, 16, 5, 8}},
				      {"col = inner[1]", "col", {4, 8, 2}},
				      {"inner = ghost(inner, 1) - ghost(inner, -1)", "u", {1, 3, 6, 12, 16}},
				      {"r = ghost(middle, 2) + ghost(middle, -1)", "r", {18}},
				      {"inner = head", "u", {1, 1, 2, 4, 16}},
				      {"u = back", "u", {16, 8, 4, 2, 1}},
				      {"u -= middle", "u", {-3, -2, 0, 4, 12}},
				      {"q = qt", "q", {1, 3, 2, 4}},
				      {"last = middle", "u", {1, 2, 4, 8, 4}},
				      {0}});
}

static void gathers(void **state)
{
	check_examples(state,
		       (const struct example[]){
			       {"u = take(u, 0, 4 - index(0))", "u", {16, 8, 4, 2, 1}},
			       {"col = take(m, 1, index(0) == 1)", "col", {1, 5, 3}},
			       {"m = take(u*v, 0, index(0) + a*index(1))", "m", {5, 8, 12, 12, 16, 16}},
			       {"v = k >= 0 && k < 5 ? take(u, 0, k) : -1", "v", {16, 1, -1, -1, 4}},
			       {"v = k < 0 || k > 4 || take(u, 0, k) > 3", "v", {1, 0, 1, 1, 1}},
			       {"p = v*0.75; i = floor(p); v = (1 - p + i)*take(u, 0, i) + (p - i)*take(u, 0, i + 1)",
				"v",
				{14, 8, 5, 3, 1.75}},
			       {0}});
}

static void reductions(void **state)
{
	check_examples(state,
		       (const struct example[]){{"r += sum(m)", "r", {28}},
						{"col = sum(m)", "col", {5, 7, 9}},
						{"row = max(m) - min(m*m)/extent(0)*3", "row", {2, -10}},
						{"r = sum((m - sum(m)/6)**2)", "r", {17.5}},
						{"r = sum(col*m)/sum(col) * 3 + sum(u*index(0))", "r", {121}},
						{"s = sum(z*conj(z[1])); z /= s", "z", {0.5 + I, 1.5 - 0.5 * I}},
						{"r = sum(k*0 + 2000000000) + sum(u > 3)", "r", {10000000003}},
						{"top = max(k); r = min(k == top ? index(0) : extent(0))", "r", {2}},
						{"middle = sum(u)", "u", {1, 2, 31, 8, 16}},
						{"s = sum(u); u = 0; v = s", "v", {31, 31, 31, 31, 31}},
						{"v = sum(u)", "v", {1, 2, 4, 8, 16}},
						{"row = sum(none*row) + 1", "row", {1, 1}},
						{0}});
}

static void a_bad_index_fails_the_task(void **state)
{
	static const char *const texts[] = {"v = take(u, 0, k)", "v = take(u, 0, index(0)/a)",
					    "r = sum(take(u, 0, k*100000000))"};
	const struct starspec_options *options = options_of(state);
	for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
		struct starspec_arg args[MAX_NAMES];
		bind_names(args);
		assert_ok(starspec_assign(texts[i], args, options));
		assert_true(starspec_wait() < 0);
		assert_non_null(strstr(starspec_last_error(), "range"));
		destroy_samples();
	}
}

static void expect_refusal(const char *text, const struct starspec_arg *args, int status, const char *message)
{
	if (starspec_assign(text, args, NULL) != status || !strstr(starspec_last_error(), message))
		fail_msg("%.80s: expected \"%s\", and the last error is \"%s\"", text, message, starspec_last_error());
}

/* A program may have bound any of these names before it was a function's. */
static void a_functions_name_may_be_an_arrays_or_a_scalars(void **state)
{
	(void)state;
	static const char *const names[] = {"mean",   "norm",	  "argmin", "argmax", "cumsum", "bincount", "uniform",
					    "normal", "sinh",	  "cosh",   "asin",   "acos",	"atan",	    "asinh",
					    "acosh",  "atanh",	  "expm1",  "log1p",  "log2",	"log10",    "erf",
					    "erfc",   "hypot",	  "ceil",   "round",  "trunc",	"sign",	    "copysign",
					    "isnan",  "isfinite", "j0",	    "j1"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		starspec_array_t u = sample(STARSPEC_F64, SHAPE(2), VALUES(1, 2));
		const struct starspec_arg array[] = {{.name = names[i], .array = u}, {0}};
		const struct starspec_arg scalar[] = {{.name = "u", .array = u}, {.name = names[i], .value = 3}, {0}};
		char text[64];
		(void)snprintf(text, sizeof text, "%s += 10*%s[1]", names[i], names[i]);
		assert_ok(starspec_assign(text, array, &on_cpu));
		(void)snprintf(text, sizeof text, "u *= %s", names[i]);
		assert_ok(starspec_assign(text, scalar, &on_cpu));
		expect_values(names[i], u, VALUES(63, 36));
		destroy_samples();
	}
}

static void errors_give_the_place_and_the_cause(void **state)
{
	(void)state;
	static const char *const errors[][2] = {
		{"u = 0\r\n\tv = u + speed", "line 2, column 10: unknown name 'speed'"},
		{"t += 1", "line 1, column 1: unknown name 't'"},
		{"v = sin", "column 5: unknown name 'sin'; the function needs arguments"},
		{"v = sinc(u)", "column 5: unknown function 'sinc'"},
		{"v = u(1)", "offsets go in square brackets"},
		{"v = u +", "column 8: expected a value, found the end of the text"},
		{"v = u\n+ 1", "line 2, column 1: expected a name to assign to, found '+'"},
		{"v\n", "expected '=', '+=', '-=', '*=', '/=', '//=' or '%=', found the end of the line"},
		{"v[1] = u", "bind a view"},
		{"v = u v", "column 7: expected an operator or the end of the statement, found 'v'"},
		{"v = u)", "found ')'"},
		{"v = (u\nr = 1", "line 2, column 1: expected ')' for the '(' at line 1, column 5, found 'r'"},
		{"v = u[1", "expected ']'"},
		{"v = u ? 1", "expected ':' for the '?'"},
		{"v = 0 < u < 3", "column 11: comparisons do not chain"},
		{"v = u^2", "column 6: '^' is not an operator; a power is written **"},
		{"v = u & 1", "'&' is not part of the language"},
		{"v = 2\xC3\x97u", "column 6: the byte 0xC3 is not printable ASCII"},
		{"v = 2u", "column 5: '2u' is not a number"},
		{"v = 1.2.3", "'1.2.3' is not a number"},
		{"v = 1e+", "'1e' is not a number"},
		{"v = 1e99999999999999999999", "too large for a double"},
		{"a = 1", "column 1: 'a' is bound to a scalar and cannot be assigned"},
		{"v = a[1]", "'a' is a scalar"},
		{"v = I*u", "column 3: a complex value cannot be assigned to the f64 array 'v'"},
		{"z = z < 1", "column 7: complex values have no order"},
		{"z = floor(z)", "'floor' takes real values"},
		{"z = fmin(z, 1)", "'fmin' takes real values"},
		{"r = max(z)", "'max' takes real values"},
		{"v = u + m", "column 7: the shapes 5 and 3x2 do not broadcast: they differ on axis 0"},
		{"v = col", "a value of shape 3 does not fit 'v', of shape 5, on axis 0"},
		{"col = m", "on axis 1; reduce it"},
		{"r = sum(u) + index(0)", "reduce it"},
		{"r = (sum(u) + sum(col))/extent(0)", "axis 0 has no single extent"},
		{"r = min(none)", "column 5: min of no elements"},
		{"v = max(u, 0.5)", "fmin and fmax compare two values"},
		{"r = sum()", "'sum' takes a value, and then any axes"},
		{"r = sum(m, 1, 1)", "lists axis 1 twice"},
		{"r = mean(m, 8)", "must be an integer constant from 0 to 7"},
		{"r = argmax(z)", "'argmax' takes real values"},
		{"r = argmin(none)", "of no elements"},
		{"z = erf(z)", "'erf' takes real values"},
		{"z = z % 2", "'%' takes real values"},
		{"v = cumsum(u)", "a value and an axis"},
		{"v = uniform(1)", "a seed and a step"},
		{"v = normal(I, 1)", "'normal' takes real values"},
		{"t = bincount(k)", "needs an array of one dimension on the left side"},
		{"m = bincount(k)", "needs an array of one dimension on the left side"},
		{"v = bincount(u)", "the index of 'bincount' must be an integer"},
		{"v = bincount(k, col)", "do not broadcast"},
		{"v = min(u, v)", "fmin and fmax compare two values"},
		{"v = freq(0)", "'freq' takes 2 arguments"},
		{"v = freq(0, 0)", "at least 1"},
		{"v = index(8)", "the axis of 'index' must be an integer constant from 0 to 7"},
		{"v = extent(a)", "the axis of 'extent' must be an integer constant"},
		{"v = u[a]", "the offset on axis 0 must be an integer constant"},
		{"v = u[]", "expected 1 to 8 offsets"},
		{"v = u[0,0,0,0,0,0,0,0,0,0]", "too many offsets"},
		{"col = ghost(inner, -2)",
		 "ghost offset -2 on axis 0 is out of bounds: 'inner' has 1 ghost cells before it"},
		{"col = ghost(inner, 0, 1)", "on axis 1 is out of bounds"},
		{"t = inner; col = ghost(t, 1)", "must be the name of a bound array"},
		{"v = take(u, 0, v)", "the index of 'take' must be an integer"},
		{"v = take(none, 0, k)", "which is empty"},
	};
	struct starspec_arg args[MAX_NAMES];
	bind_names(args);
	for (size_t i = 0; i < sizeof errors / sizeof errors[0]; i++)
		expect_refusal(errors[i][0], args, -EINVAL, errors[i][1]);
	expect_values("after the refusals", array_named(args, "u"), VALUES(1, 2, 4, 8, 16));

	expect_refusal("t = 1", (struct starspec_arg[]){{.name = "a"}, {.name = "a"}, {0}}, -EINVAL,
		       "'a' is bound twice");
	expect_refusal("t = 1", (struct starspec_arg[]){{.name = "2 a"}, {0}}, -EINVAL, "'2 a' cannot be a name");
	destroy_samples();
}

static void the_text_may_fill_its_limit(void **state)
{
	enum { LIMIT = 64 << 10, TERMS = LIMIT / 2 - 1 };
	static char text[LIMIT + 2];
	struct starspec_arg args[MAX_NAMES];
	(void)state;
	bind_names(args);
	for (size_t i = 0; i < LIMIT; i++)
		text[i] = i % 2 ? '+' : 'u';
	text[1] = '=';
	text[LIMIT - 1] = ' ';
	assert_ok(starspec_assign(text, args, &on_cpu));
	expect_values("a long sum", array_named(args, "u"), VALUES(TERMS, 2 * TERMS, 4 * TERMS, 8 * TERMS, 16 * TERMS));
	text[LIMIT] = ' ';
	expect_refusal(text, args, -E2BIG, "65536 bytes");
	destroy_samples();
}

static void more_reads_and_scalars_than_a_pass_holds(void **state)
{
	enum { COUNT = 300 };
	static char names[COUNT][16], text[COUNT * 32] = "f = 0";
	static struct starspec_arg args[COUNT + 2];
	value_t values[COUNT] = {1}, expected[COUNT];
	(void)state;
	for (int i = 0; i < COUNT; i++) {
		(void)snprintf(names[i], sizeof names[i], "c%d", i);
		(void)snprintf(text + strlen(text), 32, "+c%d*f[-%d]", i, i);
		expected[i] = args[i].value = i * i;
		args[i].name = names[i];
	}
	args[COUNT] = (struct starspec_arg){.name = "f", .array = sample(STARSPEC_F64, SHAPE(COUNT), values)};
	assert_ok(starspec_assign(text, args, &on_cpu));
	expect_values("the response to an impulse", args[COUNT].array, expected);
	destroy_samples();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EACH_WORKER(layout_of_the_text),
		ON_EACH_WORKER(reductions_with_axes),
		ON_EACH_WORKER(assignment_and_broadcasting),
		ON_EACH_WORKER(locals),
		ON_EACH_WORKER(stencils_and_overlap),
		ON_EACH_WORKER(gathers),
		ON_EACH_WORKER(reductions),
		ON_EACH_WORKER(a_bad_index_fails_the_task),
		cmocka_unit_test(a_functions_name_may_be_an_arrays_or_a_scalars),
		cmocka_unit_test(errors_give_the_place_and_the_cause),
		cmocka_unit_test(the_text_may_fill_its_limit),
		cmocka_unit_test(more_reads_and_scalars_than_a_pass_holds),
	};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
