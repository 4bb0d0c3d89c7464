#include "tiling/run/events.h"

#include "array/deadlock.h"
#include "runtime/job.h"
#include "tiling/run/capacity.h"
#include "tiling/run/message.h"
#include "tiling/run/segments.h"

static bool has_segments(const struct event *event)
{
	return event->kind == EVENT_SEND_SEGMENTS || event->kind == EVENT_RECEIVE_SEGMENTS;
}

struct datum *events_datum(const struct events *events, struct location location)
{
	if (location.array == NONE)
		return events->buffers[location.index];
	const struct storage *storage = events->source->slots[location.array].owner;
	return storage->tiles[location.index];
}

static struct datum *staging_of(const struct events *events, const struct event *event)
{
	return event->staging == NONE ? NULL : events->buffers[event->staging];
}

/* StarPU-MPI brings a buffer to the host too, unless MPI can reach a GPU, and StarPU does not say whether it can. */
int events_try(const struct events *events, struct ledger *trial)
{
	const struct tiled_plan *plan = events->plan;
	if (!plan->transfer_count)
		return 0;
	for (const struct event *event = plan->events; event < plan->events + plan->event_count; event++) {
		if (!event->transfer_count)
			continue;
		ledger_add_datum(trial, events_datum(events, event->location), STARPU_CPU,
				 event->kind == EVENT_RECEIVE || event->kind == EVENT_RECEIVE_SEGMENTS);
		if (event->staging != NONE)
			ledger_add_datum(trial, staging_of(events, event), STARPU_CPU, true);
	}
	return ledger_check(trial);
}

static const struct event *take_due(const struct tiled_plan *plan, size_t *next, size_t task)
{
	return *next < plan->event_count && plan->events[*next].tasks_before <= task ? &plan->events[(*next)++] : NULL;
}

int events_check(struct events *events, size_t task)
{
	if (!task && events->plan->transfer_count)
		TRY(underway_create(&events->underway));
	for (const struct event *event; (event = take_due(events->plan, &events->next_checked, task));) {
		if (!has_segments(event) || event->location.array == NONE)
			continue;
		const bool writes = event->kind == EVENT_RECEIVE_SEGMENTS;
		const struct usage usage = {.reads_unwritten = !writes, .writes = writes};
		bool has_value;
		TRY(datum_promise(events_datum(events, event->location), &usage,
				  &events->source->slots[event->location.array], &has_value));
	}
	return 0;
}

void events_end_checks(const struct events *events)
{
	for (size_t i = 0; i < events->next_checked; i++)
		if (has_segments(&events->plan->events[i]))
			events_datum(events, events->plan->events[i].location)->promised = false;
}

static int submit_segments(const struct events *events, const struct event *event, struct datum *shard)
{
	const bool sends = event->kind == EVENT_SEND_SEGMENTS;
	struct datum *staging = staging_of(events, event);
	TRY(segments_submit(events->distribution,
			    &(struct segmented){&events->plan->transfers[event->first_transfer], event->transfer_count,
						sends, shard, staging, events->underway}));
	shard->written = true;
	if (staging)
		ledger_confirm(staging);
	holds_note_transfers(shard, !sends, staging);
	return 0;
}

static struct channel lone_channel(const struct events *events, const struct event *event)
{
	const struct planned_transfer *transfer = &events->plan->transfers[event->first_transfer];
	return channel_of(events->distribution, transfer->peer, transfer->number);
}

static int submit_event(const struct events *events, const struct event *event)
{
	struct datum *datum = events_datum(events, event->location);
	if (event->transfer_count)
		ledger_confirm(datum);
	switch (event->kind) {
	case EVENT_SEND:
		return message_send(lone_channel(events, event), datum, events->underway);
	case EVENT_RECEIVE:
		return message_receive(lone_channel(events, event), datum, events->underway);
	case EVENT_SEND_SEGMENTS:
	case EVENT_RECEIVE_SEGMENTS:
		return submit_segments(events, event, datum);
	case EVENT_IDLE:
		return events->vacates ? capacity_vacate(datum) : 0;
	case EVENT_DEAD:
		if (events->invalidates)
			starpu_data_invalidate_submit(datum->handle);
		break;
	}
	return 0;
}

int events_submit(struct events *events, size_t task)
{
	for (const struct event *event; (event = take_due(events->plan, &events->next_submitted, task));)
		TRY(submit_event(events, event));
	return 0;
}
