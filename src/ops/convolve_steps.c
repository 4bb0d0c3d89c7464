/*
 * Results from `start` on come out at index 0 of a circular convolution if the signal is laid out with its element
 * `start` at index 0 and the elements before it at the far end. The zeros are then one gap, which an axis map can say,
 * so that padding and cutting join the transforms instead of passing over memory.
 */
#include "ops/convolve.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"

#include <string.h>

/* The part of the signal that lands at the low indices, and the part at the high ones. */
struct window {
	size_t ahead, behind;
};

static struct window window_of(size_t signal_extent, size_t kernel_extent, size_t start, size_t count)
{
	return (struct window){min_size(count, signal_extent - start), min_size(kernel_extent - 1, start)};
}

size_t convolution_length(size_t signal_extent, size_t kernel_extent, size_t start, size_t count)
{
	struct window window = window_of(signal_extent, kernel_extent, start, count);
	return max_size(window.ahead + kernel_extent - 1, count + window.behind);
}

static void map_window(struct access *view, unsigned axis, size_t start, struct window window, size_t length)
{
	layout_narrow(&view->layout, axis, start - window.behind, window.behind + window.ahead);
	if (window.ahead == length)
		return;
	ptrdiff_t behind = (ptrdiff_t)window.behind;
	view->map[axis] = (struct axis_map){.low = window.ahead,
					    .high = length - window.behind,
					    .low_shift = window.ahead ? behind : 0,
					    .high_shift = behind ? behind - (ptrdiff_t)length : 0};
}

/* A temporary like the view, but with the transforms' lengths. */
static int add_padded(struct sequence *sequence, const struct convolution *convolution, const struct access *view,
		      struct access *padded)
{
	size_t shape[DIMS];
	for (unsigned d = 0; d < DIMS; d++)
		shape[d] = has_axis(convolution->axes, d) ? convolution->length[d] : view->layout.shape[d];
	return sequence_add_temporary(sequence, SLOT_TEMPORARY, convolution->out.type, shape, padded);
}

static struct transform transform_of(const struct convolution *convolution, enum starspec_direction direction)
{
	unsigned axes = convolution->axes;
	unsigned halved = type_is_complex(convolution->out.type) || !axes ? 0 : 1U << lowest_axis(axes);
	return transform_fourier(direction, axes, halved);
}

/* Where the spectrum of a padded temporary goes. */
static int add_spectrum(struct sequence *sequence, const struct convolution *convolution, const struct access *padded,
			struct access *spectrum)
{
	unsigned halved = transform_of(convolution, STARSPEC_FORWARD).halved;
	*spectrum = *padded;
	if (!halved)
		return 0;
	size_t shape[DIMS];
	memcpy(shape, padded->layout.shape, sizeof shape);
	shape[lowest_axis(halved)] = shape[lowest_axis(halved)] / 2 + 1;
	return sequence_add_temporary(sequence, SLOT_TEMPORARY, type_complex(padded->type), shape, spectrum);
}

static int add_load(struct step *loop, const struct access *from, enum starspec_type type, bool conjugate,
		    uint32_t *value)
{
	TRY(add_converting_load(loop, from, type, value));
	if (!conjugate || !type_is_complex(from->type))
		return 0;
	return step_add_node(loop, &(struct node){.op = NODE_CONJ, .type = type, .operand = {*value}}, value);
}

static int fill_padding(struct step *loop, const struct access *padded, const struct access *view, bool conjugate)
{
	uint32_t value;
	TRY(add_load(loop, view, padded->type, conjugate, &value));
	return add_access_node(loop, NODE_STORE, padded, &value);
}

static int add_forward(struct sequence *sequence, const struct convolution *convolution, const struct access *view,
		       bool conjugate, struct access *spectrum)
{
	struct access padded;
	struct step loop = {.kind = STEP_LOOP};
	struct transform transform = transform_of(convolution, STARSPEC_FORWARD);
	TRY(add_padded(sequence, convolution, view, &padded));
	TRY(finish_step(sequence, &loop, padded.layout.shape, fill_padding(&loop, &padded, view, conjugate)));
	TRY(add_spectrum(sequence, convolution, &padded, spectrum));
	return transform.axes ? add_transform(sequence, spectrum, &padded, &transform) : 0;
}

/* The scale goes here, where it is done once for a whole batch. */
static int add_response(struct sequence *sequence, const struct convolution *convolution, struct access *response)
{
	struct access kernel = convolution->kernel;
	double count = 1;
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(convolution->axes, d)) {
			map_window(&kernel, d, 0, (struct window){.ahead = kernel.layout.shape[d]},
				   convolution->length[d]);
			count *= (double)convolution->length[d];
		}
	TRY(add_forward(sequence, convolution, &kernel, convolution->conjugate_kernel, response));
	if (convolution->axes)
		sequence->steps[sequence->step_count - 1].transform.scale = 1 / count;
	return 0;
}

