/* Whether two layouts in one buffer share a byte. */
#ifndef STARSPEC_BASE_OVERLAP_H
#define STARSPEC_BASE_OVERLAP_H

#include "base/layout.h"

/* False is certain. True is exact too, unless the strides are so tangled that the search gives up. */
bool layouts_overlap(const struct layout *a, size_t a_element_size, const struct layout *b, size_t b_element_size);

#endif
