/* Binds a plan to arrays and exchange buffers, and submits it. */
#include "graph/tiling/tiled.h"

#include "array/order.h"
#include "base/memory.h"
#include "base/settings.h"
#include "graph/budget.h"
#include "graph/flight.h"
#include "graph/tiling/cache.h"
#include "graph/tiling/collective.h"
#include "graph/tiling/message.h"
#include "graph/tiling/pool.h"
#include "graph/tiling/room.h"
#include "worker/worker.h"

/* So that the next task's data can arrive, and the last one's leave, while one runs. */
enum { TASKS_IN_MEMORY = 4 };

struct binding_of_plan {
	const struct recording *recording;
	const struct distribution *distribution;
	struct setting setting;
	struct tiled_plan *plan;
	struct datum **buffers, **data;
	struct job *jobs;
	struct streaming streaming;
	size_t next_event;
};

static struct setting setting_of(const struct distribution *distribution, uint32_t where)
{
	size_t memory_bytes = distribution ? distribution->memory_bytes : room_bytes(where);
	return (struct setting){.task_bytes = memory_bytes / TASKS_IN_MEMORY,
				.rank = distribution ? distribution->rank : 0,
				.rank_count = distribution ? distribution->rank_count : 1,
				.shares_memory = distribution ? distribution->shares_memory : room_is_shared(where),
				.fusion = settings.fusion};
}

static struct datum *datum_at(const struct binding_of_plan *bound, struct location location)
{
	if (location.array == NONE)
		return bound->buffers[location.index];
	const struct storage *storage = bound->recording->sequence.slots[location.array].owner;
	return storage->tiles[location.index];
}

static int make_jobs(struct binding_of_plan *bound, uint32_t where)
{
	const struct tiled_plan *plan = bound->plan;
	struct datum **data = bound->data;
	for (size_t i = 0; i < plan->task_count; i++) {
		const struct planned_task *task = &plan->tasks[i];
		bound->jobs[i] =
			(struct job){.program = task->program, .data = data, .scalars = bound->recording->scalars};
		for (unsigned b = 0; b < task->program->buffer_count; b++)
			*data++ = datum_at(bound, task->locations[b]);
		TRY(job_prepare(&bound->jobs[i], where));
	}
	return 0;
}

static int submit_event(const struct binding_of_plan *bound, const struct event *event)
{
	struct datum *datum = datum_at(bound, event->location);
	if (event->kind == EVENT_SEND)
		return message_send(bound->distribution, datum, event->peer, event->number);
	if (event->kind == EVENT_RECEIVE)
		return message_receive(bound->distribution, datum, event->peer, event->number);
	if (event->kind == EVENT_IDLE)
		return bound->streaming.through_gpu ? room_vacate(datum) : 0;
	/* Where memory is plentiful, fresh pages would cost the next operation more than these do. */
	if (!bound->setting.shares_memory || host_memory_is_rationed())
		starpu_data_invalidate_submit(datum->handle);
	return 0;
}

static int agree(void *arg, int status)
{
	const struct binding_of_plan *bound = arg;
	uint64_t digest = bound->plan->digest;
	if (bound->distribution)
		digest = collective_digest_arrays(&bound->recording->sequence, digest);
	return collective_agree(
		bound->distribution,
		(struct proposal){.status = status, .digest = digest, .message_count = bound->plan->message_count});
}

static int between_tasks(void *arg, size_t submitted)
{
	struct binding_of_plan *bound = arg;
	const struct tiled_plan *plan = bound->plan;
	while (bound->next_event < plan->event_count && plan->events[bound->next_event].tasks_before <= submitted)
		TRY(submit_event(bound, &plan->events[bound->next_event++]));
	(void)flight_throttle();
	return 0;
}

static bool is_first_of_its_program(const struct job *jobs, size_t index)
{
	for (size_t i = index; i--;)
		if (jobs[i].program == jobs[index].program)
			return false;
	return true;
}

static int warm_up(const struct binding_of_plan *bound)
{
	for (size_t i = 0; i < bound->plan->task_count; i++)
		if (is_first_of_its_program(bound->jobs, i))
			TRY(job_warm_up(&bound->jobs[i]));
	return 0;
}

