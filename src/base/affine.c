#include "base/affine.h"

static bool coordinates_of(ptrdiff_t position, const ptrdiff_t extent[COORDINATES], ptrdiff_t result[COORDINATES])
{
	if (position < 0)
		return false;
	for (unsigned c = 0; c < COORDINATES; c++) {
		result[c] = position % extent[c];
		position /= extent[c];
	}
	return position == 0;
}

/* With wide elements, a layout's element covers several of the array's along its first axis of extent > 1. */
static bool stays_inside(const struct affine *affine, const size_t shape[DIMS], size_t element_size,
			 const ptrdiff_t extent[COORDINATES])
{
	ptrdiff_t covered = (ptrdiff_t)element_size;
	for (unsigned c = 0; c < COORDINATES; c++) {
		ptrdiff_t own = covered < extent[c] ? covered : extent[c];
		ptrdiff_t least = affine->origin[c];
		ptrdiff_t most = affine->origin[c] + own - 1;
		if (covered % own)
			return false;
		covered /= own;
		for (unsigned d = 0; d < DIMS; d++) {
			ptrdiff_t reach = ((ptrdiff_t)shape[d] - 1) * affine->step[d][c];
			*(reach < 0 ? &least : &most) += reach;
		}
		if (least < 0 || most >= extent[c] || (c && extent[c] > 1 && covered > 1))
			return false;
	}
	return true;
}

bool affine_from_layout(const struct layout *layout, size_t element_size, const size_t array_shape[DIMS],
			size_t array_element_size, struct affine *affine)
{
	ptrdiff_t extent[COORDINATES] = {(ptrdiff_t)array_element_size};
	for (unsigned d = 0; d < DIMS; d++)
		extent[1 + d] = (ptrdiff_t)array_shape[d];
	if (!shape_count(array_shape) || !coordinates_of(layout->offset, extent, affine->origin))
		return false;
	for (unsigned d = 0; d < DIMS; d++) {
		if (!coordinates_of(layout->offset + layout->stride[d], extent, affine->step[d]))
			return false;
		for (unsigned c = 0; c < COORDINATES; c++)
			affine->step[d][c] -= affine->origin[c];
	}
	return stays_inside(affine, layout->shape, element_size, extent);
}

/* Axes with no padding between them are one axis, which a reshaped view may cross freely. */
static struct layout merge_unpadded_axes(const struct layout *actual, size_t *element_size)
{
	struct layout merged = {.offset = actual->offset, .shape = {*element_size, 1, 1, 1, 1, 1, 1, 1}, .stride = {1}};
	unsigned last = 0;
	bool bytes_have_own_axis = actual->shape[DIMS - 1] == 1;
	if (!bytes_have_own_axis)
		return *actual;
	*element_size = 1;
	for (unsigned d = 0; d < DIMS - 1; d++) {
		if (actual->shape[d] == 1)
			continue;
		if (actual->stride[d] != merged.stride[last] * (ptrdiff_t)merged.shape[last])
			merged.stride[++last] = actual->stride[d];
		merged.shape[last] *= actual->shape[d];
	}
	return merged;
}

static ptrdiff_t position_of(const ptrdiff_t coordinates[COORDINATES], const struct layout *actual)
{
	ptrdiff_t position = coordinates[0];
	for (unsigned d = 0; d < DIMS; d++)
		position += coordinates[1 + d] * actual->stride[d];
	return position;
}

bool layout_translate(struct layout *layout, size_t element_size, const struct layout *actual,
		      size_t actual_element_size)
{
	struct layout merged = merge_unpadded_axes(actual, &actual_element_size);
	struct affine affine;
	if (!affine_from_layout(layout, element_size, merged.shape, actual_element_size, &affine))
		return false;
	layout->offset = merged.offset + position_of(affine.origin, &merged);
	for (unsigned d = 0; d < DIMS; d++)
		layout->stride[d] = position_of(affine.step[d], &merged);
	return true;
}
