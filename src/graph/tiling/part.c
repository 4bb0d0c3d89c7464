/* Divides a step along its grid, and restates each part over the cells that it touches. */
#include "base/memory.h"
#include "graph/fuse/import.h"
#include "graph/tiling/planner.h"
#include "program/build.h"

#include <string.h>

/* Every rank computes an undivided result up to this size, instead of waiting for one of them. */
enum { REPLICATED_BYTES = 64 << 10 };

/* A written access that the parts do not own: they write a sheet of their own, which is then copied there. */
struct detour {
	struct access target, stopover;
};

struct placing {
	struct planner *planner;
	struct step *step;
	const struct division *division;
	bool replicated;
	struct grid fine;
	struct part *parts;
	struct detour *detours;
	size_t part_count, detour_count;
};

static bool is_gathered_along(const struct step *step, unsigned item, unsigned axis)
{
	for (unsigned i = 0; i < step->node_count; i++)
		if (step->nodes[i].op == NODE_GATHER && step->nodes[i].item == item && step->nodes[i].axis == axis)
			return true;
	return false;
}

/* How many of a pass's indices from index on stay in one cell, or in the map's gap. */
static size_t mapped_run(const struct placement *placement, const struct axis_map *map, unsigned axis, size_t index)
{
	if (placement_run(placement, axis, 0) == placement->layout.shape[axis])
		return SIZE_MAX;
	if (index < map->low)
		return min_size(map->low - index, placement_run(placement, axis, index + (size_t)map->low_shift));
	if (index < map->high)
		return map->high - index;
	return placement_run(placement, axis, index + (size_t)map->high_shift);
}

static int refine_axis(const struct step *pass, const struct placement *placements, const struct grid *coarse,
		       unsigned axis, struct grid *fine)
{
	const size_t *cuts = coarse->cuts[axis];
	for (size_t index = 0, run; index < pass->shape[axis]; index += run) {
		run = cuts[interval_of(cuts, coarse->count[axis], index) + 1] - index;
		for (unsigned i = 0; i < pass->access_count; i++)
			if (!is_gathered_along(pass, i, axis))
				run = min_size(run,
					       mapped_run(&placements[i], &pass->accesses[i].map[axis], axis, index));
		TRY(grid_append(fine, axis, run));
	}
	return 0;
}

int refine(const struct planner *planner, const struct step *pass, const struct grid *coarse, struct grid *fine)
{
	struct placement *placements = allocate(pass->access_count, sizeof *placements);
	int status = placements ? 0 : -ENOMEM;
	for (unsigned i = 0; i < pass->access_count && !status; i++)
		status = place_view(planner, &pass->accesses[i], &placements[i]);
	for (unsigned d = 0; d < DIMS && !status; d++)
		status = refine_axis(pass, placements, coarse, d, fine);
	free(placements);
	return status;
}

/* A box that covers an axis of the grid covers it in the step, whose extent there may differ. */
static int narrowed(const struct placing *placing, const struct box *box, struct step *step)
{
	const struct grid *grid = &placing->division->grid;
	TRY(step_copy(step, placing->step));
	for (unsigned d = 0; d < DIMS; d++) {
		if (box->shape[d] < grid->cuts[d][grid->count[d]])
			step_narrow(step, d, box->start[d], box->shape[d]);
		if (step->shape[d] == 1)
			step->reduced &= ~(1U << d);
	}
	const struct access *partials = placing->division->partials;
	for (unsigned i = 0; partials && i < step->access_count; i++)
		if (step->accesses[i].slot == partials->slot)
			for (unsigned d = 0; d < DIMS; d++)
				if (has_axis(placing->step->reduced, d))
					step->accesses[i].layout.offset +=
						(ptrdiff_t)grid_places(placing->division->fine, box).start[d] *
						partials->layout.stride[d];
	return 0;
}

static bool lies_in_gap(const struct step *step, const struct access *access)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (!map_reach(&access->map[d], step->shape[d]))
			return true;
	return false;
}

static bool stores_nothing(const struct step *step)
{
	for (unsigned i = 0; i < step->access_count; i++)
		if (step->accesses[i].mode == ACCESS_WRITE && lies_in_gap(step, &step->accesses[i]))
			return true;
	return false;
}

