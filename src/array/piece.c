#include "array/piece.h"

#include "base/memory.h"

static void merge_uncut_axes(const struct storage *storage, size_t *const cuts[DIMS], struct tile_map *tile_map)
{
	unsigned count = 0;
	for (unsigned d = 0; d < DIMS; d++) {
		tile_map->shape[d] = tile_map->tile[d] = tile_map->grid[d] = 1;
		if (storage->grid[d] > 1) {
			tile_map->shape[count] = storage->shape[d];
			tile_map->grid[count] = storage->grid[d];
			tile_map->axis[count] = d;
			tile_map->cuts[count] = cuts ? cuts[d] : NULL;
			tile_map->tile[count++] = storage->tile[d];
		} else if (!count) {
			tile_map->element_size *= storage->shape[d];
		} else {
			count += tile_map->tile[count - 1] < tile_map->shape[count - 1];
			tile_map->tile[count - 1] = tile_map->shape[count - 1] *= storage->shape[d];
		}
	}
}

static bool is_cut(const struct tile_map *tile_map, unsigned axis)
{
	return tile_map->tile[axis] < tile_map->shape[axis];
}

/* The view's axes that move along one of the tile_map's. */
static unsigned drivers_of(const struct tile_map *tile_map, unsigned axis)
{
	unsigned drivers = 0;
	for (unsigned d = 0; d < DIMS; d++)
		drivers |= (unsigned)(tile_map->affine.step[d][1 + axis] != 0) << d;
	return drivers;
}

/* Whether two axes of the view are the rows and columns of a matrix along this one, and no cut divides a row. */
static bool keeps_rows_whole(const struct tile_map *tile_map, unsigned axis)
{
	const unsigned drivers = drivers_of(tile_map, axis);
	if (__builtin_popcount(drivers) != 2)
		return false;
	const unsigned first = (unsigned)__builtin_ctz(drivers),
		       second = (unsigned)__builtin_ctz(drivers & (drivers - 1));
	const ptrdiff_t steps[] = {tile_map->affine.step[first][1 + axis], tile_map->affine.step[second][1 + axis]};
	if (steps[0] < 0 || steps[1] < 0)
		return false;
	const bool first_is_row = steps[0] < steps[1];
	const size_t pitch = (size_t)steps[first_is_row],
		     columns = tile_map->layout.shape[first_is_row ? first : second];
	const size_t *cuts = tile_map->cuts[axis];
	for (size_t i = 1; i < (cuts ? tile_map->grid[axis] : 2); i++)
		if ((cuts ? cuts[i] : tile_map->tile[axis]) % pitch)
			return false;
	return (size_t)tile_map->affine.origin[1 + axis] % pitch + (columns - 1) * (size_t)steps[!first_is_row] < pitch;
}

static bool splits_axis(const struct tile_map *tile_map, unsigned axis)
{
	return !tile_map->untiled && is_cut(tile_map, axis) && __builtin_popcount(drivers_of(tile_map, axis)) > 1;
}

bool tile_map_find(const struct storage *storage, size_t *const cuts[DIMS], const struct access *view,
		   struct tile_map *tile_map)
{
	*tile_map = (struct tile_map){
		.element_size = type_size(storage->type), .layout = view->layout, .untiled = storage->tile_count == 1};
	if (tile_map->untiled)
		return true;
	merge_uncut_axes(storage, cuts, tile_map);
	bool fits = type_size(view->type) <= tile_map->element_size &&
		    affine_from_layout(&view->layout, type_size(view->type), tile_map->shape, tile_map->element_size,
				       &tile_map->affine);
	for (unsigned c = 0; c < DIMS && fits; c++)
		fits = !splits_axis(tile_map, c) || keeps_rows_whole(tile_map, c);
	return fits;
}

int tile_map_refuse(const struct storage *storage, const struct access *view)
{
	return fail(EINVAL, "a %s view of %s would reshape or reinterpret an axis that tiles of %s cut",
		    type_name(view->type), shape_name(view->layout.shape).text, shape_name(storage->tile).text);
}

int tile_map_of(const struct storage *storage, const struct access *view, struct tile_map *tile_map)
{
	bool fits = tile_map_find(storage, NULL, view, tile_map);
	for (unsigned c = 0; c < DIMS && fits; c++)
		fits = !splits_axis(tile_map, c);
	return fits ? 0 : tile_map_refuse(storage, view);
}

size_t interval_of(const size_t *cuts, size_t count, size_t index)
{
	size_t low = 0;
	while (count - low > 1) {
		size_t middle = (low + count) / 2;
		if (cuts[middle] <= index)
			low = middle;
		else
			count = middle;
	}
	return low;
}

/* A tile along one of the tile_map's own axes. */
struct span {
	size_t place, start, extent;
};

static struct span span_at(const struct tile_map *tile_map, unsigned axis, size_t index)
{
	const size_t *cuts = tile_map->cuts[axis];
	size_t tile = tile_map->tile[axis];
	/* Most axes are whole, and a division for each would slow the planning of every piece. */
	size_t place = cuts ? interval_of(cuts, tile_map->grid[axis], index) : index < tile ? 0 : index / tile;
	if (cuts)
		return (struct span){place, cuts[place], cuts[place + 1] - cuts[place]};
	return (struct span){place, place * tile, min_size(tile, tile_map->shape[axis] - place * tile)};
}

