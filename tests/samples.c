#include "tests/samples.h"

static starspec_array_t samples[256];
static size_t sample_count;

starspec_array_t owned(starspec_array_t array)
{
	assert_true(sample_count < sizeof samples / sizeof samples[0]);
	return samples[sample_count++] = array;
}

void destroy_samples(void)
{
	while (sample_count)
		assert_ok(starspec_array_destroy(samples[--sample_count]));
}

value_t *new_values(size_t count)
{
	value_t *values = calloc(count + 1, sizeof *values);
	if (!values)
		abort();
	return values;
}

starspec_array_t sample(enum starspec_type type, unsigned ndim, const size_t *shape, const value_t *values)
{
	starspec_array_t array = owned(array_of(type, ndim, shape, values));
	if (values)
		return array;
	const size_t count = element_count(array);
	value_t *unexpected = new_values(count);
	for (size_t i = 0; i < count; i++)
		unexpected[i] = -7777;
	write_values(array, unexpected);
	free(unexpected);
	return array;
}

starspec_array_t sliced(starspec_array_t base, unsigned axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step)
{
	starspec_array_t view;
	assert_ok(starspec_array_slice(&view, base, axis, start, stop, step));
	return owned(view);
}

starspec_array_t permuted(starspec_array_t base, const unsigned *order)
{
	starspec_array_t view;
	assert_ok(starspec_array_permute(&view, base, order));
	return owned(view);
}

void expect_values(const char *what, starspec_array_t array, const value_t *expected)
{
	value_t *found = read_values(array);
	for (size_t i = 0, count = element_count(array); i < count; i++)
		if (found[i] != expected[i])
			fail_msg("%s: element %zu is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", what, i, creall(found[i]),
				 cimagl(found[i]), creall(expected[i]), cimagl(expected[i]));
	free(found);
}
