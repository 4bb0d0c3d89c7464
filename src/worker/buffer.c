#include "worker/buffer.h"

#include "base/affine.h"
#include "base/error.h"
#include "worker/vector.h"

#define HAVE_NDIM_INTERFACE (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)

enum { GPU_ALIGNMENT = 16, HAS_NARROW_EXTENTS = sizeof(NDIM_EXTENT) < sizeof(uint64_t) };

static void start(struct buffer *buffer, uintptr_t pointer, size_t element_size)
{
	*buffer = (struct buffer){.data = (char *)pointer, // NOLINT(performance-no-int-to-ptr): StarPU's pointer type
				  .element_size = element_size,
				  .layout.shape = {1, 1, 1, 1, 1, 1, 1, 1}};
}

static void add_axis(struct buffer *buffer, size_t extent, size_t leading_dimension)
{
	buffer->layout.shape[buffer->ndim] = extent;
	buffer->layout.stride[buffer->ndim++] = extent == 1 ? 0 : (ptrdiff_t)(leading_dimension * buffer->element_size);
}

static int from_newer_interface(int id, const void *interface, struct buffer *buffer)
{
#if HAVE_NDIM_INTERFACE
	if (id == STARPU_TENSOR_INTERFACE_ID) {
		const struct starpu_tensor_interface *tensor = interface;
		start(buffer, tensor->ptr, tensor->elemsize);
		add_axis(buffer, tensor->nx, 1);
		add_axis(buffer, tensor->ny, tensor->ldy);
		add_axis(buffer, tensor->nz, tensor->ldz);
		add_axis(buffer, tensor->nt, tensor->ldt);
		return 0;
	}
	if (id == STARPU_NDIM_INTERFACE_ID) {
		const struct starpu_ndim_interface *array = interface;
		if (array->ndim > DIMS)
			return fail(EINVAL, "handle has %zu dimensions; the most is %d", array->ndim, DIMS);
		start(buffer, array->ptr, array->elemsize);
		for (size_t d = 0; d < array->ndim; d++)
			add_axis(buffer, array->nn[d], array->ldn[d]);
		return 0;
	}
#else
	(void)interface;
	(void)buffer;
#endif
	return fail(EINVAL, "handle has interface %d, not a variable, vector, matrix, block, tensor or ndim one", id);
}

static int from_interface(int id, const void *interface, struct buffer *buffer)
{
	if (id == STARPU_VARIABLE_INTERFACE_ID) {
		const struct starpu_variable_interface *variable = interface;
		start(buffer, variable->ptr, variable->elemsize);
	} else if (id == STARPU_VECTOR_INTERFACE_ID) {
		const struct starpu_vector_interface *vector = interface;
		start(buffer, vector->ptr, vector->elemsize);
		add_axis(buffer, vector->nx, 1);
	} else if (id == STARPU_MATRIX_INTERFACE_ID) {
		const struct starpu_matrix_interface *matrix = interface;
		start(buffer, matrix->ptr, matrix->elemsize);
		add_axis(buffer, matrix->nx, 1);
		add_axis(buffer, matrix->ny, matrix->ld);
	} else if (id == STARPU_BLOCK_INTERFACE_ID) {
		const struct starpu_block_interface *block = interface;
		start(buffer, block->ptr, block->elemsize);
		add_axis(buffer, block->nx, 1);
		add_axis(buffer, block->ny, block->ldy);
		add_axis(buffer, block->nz, block->ldz);
	} else {
		return from_newer_interface(id, interface, buffer);
	}
	return 0;
}

int buffer_from_task(struct starpu_task *task, void *const *interfaces, unsigned index, struct buffer *buffer)
{
	return from_interface(starpu_data_get_interface_id(STARPU_TASK_GET_HANDLE(task, index)), interfaces[index],
			      buffer);
}

int buffer_on_node(starpu_data_handle_t handle, unsigned node, struct buffer *buffer)
{
	return from_interface(starpu_data_get_interface_id(handle), starpu_data_get_interface_on_node(handle, node),
			      buffer);
}

size_t buffer_bytes(const struct buffer *buffer)
{
	return shape_count(buffer->layout.shape) * buffer->element_size;
}

bool buffer_is_packed(const struct buffer *buffer)
{
	/* A vector always is, and a task of a group has hundreds. */
	return buffer->ndim == 1 || layout_is_packed(&buffer->layout, buffer->element_size);
}

