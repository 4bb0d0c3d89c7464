/*
 * Puts a step's parts into the earliest stage that can take them. A piece that a part needs from another rank, or
 * that is a small share of a cell which may have to move, is packed by the task that wrote it.
 */
#include "base/memory.h"
#include "graph/tiling/planner.h"
#include "program/build.h"

/* A cell this small moves as fast as any piece of it. */
enum { SMALL_CELL_BYTES = 1 << 10 };

static struct access *part_access(const struct part *part, unsigned *step, unsigned *item)
{
	for (; *step < part->work.step_count; ++*step, *item = 0)
		if (*item < part->work.steps[*step].access_count)
			return &part->work.steps[*step].accesses[(*item)++];
	return NULL;
}

#define FOR_EACH_ACCESS(access, part) \
	for (unsigned step_number = 0, item_number = 0; ((access) = part_access(part, &step_number, &item_number));)

static int add_draft(struct planner *planner, uint32_t stage, int rank)
{
	TRY(grow(&planner->drafts, planner->draft_count, sizeof *planner->drafts));
	planner->drafts[planner->draft_count++] = (struct draft){.stage = stage, .rank = rank};
	return 0;
}

static int find_packer(struct planner *planner, struct cell *cell, uint32_t *draft)
{
	if (cell->writer == NONE && cell->packer == NONE) {
		TRY(add_draft(planner, 0, cell->rank));
		cell->packer = planner->draft_count - 1;
	}
	*draft = cell->writer == NONE ? cell->packer : cell->writer;
	return 0;
}

static int ship(struct planner *planner, uint32_t *parcel, int rank)
{
	struct shipment shipment = {.from = *parcel};
	struct slot slot = planner->cells[*parcel].slot;
	TRY(add_cell(planner, slot.type, slot.shape, rank, &shipment.to));
	TRY(grow(&planner->shipments, planner->shipment_count, sizeof shipment));
	planner->shipments[planner->shipment_count++] = shipment;
	planner->cells[shipment.to].writer = planner->cells[shipment.from].writer;
	*parcel = shipment.to;
	return 0;
}

static int make_parcel(struct planner *planner, const struct access *piece, int rank, uint32_t *parcel)
{
	const struct access from = {.slot = piece->slot, .type = piece->type, .layout = piece->layout};
	struct access to = {.type = from.type, .layout = layout_packed(from.layout.shape, type_size(from.type))};
	int home = planner->cells[from.slot].rank;
	uint32_t packer;
	TRY(find_packer(planner, &planner->cells[from.slot], &packer));
	TRY(add_cell(planner, to.type, to.layout.shape, home, &to.slot));
	if (home == planner->setting.rank)
		TRY(add_copy(&planner->drafts[packer].work, &to, &from, to.layout.shape, 1));
	planner->cells[to.slot].writer = packer;
	*parcel = to.slot;
	if (home != rank)
		TRY(ship(planner, parcel, rank));
	struct cell *cell = &planner->cells[from.slot];
	TRY(grow(&cell->parcels, cell->parcel_count, sizeof *cell->parcels));
	cell->parcels[cell->parcel_count++] = (struct parcel){from.layout, from.type, *parcel};
	return 0;
}

static int read_from_parcel(struct planner *planner, struct access *piece, int rank)
{
	const struct cell *cell = &planner->cells[piece->slot];
	uint32_t found = NONE;
	for (size_t i = 0; i < cell->parcel_count && found == NONE; i++) {
		const struct parcel *parcel = &cell->parcels[i];
		if (parcel->type == piece->type && layout_equal(&parcel->layout, &piece->layout) &&
		    planner->cells[parcel->cell].rank == rank)
			found = parcel->cell;
	}
	if (found == NONE)
		TRY(make_parcel(planner, piece, rank, &found));
	piece->slot = found;
	piece->layout = layout_packed(piece->layout.shape, type_size(piece->type));
	return 0;
}

/* A cell that has no rank yet takes that of its first writer. A write on any other rank would be lost. */
static int claim_written_cells(struct planner *planner, const struct part *part)
{
	const struct access *access;
	FOR_EACH_ACCESS (access, part) {
		struct cell *cell = &planner->cells[access->slot];
		if (!(access->mode & ACCESS_WRITE))
			continue;
		if (cell->rank == NO_RANK)
			cell->rank = part->rank;
		if (cell->rank != part->rank)
			return fail(ENOTSUP,
				    "the plan would write on rank %d what rank %d holds; this is a fault in starspec",
				    part->rank, cell->rank);
	}
	return 0;
}

/* Counts the parts that touch each cell. A cell that nothing has written takes the rank of its first reader. */
static void count_visitors(struct planner *planner, const struct part *parts, size_t count)
{
	size_t visit = ++planner->visits;
	const struct access *access;
	for (size_t p = 0; p < count; p++)
		FOR_EACH_ACCESS (access, &parts[p]) {
			struct cell *cell = &planner->cells[access->slot];
			if (cell->visit != visit)
				cell->visitor_count = 0;
			cell->visitor_count += cell->visit != visit || cell->visitor != p;
			cell->visit = visit;
			cell->visitor = p;
			if (cell->rank == NO_RANK)
				cell->rank = parts[p].rank;
		}
}

static bool wants_parcel(const struct planner *planner, const struct cell *cell, int rank)
{
	size_t bytes = slot_bytes(&cell->slot);
	return cell->rank != rank || (!planner->setting.shares_memory && cell->visitor_count > 1 &&
				      bytes > SMALL_CELL_BYTES && 2 * cell->bytes_read <= bytes);
}

