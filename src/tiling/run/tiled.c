/* Binds a plan to arrays and exchange buffers, and submits it. */
#include "tiling/run/tiled.h"

#include "array/deadlock.h"
#include "array/order.h"
#include "base/memory.h"
#include "base/settings.h"
#include "cuda/target.h"
#include "runtime/budget.h"
#include "runtime/flight.h"
#include "runtime/pool.h"
#include "tiling/plan/cache.h"
#include "tiling/run/capacity.h"
#include "tiling/run/collective.h"
#include "tiling/run/events.h"
#include "tiling/run/explain.h"
#include "tiling/run/residence.h"
#include "worker/worker.h"

/* So that the next task's data can arrive, and the last one's leave, while one runs. */
enum { TASKS_IN_MEMORY = 4 };

struct bound_plan {
	const struct sequence *source;
	const double *scalars;
	const char *operation;
	const struct starspec_options *options;
	const struct distribution *distribution;
	struct tiling_target target;
	struct tiled_plan *plan;
	struct datum **buffers, **data;
	struct job *jobs;
	struct streaming streaming;
	struct events events;
	bool starts_over; /* the ranks have agreed on a plan with no direct transfers */
};

static struct tiling_target target_of(const struct distribution *distribution, uint32_t where)
{
	size_t memory_bytes = distribution ? distribution->memory_bytes : capacity_bytes(where);
	return (struct tiling_target){.task_bytes = memory_bytes / TASKS_IN_MEMORY,
				      .rank = distribution ? distribution->rank : 0,
				      .rank_count = distribution ? distribution->rank_count : 1,
				      .shares_memory =
					      distribution ? distribution->shares_memory : capacity_is_shared(where),
				      .fusion = settings.fusion,
				      .is_direct = distribution && distribution->shares_memory};
}

static int make_jobs(struct bound_plan *bound, uint32_t where)
{
	const struct tiled_plan *plan = bound->plan;
	struct datum **data = bound->data;
	uint32_t stage = 0;
	for (size_t i = 0; i < plan->task_count; i++) {
		const struct planned_task *task = &plan->tasks[i];
		stage += !task->place;
		bound->jobs[i] = (struct job){.program = task->program,
					      .data = data,
					      .scalars = bound->scalars,
					      .offsets = task->offsets,
					      .operation = bound->operation,
					      .stage = stage,
					      .stage_count = plan->stage_count};
		for (unsigned b = 0; b < task->program->buffer_count; b++)
			*data++ = events_datum(&bound->events, task->locations[b]);
		if (bound->streaming.has_homes) {
			bound->jobs[i].home =
				(struct home){bound->streaming.residence.homes[i], bound->streaming.excludes_cpus};
			bound->jobs[i].exchange_bytes = bound->streaming.residence.exchange_bytes;
		}
		TRY(job_prepare(&bound->jobs[i], where));
	}
	return 0;
}

static int check_between_tasks(void *arg, size_t checked)
{
	return events_check(&((struct bound_plan *)arg)->events, checked);
}

/*
 * A direct transfer is no task, so customize would not see it. And its sender keeps its tile until the receiver's is
 * free, so an acquire here would hold up calls on other ranks.
 */
static bool needs_buffers(const struct bound_plan *bound)
{
	bool needs = bound->options->customize != NULL;
	for (unsigned i = 0; i < bound->source->slot_count && !needs; i++)
		needs = bound->source->slots[i].owner && holds_delay_storage(bound->source->slots[i].owner);
	return needs;
}

static int agree(void *arg, int status)
{
	struct bound_plan *bound = arg;
	struct proposal proposal = {
		.status = status, .digest = bound->plan->digest, .tag_count = bound->plan->tag_count};
	events_end_checks(&bound->events);
	if (bound->distribution)
		proposal.digest = collective_digest_arrays(bound->source, proposal.digest);
	if (bound->target.is_direct) {
		proposal.is_direct = bound->plan->has_segments;
		proposal.needs_buffers = needs_buffers(bound);
	}
	TRY(collective_agree(bound->distribution, &proposal));
	bound->starts_over = proposal.is_direct && proposal.needs_buffers;
	if (bound->starts_over)
		return -EAGAIN;
	collective_forget_copies(bound->source);
	return 0;
}

