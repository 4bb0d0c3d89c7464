/* Host allocation that sets the error message when it fails. Release with free(). */
#ifndef STARSPEC_BASE_MEMORY_H
#define STARSPEC_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

/* Zeroed. NULL means failure, even for a count of 0; the caller then returns -ENOMEM. */
void *allocate(size_t count, size_t size);
void *duplicate(const void *items, size_t count, size_t size);
/* Makes *(T **)list, which holds count items and came from this function or is NULL, hold one more. */
int grow(void *list, size_t count, size_t size);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
	return a > b ? a : b;
}

static inline size_t divide_up(size_t value, size_t divisor)
{
	return value / divisor + (value % divisor != 0);
}

static inline size_t round_up(size_t value, size_t multiple)
{
	return divide_up(value, multiple) * multiple;
}

#endif
