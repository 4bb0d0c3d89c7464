/* A layout inside a packed array, restated in that array's own indices. */
#ifndef STARSPEC_BASE_AFFINE_H
#define STARSPEC_BASE_AFFINE_H

#include "base/layout.h"

/* Coordinate 0 is the byte within an element; coordinate 1 + d is the array's axis d. */
enum { COORDINATES = DIMS + 1 };

/* Element i of the layout has the coordinates origin + sum of i[d] * step[d]. */
struct affine {
	ptrdiff_t origin[COORDINATES];
	ptrdiff_t step[DIMS][COORDINATES];
};

/* False if the layout leaves the array, or runs off the end of one row into the next. It must not be empty. */
bool affine_from_layout(const struct layout *layout, size_t element_size, const size_t array_shape[DIMS],
			size_t array_element_size, struct affine *affine);

/* Rewrites a layout given over the packed form of `actual` as one over `actual` itself. False as above. */
bool layout_translate(struct layout *layout, size_t element_size, const struct layout *actual,
		      size_t actual_element_size);

#endif
