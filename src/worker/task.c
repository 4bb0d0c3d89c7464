#include "worker/task.h"

#include "base/clock.h"
#include "base/memory.h"
#include "worker/faults.h"
#include "worker/helpers.h"
#include "worker/placement.h"

#include <string.h>

enum { FEW_BUFFERS = 8 };

struct value {
	const char *bytes;
	size_t size;
};

/* One task on its way through a worker. The lists go by the program's buffers. */
struct run {
	struct starpu_task *task;
	const struct invocation *invocation;
	struct execution execution;
	struct buffer *buffers;
	struct datum **data; /* NULL for a handle that no array is on */
	struct datum **outputs;
	unsigned output_count;
};

void invocation_pack(const struct invocation *invocation, char argument[INVOCATION_ARGUMENT_SIZE])
{
	const int count = 1;
	const size_t size = sizeof(void *);
	memcpy(argument, &count, sizeof count);
	memcpy(argument + sizeof count, &size, sizeof size);
	memcpy(argument + sizeof count + sizeof size, &invocation, size);
}

/* StarPU's own unpacking aborts on a missing value, and overruns on a wrong size. */
static struct value packed_value(const struct starpu_task *task, int wanted)
{
	int count = 0;
	size_t position = sizeof count;
	if (task->cl_arg && task->cl_arg_size >= position)
		memcpy(&count, task->cl_arg, sizeof count);
	for (int i = 0; i < count && task->cl_arg_size - position >= sizeof(size_t); i++) {
		struct value value = {.bytes = (const char *)task->cl_arg + position + sizeof(size_t)};
		memcpy(&value.size, value.bytes - sizeof(size_t), sizeof(size_t));
		position += sizeof(size_t);
		if (value.size > task->cl_arg_size - position)
			break;
		if (i == wanted)
			return value;
		position += value.size;
	}
	return (struct value){0};
}

const struct invocation *invocation_of(const struct starpu_task *task)
{
	struct value value = packed_value(task, 0);
	const struct invocation *invocation = NULL;
	if (value.size == sizeof(void *))
		memcpy(&invocation, value.bytes, value.size);
	return invocation && invocation->magic == INVOCATION_MAGIC ? invocation : NULL;
}

uint32_t task_footprint(struct starpu_task *task)
{
	const struct invocation *invocation = invocation_of(task);
	return invocation ? invocation->program->footprint : 0;
}

/* A task marked as failed is left out of its model. Under a prologue, StarPU's fault tolerance might retry it. */
static void keep_out_of_model(struct starpu_task *task, bool excluded)
{
#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
	if (!task->prologue_callback_func)
		task->failed = excluded;
#else
	(void)task;
	(void)excluded;
#endif
}

void task_restore(struct starpu_task *task)
{
	keep_out_of_model(task, false);
}

static unsigned handle_index(const struct invocation *invocation, unsigned buffer)
{
	return invocation->data ? buffer : invocation->program->buffers[buffer].slot;
}

static int check_handle(const struct run *run, unsigned buffer)
{
	const struct program *program = run->invocation->program;
	const struct program_buffer *use = &program->buffers[buffer];
	unsigned index = use->slot;
	enum starpu_data_access_mode mode = STARPU_TASK_GET_MODE(run->task, index);
	bool needs_old = use->usage.reads || !use->usage.fills;
	if ((needs_old && !(mode & STARPU_R)) || (use->usage.writes && !(mode & STARPU_W)))
		return fail(EINVAL, "handle %u of the task needs mode STARPU_%s%s", index, needs_old ? "R" : "",
			    use->usage.writes ? "W" : "");
	size_t needed = slot_bytes(&program->source.slots[index]);
	size_t held = buffer_bytes(&run->buffers[buffer]);
	if (held < needed || (held > needed && !(mode & STARPU_R)))
		return fail(EINVAL, "handle %u of the task holds %zu bytes, and the plan's layout %zu", index, held,
			    needed);
	for (unsigned other = 0; other < run->invocation->handle_count && use->usage.writes; other++)
		if (other != index &&
		    STARPU_TASK_GET_HANDLE(run->task, other) == STARPU_TASK_GET_HANDLE(run->task, index))
			return fail(EINVAL, "handles %u and %u of the task are the same; plan the operation in place",
				    other, index);
	return 0;
}

static int read_handles(struct run *run, void *interfaces[])
{
	const struct invocation *invocation = run->invocation;
	unsigned expected = invocation->data ? invocation->program->buffer_count : invocation->handle_count;
	unsigned given = STARPU_TASK_GET_NBUFFERS(run->task);
	bool has_scratch = given == expected + 1 && (STARPU_TASK_GET_MODE(run->task, expected) & STARPU_SCRATCH);
	if (given != expected + has_scratch)
		return fail(EINVAL, "the task has %u handles, and its plan takes %u and perhaps a scratch one", given,
			    expected);
	for (unsigned b = 0; b < invocation->program->buffer_count; b++) {
		TRY(buffer_from_task(run->task, interfaces, handle_index(invocation, b), &run->buffers[b]));
		if (!invocation->data)
			TRY(check_handle(run, b));
		if (invocation->offsets)
			TRY(buffer_advance(&run->buffers[b], invocation->offsets[b]));
	}
	if (has_scratch) {
		struct buffer scratch;
		TRY(buffer_from_task(run->task, interfaces, expected, &scratch));
		run->execution.workspace = scratch.data;
		run->execution.workspace_bytes = buffer_bytes(&scratch);
	}
	return 0;
}

