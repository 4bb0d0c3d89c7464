/* Arrays and views that a test makes as it goes, and destroys all at once with destroy_samples(). */
#ifndef STARSPEC_TESTS_SAMPLES_H
#define STARSPEC_TESTS_SAMPLES_H

#include "tests/support.h"

#include <stdlib.h>

/* Two arguments: ndim and shape. */
#define SHAPE(...) (unsigned)(sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t)), ((const size_t[]){__VA_ARGS__})
#define VALUES(...) ((const value_t[]){__VA_ARGS__})

/* With no values, it holds a number that no test expects. */
starspec_array_t sample(enum starspec_type type, unsigned ndim, const size_t *shape, const value_t *values);
starspec_array_t sliced(starspec_array_t base, unsigned axis, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t step);
starspec_array_t permuted(starspec_array_t base, const unsigned *order);
/* Adds an array that was made elsewhere. */
starspec_array_t owned(starspec_array_t array);
void destroy_samples(void);

/* Zeroed. The caller frees them. */
value_t *new_values(size_t count);
/* Fails the test, and names the first wrong element, unless the array holds exactly these values. */
void expect_values(const char *what, starspec_array_t array, const value_t *expected);

#endif