static int fill_product(struct step *loop, const struct access *to, const struct access *spectrum,
			const struct access *response, bool conjugate)
{
	struct node product = {.op = NODE_MULTIPLY, .type = to->type};
	uint32_t value;
	TRY(add_load(loop, spectrum, to->type, false, &product.operand[0]));
	TRY(add_load(loop, response, to->type, conjugate, &product.operand[1]));
	TRY(step_add_node(loop, &product, &value));
	return add_access_node(loop, NODE_STORE, to, &value);
}

static int add_filter(struct sequence *sequence, const struct convolution *convolution, const struct access *out,
		      const struct access *signal, const struct access *response)
{
	struct access spectrum, product, result;
	struct step loop = {.kind = STEP_LOOP};
	struct transform inverse = transform_of(convolution, STARSPEC_BACKWARD);
	TRY(add_forward(sequence, convolution, signal, false, &spectrum));
	TRY(add_padded(sequence, convolution, out, &result));
	TRY(add_spectrum(sequence, convolution, &result, &product));
	TRY(finish_step(sequence, &loop, product.layout.shape,
			fill_product(&loop, &product, &spectrum, response, convolution->conjugate_spectrum)));
	product.mode = inverse.halved ? ACCESS_READ_WRITE : ACCESS_READ;
	if (inverse.axes && !access_mapped_axes(out))
		return add_transform(sequence, out, &product, &inverse);
	if (inverse.axes)
		TRY(add_transform(sequence, &result, &product, &inverse));
	return add_copy(sequence, out, &result, result.layout.shape, 1);
}

/* On the long axis: `blocks` runs of count results each, from index first of out. */
struct section {
	size_t first, count, blocks;
};

static void repeat_view(struct layout *layout, const struct convolution *convolution, struct section section)
{
	layout->shape[convolution->block_axis] = section.blocks;
	layout->stride[convolution->block_axis] = layout->stride[convolution->long_axis] * (ptrdiff_t)section.count;
}

static int add_section(struct sequence *sequence, const struct convolution *convolution, const struct access *response,
		       struct section section)
{
	struct access out = convolution->out;
	struct access signal = convolution->signal;
	if (section.blocks > 1) {
		repeat_view(&signal.layout, convolution, section);
		repeat_view(&out.layout, convolution, section);
	}
	for (unsigned d = 0; d < DIMS; d++) {
		if (!has_axis(convolution->axes, d))
			continue;
		size_t first = d == convolution->long_axis ? section.first : 0;
		size_t count = d == convolution->long_axis ? section.count : out.layout.shape[d];
		size_t start = convolution->start[d] + first;
		struct window window =
			window_of(signal.layout.shape[d], convolution->kernel.layout.shape[d], start, count);
		map_window(&signal, d, start, window, convolution->length[d]);
		map_window(&out, d, first, (struct window){.ahead = count}, convolution->length[d]);
	}
	return add_filter(sequence, convolution, &out, &signal, response);
}

/* The blocks that lie wholly inside the signal are one batch; the few at its ends go one by one. */
static struct section next_section(const struct convolution *convolution, size_t first)
{
	unsigned axis = convolution->long_axis;
	size_t extent = convolution->signal.layout.shape[axis];
	size_t history = convolution->kernel.layout.shape[axis] - 1;
	size_t hop = convolution->length[axis] - history;
	size_t start = convolution->start[axis] + first;
	size_t left = convolution->out.layout.shape[axis] - first;
	size_t inside = min_size(left, extent - start);
	if (start >= history && inside >= hop)
		return (struct section){first, hop, convolution->block_axis == DIMS ? 1 : inside / hop};
	/* No block may start beyond the signal's end. */
	return (struct section){first, left <= hop ? left : min_size(hop, inside), 1};
}

int add_convolution(struct sequence *sequence, const struct convolution *convolution)
{
	struct access response;
	TRY(add_response(sequence, convolution, &response));
	if (convolution->long_axis == DIMS)
		return add_section(sequence, convolution, &response, (struct section){0});
	struct convolution blocked = *convolution;
	if (access_overlap(&blocked.out, &blocked.signal))
		TRY(add_snapshot(sequence, &blocked.signal));
	for (size_t first = 0; first < blocked.out.layout.shape[blocked.long_axis];) {
		struct section section = next_section(&blocked, first);
		TRY(add_section(sequence, &blocked, &response, section));
		first += section.count * section.blocks;
	}
	return 0;
}
