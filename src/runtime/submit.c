/* From jobs to StarPU's tasks. */
#include "array/deadlock.h"
#include "array/order.h"
#include "base/memory.h"
#include "codelets/codelets.h"
#include "runtime/budget.h"
#include "runtime/flight.h"
#include "runtime/scratch.h"
#include "worker/ready.h"
#include "worker/worker.h"

#include <string.h>

/* A task's cl_arg, which StarPU frees with the task. Its lists and the task's name follow it. */
struct task_arg {
	char packed[INVOCATION_ARGUMENT_SIZE];
	struct invocation invocation;
	struct scratch *scratch;
	struct watch watch;
	void (*callback)(void *arg); /* the application's */
	struct starpu_task *next;    /* until it is submitted, and then among the synchronous tasks */
};

/* The tasks that customize made synchronous, which this thread has yet to wait for. */
static _Thread_local struct starpu_task *awaited;

static void release_task_arg(const struct task_arg *task_arg)
{
	for (unsigned b = 0; b < task_arg->invocation.program->buffer_count; b++)
		datum_release(task_arg->invocation.data[b]);
	scratch_release(task_arg->scratch);
	program_release(task_arg->invocation.program);
}

static void finish(void *callback_arg)
{
	struct starpu_task *task = starpu_task_get_current();
	struct task_arg *task_arg = task->cl_arg;
	watch_detach(&task_arg->watch, true);
	task_restore(task);
	release_task_arg(task_arg);
	if (task_arg->callback)
		task_arg->callback(callback_arg);
	flight_land();
}

/* Gives the length of the name, which is written where text is not NULL. */
static size_t write_name(char *text, size_t size, const struct job *job, const char *name)
{
	if (job->stage_count > 1)
		return (size_t)snprintf(text, size, "%s, stage %u of %u", name, job->stage, job->stage_count);
	if (text)
		memcpy(text, name, size);
	return strlen(name);
}

static struct task_arg *make_task_arg(const struct job *job, const char *name, const char **name_copy)
{
	size_t count = job->program->buffer_count;
	size_t scalar_bytes = 2 * sizeof(double) * job->program->source.scalar_count;
	size_t offset_bytes = job->offsets ? count * sizeof *job->offsets : 0;
	const char *text = name ? name : job->operation;
	size_t name_bytes = name || job->stage_count > 1 ? write_name(NULL, 0, job, text) + 1 : 0;
	struct task_arg *task_arg = allocate(1, sizeof *task_arg + scalar_bytes + offset_bytes +
							count * (sizeof(struct datum *) + sizeof(bool)) + name_bytes);
	if (!task_arg)
		return NULL;
	char *scalars = (char *)(task_arg + 1);
	struct invocation *invocation = &task_arg->invocation;
	*invocation = (struct invocation){.magic = INVOCATION_MAGIC,
					  .program = program_retain(job->program),
					  .scalars = (double *)scalars,
					  .data = (struct datum **)(scalars + scalar_bytes + offset_bytes)};
	invocation->clear = (bool *)(invocation->data + count);
	if (scalar_bytes)
		memcpy(scalars, job->scalars, scalar_bytes);
	if (offset_bytes)
		invocation->offsets = memcpy(scalars + scalar_bytes, job->offsets, offset_bytes);
	/* Each retain is atomic, so their cache misses would come one after the other. */
	for (size_t b = 0; b < count; b++) {
		__builtin_prefetch(job->data[b]);
		__builtin_prefetch(&job->data[b]->references, 1);
	}
	for (size_t b = 0; b < count; b++)
		invocation->data[b] = datum_retain(job->data[b]);
	char *copy = (char *)(invocation->clear + count);
	if (name_bytes)
		(void)write_name(copy, name_bytes, job, text);
	*name_copy = name_bytes ? copy : text;
	invocation_pack(invocation, task_arg->packed);
	return task_arg;
}

static void attach(struct starpu_task *task, unsigned index, starpu_data_handle_t handle,
		   enum starpu_data_access_mode mode)
{
	STARPU_TASK_SET_HANDLE(task, handle, index);
	STARPU_TASK_SET_MODE(task, mode, index);
}

int datum_promise(struct datum *datum, const struct usage *usage, const struct slot *slot, bool *has_value)
{
	TRY(datum_check_usable(datum));
	*has_value = datum->written || datum->promised;
	TRY(claim_check(datum->claim, usage->writes));
	if (!*has_value && usage->reads_unwritten)
		return fail(ENODATA, "an input, stored as %s %s, has never been written%s", type_name(slot->type),
			    shape_name(slot->shape).text,
			    datum->may_be_remote ? ", or this rank holds no valid copy" : "");
	datum->promised = true;
	return 0;
}

