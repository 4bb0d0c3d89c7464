/* Sheets, their cells, and where views lie among them. */
#include "base/memory.h"
#include "graph/tiling/planner.h"

#include <string.h>

int add_cell(struct planner *planner, enum starspec_type type, const size_t shape[DIMS], int rank, uint32_t *cell)
{
	struct cell added = {.slot = {.kind = SLOT_TEMPORARY, .type = type},
			     .array = NONE,
			     .tile = NONE,
			     .rank = rank,
			     .writer = NONE,
			     .reader = NONE,
			     .packer = NONE};
	memcpy(added.slot.shape, shape, sizeof added.slot.shape);
	if (planner->cell_count == NONE)
		return fail(EOVERFLOW, "the operation has too many pieces; use larger tiles");
	TRY(grow(&planner->cells, planner->cell_count, sizeof added));
	*cell = planner->cell_count++;
	planner->cells[*cell] = added;
	return 0;
}

int add_sheet(struct planner *planner, const struct slot *like, uint32_t slot, uint32_t *sheet)
{
	struct sheet added = {.geometry.type = like->type, .slot = slot, .first_cell = NONE};
	memcpy(added.geometry.shape, like->shape, sizeof like->shape);
	TRY(grow(&planner->sheets, planner->sheet_count, sizeof added));
	*sheet = planner->sheet_count++;
	memcpy(&planner->sheets[*sheet], &added, sizeof added);
	return 0;
}

int add_own_sheet(struct planner *planner, enum starspec_type type, const size_t shape[DIMS], struct access *whole)
{
	struct slot slot = {.type = type};
	memcpy(slot.shape, shape, sizeof slot.shape);
	*whole = (struct access){
		.mode = ACCESS_READ, .type = type, .layout = layout_packed(slot.shape, type_size(type))};
	return add_sheet(planner, &slot, NONE, &whole->slot);
}

const struct storage *declared_storage(const struct planner *planner, uint32_t sheet)
{
	uint32_t slot = planner->sheets[sheet].slot;
	return slot == NONE ? NULL : planner->source->slots[slot].owner;
}

bool is_settled(const struct planner *planner, const struct access *access)
{
	return planner->sheets[access->slot].first_cell != NONE;
}

bool is_distributed(const struct planner *planner, const struct access *access)
{
	return is_settled(planner, access) && !planner->sheets[access->slot].replicated;
}

static void describe_tiles(struct storage *geometry, const struct grid *grid)
{
	for (unsigned d = 0; d < DIMS; d++) {
		geometry->grid[d] = grid->count[d];
		geometry->tile[d] = grid_longest(grid, d);
	}
	geometry->tile_count = shape_count(grid->count);
}

int settle(struct planner *planner, uint32_t index, struct grid *grid, bool replicated)
{
	struct sheet *sheet = &planner->sheets[index];
	sheet->grid = *grid;
	*grid = (struct grid){0};
	sheet->replicated = replicated || planner->setting.rank_count == 1;
	sheet->first_cell = planner->cell_count;
	describe_tiles(&sheet->geometry, &sheet->grid);
	size_t place[DIMS] = {0};
	do {
		struct box box = grid_box(&sheet->grid, place);
		uint32_t cell;
		for (int rank = 0; rank < (sheet->replicated ? planner->setting.rank_count : 1); rank++)
			TRY(add_cell(planner, sheet->geometry.type, box.shape, sheet->replicated ? rank : NO_RANK,
				     &cell));
	} while (shape_next(sheet->grid.count, place));
	return 0;
}

static void bind_tiles(struct planner *planner, const struct sheet *sheet, const struct storage *storage)
{
	uint32_t copies = sheet->replicated ? (uint32_t)planner->setting.rank_count : 1;
	for (uint32_t i = sheet->first_cell; i < planner->cell_count; i++) {
		struct cell *cell = &planner->cells[i];
		cell->slot.kind = SLOT_DATA;
		cell->array = sheet->slot;
		cell->tile = (i - sheet->first_cell) / copies;
		if (storage->distribution)
			cell->rank = storage->distribution->owners[cell->tile];
	}
}

