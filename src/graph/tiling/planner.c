/* Takes the source's steps one by one, and follows which sheet holds each slot's value. */
#include "graph/tiling/planner.h"

#include "base/memory.h"
#include "graph/fuse/import.h"

static bool overwrites_temporary(const struct planner *planner, const struct step *step, const struct access *access)
{
	const struct slot *slot = &planner->source->slots[access->slot];
	return slot->kind == SLOT_TEMPORARY && access->mode == ACCESS_WRITE && step_fills(step, access) &&
	       access_bytes(access) == slot_bytes(slot);
}

static int sheet_of(struct planner *planner, uint32_t *sheets, uint32_t slot, bool needs_value)
{
	const struct slot *source = &planner->source->slots[slot];
	if (sheets[slot] == NONE)
		TRY(add_sheet(planner, source, slot, &sheets[slot]));
	if (planner->sheets[sheets[slot]].first_cell == NONE && (needs_value || source->kind == SLOT_DATA))
		TRY(settle_as_declared(planner, sheets[slot]));
	return 0;
}

/* Reads come first, since a write may give its slot a new sheet. */
static int name_sheets(struct planner *planner, uint32_t *sheets, const struct step *source, struct step *step)
{
	for (unsigned writes = 0; writes < 2; writes++)
		for (unsigned i = 0; i < source->access_count; i++) {
			const struct access *access = &source->accesses[i];
			if ((access->mode == ACCESS_WRITE) != writes)
				continue;
			if (overwrites_temporary(planner, source, access))
				sheets[access->slot] = NONE;
			TRY(sheet_of(planner, sheets, access->slot, !writes));
			step->accesses[i].slot = sheets[access->slot];
		}
	return 0;
}

/* A gather needs one axis whole, which the other users of its access must not inherit. */
static int separate_gathers(struct step *step)
{
	for (unsigned i = 0; i < step->node_count; i++) {
		struct node *node = &step->nodes[i];
		bool shared = false;
		for (unsigned j = 0; node->op == NODE_GATHER && j < step->node_count; j++) {
			const struct node *other = &step->nodes[j];
			shared |= node_has_access(other->op) && other->item == node->item &&
				  (other->op != NODE_GATHER || other->axis != node->axis);
		}
		if (!shared)
			continue;
		TRY(grow(&step->accesses, step->access_count, sizeof *step->accesses));
		step->accesses[step->access_count] = step->accesses[node->item];
		node->item = step->access_count++;
	}
	return 0;
}

/* Leaves a pass with the reduction at node `chosen` as its only result or, with NONE, with its stores. */
static int keep_results(struct step *pass, uint32_t chosen)
{
	for (uint32_t i = 0; i < pass->node_count; i++) {
		struct node *node = &pass->nodes[i];
		if (node_writes(node->op) && (chosen == NONE ? node_reduces(node->op) : i != chosen))
			*node = (struct node){.op = NODE_CONSTANT, .type = node->type};
	}
	return prune_pass(pass);
}

/* Each reduction gets a pass of its own, before the stores change what it reads. Fusion joins them again. */
static int plan_results(struct planner *planner, struct step *pass)
{
	for (uint32_t i = 0; i < pass->node_count; i++) {
		struct step alone;
		if (!node_reduces(pass->nodes[i].op))
			continue;
		TRY(step_copy(&alone, pass));
		int status = keep_results(&alone, i);
		if (!status)
			status = plan_reduction(planner, &alone);
		step_free(&alone);
		if (status)
			return status;
	}
	TRY(keep_results(pass, NONE));
	return step_has_op(pass, NODE_STORE) ? plan_pass(planner, pass) : 0;
}

static int plan_step(struct planner *planner, uint32_t *sheets, const struct step *source, struct step *step)
{
	TRY(name_sheets(planner, sheets, source, step));
	if (step->kind == STEP_FFT)
		return plan_transform(planner, step);
	if (step->kind == STEP_CALL)
		return plan_call(planner, step);
	TRY(separate_gathers(step));
	return plan_results(planner, step);
}

int planner_run(struct planner *planner)
{
	const struct sequence *source = planner->source;
	TRY(grow(&planner->stages, 0, sizeof *planner->stages));
	planner->stages[planner->stage_count++] = (struct stage){0};
	uint32_t *sheets = allocate(source->slot_count, sizeof *sheets);
	int status = sheets ? 0 : -ENOMEM;
	for (unsigned i = 0; i < source->slot_count && !status; i++)
		sheets[i] = NONE;
	for (unsigned i = 0; i < source->step_count && !status; i++) {
		struct step step;
		status = step_copy(&step, &source->steps[i]);
		if (!status)
			status = plan_step(planner, sheets, &source->steps[i], &step);
		step_free(&step);
	}
	free(sheets);
	return status;
}

void planner_free(struct planner *planner)
{
	for (uint32_t i = 0; i < planner->sheet_count; i++)
		grid_free(&planner->sheets[i].grid);
	for (uint32_t i = 0; i < planner->cell_count; i++)
		free(planner->cells[i].parcels);
	for (uint32_t i = 0; i < planner->draft_count; i++)
		sequence_free(&planner->drafts[i].work);
	free(planner->sheets);
	free(planner->cells);
	free(planner->drafts);
	free(planner->stages);
	free(planner->shipments);
}
