/* From the planner's drafts to programs, with the messages between them. */
#include "graph/tiling/plan.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/settings.h"
#include "graph/request.h"
#include "graph/tiling/buffers.h"
#include "graph/tiling/message.h"
#include "program/build.h"

#include <string.h>

struct finishing {
	struct planner *planner;
	struct allocator allocator;
	const char *name;
	struct list cells;   /* those of the draft at hand, by slot */
	uint32_t *shipments; /* their numbers, by the draft that packs them */
	uint32_t *first_shipment;
	size_t *first_message; /* by shipment */
};

static int slot_for(struct finishing *finishing, struct sequence *sequence, uint32_t cell, uint32_t *slot)
{
	struct life *lives = finishing->allocator.lives;
	struct life *life = &lives[cell];
	if (life->local >= finishing->cells.count || finishing->cells.items[life->local] != cell) {
		struct slot added = finishing->planner->cells[cell].slot;
		/* A buffer may hold two cells, one after the other. */
		for (*slot = 0; life->located && *slot < finishing->cells.count; ++*slot) {
			const struct life *other = &lives[finishing->cells.items[*slot]];
			if (other->located && !memcmp(&other->location, &life->location, sizeof life->location))
				return 0;
		}
		added.kind = life->located ? SLOT_DATA : SLOT_TEMPORARY;
		TRY(sequence_add_slot(sequence, &added, &life->local));
		TRY(list_push(&finishing->cells, cell));
	}
	*slot = life->local;
	return 0;
}

/* A sequence with slots of its own, numbered in order of use so that like tasks get one program. */
static int localize(struct finishing *finishing, const struct sequence *work, struct sequence *sequence)
{
	finishing->cells.count = 0;
	sequence->scalar_count = finishing->planner->source->scalar_count;
	for (unsigned s = 0; s < work->step_count; s++) {
		struct step step;
		TRY(step_copy(&step, &work->steps[s]));
		TRY(sequence_add_step(sequence, &step));
		struct step *added = &sequence->steps[s];
		if (!*added->name)
			step_set_name(added, finishing->name);
		for (unsigned i = 0; i < added->access_count; i++)
			TRY(slot_for(finishing, sequence, added->accesses[i].slot, &added->accesses[i].slot));
	}
	return 0;
}

static void note_lives(struct finishing *finishing, uint32_t draft)
{
	const struct draft *task = &finishing->planner->drafts[draft];
	for (unsigned s = 0; s < task->work.step_count; s++)
		for (unsigned i = 0; i < task->work.steps[s].access_count; i++) {
			struct life *life = &finishing->allocator.lives[task->work.steps[s].accesses[i].slot];
			if (!life->draft_count) {
				life->first_draft = draft;
				life->first_stage = task->stage;
			}
			life->draft_count += !life->draft_count || life->last_draft != draft;
			life->last_draft = draft;
			life->last_stage = task->stage;
			life->last_step = s;
		}
}

static int survey_draft(struct finishing *finishing, uint32_t draft)
{
	struct sequence sequence = {0};
	note_lives(finishing, draft);
	int status = localize(finishing, &finishing->planner->drafts[draft].work, &sequence);
	struct usage *usage = allocate(sequence.slot_count, sizeof *usage);
	if (!status)
		status = usage ? sequence_usage(&sequence, usage) : -ENOMEM;
	for (unsigned i = 0; i < sequence.slot_count && !status; i++) {
		// NOLINTNEXTLINE(clang-analyzer-core.NullDereference): localize() added a cell for each slot
		struct life *life = &finishing->allocator.lives[finishing->cells.items[i]];
		if (life->first_draft == draft)
			life->starts_fresh = usage[i].fills && !usage[i].reads;
	}
	free(usage);
	sequence_free(&sequence);
	return status;
}

/* An exchange buffer holds nothing that a task may read, so a cell that is written in part starts from zeros. */
static int clear_partial_cells(struct finishing *finishing, uint32_t draft, struct sequence *sequence)
{
	struct sequence rest = sequence_take_steps(sequence);
	int status = 0;
	for (uint32_t i = 0; i < sequence->slot_count && !status; i++) {
		const struct slot *slot = &sequence->slots[i];
		const struct cell *cell = &finishing->planner->cells[finishing->cells.items[i]];
		const struct life *life = &finishing->allocator.lives[finishing->cells.items[i]];
		struct access whole = {
			.slot = i, .type = slot->type, .layout = layout_packed(slot->shape, type_size(slot->type))};
		if (life->located && cell->array == NONE && life->first_draft == draft && !life->starts_fresh &&
		    !life->travels)
			status = add_zero_fill(sequence, &whole);
	}
	for (unsigned s = 0; s < rest.step_count && !status; s++)
		status = sequence_add_step(sequence, &rest.steps[s]);
	sequence_free(&rest);
	return status;
}

