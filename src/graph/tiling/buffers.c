#include "graph/tiling/buffers.h"

#include "base/memory.h"

/* Buffers come in a few sizes, so a match is near the end of a list if it is there at all. */
enum { SEARCH_DEPTH = 256 };

int list_push(struct list *list, uint32_t item)
{
	TRY(grow(&list->items, list->count, sizeof item));
	list->items[list->count++] = item;
	return 0;
}

static int list_move(struct list *to, struct list *from)
{
	while (from->count)
		TRY(list_push(to, from->items[--from->count]));
	return 0;
}

int add_event(struct tiled_plan *plan, struct event event)
{
	TRY(grow(&plan->events, plan->event_count, sizeof event));
	plan->events[plan->event_count++] = event;
	return 0;
}

static bool is_packed_tile(const struct planner *planner, const struct cell *cell)
{
	const struct storage *storage = planner->source->slots[cell->array].owner;
	return storage->kind != STORAGE_WRAPPED && !storage->tiles[cell->tile]->padded;
}

int allocator_start(struct allocator *allocator)
{
	const struct planner *planner = allocator->planner;
	for (uint32_t i = 0; i < planner->cell_count; i++) {
		const struct cell *cell = &planner->cells[i];
		struct life *life = &allocator->lives[i];
		if (cell->array == NONE || !life->draft_count)
			continue;
		life->location = (struct location){cell->array, cell->tile};
		life->located = true;
		if (planner->setting.shares_memory && (life->starts_fresh || cell->spoilable) &&
		    is_packed_tile(planner, cell))
			TRY(list_push(&allocator->lenders, i));
	}
	return 0;
}

void allocator_free(struct allocator *allocator)
{
	free(allocator->lives);
	free(allocator->lenders.items);
	free(allocator->free.items);
	free(allocator->free_after_stage.items);
	free(allocator->free_in_task.items);
}

int allocator_enter_stage(struct allocator *allocator, uint32_t stage)
{
	if (stage == allocator->stage)
		return 0;
	allocator->stage = stage;
	return list_move(&allocator->free, &allocator->free_after_stage);
}

/* An output is idle until it is written, and an input that may be destroyed once it has been read. */
static bool borrow_tile(struct allocator *allocator, struct life *life, const struct slot *slot)
{
	const size_t bytes = slot_bytes(slot);
	for (size_t i = 0; i < allocator->lenders.count && !life->travels; i++) {
		const struct cell *tile = &allocator->planner->cells[allocator->lenders.items[i]];
		struct life *lender = &allocator->lives[allocator->lenders.items[i]];
		bool idle = (lender->starts_fresh && life->last_stage < lender->first_stage) ||
			    (tile->spoilable && lender->last_stage < life->first_stage);
		size_t room = slot_bytes(&tile->slot);
		/* The application's memory is aligned only for its own type. */
		bool aligned = type_size(type_real(tile->slot.type)) >= type_size(type_real(slot->type));
		if (idle && aligned && lender->lent_until < life->first_stage && bytes <= room && bytes > room / 2) {
			lender->lent_until = life->last_stage;
			life->location = lender->location;
			return true;
		}
	}
	return false;
}

static bool take_buffer(const struct tiled_plan *plan, struct list *list, struct life *life, size_t bytes)
{
	for (size_t i = list->count; i-- && list->count - i <= SEARCH_DEPTH;) {
		const struct exchange_buffer *buffer = &plan->buffers[list->items[i]];
		if (buffer->bytes == bytes && buffer->travels == life->travels) {
			life->location = (struct location){NONE, list->items[i]};
			list->items[i] = list->items[--list->count];
			return true;
		}
	}
	return false;
}

int allocator_locate(struct allocator *allocator, uint32_t cell)
{
	struct tiled_plan *plan = allocator->plan;
	struct life *life = &allocator->lives[cell];
	const struct slot *slot = &allocator->planner->cells[cell].slot;
	size_t bytes = slot_bytes(slot);
	if (life->located)
		return 0;
	life->located = true;
	if ((life->starts_fresh && take_buffer(plan, &allocator->free_in_task, life, bytes)) ||
	    take_buffer(plan, &allocator->free, life, bytes) || borrow_tile(allocator, life, slot))
		return 0;
	TRY(grow(&plan->buffers, plan->buffer_count, sizeof *plan->buffers));
	life->location = (struct location){NONE, (uint32_t)plan->buffer_count};
	plan->buffers[plan->buffer_count++] = (struct exchange_buffer){bytes, life->travels};
	return 0;
}

int allocator_retire(struct allocator *allocator, uint32_t buffer)
{
	TRY(add_event(allocator->plan, (struct event){.kind = EVENT_DEAD, .location = {NONE, buffer}}));
	return list_push(&allocator->free_after_stage, buffer);
}

/* What a task has unpacked, and no other reads, can take what it packs. */
static int end_life(struct allocator *allocator, const struct step *step, const struct life *life)
{
	if (life->location.array != NONE)
		return 0;
	if (step->kind == STEP_PASS && step->node_count == 2 && life->draft_count + life->travels == 2)
		return list_push(&allocator->free_in_task, life->location.index);
	return allocator_retire(allocator, life->location.index);
}

static int follow_step(struct allocator *allocator, uint32_t draft, unsigned number)
{
	const struct step *step = &allocator->planner->drafts[draft].work.steps[number];
	for (unsigned i = 0; i < step->access_count; i++) {
		uint32_t cell = step->accesses[i].slot;
		if (outlives_task(&allocator->planner->cells[cell], &allocator->lives[cell]))
			TRY(allocator_locate(allocator, cell));
	}
	for (unsigned i = 0; i < step->access_count; i++) {
		struct life *life = &allocator->lives[step->accesses[i].slot];
		if (life->located && life->last_draft == draft && life->last_step == number) {
			life->last_step = NONE;
			TRY(end_life(allocator, step, life));
		}
	}
	return 0;
}

int allocator_follow_draft(struct allocator *allocator, uint32_t draft)
{
	for (unsigned s = 0; s < allocator->planner->drafts[draft].work.step_count; s++)
		TRY(follow_step(allocator, draft, s));
	while (allocator->free_in_task.count)
		TRY(allocator_retire(allocator, allocator->free_in_task.items[--allocator->free_in_task.count]));
	return 0;
}