static void describe(const struct binding_of_plan *bound, struct text *description)
{
	const struct tiled_plan *plan = bound->plan;
	text_printf(description, "tasks: %zu; exchange buffers: %zu, of %zu bytes in all\n", plan->task_count,
		    plan->buffer_count, tiled_plan_buffer_bytes(plan));
	if (bound->distribution)
		text_printf(description, "rank %d of %d; messages between all ranks: %zu\n", bound->setting.rank,
			    bound->setting.rank_count, plan->message_count);
	for (size_t first = 0, end = 0, stage = 1; first < plan->task_count; first = end) {
		while (end < plan->task_count && plan->tasks[end].stage == plan->tasks[first].stage)
			end++;
		text_printf(description, "stage %zu: %zu tasks, the first with %u handles\n", stage++, end - first,
			    bound->jobs[first].program->buffer_count);
		job_describe(&bound->jobs[first], description);
	}
}

static int find_plan(struct binding_of_plan *bound, uint32_t where, const char *name)
{
	const struct sequence *source = &bound->recording->sequence;
	TRY(collective_check_arrays(source, bound->distribution));
	const struct setting setting = bound->setting;
	TRY(tiled_plan_find(source, &setting, name, &bound->plan));
	const struct tiled_plan *plan = bound->plan;
	bound->buffers = allocate(plan->buffer_count, sizeof(struct datum *));
	bound->data = allocate(plan->handle_count, sizeof(struct datum *));
	bound->jobs = allocate(plan->task_count, sizeof *bound->jobs);
	if (!bound->buffers || !bound->data || !bound->jobs)
		return -ENOMEM;
	/* Compiling is slow, and must not hold up other threads' submissions. */
	for (size_t i = 0; i < plan->task_count; i++)
		TRY(room_prepare(plan->tasks[i].program, where));
	return room_check(source, plan, where, &bound->streaming);
}

static int find_memory(struct binding_of_plan *bound, uint32_t where, size_t *window, struct ledger *trial)
{
	TRY(pool_lend(bound->plan, bound->buffers));
	TRY(make_jobs(bound, where));
	TRY(room_fit_stream(bound->jobs, bound->plan->task_count, bound->streaming, window));
	return budget_try(bound->jobs, bound->plan->task_count, trial);
}

static int submit(struct binding_of_plan *bound, uint32_t where, const struct starspec_options *options)
{
	struct interlude interlude = {agree, between_tasks, bound, .binding = bound->distribution != NULL};
	struct ledger trial;
	submission_lock();
	int status = find_memory(bound, where, &interlude.window, &trial);
	if (status == -ENOMEM) {
		submission_unlock();
		budget_make_room();
		submission_lock();
		status = find_memory(bound, where, &interlude.window, &trial);
	}
	if (!status)
		status = jobs_submit_with(&trial, bound->jobs, bound->plan->task_count, options, &interlude);
	submission_unlock();
	return status;
}

/* A warm-up blocks, so it cannot hold the lock that guards the pool. Its own handles never get any memory. */
static int rehearse(struct binding_of_plan *bound, enum action action, uint32_t where, struct text *description)
{
	int status = 0;
	for (size_t i = 0; i < bound->plan->buffer_count && !status; i++)
		status = exchange_handle_create(bound->plan->buffers[i].bytes, &bound->buffers[i]);
	if (!status)
		status = make_jobs(bound, where);
	if (!status && action == ACTION_DESCRIBE)
		describe(bound, description);
	else if (!status)
		status = warm_up(bound);
	for (size_t i = 0; i < bound->plan->buffer_count && bound->buffers[i]; i++)
		exchange_handle_drop(bound->buffers[i]);
	return status;
}

int tiled_perform(const struct recording *recording, enum action action, uint32_t where,
		  const struct starspec_options *options, struct text *description)
{
	struct binding_of_plan bound = {.recording = recording,
					.distribution = collective_distribution(&recording->sequence)};
	bound.setting = setting_of(bound.distribution, where);
	if (bound.distribution && action == ACTION_SUBMIT)
		TRY(worker_check_may_block("an operation on distributed arrays"));
	int status = find_plan(&bound, where, options->name);
	if (!status)
		status = action == ACTION_SUBMIT ? submit(&bound, where, options)
						 : rehearse(&bound, action, where, description);
	tiled_plan_release(bound.plan);
	free(bound.buffers);
	free(bound.data);
	free(bound.jobs);
	return status;
}

void tiled_forget(void)
{
	tiled_plans_forget();
	submission_lock();
	pool_empty();
	submission_unlock();
}