bool buffer_suits_gpu(const struct buffer *buffer)
{
	return (uintptr_t)buffer->data % GPU_ALIGNMENT == 0 && buffer_is_packed(buffer);
}

int buffer_follow_padding(const struct buffer *buffer, struct layout *layout, enum starspec_type type)
{
	if (buffer_is_packed(buffer))
		return 0;
	bool possible = layout_translate(layout, type_size(type), &buffer->layout, buffer->element_size);
	for (unsigned d = 0; d < DIMS; d++)
		possible &= layout->stride[d] % (ptrdiff_t)type_size(type) == 0;
	if (possible)
		return 0;
	return fail(EINVAL, "a %s view of shape %s runs across the padding of a handle of %s with leading dimensions",
		    type_name(type), shape_name(layout->shape).text, shape_name(buffer->layout.shape).text);
}

int buffer_advance(struct buffer *buffer, size_t offset)
{
	struct layout element = {.offset = (ptrdiff_t)offset, .shape = {1, 1, 1, 1, 1, 1, 1, 1}};
	TRY(buffer_follow_padding(buffer, &element, STARSPEC_F32));
	buffer->data += element.offset;
	return 0;
}

int buffer_check_size(const struct buffer *buffer)
{
	double count = 1;
	double reach = 1;
	for (unsigned d = 0; d < DIMS; d++) {
		double extent = (double)buffer->layout.shape[d];
		count *= extent;
		reach += (extent - 1) * (double)buffer->layout.stride[d] / (double)buffer->element_size;
	}
	if (HAS_NARROW_EXTENTS && (count > UINT32_MAX || (count > 0 && reach > UINT32_MAX)))
		return fail(
			EOVERFLOW,
			"shape %s makes a handle of %.0f elements, counting padding, and this StarPU counts them in "
			"32 bits; use smaller tiles",
			shape_name(buffer->layout.shape).text, count > reach ? count : reach);
	return 0;
}

/* Axes with no padding between them are one to StarPU. Returns how many are left. */
static unsigned merge_axes(const struct buffer *buffer, NDIM_EXTENT extent[DIMS + 1], NDIM_EXTENT leading[DIMS + 1])
{
	unsigned last = 0;
	extent[0] = leading[0] = 1;
	for (unsigned d = 0; d < DIMS; d++) {
		if (buffer->layout.shape[d] == 1)
			continue;
		size_t stride = (size_t)buffer->layout.stride[d] / buffer->element_size;
		if (stride != (size_t)leading[last] * extent[last]) {
			leading[++last] = (NDIM_EXTENT)stride;
			extent[last] = 1;
		}
		extent[last] *= (NDIM_EXTENT)buffer->layout.shape[d];
	}
	return last + 1;
}

int buffer_register(const struct buffer *buffer, starpu_data_handle_t *handle)
{
	TRY(buffer_check_size(buffer));
	NDIM_EXTENT n[DIMS + 1], ld[DIMS + 1];
	unsigned rank = merge_axes(buffer, n, ld);
	int home = buffer->data ? STARPU_MAIN_RAM : -1;
	uintptr_t pointer = (uintptr_t)buffer->data;
	size_t size = buffer->element_size;
	if (rank == 1 && home < 0)
		vector_register(handle, n[0], size);
	else if (rank == 1)
		starpu_vector_data_register(handle, home, pointer, n[0], size);
	else if (rank == 2)
		starpu_matrix_data_register(handle, home, pointer, ld[1], n[0], n[1], size);
	else if (rank == 3)
		starpu_block_data_register(handle, home, pointer, ld[1], ld[2], n[0], n[1], n[2], size);
#if HAVE_NDIM_INTERFACE
	else if (rank == 4)
		starpu_tensor_data_register(handle, home, pointer, ld[1], ld[2], ld[3], n[0], n[1], n[2], n[3], size);
	else if (rank <= DIMS)
		starpu_ndim_data_register(handle, home, pointer, ld, n, rank, size);
#endif
	else
		return fail(ENOTSUP,
			    "tiling: a tile of %s in registered memory has %u strides, more than this StarPU's "
			    "interfaces describe; cut fewer axes",
			    shape_name(buffer->layout.shape).text, rank);
	/* Whatever default the application has chosen for its own handles. */
	starpu_data_set_sequential_consistency_flag(*handle, 1);
	return 0;
}
