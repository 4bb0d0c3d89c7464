/* Transforms across tiles: the axes that tiles hold whole, then a new tiling, until no axis is left. */
#include "base/memory.h"
#include "graph/tiling/planner.h"
#include "program/build.h"

#include <string.h>

/* What remains of a transform. */
struct remainder {
	const struct step *step;
	struct access in, out;
	unsigned axes;
	struct grid in_grid, out_grid;
};

static bool is_forward(const struct remainder *left)
{
	return left->step->transform.direction == STARSPEC_FORWARD;
}

static const size_t *spectrum_shape(const struct remainder *left)
{
	return left->step->accesses[is_forward(left) ? FFT_OUT : FFT_IN].layout.shape;
}

/* The axes that can go next if `cut` are cut. The halved one comes first going forward, and last going backward. */
static unsigned possible_axes(const struct remainder *left, unsigned cut)
{
	unsigned axes = left->axes & ~cut;
	unsigned halved = left->axes & left->step->transform.halved;
	if (is_forward(left))
		return halved & cut ? 0 : axes;
	return axes == left->axes ? axes : axes & ~halved;
}

/* The output's tiles can finish the axes that they hold whole, so the others are more urgent. */
static unsigned next_axis(const struct remainder *left)
{
	unsigned halved = left->axes & left->step->transform.halved;
	if (halved && (is_forward(left) || halved == left->axes))
		return lowest_axis(halved);
	unsigned axes = left->axes & ~halved;
	unsigned urgent = axes & grid_cut_axes(&left->out_grid);
	return lowest_axis(urgent ? urgent : axes);
}

/* An array of the chain that is cut to suit the last axes is likely to meet the result. */
static const struct storage *find_model(const struct planner *planner, const struct remainder *left)
{
	for (unsigned i = 0; i < planner->source->slot_count && !is_settled(planner, &left->out); i++) {
		const struct storage *storage = planner->source->slots[i].owner;
		bool suits = storage && storage->tile_count > 1 && shape_equal(storage->shape, left->out.layout.shape);
		for (unsigned d = 0; suits && d < DIMS; d++)
			suits = !has_axis(left->axes, d) || storage->grid[d] == 1;
		if (suits)
			return storage;
	}
	return NULL;
}

static void shrink_cut_axes(const size_t shape[DIMS], size_t tile[DIMS], size_t most_elements)
{
	for (unsigned d = DIMS; d--;)
		while (tile[d] < shape[d] && tile[d] > 1 && shape_count(tile) > most_elements)
			tile[d]--;
}

static int invent_grid(const struct planner *planner, const struct remainder *left, struct grid *grid)
{
	const size_t *shape = spectrum_shape(left);
	const struct grid *base = grid_cut_axes(&left->in_grid) ? &left->in_grid : &left->out_grid;
	const struct storage *model = find_model(planner, left);
	if (model)
		return grid_of_tiles(grid, model->shape, model->tile);
	size_t tile[DIMS];
	for (unsigned d = 0; d < DIMS; d++)
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): grid_of_view() filled it
		tile[d] = base->cuts[d][base->count[d]] == shape[d] ? grid_longest(base, d)
								    : divide_up(shape[d], base->count[d]);
	size_t old_elements = shape_count(tile);
	retile(shape, tile, next_axis(left), 0, left->axes);
	/* Retiling rounds up, and a destroyed input's tiles can hold only values that are no larger. */
	if (left->step->transform.spoils_input && is_one_shared_memory(planner))
		shrink_cut_axes(shape, tile, old_elements);
	return grid_of_tiles(grid, shape, tile);
}

static int copy_grid(struct grid *grid, const struct grid *from)
{
	for (unsigned d = 0; d < DIMS; d++)
		TRY(grid_copy_axis(grid, d, from, d));
	return 0;
}

/*
 * Where a task reads many tiles at no cost, axes that cut both sides go first, straight from the input's tiles. The
 * rest then end in the output's, which saves the transpose back. A temporary needs none in the first place, and an
 * input that may be destroyed saves memory instead.
 */
