/* The application's access to tiles in host memory. */
#ifndef STARSPEC_ARRAY_HOLD_H
#define STARSPEC_ARRAY_HOLD_H

#include "array/array.h"

/* Blocks until the array's tiles are in host memory. A failure's mark on data to be read is returned instead. */
int array_acquire(struct starspec_array *array, enum starpu_data_access_mode mode);
void array_release(struct starspec_array *array);
/* Whether the host has room for an acquire or a transfer of the array, which then counts. idle: no task is unfinished.
 */
int array_reserve(const struct starspec_array *array, enum starpu_data_access_mode mode, bool at_once, bool idle);
/* Brings registered memory up to date, whatever its marks. */
int array_flush(struct starspec_array *array);
/* Copies from or to packed host memory, one tile at a time. */
int array_transfer(const struct starspec_array *array, void *packed, enum starpu_data_access_mode mode);
/* The refusal that such a copy would meet before it starts, if any. */
int array_check_transfer(const struct starspec_array *array, enum starpu_data_access_mode mode);
/* After several copies have written all of the array, on every rank: clears the marks of the tiles that it covers. */
int array_unmark(const struct starspec_array *array);

/* For shutdown. */
void holds_release_all(void);

#endif