static int between_tasks(void *arg, size_t submitted)
{
	TRY(events_submit(&((struct bound_plan *)arg)->events, submitted));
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

static int warm_up(const struct bound_plan *bound)
{
	for (size_t i = 0; i < bound->plan->task_count; i++)
		if (is_first_of_its_program(bound->jobs, i))
			TRY(job_warm_up(&bound->jobs[i]));
	return 0;
}

static int describe(const struct bound_plan *bound, uint32_t where, const struct description *description)
{
	return tiled_plan_describe(bound->plan, &bound->target, bound->distribution, bound->jobs, where, description);
}

static int simulate(struct bound_plan *bound, uint32_t where, const char *name, const struct description *description)
{
	bound->target.task_bytes = SIMULATED_MEMORY_BYTES / TASKS_IN_MEMORY;
	bound->target.shares_memory = bound->target.is_direct = false;
	TRY(collective_check_arrays(bound->source, bound->distribution));
	TRY(tiled_plan_find(bound->source, &bound->target, name, &bound->plan));
	const int status = describe(bound, where, description);
	tiled_plan_release(bound->plan);
	return status;
}

static int find_plan(struct bound_plan *bound, uint32_t where, const char *name)
{
	const struct sequence *source = bound->source;
	TRY(collective_check_arrays(source, bound->distribution));
	const struct tiling_target target = bound->target;
	TRY(tiled_plan_find(source, &target, name, &bound->plan));
	const struct tiled_plan *plan = bound->plan;
	bound->buffers = allocate(plan->buffer_count, sizeof(struct datum *));
	bound->data = allocate(plan->handle_count, sizeof(struct datum *));
	bound->jobs = allocate(plan->task_count, sizeof *bound->jobs);
	if (!bound->buffers || !bound->data || !bound->jobs)
		return -ENOMEM;
	/* Compiling is slow, and must not hold up other threads' submissions. */
	for (size_t i = 0; i < plan->task_count; i++)
		TRY(capacity_prepare(plan->tasks[i].program, where));
	TRY(capacity_check(source, plan, where, &bound->streaming));
	/* Where memory is plentiful, fresh pages would cost the next operation more than dead values do. */
	bound->events = (struct events){plan,
					source,
					bound->buffers,
					bound->distribution,
					.vacates = bound->streaming.through_gpu,
					.invalidates = !target.shares_memory || host_memory_is_rationed()};
	return 0;
}

static int find_memory(struct bound_plan *bound, uint32_t where, size_t *window, struct ledger *trial)
{
	TRY(pool_lend(bound->plan->buffer_bytes, bound->plan->buffer_count, bound->buffers));
	TRY(make_jobs(bound, where));
	TRY(capacity_fit_stream(bound->jobs, bound->plan->task_count, bound->streaming, window));
	TRY(budget_try(bound->jobs, bound->plan->task_count, trial));
	return events_try(&bound->events, trial);
}

static int submit(struct bound_plan *bound, uint32_t where)
{
	struct submit_callbacks callbacks = {check_between_tasks, agree, between_tasks, bound,
					     .binding = bound->distribution != NULL};
	struct ledger trial;
	submission_lock();
	int status = find_memory(bound, where, &callbacks.window, &trial);
	if (status == -ENOMEM) {
		submission_unlock();
		budget_reclaim();
		submission_lock();
		status = find_memory(bound, where, &callbacks.window, &trial);
	}
	if (!status)
		status = jobs_submit_with(&trial, bound->jobs, bound->plan->task_count, bound->options, &callbacks);
	underway_submit(bound->events.underway);
	submission_unlock();
	return status;
}

/* A warm-up blocks, so it cannot hold the lock that guards the pool. Its own handles never get any memory. */
static int dry_run(struct bound_plan *bound, enum action action, uint32_t where, const struct description *description)
{
	int status = 0;
	for (size_t i = 0; i < bound->plan->buffer_count && !status; i++)
		status = exchange_handle_create(bound->plan->buffer_bytes[i], &bound->buffers[i]);
	if (!status)
		status = make_jobs(bound, where);
	if (!status && action == ACTION_DESCRIBE)
		status = describe(bound, where, description);
	else if (!status)
		status = warm_up(bound);
	for (size_t i = 0; i < bound->plan->buffer_count && bound->buffers[i]; i++)
		exchange_handle_drop(bound->buffers[i]);
	return status;
}

static int perform(struct bound_plan *bound, enum action action, uint32_t where, const struct description *description)
{
	int status = find_plan(bound, where, bound->options->name);
	if (!status)
		status = action == ACTION_SUBMIT ? submit(bound, where) : dry_run(bound, action, where, description);
	tiled_plan_release(bound->plan);
	residence_free(&bound->streaming.residence);
	free(bound->buffers);
	free(bound->data);
	free(bound->jobs);
	return status;
}

int tiled_perform(const struct sequence *source, const double *scalars, const char *operation, enum action action,
		  uint32_t where, const struct starspec_options *options, const struct description *description)
{
	struct bound_plan bound = {source, scalars, operation, options,
				   .distribution = collective_distribution(source)};
	bound.target = target_of(bound.distribution, where);
	if (description->simulates)
		return simulate(&bound, where, options->name, description);
	if (bound.distribution && action == ACTION_SUBMIT)
		TRY(worker_check_may_block("an operation on distributed arrays"));
	struct bound_plan first = bound;
	const int status = perform(&first, action, where, description);
	if (!first.starts_over)
		return status;
	bound.target.is_direct = false;
	collective_enter_sequence(source);
	return perform(&bound, action, where, description);
}

void tiled_forget(void)
{
	tiled_plans_forget();
	submission_lock();
	pool_empty();
	submission_unlock();
}