/* The packed values are not aligned, so they are copied. */
static int read_scalars(struct run *run, double **copy)
{
	struct value value = packed_value(run->task, 1);
	size_t count = run->invocation->program->source.scalar_count;
	if (!value.bytes)
		return 0;
	if (value.size != 2 * count * sizeof(double))
		return fail(EINVAL, "the task's second value has %zu bytes; %zu scalars take two doubles each",
			    value.size, count);
	run->execution.scalars = *copy = duplicate(value.bytes, 1, value.size);
	return *copy ? 0 : -ENOMEM;
}

static int run_checked(struct worker *worker, struct run *run)
{
	const struct program *program = run->invocation->program;
	if (run->invocation->abandoned)
		return fail(-run->invocation->abandoned, "StarPU refused a part of the operation");
	for (unsigned b = 0; b < program->buffer_count; b++) {
		if (run->data[b] && program->buffers[b].usage.reads)
			TRY(datum_check(run->data[b]));
		if (run->invocation->clear && run->invocation->clear[b])
			TRY(worker->driver->zero(worker, &run->buffers[b]));
	}
	if (program->may_fault && run->invocation->data)
		TRY(faults_watch(worker, run->task, run->outputs, run->output_count, &run->execution.fault));
	TRY(execute(worker, &run->execution));
	for (unsigned b = 0; b < program->buffer_count; b++)
		if (run->data[b] && program->buffers[b].usage.fills)
			datum_unmark(run->data[b]);
	return program->may_fault && !run->execution.fault ? faults_check(worker, run->outputs, run->output_count) : 0;
}

static void find_data(struct run *run)
{
	const struct invocation *invocation = run->invocation;
	const struct program *program = invocation->program;
	bool marks_matter = datums_any_marked() || program->may_fault;
	for (unsigned b = 0; b < program->buffer_count; b++) {
		if (invocation->data)
			run->data[b] = invocation->data[b];
		else
			run->data[b] =
				marks_matter
					? datum_find(STARPU_TASK_GET_HANDLE(run->task, handle_index(invocation, b)))
					: NULL;
		if (run->data[b] && program->buffers[b].usage.writes)
			run->outputs[run->output_count++] = run->data[b];
	}
}

static int run_on(struct worker *worker, struct run *run, void *interfaces[])
{
	TRY(read_handles(run, interfaces));
	double *scalars = NULL;
	find_data(run);
	int status = read_scalars(run, &scalars);
	if (!status)
		status = run_checked(worker, run);
	for (unsigned b = 0; !run->invocation->data && b < run->invocation->program->buffer_count; b++)
		datum_release(run->data[b]);
	free(scalars);
	return status;
}

static int run_on_cpu(struct worker *worker, struct run *run, void *interfaces[])
{
	const uint64_t misses = worker->cache.misses, start = placement_is_on() ? clock_nanoseconds() : 0;
	helpers_begin_task(worker);
	int status = run_on(worker, run, interfaces);
	const uint64_t end = clock_nanoseconds();
	const bool was_shared = helpers_end_task(worker, end);
	if (start && !status && worker->cache.misses == misses)
		placement_observe_cpu(run->invocation->program, 1e-9 * (double)(end - start), was_shared);
	return status;
}

static int run_invocation(struct starpu_task *task, const struct invocation *invocation, void *interfaces[])
{
	struct worker *worker;
	TRY(worker_current(&worker));
	struct buffer few_buffers[FEW_BUFFERS];
	struct datum *few_data[2 * FEW_BUFFERS];
	size_t count = invocation->program->buffer_count;
	bool few = count <= FEW_BUFFERS;
	struct run run = {.task = task,
			  .invocation = invocation,
			  .buffers = few ? few_buffers : allocate(count, sizeof(struct buffer)),
			  .data = few ? few_data : allocate(2 * count, sizeof(struct datum *))};
	int status = -ENOMEM;
	uint64_t misses = worker->cache.misses;
	worker->task = task;
	if (run.buffers && run.data) {
		run.outputs = run.data + count;
		run.execution = (struct execution){
			.program = invocation->program, .buffers = run.buffers, .scalars = invocation->scalars};
		status = worker->driver == &cpu_driver ? run_on_cpu(worker, &run, interfaces)
						       : run_on(worker, &run, interfaces);
	}
	if (status || worker->cache.misses != misses)
		keep_out_of_model(task, true);
	worker->task = NULL;
	worker->tasks++;
	if (!few) {
		free(run.buffers);
		free(run.data);
	}
	return status;
}

static void mark_outputs(struct starpu_task *task, const struct invocation *invocation, int status)
{
	for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
		if (!(STARPU_TASK_GET_MODE(task, i) & STARPU_W))
			continue;
		struct datum *datum = invocation && invocation->data ? datum_retain(invocation->data[i])
								     : datum_find(STARPU_TASK_GET_HANDLE(task, i));
		if (datum)
			datum_mark(datum, status, error_message());
		datum_release(datum);
	}
}

void task_run(void *interfaces[], void *argument)
{
	(void)argument;
	struct starpu_task *task = starpu_task_get_current();
	const struct invocation *invocation = invocation_of(task);
	int status = invocation ? run_invocation(task, invocation, interfaces)
				: fail(EINVAL, "the task's first STARPU_VALUE is not a starspec_plan_t");
	if (!status)
		return;
	failure_record(status, error_message());
	mark_outputs(task, invocation, status);
}
