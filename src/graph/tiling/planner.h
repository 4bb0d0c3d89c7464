/*
 * Turns steps over whole arrays into tasks over tiles. Every rank plans all ranks' tasks, identically, and keeps
 * the steps of its own.
 *
 *   divide.c, reduce.c, transform.c   choose the grid that divides a step into parts, one for each task
 *   part.c                            restates each part over cells
 *   stage.c                           finds the tasks that the parts join, and packs what crosses between tasks
 *   plan.c, buffers.c                 make programs of the tasks, and find memory for the cells that tasks share
 */
#ifndef STARSPEC_GRAPH_TILING_PLANNER_H
#define STARSPEC_GRAPH_TILING_PLANNER_H

#include "array/piece.h"
#include "graph/tiling/grid.h"
#include "program/sequence.h"

#define NONE UINT32_MAX
enum { NO_RANK = -1 };

/* All that a plan depends on, besides the steps and their arrays' tilings. It has no padding. */
struct setting {
	size_t task_bytes; /* steps stop joining a task at this much data */
	int rank, rank_count;
	int shares_memory; /* a task can read a little of many tiles at no cost */
	int fusion;
};

/* One value of an array, cut into cells. A temporary gets a new sheet each time that it is overwritten. */
struct sheet {
	struct storage geometry; /* only its type, shape and tiling */
	struct grid grid;
	uint32_t slot;	     /* in the source; NONE for the planner's own */
	uint32_t first_cell; /* NONE until its first writer has settled the grid */
	bool replicated;     /* each rank has its own cells */
};

/* A piece of a cell that has been packed for some rank. */
struct parcel {
	struct layout layout;
	enum starspec_type type;
	uint32_t cell;
};

/* A packed block of memory on one rank: an array's tile, part of a temporary, or an exchange buffer. */
struct cell {
	struct slot slot;
	uint32_t array, tile; /* a tile's slot in the source, and its number; else NONE */
	int rank;
	bool spoilable; /* a tile whose value may be lost after its last use */

	uint32_t writer, reader; /* the last tasks, or NONE */
	bool several_readers;	 /* in the reader's stage */
	uint32_t packer;	 /* the task that packs its first value, or NONE */
	struct parcel *parcels;	 /* of its present value */
	size_t parcel_count;

	/* Scratch for the step being placed. */
	size_t visit, visitor, visitor_count, bytes_read;
};

/* A task. Stage 0 holds those that only pack. */
struct draft {
	uint32_t stage;
	int rank;
	struct sequence work; /* only steps, whose slots are cells */
};

/* Tasks that do not depend on each other. */
struct stage {
	uint32_t first_draft, count;
	size_t task_bytes;
};

/* A cell that goes to another rank once its writer has run. */
struct shipment {
	uint32_t from, to;
};

struct planner {
	const struct sequence *source;
	struct setting setting;
	struct sheet *sheets;
	struct cell *cells;
	struct draft *drafts;
	struct stage *stages;
	struct shipment *shipments;
	uint32_t sheet_count, cell_count, draft_count, stage_count, shipment_count;
	size_t visits;
};

static inline bool is_one_shared_memory(const struct planner *planner)
{
	return planner->setting.shares_memory && planner->setting.rank_count == 1;
}

/* One task's share of a step. */
struct part {
	struct box box;
	int rank;
	struct sequence work; /* as in a draft */
};

/* How a step, whose slots are sheets, is divided. */
struct division {
	struct grid grid;
	const struct access *leader; /* a written access whose cells the grid follows, or NULL */
	bool assembles;		     /* copy together what lies in several cells, instead of dividing a pass further */
	const struct grid *fine;     /* a reduction into partials: the boxes that give one each */
	const struct access *partials; /* then all of them */
};

/* sheet.c */
int add_cell(struct planner *planner, enum starspec_type type, const size_t shape[DIMS], int rank, uint32_t *cell);
int add_sheet(struct planner *planner, const struct slot *like, uint32_t slot, uint32_t *sheet);
/* An unsettled sheet of the planner's own, and the access that reads all of it. */
int add_own_sheet(struct planner *planner, enum starspec_type type, const size_t shape[DIMS], struct access *whole);
/* The storage whose tiling the application chose for a sheet, or NULL. */
const struct storage *declared_storage(const struct planner *planner, uint32_t sheet);
bool is_settled(const struct planner *planner, const struct access *access);
bool is_distributed(const struct planner *planner, const struct access *access);
/* Cuts the sheet with this index, taking over the grid. */
int settle(struct planner *planner, uint32_t index, struct grid *grid, bool replicated);
int settle_as_declared(struct planner *planner, uint32_t index);
/* Cuts a sheet where a grid over one of its views does, as far as its other views allow. */
int settle_along(struct planner *planner, const struct access *view, const struct grid *from, bool replicated);
int place_view(const struct planner *planner, const struct access *view, struct placement *placement);
/* Where a view's cells, or before it is settled its declared tiles, cut it. Maps do not count. */
int grid_of_view(const struct planner *planner, const struct access *view, struct grid *grid);
/* Restates a view over the cell that holds its first element, and says whether that holds all of it. */
int find_cell(const struct planner *planner, struct access *view, int rank, bool *holds_all);

/* divide.c */
int plan_pass(struct planner *planner, struct step *step);
int plan_copy(struct planner *planner, const struct access *to, const struct access *from);
/* A grid over shape that follows the largest tiled operand, or has one box. */
int follow_operands(const struct planner *planner, const struct step *step, struct grid *grid);
/* Changes the extents of tiles so that axis is whole, cutting others instead: those in `avoid` last, `whole` never. */
void retile(const size_t shape[DIMS], size_t tile[DIMS], unsigned axis, unsigned whole, unsigned avoid);
int plan_call(struct planner *planner, struct step *step);

/* reduce.c, transform.c */
int plan_reduction(struct planner *planner, struct step *step);
int plan_transform(struct planner *planner, const struct step *step);

/* part.c */
/* The boxes within which each access of a pass stays in one cell, and that no cut of `coarse` crosses. */
int refine(const struct planner *planner, const struct step *pass, const struct grid *coarse, struct grid *fine);
int place_step(struct planner *planner, struct step *step, const struct division *division);

/* stage.c */
/* Moves the parts' steps into tasks. */
int join_stage(struct planner *planner, struct part *parts, size_t count);

/* planner.c */
int planner_run(struct planner *planner);
void planner_free(struct planner *planner);

#endif
