#include "worker/execute.h"

#include "base/memory.h"
#include "base/settings.h"
#include "worker/helpers.h"
#include "worker/work_pool.h"

/* With fewer steps, launching a graph costs as much as launching them. */
enum { FEW_SLOTS = 16, REPLAY_MIN_STEPS = 6 };

size_t execution_workspace(const struct schedule *schedule, size_t repacked_bytes)
{
	size_t bytes = schedule->arena_bytes + repacked_bytes;
	/* A GPU's allocations are aligned already, and an exact power of two wastes none of a scratch handle. */
	return bytes && schedule->id == BACKEND_CPU ? bytes + ARENA_ALIGNMENT : bytes;
}

struct frame worker_frame(struct worker *worker)
{
	return (struct frame){.fault = worker->fault,
			      .stream = worker->stream,
			      .device = worker->device,
			      .find_plan = cache_find,
			      .worker = worker};
}

int worker_find_workspace(struct worker *worker, void *workspace, size_t workspace_bytes, size_t bytes, char **area)
{
	size_t skipped = -(uintptr_t)workspace % ARENA_ALIGNMENT;
	if (workspace && skipped + bytes <= workspace_bytes) {
		*area = (char *)workspace + skipped;
		return 0;
	}
	void *spare;
	TRY(worker_reserve(worker, bytes, &spare));
	*area = spare;
	return 0;
}

static bool is_repacked(const struct worker *worker, const struct buffer *buffer)
{
	return worker->driver->repack && !buffer_suits_gpu(buffer);
}

/* Runs a step as this run must have it: on handles with padding, or on the slice from start. */
static int run_adapted(const struct execution *execution, const struct schedule *schedule, unsigned number,
		       size_t start, const struct frame *frame)
{
	const struct step *step = &schedule->sequence.steps[number];
	const struct program *program = execution->program;
	struct step adapted;
	struct access *access;
	int status = step_copy(&adapted, step);
	for (unsigned b = 0; b < program->buffer_count; b++)
		for (unsigned i = 0; !status && (access = step_access(&adapted, i)); i++)
			if (access->slot == program->buffers[b].slot)
				status = buffer_follow_padding(&execution->buffers[b], &access->layout, access->type);
	if (!status && schedule->slicing.width)
		slicing_narrow(&schedule->slicing, schedule->sequence.slots, start, &adapted);
	if (!status)
		status = schedule->backend->runner[step->kind]->run(&adapted, schedule->prepared[number], frame);
	step_free(&adapted);
	return status;
}

/* A run whose memory has been found. */
struct placed_run {
	const struct execution *execution;
	const struct schedule *schedule;
	char *arena;
	bool padded;
	struct frame frame;
};

static int run_slice(struct placed_run *run, size_t start)
{
	const struct schedule *schedule = run->schedule;
	struct frame *frame = &run->frame;
	const struct sequence *sequence = &schedule->sequence;
	for (unsigned s = 0; s < sequence->step_count; s++) {
		const struct step *step = &sequence->steps[s];
		const struct step_runner *runner = schedule->backend->runner[step->kind];
		schedule_give_work_area(schedule, s, run->arena, frame);
		TRY(run->padded || schedule->slicing.width ? run_adapted(run->execution, schedule, s, start, frame)
							   : runner->run(step, schedule->prepared[s], frame));
	}
	return 0;
}

static int run_steps(void *arg)
{
	struct placed_run *run = arg;
	const struct slicing *slicing = &run->schedule->slicing;
	size_t start = 0;
	do
		TRY(run_slice(run, start));
	while ((start += slicing->width) < slicing->extent);
	return 0;
}

/* A graph freezes pointers and scalars, and StarPU moves buffers, so all of them are in its key. */
static int run_or_replay(struct worker *worker, struct placed_run *run)
{
	const struct program *program = run->execution->program;
	const struct sequence *sequence = &run->schedule->sequence;
	if (!worker->driver->replay || !settings.graphs || run->frame.plan_only || program->kind != PROGRAM_CHAIN ||
	    program->calls || sequence->step_count < REPLAY_MIN_STEPS)
		return run_steps(run);
	struct text key = {0};
	text_append(&key, &run->schedule->serial, sizeof run->schedule->serial);
	text_append(&key, &run->arena, sizeof run->arena);
	text_append(&key, &run->frame.fault, sizeof(void *));
	text_append(&key, run->frame.base, sequence->slot_count * sizeof(char *));
	text_append(&key, run->frame.scalars, 2 * sizeof(double) * sequence->scalar_count);
	int status = key.failed ? run_steps(run) : worker->driver->replay(worker, &key, run_steps, run);
	text_free(&key);
	return status;
}