size_t tile_map_run(const struct tile_map *tile_map, unsigned axis, size_t index)
{
	size_t run = tile_map->layout.shape[axis] - index;
	for (unsigned c = 0; c < DIMS && !tile_map->untiled; c++) {
		ptrdiff_t step = tile_map->affine.step[axis][1 + c];
		if (!step || !is_cut(tile_map, c))
			continue;
		size_t position = (size_t)(tile_map->affine.origin[1 + c] + (ptrdiff_t)index * step);
		struct span span = span_at(tile_map, c, position);
		size_t within = position - span.start;
		run = min_size(run, (step > 0 ? span.extent - 1 - within : within) / (size_t)labs(step) + 1);
	}
	return run;
}

struct piece tile_map_piece(const struct tile_map *tile_map, const struct box *box)
{
	struct piece piece = {.box = *box, .layout = tile_map->layout};
	layout_narrow_to_box(&piece.layout, box);
	if (tile_map->untiled)
		return piece;
	const struct affine *affine = &tile_map->affine;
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
			c ? span_at(tile_map, c - 1, (size_t)first) : (struct span){.extent = tile_map->element_size};
		piece.tile += span.place * tiles_below;
		piece.layout.offset += (first - (ptrdiff_t)span.start) * stride;
		tiles_below *= c ? tile_map->grid[c - 1] : 1;
		stride *= (ptrdiff_t)span.extent;
	}
	layout_normalize(&piece.layout);
	return piece;
}

/* The first index from which a position that moves by `step` has passed `bound`. */
static size_t first_past(ptrdiff_t origin, ptrdiff_t step, size_t bound)
{
	const ptrdiff_t distance = step > 0 ? (ptrdiff_t)bound - origin : origin + 1 - (ptrdiff_t)bound;
	return distance > 0 ? divide_up((size_t)distance, (size_t)labs(step)) : 0;
}

static size_t tile_start(const struct tile_map *tile_map, unsigned axis, size_t place)
{
	return tile_map->cuts[axis] ? tile_map->cuts[axis][place] : place * tile_map->tile[axis];
}

/* Of a matrix's two axes only the slower can cross a cut. */
static bool clip_axis(const struct tile_map *tile_map, unsigned axis, const struct box *places, struct box *box)
{
	const size_t place = places->start[tile_map->axis[axis]], count = places->shape[tile_map->axis[axis]];
	const size_t low = tile_start(tile_map, axis, place), high = tile_start(tile_map, axis, place + count);
	const ptrdiff_t origin = tile_map->affine.origin[1 + axis];
	unsigned driver = 0;
	for (unsigned d = 1; d < DIMS; d++)
		if (labs(tile_map->affine.step[d][1 + axis]) > labs(tile_map->affine.step[driver][1 + axis]))
			driver = d;
	const ptrdiff_t step = tile_map->affine.step[driver][1 + axis];
	if (!step)
		return low <= (size_t)origin && (size_t)origin < high;
	const size_t start = max_size(box->start[driver], first_past(origin, step, step > 0 ? low : high));
	const size_t end =
		min_size(box->start[driver] + box->shape[driver], first_past(origin, step, step > 0 ? high : low));
	box->start[driver] = start;
	box->shape[driver] = end - start;
	return start < end;
}

bool tile_map_clip(const struct tile_map *tile_map, const struct box *places, struct box *box)
{
	bool meets = shape_count(places->shape) > 0;
	*box = box_of_shape(tile_map->layout.shape);
	for (unsigned c = 0; c < DIMS && meets && !tile_map->untiled; c++)
		meets = !is_cut(tile_map, c) || clip_axis(tile_map, c, places, box);
	return meets;
}

struct box tile_map_first(const struct tile_map *tile_map, const struct box *within)
{
	struct box box = *within;
	for (unsigned d = 0; d < DIMS; d++)
		box.shape[d] = min_size(box.shape[d], tile_map_run(tile_map, d, box.start[d]));
	return box;
}

bool tile_map_next(const struct tile_map *tile_map, const struct box *within, struct box *box)
{
	for (unsigned d = 0; d < DIMS; d++) {
		const size_t next = box->start[d] + box->shape[d], end = within->start[d] + within->shape[d];
		if (box->shape[d] == within->shape[d])
			continue;
		box->start[d] = next < end ? next : within->start[d];
		box->shape[d] = min_size(end - box->start[d], tile_map_run(tile_map, d, box->start[d]));
		if (next < end)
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
	struct tile_map tile_map;
	TRY(tile_map_of(storage, view, &tile_map));
	const struct box whole = box_of_shape(view->layout.shape);
	struct box box = tile_map_first(&tile_map, &whole);
	do {
		if (grow(pieces, *count, sizeof **pieces)) {
			free(*pieces);
			*pieces = NULL;
			return -ENOMEM;
		}
		(*pieces)[(*count)++] = tile_map_piece(&tile_map, &box);
	} while (tile_map_next(&tile_map, &whole, &box));
	return 0;
}