static int add_task(struct finishing *finishing, uint32_t draft)
{
	struct tiled_plan *plan = finishing->allocator.plan;
	struct planned_task task = {.stage = finishing->planner->drafts[draft].stage};
	struct sequence sequence = {0};
	int status = localize(finishing, &finishing->planner->drafts[draft].work, &sequence);
	if (!status)
		status = clear_partial_cells(finishing, draft, &sequence);
	if (!status)
		status = sequence_program(&sequence, &task.program);
	sequence_free(&sequence);
	if (!status && task.program->buffer_count) {
		task.locations = allocate(task.program->buffer_count, sizeof *task.locations);
		status = task.locations ? grow(&plan->tasks, plan->task_count, sizeof task) : -ENOMEM;
	}
	if (status || !task.locations) {
		program_release(task.program);
		free(task.locations);
		return status;
	}
	for (unsigned b = 0; b < task.program->buffer_count; b++)
		task.locations[b] =
			finishing->allocator.lives[finishing->cells.items[task.program->buffers[b].slot]].location;
	task.program->is_tile = true;
	plan->tasks[plan->task_count++] = task;
	plan->handle_count += task.program->buffer_count;
	return 0;
}

/* A value that waits for a later stage, or a tile that the plan is done with, need not stay on a GPU. */
static int add_idle_events(struct finishing *finishing, uint32_t draft)
{
	for (size_t i = 0; i < finishing->cells.count; i++) {
		const struct cell *cell = &finishing->planner->cells[finishing->cells.items[i]];
		const struct life *life = &finishing->allocator.lives[finishing->cells.items[i]];
		bool waits = cell->writer == draft && life->last_draft != draft;
		if (life->located && !life->travels && (waits || (cell->array != NONE && life->last_draft == draft)))
			TRY(add_event(finishing->allocator.plan,
				      (struct event){.kind = EVENT_IDLE, .location = life->location}));
	}
	return 0;
}

static int add_messages(struct finishing *finishing, uint32_t draft)
{
	const struct planner *planner = finishing->planner;
	struct allocator *allocator = &finishing->allocator;
	for (uint32_t i = finishing->first_shipment[draft]; i != NONE; i = finishing->shipments[i]) {
		const struct shipment *shipment = &planner->shipments[i];
		bool sends = planner->cells[shipment->from].rank == planner->setting.rank;
		uint32_t here = sends ? shipment->from : shipment->to;
		TRY(allocator_locate(allocator, here));
		struct event event = {.kind = sends ? EVENT_SEND : EVENT_RECEIVE,
				      .location = allocator->lives[here].location,
				      .peer = planner->cells[sends ? shipment->to : shipment->from].rank,
				      .number = finishing->first_message[i]};
		TRY(add_event(allocator->plan, event));
		if (sends)
			TRY(allocator_retire(allocator, event.location.index));
	}
	return 0;
}

static int finish_draft(struct finishing *finishing, uint32_t draft)
{
	struct tiled_plan *plan = finishing->allocator.plan;
	size_t first_event = plan->event_count;
	TRY(allocator_enter_stage(&finishing->allocator, finishing->planner->drafts[draft].stage));
	if (finishing->planner->drafts[draft].work.step_count) {
		TRY(allocator_follow_draft(&finishing->allocator, draft));
		TRY(add_task(finishing, draft));
		TRY(add_idle_events(finishing, draft));
	}
	TRY(add_messages(finishing, draft));
	for (size_t i = first_event; i < plan->event_count; i++)
		plan->events[i].tasks_before = plan->task_count;
	return 0;
}

/* Those that only pack were added whenever the need arose, and go first. */
static int for_each_draft(struct finishing *finishing, int (*visit)(struct finishing *finishing, uint32_t draft))
{
	for (unsigned later = 0; later < 2; later++)
		for (uint32_t draft = 0; draft < finishing->planner->draft_count; draft++)
			if ((finishing->planner->drafts[draft].stage > 0) == later)
				TRY(visit(finishing, draft));
	return 0;
}