static int use_parcels(struct planner *planner, struct part *part)
{
	struct access *access;
	FOR_EACH_ACCESS (access, part)
		planner->cells[access->slot].bytes_read = 0;
	FOR_EACH_ACCESS (access, part) {
		struct cell *cell = &planner->cells[access->slot];
		cell->bytes_read += access->mode == ACCESS_READ ? access_bytes(access) : slot_bytes(&cell->slot);
	}
	FOR_EACH_ACCESS (access, part)
		if (access->mode == ACCESS_READ && wants_parcel(planner, &planner->cells[access->slot], part->rank))
			TRY(read_from_parcel(planner, access, part->rank));
	return 0;
}

/* The first stage in which part number `place` comes after a task. */
static uint32_t stage_after(const struct planner *planner, uint32_t draft, size_t place)
{
	if (draft == NONE)
		return 1;
	uint32_t stage = planner->drafts[draft].stage;
	return stage + (!stage || draft != planner->stages[stage].first_draft + place);
}

static uint32_t earliest_stage(const struct planner *planner, const struct part *parts, size_t count)
{
	size_t earliest = 1;
	const struct access *access;
	for (size_t p = 0; p < count; p++)
		FOR_EACH_ACCESS (access, &parts[p]) {
			const struct cell *cell = &planner->cells[access->slot];
			earliest = max_size(earliest, stage_after(planner, cell->writer, p));
			if (access->mode & ACCESS_WRITE)
				earliest = max_size(
					earliest, stage_after(planner, cell->reader, cell->several_readers ? NONE : p));
		}
	return (uint32_t)earliest;
}

static size_t added_bytes(struct planner *planner, const struct part *part, uint32_t draft)
{
	size_t visit = ++planner->visits;
	size_t bytes = 0;
	const struct access *access;
	FOR_EACH_ACCESS (access, part) {
		struct cell *cell = &planner->cells[access->slot];
		if (cell->visit != visit && cell->writer != draft && cell->reader != draft)
			bytes += slot_bytes(&cell->slot);
		cell->visit = visit;
	}
	return bytes;
}

static bool continues_from(const struct planner *planner, const struct part *part, uint32_t draft)
{
	const struct access *access;
	FOR_EACH_ACCESS (access, part)
		if ((access->mode & ACCESS_READ) && planner->cells[access->slot].writer == draft)
			return true;
	return false;
}

/* Undivided steps that have nothing to do with each other stay apart, for different workers to take. */
static bool can_take(struct planner *planner, const struct stage *stage, const struct part *parts, size_t count)
{
	if (stage->count != count || (count == 1 && !continues_from(planner, parts, stage->first_draft)))
		return false;
	for (size_t p = 0; p < count; p++)
		if (planner->drafts[stage->first_draft + p].rank != parts[p].rank)
			return false;
	return stage->task_bytes + added_bytes(planner, parts, stage->first_draft) <= planner->setting.task_bytes;
}

static int add_stage(struct planner *planner, const struct part *parts, size_t count)
{
	TRY(grow(&planner->stages, planner->stage_count, sizeof *planner->stages));
	planner->stages[planner->stage_count] = (struct stage){planner->draft_count, (uint32_t)count, 0};
	for (size_t p = 0; p < count; p++)
		TRY(add_draft(planner, planner->stage_count, parts[p].rank));
	planner->stage_count++;
	return 0;
}

static void note_use(struct planner *planner, const struct access *access, uint32_t draft)
{
	struct cell *cell = &planner->cells[access->slot];
	uint32_t stage = planner->drafts[draft].stage;
	if (access->mode & ACCESS_WRITE) {
		cell->writer = draft;
		cell->parcel_count = 0;
		cell->spoilable = false;
	} else if (cell->reader == NONE || planner->drafts[cell->reader].stage < stage) {
		cell->reader = draft;
		cell->several_readers = false;
	} else if (planner->drafts[cell->reader].stage == stage) {
		cell->several_readers |= cell->reader != draft;
	}
}

static int move_work(struct planner *planner, struct part *part, uint32_t draft)
{
	const struct access *access;
	FOR_EACH_ACCESS (access, part)
		note_use(planner, access, draft);
	for (unsigned i = 0; i < part->work.step_count && part->rank == planner->setting.rank; i++)
		TRY(sequence_add_step(&planner->drafts[draft].work, &part->work.steps[i]));
	return 0;
}

int join_stage(struct planner *planner, struct part *parts, size_t count)
{
	if (!count)
		return 0;
	for (size_t p = 0; p < count; p++)
		TRY(claim_written_cells(planner, &parts[p]));
	count_visitors(planner, parts, count);
	for (size_t p = 0; p < count; p++)
		TRY(use_parcels(planner, &parts[p]));
	uint32_t chosen = earliest_stage(planner, parts, count);
	while (chosen < planner->stage_count && !can_take(planner, &planner->stages[chosen], parts, count))
		chosen++;
	if (chosen == planner->stage_count)
		TRY(add_stage(planner, parts, count));
	struct stage *stage = &planner->stages[chosen];
	stage->task_bytes += added_bytes(planner, parts, stage->first_draft);
	for (size_t p = 0; p < count; p++)
		TRY(move_work(planner, &parts[p], stage->first_draft + (uint32_t)p));
	return 0;
}
