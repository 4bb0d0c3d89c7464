#include "base/memory.h"

#include "base/error.h"

#include <string.h>

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size ? size : 1);
	if (!memory)
		error_set("out of host memory for %zu items of %zu bytes", count, size);
	return memory;
}

void *duplicate(const void *items, size_t count, size_t size)
{
	void *copy = allocate(count, size);
	if (copy && count && size)
		memcpy(copy, items, count * size);
	return copy;
}

int grow(void *list, size_t count, size_t size)
{
	/* The capacity is the count rounded up to a power of two, so it need not be stored. */
	if (count & (count - 1))
		return 0;
	void *items;
	memcpy(&items, list, sizeof items);
	size_t capacity = count ? 2 * count : 1;
	items = realloc(items, capacity * size);
	if (!items)
		return fail(ENOMEM, "out of host memory for %zu items of %zu bytes", capacity, size);
	memcpy(list, &items, sizeof items);
	return 0;
}