static void list_shipments(struct finishing *finishing)
{
	const struct planner *planner = finishing->planner;
	struct tiled_plan *plan = finishing->allocator.plan;
	memset(finishing->first_shipment, 0xff, planner->draft_count * sizeof(uint32_t));
	plan->digest = (uint64_t)settings.message_bytes;
	for (uint32_t i = planner->shipment_count; i--;) {
		const struct shipment *shipment = &planner->shipments[i];
		const struct cell *from = &planner->cells[shipment->from];
		const struct cell *to = &planner->cells[shipment->to];
		const size_t facts[] = {(size_t)from->rank, (size_t)to->rank, slot_bytes(&from->slot)};
		plan->digest = hash_bytes(facts, sizeof facts, plan->digest);
		finishing->first_message[i] = plan->message_count;
		plan->message_count += message_count(message_buffer_bytes(slot_bytes(&from->slot)));
		if (from->rank != planner->setting.rank && to->rank != planner->setting.rank)
			continue;
		finishing->shipments[i] = finishing->first_shipment[from->writer];
		finishing->first_shipment[from->writer] = i;
		finishing->allocator.lives[shipment->from].travels = true;
		finishing->allocator.lives[shipment->from].last_step = NONE;
		finishing->allocator.lives[shipment->to].travels = true;
	}
}

/* Names, and the application's functions and their arguments, may differ from rank to rank. */
static uint64_t digest_steps(const struct sequence *source, uint64_t digest)
{
	for (unsigned s = 0; s < source->step_count; s++) {
		const struct step *step = &source->steps[s];
		const double facts[] = {step->kind, step->transform.axes, step->transform.direction,
					step->transform.scale};
		digest = hash_bytes(facts, sizeof facts, digest);
		digest = hash_bytes(step->accesses, step->access_count * sizeof *step->accesses, digest);
		if (step->node_count)
			digest = hash_bytes(step->nodes, step->node_count * sizeof *step->nodes, digest);
	}
	return digest;
}

static int finish(struct finishing *finishing)
{
	const struct planner *planner = finishing->planner;
	struct allocator *allocator = &finishing->allocator;
	allocator->lives = allocate(planner->cell_count, sizeof *allocator->lives);
	finishing->shipments = allocate(planner->shipment_count, sizeof(uint32_t));
	finishing->first_shipment = allocate(planner->draft_count, sizeof(uint32_t));
	finishing->first_message = allocate(planner->shipment_count, sizeof(size_t));
	if (!allocator->lives || !finishing->shipments || !finishing->first_shipment || !finishing->first_message)
		return -ENOMEM;
	TRY(for_each_draft(finishing, survey_draft));
	list_shipments(finishing);
	allocator->plan->digest = digest_steps(planner->source, allocator->plan->digest);
	TRY(allocator_start(allocator));
	return for_each_draft(finishing, finish_draft);
}

int tiled_plan_create(const struct sequence *source, const struct setting *setting, const char *name,
		      struct tiled_plan **result)
{
	struct tiled_plan *plan = allocate(1, sizeof *plan);
	if (!plan)
		return -ENOMEM;
	plan->references = 1;
	struct planner planner = {.source = source, .setting = *setting};
	struct finishing finishing = {
		.planner = &planner, .allocator = {.planner = &planner, .plan = plan}, .name = name};
	int status = planner_run(&planner);
	if (!status)
		status = finish(&finishing);
	allocator_free(&finishing.allocator);
	free(finishing.cells.items);
	free(finishing.shipments);
	free(finishing.first_shipment);
	free(finishing.first_message);
	planner_free(&planner);
	if (status)
		tiled_plan_release(plan);
	else
		*result = plan;
	return status;
}

void tiled_plan_release(struct tiled_plan *plan)
{
	if (!plan || atomic_fetch_sub(&plan->references, 1) > 1)
		return;
	for (size_t i = 0; i < plan->task_count; i++) {
		program_release(plan->tasks[i].program);
		free(plan->tasks[i].locations);
	}
	free(plan->tasks);
	free(plan->events);
	free(plan->buffers);
	free(plan);
}

size_t tiled_plan_buffer_bytes(const struct tiled_plan *plan)
{
	size_t bytes = 0;
	for (size_t i = 0; i < plan->buffer_count; i++)
		bytes += plan->buffers[i].bytes;
	return bytes;
}
