#include "base/layout.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t shape_count(const size_t shape[DIMS])
{
	size_t count = 1;
	for (unsigned d = 0; d < DIMS; d++)
		count *= shape[d];
	return count;
}

bool shape_equal(const size_t a[DIMS], const size_t b[DIMS])
{
	return !memcmp(a, b, DIMS * sizeof *a);
}

bool shape_next(const size_t shape[DIMS], size_t index[DIMS])
{
	for (unsigned d = 0; d < DIMS; d++) {
		if (++index[d] < shape[d])
			return true;
		index[d] = 0;
	}
	return false;
}

void box_include(struct box *box, const size_t index[DIMS])
{
	for (unsigned d = 0; d < DIMS; d++) {
		const size_t start = box->shape[d] ? min_size(box->start[d], index[d]) : index[d];
		box->shape[d] = max_size(box->start[d] + box->shape[d], index[d] + 1) - start;
		box->start[d] = start;
	}
}

struct shape_name shape_name(const size_t shape[DIMS])
{
	struct shape_name name = {""};
	unsigned ndim = DIMS;
	while (ndim > 1 && shape[ndim - 1] == 1)
		ndim--;
	for (unsigned d = 0; d < ndim; d++) {
		size_t used = strlen(name.text);
		(void)snprintf(name.text + used, sizeof name.text - used, "%s%zu", d ? "x" : "", shape[d]);
	}
	return name;
}

struct layout layout_packed(const size_t shape[DIMS], size_t element_size)
{
	struct layout layout = {0};
	size_t stride = element_size;
	for (unsigned d = 0; d < DIMS; d++) {
		layout.shape[d] = shape[d];
		layout.stride[d] = shape[d] == 1 ? 0 : (ptrdiff_t)stride;
		stride *= shape[d];
	}
	return layout;
}

bool layout_is_packed(const struct layout *layout, size_t element_size)
{
	struct layout packed = layout_packed(layout->shape, element_size);
	packed.offset = layout->offset;
	return layout_equal(layout, &packed);
}

bool layout_equal(const struct layout *a, const struct layout *b)
{
	return !memcmp(a, b, sizeof *a);
}

void layout_normalize(struct layout *layout)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (layout->shape[d] == 1)
			layout->stride[d] = 0;
}

void layout_narrow(struct layout *layout, unsigned axis, size_t start, size_t count)
{
	layout->offset += (ptrdiff_t)start * layout->stride[axis];
	layout->shape[axis] = count;
	layout_normalize(layout);
}

static bool append_along(struct layout *layout, const struct layout *next, unsigned axis)
{
	struct layout joined = *layout;
	joined.shape[axis] += next->shape[axis];
	if (layout->shape[axis] == 1)
		joined.stride[axis] = next->offset - layout->offset;
	struct layout tail = joined;
	layout_narrow(&tail, axis, layout->shape[axis], next->shape[axis]);
	if (!joined.stride[axis] || !layout_equal(&tail, next))
		return false;
	*layout = joined;
	return true;
}

void layout_narrow_to_box(struct layout *layout, const struct box *box)
{
	layout->offset = layout_position(layout, box->start);
	memcpy(layout->shape, box->shape, sizeof layout->shape);
	layout_normalize(layout);
}

bool layout_append(struct layout *layout, const struct layout *next)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (append_along(layout, next, d))
			return true;
	return false;
}

ptrdiff_t layout_position(const struct layout *layout, const size_t index[DIMS])
{
	ptrdiff_t position = layout->offset;
	for (unsigned d = 0; d < DIMS; d++)
		position += (ptrdiff_t)index[d] * layout->stride[d];
	return position;
}

void layout_span(const struct layout *layout, size_t element_size, ptrdiff_t *first, ptrdiff_t *end)
{
	*first = layout->offset;
	*end = layout->offset + (ptrdiff_t)element_size;
	for (unsigned d = 0; d < DIMS; d++) {
		ptrdiff_t reach = ((ptrdiff_t)layout->shape[d] - 1) * layout->stride[d];
		*(reach < 0 ? first : end) += reach;
	}
}

static size_t rank_of_axis(const struct layout *layout, unsigned axis)
{
	return layout->shape[axis] == 1 ? SIZE_MAX : (size_t)labs(layout->stride[axis]);
}

unsigned layout_order(const struct layout *layout, unsigned order[DIMS])
{
	unsigned count = 0;
	for (unsigned d = 0; d < DIMS; d++) {
		unsigned place = d;
		for (; place && rank_of_axis(layout, order[place - 1]) > rank_of_axis(layout, d); place--)
			order[place] = order[place - 1];
		order[place] = d;
		count += layout->shape[d] != 1;
	}
	return count;
}

bool layout_is_dense(const struct layout *layout, size_t element_size)
{
	unsigned order[DIMS];
	unsigned count = layout_order(layout, order);
	size_t expected = element_size;
	for (unsigned i = 0; i < count; i++) {
		if ((size_t)labs(layout->stride[order[i]]) != expected)
			return false;
		expected *= layout->shape[order[i]];
	}
	return true;
}

size_t layout_take_run(struct layout *layout, size_t element_size)
{
	size_t run_bytes = element_size;
	for (unsigned d = 0; d < DIMS; d++)
		if (layout->stride[d] == (ptrdiff_t)run_bytes) {
			run_bytes *= layout->shape[d];
			layout_narrow(layout, d, 0, 1);
		}
	return run_bytes;
}

void layout_copy(void *to, const struct layout *to_layout, const void *from, const struct layout *from_layout,
		 size_t element_size)
{
	size_t runs[DIMS];
	size_t index[DIMS] = {0};
	size_t run_bytes = element_size;
	memcpy(runs, to_layout->shape, sizeof runs);
	if (!shape_count(runs))
		return;
	for (unsigned d = 0; d < DIMS; d++)
		if (to_layout->stride[d] == (ptrdiff_t)run_bytes && from_layout->stride[d] == (ptrdiff_t)run_bytes) {
			run_bytes *= runs[d];
			runs[d] = 1;
		}
	do
		memmove((char *)to + layout_position(to_layout, index),
			(const char *)from + layout_position(from_layout, index), run_bytes);
	while (shape_next(runs, index));
}