static bool starts_across_tiles(const struct planner *planner, const struct remainder *left, unsigned cut)
{
	const struct transform *transform = &left->step->transform;
	bool halving_forbids = transform->halved & (is_forward(left) ? ALL_AXES : cut);
	return is_one_shared_memory(planner) && !transform->spoils_input && is_settled(planner, &left->out) &&
	       left->axes == transform->axes && !halving_forbids && (cut & left->axes) &&
	       cut == grid_cut_axes(&left->out_grid);
}

static int choose_grid(const struct planner *planner, const struct remainder *left, struct grid *grid)
{
	unsigned in_cut = grid_cut_axes(&left->in_grid);
	unsigned out_cut = grid_cut_axes(&left->out_grid);
	bool stays = in_cut && !(in_cut & left->axes) && !is_settled(planner, &left->out);
	if (!stays && !(out_cut & left->axes) && (out_cut || !in_cut))
		return copy_grid(grid, &left->out_grid);
	if (in_cut && possible_axes(left, in_cut) && !starts_across_tiles(planner, left, in_cut))
		return copy_grid(grid, &left->in_grid);
	return invent_grid(planner, left, grid);
}

/* An input that may be destroyed is the cheapest place for values on their way. */
static bool can_work_in_input(const struct planner *planner, const struct remainder *left, const struct grid *grid)
{
	const struct transform *transform = &left->step->transform;
	return transform->spoils_input && planner->setting.shares_memory && left->axes == transform->axes &&
	       type_is_complex(left->in.type) && (grid_cut_axes(&left->out_grid) & grid_cut_axes(grid)) == 0 &&
	       grid_cut_axes(grid) == grid_cut_axes(&left->in_grid);
}

static int transform_on(struct planner *planner, struct remainder *left, struct division *division)
{
	const struct transform *whole = &left->step->transform;
	unsigned axes = possible_axes(left, grid_cut_axes(&division->grid));
	bool last = axes == left->axes;
	struct transform transform = {.axes = axes,
				      .halved = whole->halved & axes,
				      .direction = whole->direction,
				      .scale = last ? whole->scale : 1};
	struct access to = last ? left->out : left->in;
	if (!last && !can_work_in_input(planner, left, &division->grid))
		TRY(add_own_sheet(planner, type_complex(left->in.type), spectrum_shape(left), &to));
	struct sequence piece = {0};
	left->in.mode = ACCESS_READ;
	int status = add_transform(&piece, &to, &left->in, &transform);
	if (!status) {
		memcpy(piece.steps->name, left->step->name, sizeof left->step->name);
		status = place_step(planner, piece.steps, division);
	}
	sequence_free(&piece);
	left->in = to;
	left->axes &= ~axes;
	return status;
}

static int transform_some(struct planner *planner, struct remainder *left)
{
	struct division division = {.assembles = true};
	int status = grid_of_view(planner, &left->in, &left->in_grid);
	if (!status)
		status = choose_grid(planner, left, &division.grid);
	if (!status)
		status = transform_on(planner, left, &division);
	grid_free(&left->in_grid);
	grid_free(&division.grid);
	return status;
}

static void mark_spoilable(struct planner *planner, const struct access *in)
{
	const struct sheet *sheet = &planner->sheets[in->slot];
	if (access_bytes(in) != storage_bytes(&sheet->geometry))
		return;
	size_t copies = sheet->replicated ? (size_t)planner->setting.rank_count : 1;
	for (size_t i = 0; i < copies * sheet->geometry.tile_count; i++)
		planner->cells[sheet->first_cell + i].spoilable = true;
}

int plan_transform(struct planner *planner, const struct step *step)
{
	struct remainder left = {.step = step,
				 .in = step->accesses[FFT_IN],
				 .out = step->accesses[FFT_OUT],
				 .axes = step->transform.axes};
	int status = grid_of_view(planner, &left.out, &left.out_grid);
	while (left.axes && !status)
		status = transform_some(planner, &left);
	grid_free(&left.out_grid);
	if (!status && step->transform.spoils_input && step->accesses[FFT_IN].slot != left.out.slot)
		mark_spoilable(planner, &step->accesses[FFT_IN]);
	return status;
}