static int attach_data(struct starpu_task *task, const struct invocation *invocation, unsigned index)
{
	struct datum *datum = invocation->data[index];
	const struct program_buffer *buffer = &invocation->program->buffers[index];
	const struct usage *usage = &buffer->usage;
	enum starpu_data_access_mode mode = usage->writes ? STARPU_RW : STARPU_R;
	bool has_value;
	TRY(datum_promise(datum, usage, &invocation->program->source.slots[buffer->slot], &has_value));
	if (usage->fills && !usage->reads) {
		mode = STARPU_W;
	} else if (!has_value) {
		mode = STARPU_W;
		invocation->clear[index] = true;
	}
	attach(task, index, datum->handle, mode);
	return 0;
}

static int attach_handles(struct starpu_task *task, struct task_arg *task_arg, const struct job *job)
{
	unsigned count = job->program->buffer_count;
	task->nbuffers = (int)count + (job->scratch_bytes > 0);
	if (task->nbuffers > STARPU_NMAXBUFS) {
		task->dyn_handles = allocate((size_t)task->nbuffers, sizeof(starpu_data_handle_t));
		task->dyn_modes = allocate((size_t)task->nbuffers, sizeof *task->dyn_modes);
		if (!task->dyn_handles || !task->dyn_modes)
			return -ENOMEM;
	}
	for (unsigned b = 0; b < count; b++)
		TRY(attach_data(task, &task_arg->invocation, b));
	if (job->scratch_bytes) {
		TRY(scratch_acquire(job->scratch_bytes, &task_arg->scratch));
		attach(task, count, task_arg->scratch->handle, STARPU_SCRATCH);
	}
	return 0;
}

static struct starpu_codelet *codelet_of(const struct program *program)
{
	if (program->kind == PROGRAM_CHAIN)
		return &chain_codelet;
	return program->kind == PROGRAM_FFT ? &starspec_fft_codelet : &starspec_assign_codelet;
}

/* Sets *result even on failure, once there is something to discard. */
static int make_task(const struct job *job, const struct starspec_options *options, struct starpu_task **result)
{
	const char *name;
	struct task_arg *task_arg = make_task_arg(job, options->name, &name);
	if (!task_arg)
		return -ENOMEM;
	struct starpu_task *task = *result = starpu_task_create();
	task->cl = codelet_of(job->program);
	task->cl_arg = task_arg;
	task->cl_arg_size = sizeof task_arg->packed;
	task->cl_arg_free = 1;
	task->name = name;
	task->priority = options->priority;
	task->where = (int32_t)job->where;
	task->flops = job->program->flops;
	return attach_handles(task, task_arg, job);
}

static void discard(struct starpu_task *task)
{
	release_task_arg(task->cl_arg);
	task->destroy = 0;
	starpu_task_destroy(task);
}

static struct starpu_task *next_task(const struct starpu_task *task)
{
	return ((struct task_arg *)task->cl_arg)->next;
}

static int depart(struct starpu_task *task)
{
	flight_depart();
	int status = starpu_task_submit(task);
	if (!status)
		return 0;
	flight_land();
	return fail(-status, "StarPU has no worker for the task, in its scheduling context and as customized");
}

/* StarPU would wait for a synchronous task under our locks, which its callback may need. */
static int depart_to_be_awaited(struct starpu_task *task, const struct job *job)
{
	task->synchronous = 0;
	TRY(worker_check_may_block("a task that customize makes synchronous"));
	TRY(workers_check_running());
	TRY(holds_check_task(job->program, job->data));
	task->detach = 0;
	int status = depart(task);
	if (status) {
		task->detach = 1;
		return status;
	}
	((struct task_arg *)task->cl_arg)->next = awaited;
	awaited = task;
	return 0;
}

int jobs_await_synchronous(int status)
{
	while (awaited) {
		struct starpu_task *task = awaited;
		awaited = next_task(task);
		int waited = starpu_task_wait(task);
		if (waited && !status)
			status = fail(-waited, "StarPU could not wait for a synchronous task");
	}
	return status;
}

