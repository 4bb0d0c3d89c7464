#include "array/piece.h"

#include "base/memory.h"

static void merge_uncut_axes(const struct storage *storage, size_t *const cuts[DIMS], struct placement *placement)
{
	unsigned count = 0;
	for (unsigned d = 0; d < DIMS; d++) {
		placement->shape[d] = placement->tile[d] = placement->grid[d] = 1;
		if (storage->grid[d] > 1) {
			placement->shape[count] = storage->shape[d];
			placement->grid[count] = storage->grid[d];
			placement->cuts[count] = cuts ? cuts[d] : NULL;
			placement->tile[count++] = storage->tile[d];
		} else if (!count) {
			placement->element_size *= storage->shape[d];
		} else {
			count += placement->tile[count - 1] < placement->shape[count - 1];
			placement->tile[count - 1] = placement->shape[count - 1] *= storage->shape[d];
		}
	}
}

static bool cuts_are_aligned(const struct placement *placement, size_t view_element_size)
{
	for (unsigned c = 0; c < DIMS; c++) {
		unsigned drivers = 0;
		for (unsigned d = 0; d < DIMS; d++)
			drivers += placement->affine.step[d][1 + c] != 0;
		if (drivers > 1 && placement->tile[c] < placement->shape[c])
			return false;
	}
	return view_element_size <= placement->element_size;
}

int placement_of(const struct storage *storage, const struct access *view, struct placement *placement)
{
	return placement_among_cuts(storage, NULL, view, placement);
}

int placement_among_cuts(const struct storage *storage, size_t *const cuts[DIMS], const struct access *view,
			 struct placement *placement)
{
	*placement = (struct placement){
		.element_size = type_size(storage->type), .layout = view->layout, .untiled = storage->tile_count == 1};
	if (placement->untiled)
		return 0;
	merge_uncut_axes(storage, cuts, placement);
	if (affine_from_layout(&view->layout, type_size(view->type), placement->shape, placement->element_size,
			       &placement->affine) &&
	    cuts_are_aligned(placement, type_size(view->type)))
		return 0;
	return fail(EINVAL, "a %s view of %s would reshape or reinterpret an axis that tiles of %s cut",
		    type_name(view->type), shape_name(view->layout.shape).text, shape_name(storage->tile).text);
}

size_t interval_of(const size_t *cuts, size_t count, size_t index)
{
	size_t low = 0;
	while (count - low > 1) {
		size_t middle = (low + count) / 2;
		*(cuts[middle] <= index ? &low : &count) = middle;
	}
	return low;
}

/* A tile along one of the placement's own axes. */
struct span {
	size_t place, start, extent;
};

static struct span span_at(const struct placement *placement, unsigned axis, size_t index)
{
	const size_t *cuts = placement->cuts[axis];
	size_t tile = placement->tile[axis];
	size_t place = cuts ? interval_of(cuts, placement->grid[axis], index) : index / tile;
	if (cuts)
		return (struct span){place, cuts[place], cuts[place + 1] - cuts[place]};
	return (struct span){place, place * tile, min_size(tile, placement->shape[axis] - place * tile)};
}

size_t placement_run(const struct placement *placement, unsigned axis, size_t index)
{
	size_t run = placement->layout.shape[axis] - index;
	for (unsigned c = 0; c < DIMS && !placement->untiled; c++) {
		ptrdiff_t step = placement->affine.step[axis][1 + c];
		if (!step || placement->tile[c] == placement->shape[c])
			continue;
		size_t position = (size_t)(placement->affine.origin[1 + c] + (ptrdiff_t)index * step);
		struct span span = span_at(placement, c, position);
		size_t within = position - span.start;
		run = min_size(run, (step > 0 ? span.extent - 1 - within : within) / (size_t)labs(step) + 1);
	}
	return run;
}

struct piece placement_piece(const struct placement *placement, const struct box *box)
{
	struct piece piece = {.box = *box, .layout = placement->layout};
	for (unsigned d = 0; d < DIMS; d++)
		layout_narrow(&piece.layout, d, box->start[d], box->shape[d]);
	if (placement->untiled)
		return piece;
	const struct affine *affine = &placement->affine;
	ptrdiff_t stride = 1;
	size_t tiles_below = 1;
	piece.layout.offset = 0;
	for (unsigned d = 0; d < DIMS; d++)
		piece.layout.stride[d] = 0;
	for (unsigned c = 0; c < COORDINATES; c++) {
		ptrdiff_t first = affine->origin[c];
		for (unsigned d = 0; d < DIMS; d++) {
			first += (ptrdiff_t)box->start[d] * affine->step[d][c];
			piece.layout.stride[d] += affine->step[d][c] * stride;
		}
		struct span span =
			c ? span_at(placement, c - 1, (size_t)first) : (struct span){.extent = placement->element_size};
		piece.tile += span.place * tiles_below;
		piece.layout.offset += (first - (ptrdiff_t)span.start) * stride;
		tiles_below *= c ? placement->grid[c - 1] : 1;
		stride *= (ptrdiff_t)span.extent;
	}
	layout_normalize(&piece.layout);
	return piece;
}

static bool next_box(const struct placement *placement, struct box *box)
{
	for (unsigned d = 0; d < DIMS; d++) {
		box->start[d] = (box->start[d] + box->shape[d]) % placement->layout.shape[d];
		box->shape[d] = placement_run(placement, d, box->start[d]);
		if (box->start[d])
			return true;
	}
	return false;
}

int pieces_of(const struct storage *storage, const struct access *view, struct piece **pieces, size_t *count)
{
	*pieces = NULL;
	*count = 0;
	if (!shape_count(view->layout.shape))
		return 0;
	struct placement placement;
	struct box box = {0};
	TRY(placement_of(storage, view, &placement));
	for (unsigned d = 0; d < DIMS; d++)
		box.shape[d] = placement_run(&placement, d, 0);
	do {
		if (grow(pieces, *count, sizeof **pieces)) {
			free(*pieces);
			*pieces = NULL;
			return -ENOMEM;
		}
		(*pieces)[(*count)++] = placement_piece(&placement, &box);
	} while (next_box(&placement, &box));
	return 0;
}