static int drop_empty_loads(struct step *step)
{
	bool dropped = false;
	for (unsigned i = 0; i < step->node_count; i++) {
		struct node *node = &step->nodes[i];
		if (node->op == NODE_LOAD && lies_in_gap(step, &step->accesses[node->item])) {
			*node = (struct node){.op = NODE_CONSTANT, .type = node->type};
			dropped = true;
		}
	}
	return dropped ? prune_pass(step) : 0;
}

/* A part runs where what it writes lies, else where most of what it reads does. */
static int follow_data(const struct planner *planner, const struct step *step, int *rank)
{
	size_t best = 0;
	for (unsigned i = 0; i < step->access_count; i++) {
		struct access view = step->accesses[i];
		bool holds_all;
		if (!is_distributed(planner, &view))
			continue;
		TRY(find_cell(planner, &view, 0, &holds_all));
		const struct cell *cell = &planner->cells[view.slot];
		size_t weight = view.mode & ACCESS_WRITE ? SIZE_MAX : access_bytes(&view);
		if (holds_all && cell->rank != NO_RANK && weight > best) {
			best = weight;
			*rank = cell->rank;
		}
	}
	return 0;
}

/* The leader has no detour, so its cell decides. One that has no rank yet gets that of the first part to write it. */
static int choose_rank(const struct placing *placing, const struct step *step, int *rank)
{
	TRY(follow_data(placing->planner, step, rank));
	if (!placing->division->leader)
		return 0;
	struct access view = step->accesses[placing->division->leader - placing->step->accesses];
	bool holds_all;
	TRY(find_cell(placing->planner, &view, 0, &holds_all));
	struct cell *cell = &placing->planner->cells[view.slot];
	if (cell->rank == NO_RANK)
		cell->rank = *rank;
	*rank = cell->rank;
	return 0;
}

static int add_parts_of(struct placing *placing, const struct box *box, size_t number)
{
	size_t rank_count = (size_t)placing->planner->setting.rank_count;
	int rank = (int)(number * rank_count / shape_count(placing->division->grid.count));
	struct step step;
	TRY(narrowed(placing, box, &step));
	bool idle = stores_nothing(&step);
	int status = idle || placing->replicated ? 0 : choose_rank(placing, &step, &rank);
	step_free(&step);
	for (size_t i = 0; i < (placing->replicated ? rank_count : 1) && !idle && !status; i++) {
		TRY(grow(&placing->parts, placing->part_count, sizeof *placing->parts));
		placing->parts[placing->part_count++] =
			(struct part){.box = *box, .rank = placing->replicated ? (int)i : rank};
	}
	return status;
}

static int list_parts(struct placing *placing)
{
	size_t place[DIMS] = {0};
	size_t number = 0;
	do {
		struct box box = grid_box(&placing->division->grid, place);
		TRY(add_parts_of(placing, &box, number++));
	} while (shape_next(placing->division->grid.count, place));
	return 0;
}

/* Settles the sheets that the step is first to write, and finds whether every rank runs all of it. */
static int settle_results(struct placing *placing)
{
	struct planner *planner = placing->planner;
	const struct step *step = placing->step;
	bool undivided = !grid_cut_axes(&placing->division->grid);
	bool reads_distributed = false;
	bool writes = false;
	for (unsigned i = 0; i < step->access_count; i++)
		reads_distributed |= is_distributed(planner, &step->accesses[i]);
	placing->replicated = true;
	for (unsigned i = 0; i < step->access_count; i++) {
		const struct access *access = &step->accesses[i];
		if (!is_settled(planner, access))
			TRY(settle_along(planner, access, &placing->division->grid,
					 undivided &&
						 (!reads_distributed || access_bytes(access) <= REPLICATED_BYTES)));
		if (access->mode & ACCESS_WRITE) {
			writes = true;
			placing->replicated &= !is_distributed(planner, access);
		}
	}
	if (placing->division->leader)
		placing->replicated = !is_distributed(planner, placing->division->leader);
	else if (reads_distributed)
		placing->replicated &= writes && undivided;
	return 0;
}