static struct starpu_task *attach_watch(struct starpu_task *task, const struct job *job)
{
	struct task_arg *task_arg = task->cl_arg;
	size_t need[BACKEND_COUNT] = {0};
	for (enum backend_id backend = 0; backend < BACKEND_COUNT; backend++)
		if (turns_matter(backend) && (job->where & backend_where(backend)))
			need[backend] = job_need(job, backend).bytes;
	const struct subject subject = {job->program, task_arg->invocation.data, task, job->home};
	return watch_attach(&task_arg->watch, subject, need);
}

/* After a failure the task is still the caller's. */
static int launch(struct starpu_task *task, const struct job *job, const struct starspec_options *options)
{
	struct task_arg *task_arg = task->cl_arg;
	if (options->customize)
		options->customize(task, options->customize_arg);
	task_arg->callback = task->callback_func;
	task->callback_func = finish;
	struct starpu_task *gate = watches_are_needed() ? attach_watch(task, job) : NULL;
	int status = task->synchronous ? depart_to_be_awaited(task, job) : depart(task);
	if (gate)
		turn_submit_gate(status ? NULL : &task_arg->watch.turn, gate);
	if (status) {
		watch_detach(&task_arg->watch, false);
		return status;
	}
	for (unsigned b = 0; b < job->program->buffer_count; b++)
		job->data[b]->written = true;
	holds_note_task(job->program, job->data);
	return 0;
}

/* An operation that stops halfway cannot be undone. Its other tasks go in all the same, to fail and leave marks. */
static void abandon(struct starpu_task *task, const struct job *job, int status)
{
	((struct task_arg *)task->cl_arg)->invocation.abandoned = status;
	task->callback_func = NULL;
	task->where = (int32_t)job->where;
	task->execute_on_a_specific_worker = 0;
	task->workerids_len = 0;
	task->sched_ctx = 0;
	if (launch(task, job, &(struct starspec_options){0}))
		discard(task);
}

static void open_window(struct starpu_task *tasks, size_t window)
{
	struct starpu_task *later = tasks;
	for (size_t i = 0; i < window && later; i++)
		later = next_task(later);
	for (; later; later = next_task(later), tasks = next_task(tasks))
		starpu_task_declare_deps_array(later, 1, &tasks);
}

/* Leaves in *tasks those that are to be discarded. */
static int launch_all(struct starpu_task **tasks, const struct job *jobs, const struct starspec_options *options,
		      const struct submit_callbacks *callbacks)
{
	int status = callbacks ? callbacks->between(callbacks->arg, 0) : 0;
	for (size_t j = 0; *tasks; j++) {
		struct starpu_task *task = *tasks;
		struct starpu_task *next = next_task(task);
		if (!status)
			status = launch(task, &jobs[j], options);
		if (status && !j && !(callbacks && callbacks->binding))
			return status;
		if (status)
			abandon(task, &jobs[j], status);
		*tasks = next;
		int later = callbacks ? callbacks->between(callbacks->arg, j + 1) : 0;
		status = status ? status : later;
	}
	return status;
}

int jobs_submit_with(const struct ledger *trial, const struct job *jobs, size_t count,
		     const struct starspec_options *options, const struct submit_callbacks *callbacks)
{
	struct starpu_task *tasks = NULL;
	struct starpu_task **tail = &tasks;
	int status = callbacks ? callbacks->check(callbacks->arg, 0) : 0;
	for (size_t j = 0; j < count && !status; j++) {
		status = make_task(&jobs[j], options, tail);
		if (*tail)
			tail = &((struct task_arg *)(*tail)->cl_arg)->next;
		if (!status && callbacks)
			status = callbacks->check(callbacks->arg, j + 1);
	}
	for (size_t j = 0; j < count; j++)
		for (unsigned b = 0; b < jobs[j].program->buffer_count; b++)
			jobs[j].data[b]->promised = false;
	if (callbacks)
		status = callbacks->decide(callbacks->arg, status);
	if (!status && callbacks && callbacks->window)
		open_window(tasks, callbacks->window);
	if (!status) {
		budget_commit(jobs, count, trial);
		status = launch_all(&tasks, jobs, options, callbacks);
	}
	for (struct starpu_task *next; tasks; tasks = next) {
		next = next_task(tasks);
		discard(tasks);
	}
	return status;
}

int jobs_submit(struct job *jobs, size_t count, const struct starspec_options *options)
{
	struct ledger trial;
	submission_lock();
	int status = budget_try(jobs, count, &trial);
	if (status) {
		submission_unlock();
		budget_reclaim();
		submission_lock();
		status = budget_try(jobs, count, &trial);
	}
	if (!status)
		status = jobs_submit_with(&trial, jobs, count, options, NULL);
	submission_unlock();
	return status;
}