static int repack_buffers(const struct worker *worker, const struct execution *execution, char *const *base, bool in)
{
	const struct program *program = execution->program;
	for (unsigned b = 0; b < program->buffer_count && !execution->plan_only; b++) {
		const struct usage *usage = &program->buffers[b].usage;
		bool wanted = in ? usage->reads || !usage->fills : usage->writes;
		if (wanted && base[program->buffers[b].slot] != execution->buffers[b].data)
			TRY(worker->driver->repack(worker, &execution->buffers[b], base[program->buffers[b].slot], in));
	}
	return 0;
}

static int find_arena(struct worker *worker, const struct execution *execution, const struct schedule *schedule,
		      char **arena)
{
	/* A warm-up touches nothing, so any aligned address will do. */
	static _Alignas(ARENA_ALIGNMENT) char untouched[1];
	size_t bytes = schedule->arena_bytes;
	for (unsigned b = 0; b < execution->program->buffer_count; b++)
		if (is_repacked(worker, &execution->buffers[b]))
			bytes += round_up(buffer_bytes(&execution->buffers[b]), ARENA_ALIGNMENT);
	*arena = untouched;
	if (!bytes || execution->plan_only)
		return 0;
	return worker_find_workspace(worker, execution->workspace, execution->workspace_bytes, bytes, arena);
}

static int run(struct worker *worker, const struct execution *execution, const struct schedule *schedule, char **base)
{
	const struct program *program = execution->program;
	char *arena;
	TRY(find_arena(worker, execution, schedule, &arena));
	for (unsigned slot = 0; slot < schedule->sequence.slot_count; slot++)
		base[slot] = arena + schedule->regions[slot].offset;
	char *packed = arena + schedule->arena_bytes;
	bool padded = false;
	for (unsigned b = 0; b < program->buffer_count; b++) {
		const struct buffer *buffer = &execution->buffers[b];
		bool repacked = is_repacked(worker, buffer);
		base[program->buffers[b].slot] = repacked ? packed : buffer->data;
		if (repacked)
			packed += round_up(buffer_bytes(buffer), ARENA_ALIGNMENT);
		padded |= !worker->driver->repack && !buffer_is_packed(buffer);
	}
	struct placed_run placed = {execution, schedule, arena, padded, worker_frame(worker)};
	placed.frame.base = base;
	placed.frame.scalars = execution->scalars;
	placed.frame.fault = execution->fault ? execution->fault : worker->fault;
	placed.frame.plan_only = execution->plan_only;
	if (schedule->backend->shares_steps && !execution->plan_only && helpers_exist() && worker_task(worker))
		placed.frame.share = helpers_share;
	TRY(repack_buffers(worker, execution, base, true));
	worker->depth++;
	int status = run_or_replay(worker, &placed);
	worker->depth--;
	return status ? status : repack_buffers(worker, execution, base, false);
}

static int run_in_pooled_area(struct worker *worker, struct execution execution, const struct schedule *schedule,
			      char **base)
{
	struct pooled_area *area;
	TRY(work_pool_take(schedule->arena_bytes, &area));
	execution.workspace = area->memory;
	execution.workspace_bytes = area->bytes;
	int status = run(worker, &execution, schedule, base);
	work_pool_give_back(area);
	return status;
}

int execute(struct worker *worker, const struct execution *execution)
{
	const struct backend *backend = worker->driver->backend;
	const struct schedule *schedule = execution->program->schedule[worker->driver->id];
	if (worker->is_too_old)
		return workers_refuse_too_old();
	if (!schedule)
		return fail(EINVAL, "the operation is not prepared for %s workers", backend->name);
	char *few[FEW_SLOTS];
	unsigned slot_count = schedule->sequence.slot_count;
	char **base = slot_count <= FEW_SLOTS ? few : allocate(slot_count, sizeof *base);
	if (!base)
		return -ENOMEM;
	const size_t needed = execution_workspace(schedule, 0);
	const bool borrows = worker_kinds[worker->driver->id].has_work_pool && needed > CPU_SPARE_BYTES &&
			     needed > execution->workspace_bytes && !execution->plan_only;
	int status = borrows ? run_in_pooled_area(worker, *execution, schedule, base)
			     : run(worker, execution, schedule, base);
	if (!worker->depth)
		cache_trim(worker);
	if (base != few)
		free(base);
	return status;
}