/* Whether each part writes one cell, on its own rank, that no other part writes. */
static int parts_own(const struct placing *placing, unsigned item, bool *owned)
{
	struct planner *planner = placing->planner;
	size_t visit = ++planner->visits;
	*owned = placing->replicated != is_distributed(planner, &placing->step->accesses[item]);
	for (size_t p = 0; p < placing->part_count && *owned; p++) {
		struct step step;
		TRY(narrowed(placing, &placing->parts[p].box, &step));
		struct access view = step.accesses[item];
		step_free(&step);
		TRY(find_cell(planner, &view, placing->parts[p].rank, owned));
		struct cell *cell = &planner->cells[view.slot];
		*owned &= cell->visit != visit && (cell->rank == NO_RANK || cell->rank == placing->parts[p].rank);
		cell->visit = visit;
	}
	return 0;
}

static int add_detour(struct placing *placing, struct access *access)
{
	struct detour detour = {.target = *access};
	TRY(add_own_sheet(placing->planner, access->type, access->layout.shape, &detour.stopover));
	TRY(settle_along(placing->planner, &detour.stopover, &placing->division->grid, placing->replicated));
	TRY(grow(&placing->detours, placing->detour_count, sizeof detour));
	placing->detours[placing->detour_count++] = detour;
	access->slot = detour.stopover.slot;
	access->layout = detour.stopover.layout;
	return 0;
}

static int find_detours(struct placing *placing)
{
	for (unsigned i = 0; i < placing->step->access_count && !placing->division->partials; i++) {
		struct access *access = &placing->step->accesses[i];
		bool owned = true;
		if ((access->mode & ACCESS_WRITE) && access != placing->division->leader)
			TRY(parts_own(placing, i, &owned));
		if (!owned)
			TRY(add_detour(placing, access));
	}
	return 0;
}

static void narrow_to_box(struct layout *layout, const struct box *box)
{
	for (unsigned d = 0; d < DIMS; d++)
		layout_narrow(layout, d, box->start[d], box->shape[d]);
}

/* Copies a view of a sheet, cell by cell, to a view of one cell; through a transform, unless that is NULL. */
static int move_pieces(const struct planner *planner, struct part *part, const struct access *to,
		       const struct access *from, const struct transform *transform)
{
	struct grid grid = {0};
	size_t place[DIMS] = {0};
	int status = grid_of_view(planner, from, &grid);
	for (bool more = true; more && !status; more = shape_next(grid.count, place)) {
		struct box box = grid_box(&grid, place);
		struct access source = {.slot = from->slot, .type = from->type, .layout = from->layout};
		struct access target = {.slot = to->slot, .type = to->type, .layout = to->layout};
		bool holds_all;
		narrow_to_box(&source.layout, &box);
		narrow_to_box(&target.layout, &box);
		status = find_cell(planner, &source, part->rank, &holds_all);
		if (!status)
			status = transform ? add_transform(&part->work, &target, &source, transform)
					   : add_copy(&part->work, &target, &source, box.shape, 1);
	}
	grid_free(&grid);
	return status;
}

static int restate_access(struct planner *planner, struct part *part, struct access *access)
{
	const struct access view = *access;
	bool holds_all;
	TRY(find_cell(planner, access, part->rank, &holds_all));
	if (holds_all)
		return 0;
	access->layout = layout_packed(view.layout.shape, type_size(view.type));
	TRY(add_cell(planner, view.type, view.layout.shape, part->rank, &access->slot));
	return move_pieces(planner, part, access, &view, NULL);
}

/* A stopover that is read as well as written starts with its target's values. */
static int load_stopovers(const struct placing *placing, struct part *part, const struct step *step)
{
	for (unsigned i = 0; i < step->access_count; i++)
		for (size_t j = 0; step->accesses[i].mode == ACCESS_READ_WRITE && j < placing->detour_count; j++) {
			struct access to = step->accesses[i];
			struct access from = placing->detours[j].target;
			bool holds_all;
			if (to.slot != placing->detours[j].stopover.slot)
				continue;
			for (unsigned d = 0; d < DIMS; d++)
				if (to.layout.shape[d] < from.layout.shape[d])
					layout_narrow(&from.layout, d, part->box.start[d], part->box.shape[d]);
			TRY(find_cell(placing->planner, &to, part->rank, &holds_all));
			TRY(move_pieces(placing->planner, part, &to, &from, NULL));
		}
	return 0;
}