int settle_as_declared(struct planner *planner, uint32_t index)
{
	const struct storage *storage = declared_storage(planner, index);
	const size_t *shape = planner->sheets[index].geometry.shape;
	bool is_array = storage && storage->kind != STORAGE_TEMPORARY;
	struct grid grid = {0};
	int status = grid_of_tiles(&grid, shape, storage && storage->tile_count > 1 ? storage->tile : shape);
	if (!status)
		status = settle(planner, index, &grid, is_array ? !storage->distribution : !grid_cut_axes(&grid));
	if (!status && is_array)
		bind_tiles(planner, &planner->sheets[index], storage);
	grid_free(&grid);
	return status;
}

static bool suits_all_views(const struct planner *planner, const struct sheet *sheet, const struct grid *grid)
{
	struct storage geometry = {.type = sheet->geometry.type};
	memcpy(geometry.shape, sheet->geometry.shape, sizeof geometry.shape);
	describe_tiles(&geometry, grid);
	for (unsigned s = 0; sheet->slot != NONE && s < planner->source->step_count; s++) {
		const struct step *step = &planner->source->steps[s];
		struct placement placement;
		for (unsigned i = 0; i < step->access_count; i++)
			if (step->accesses[i].slot == sheet->slot &&
			    placement_among_cuts(&geometry, grid->cuts, &step->accesses[i], &placement))
				return false;
	}
	return true;
}

static int carry_cuts(const struct storage *geometry, const struct access *view, const struct grid *from,
		      struct grid *grid)
{
	struct layout whole = layout_packed(geometry->shape, type_size(geometry->type));
	for (unsigned c = 0; c < DIMS; c++) {
		unsigned d = 0;
		while (d < DIMS &&
		       !(from->count[d] > 1 && view->layout.shape[d] > 1 && view->layout.shape[d] == whole.shape[c] &&
			 view->layout.stride[d] == whole.stride[c]))
			d++;
		TRY(d < DIMS ? grid_copy_axis(grid, c, from, d) : grid_append(grid, c, whole.shape[c]));
	}
	return 0;
}

int settle_along(struct planner *planner, const struct access *view, const struct grid *from, bool replicated)
{
	const struct sheet *sheet = &planner->sheets[view->slot];
	struct grid grid = {0};
	int status = carry_cuts(&sheet->geometry, view, from, &grid);
	if (!status) {
		bool follows = sheet->slot == NONE || (shape_count(grid.count) == shape_count(from->count) &&
						       suits_all_views(planner, sheet, &grid));
		status = follows ? settle(planner, view->slot, &grid, replicated)
				 : settle_as_declared(planner, view->slot);
	}
	grid_free(&grid);
	return status;
}

int place_view(const struct planner *planner, const struct access *view, struct placement *placement)
{
	static const struct storage untiled = {.tile_count = 1};
	const struct sheet *sheet = &planner->sheets[view->slot];
	if (is_settled(planner, view))
		return placement_among_cuts(&sheet->geometry, sheet->grid.cuts, view, placement);
	const struct storage *declared = declared_storage(planner, view->slot);
	return placement_of(declared ? declared : &untiled, view, placement);
}

int grid_of_view(const struct planner *planner, const struct access *view, struct grid *grid)
{
	struct placement placement;
	TRY(place_view(planner, view, &placement));
	for (unsigned d = 0; d < DIMS; d++)
		for (size_t index = 0, run; index < view->layout.shape[d]; index += run) {
			run = placement_run(&placement, d, index);
			TRY(grid_append(grid, d, run));
		}
	return 0;
}

int find_cell(const struct planner *planner, struct access *view, int rank, bool *holds_all)
{
	const struct sheet *sheet = &planner->sheets[view->slot];
	struct placement placement;
	struct box box = {0};
	TRY(place_view(planner, view, &placement));
	for (unsigned d = 0; d < DIMS; d++)
		box.shape[d] = placement_run(&placement, d, 0);
	*holds_all = shape_equal(box.shape, view->layout.shape);
	struct piece piece = placement_piece(&placement, &box);
	if (sheet->replicated)
		piece.tile = piece.tile * (size_t)planner->setting.rank_count + (size_t)rank;
	view->slot = sheet->first_cell + (uint32_t)piece.tile;
	view->layout = piece.layout;
	return 0;
}