static bool has_contiguous_lines(const struct access *access)
{
	return access->layout.stride[0] == (ptrdiff_t)type_size(access->type);
}

/* An input in several cells would be copied together first. On CPUs the transform of axis 0 can be that copy. */
static int transform_pieces(const struct planner *planner, struct part *part, struct step *step)
{
	struct access *in = &step->accesses[FFT_IN], out = step->accesses[FFT_OUT];
	struct transform *transform = &step->transform;
	if (!is_one_shared_memory(planner) || transform->halved || !has_axis(transform->axes, 0) ||
	    transform->axes == 1 || in->slot == out.slot || !has_contiguous_lines(in) || !has_contiguous_lines(&out))
		return 0;
	struct grid grid = {0};
	int status = grid_of_view(planner, in, &grid);
	unsigned cut = status ? 0 : grid_cut_axes(&grid);
	grid_free(&grid);
	if (!cut || has_axis(cut, 0))
		return status;
	bool holds_all;
	TRY(find_cell(planner, &out, part->rank, &holds_all));
	TRY(move_pieces(planner, part, &out, in,
			&(struct transform){.axes = 1, .direction = transform->direction, .scale = 1}));
	*in = step->accesses[FFT_OUT];
	in->mode = ACCESS_READ;
	transform->axes &= ~1U;
	return 0;
}

static int restate(const struct placing *placing, struct part *part, struct step *step)
{
	if (stores_nothing(step))
		return 0;
	TRY(drop_empty_loads(step));
	TRY(load_stopovers(placing, part, step));
	if (step->kind == STEP_FFT)
		TRY(transform_pieces(placing->planner, part, step));
	for (unsigned i = 0; i < step->access_count; i++)
		TRY(restate_access(placing->planner, part, &step->accesses[i]));
	struct access *sides = step->accesses;
	if (step->kind == STEP_FFT && !type_is_complex(sides[FFT_OUT].type) &&
	    access_overlap(&sides[FFT_IN], &sides[FFT_OUT]))
		sides[FFT_IN].mode = ACCESS_READ_WRITE;
	return sequence_add_step(&part->work, step);
}

static int fill_part(const struct placing *placing, struct part *part)
{
	const struct grid *fine = placing->division->assembles ? &placing->division->grid : &placing->fine;
	struct box places = grid_places(fine, &part->box);
	size_t index[DIMS] = {0};
	int status;
	do {
		size_t place[DIMS];
		struct step step;
		for (unsigned d = 0; d < DIMS; d++)
			place[d] = places.start[d] + index[d];
		struct box box = grid_box(fine, place);
		TRY(narrowed(placing, &box, &step));
		status = restate(placing, part, &step);
		step_free(&step);
	} while (!status && shape_next(places.shape, index));
	return status;
}

static int place(struct placing *placing)
{
	TRY(settle_results(placing));
	TRY(list_parts(placing));
	TRY(find_detours(placing));
	if (!placing->division->assembles)
		TRY(refine(placing->planner, placing->step, &placing->division->grid, &placing->fine));
	for (size_t p = 0; p < placing->part_count; p++)
		TRY(fill_part(placing, &placing->parts[p]));
	TRY(join_stage(placing->planner, placing->parts, placing->part_count));
	for (size_t i = 0; i < placing->detour_count; i++)
		TRY(plan_copy(placing->planner, &placing->detours[i].target, &placing->detours[i].stopover));
	return 0;
}

int place_step(struct planner *planner, struct step *step, const struct division *division)
{
	struct placing placing = {.planner = planner, .step = step, .division = division};
	int status = place(&placing);
	for (size_t p = 0; p < placing.part_count; p++)
		sequence_free(&placing.parts[p].work);
	free(placing.parts);
	free(placing.detours);
	grid_free(&placing.fine);
	return status;
}
