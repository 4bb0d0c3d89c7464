#include "worker/ready.h"

#include "base/memory.h"
#include "worker/task.h"

bool watches_are_needed(void)
{
	return placement_is_on() || turns_matter(BACKEND_CUDA) || turns_matter(BACKEND_CPU) || workers_are_left_out();
}

/* No ledger has seen the application's own task, so its size is found here, too late for it to wait for its turn. */
static void measure(struct watch *watch)
{
	struct starpu_task *task = watch->subject.task;
	size_t need[BACKEND_COUNT] = {0};
	for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
		starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, i);
		need[BACKEND_CUDA] += starpu_data_get_size(handle);
		need[BACKEND_CPU] += starpu_data_get_home_node(handle) < 0 ? starpu_data_get_size(handle) : 0;
	}
	if (placement_is_on() && ((uint32_t)task->where & STARPU_CPU) && !task->execute_on_a_specific_worker &&
	    !task->workerids_len && !task_context(task) && need[BACKEND_CUDA] > worker_kinds[BACKEND_CUDA].memory_bytes)
		task->where = STARPU_CPU;
	watch->takes_turns = turns_matter(BACKEND_CUDA) || turns_matter(BACKEND_CPU);
	if (watch->takes_turns)
		turn_announce(&watch->turn, task, need, NULL);
}

static void begin(struct watch *watch, bool is_ready)
{
	struct starpu_task *task = watch->subject.task;
	watch->has_begun = true;
	watch->where = task->where;
	watch->workerids = task->workerids;
	watch->workerids_len = task->workerids_len;
	if ((uint32_t)task->where == STARPU_NOWHERE)
		return;
	if (watch->is_allocated)
		measure(watch);
	if (placement_is_on())
		placement_choose(&watch->placing, &watch->subject);
	if (watch->takes_turns)
		turn_begin(&watch->turn, task, is_ready);
	placement_pin(&watch->placing, task);
}

static void become_ready(void *arg)
{
	struct watch *watch = arg;
	watch->subject.task->prologue_callback_func = watch->prologue;
	watch->subject.task->prologue_callback_arg = watch->prologue_arg;
	if (watch->prologue)
		watch->prologue(watch->prologue_arg);
	begin(watch, true);
}

#if HAVE_EPILOGUE
/* Before the tasks that waited for this one are placed, which would otherwise find it still in the queue. */
static void end(void *arg)
{
	struct watch *watch = arg;
	watch_detach(watch, true);
	void (*epilogue)(void *) = watch->epilogue;
	void *epilogue_arg = watch->epilogue_arg;
	if (watch->is_allocated)
		free(watch);
	if (epilogue)
		epilogue(epilogue_arg);
}
#endif

static void hook(struct watch *watch)
{
	struct starpu_task *task = watch->subject.task;
#if HAVE_EPILOGUE
	watch->epilogue = task->epilogue_callback_func;
	watch->epilogue_arg = task->epilogue_callback_arg;
	task->epilogue_callback_func = end;
	task->epilogue_callback_arg = watch;
#endif
	watch->prologue = task->prologue_callback_func;
	watch->prologue_arg = task->prologue_callback_arg;
	/* After a prologue StarPU forgets the thread's current task, which a codelet or callback still needs. */
	if (worker_is_in_task() && !watch->prologue) {
		begin(watch, false);
		return;
	}
	task->prologue_callback_func = become_ready;
	task->prologue_callback_arg = watch;
}

struct starpu_task *watch_attach(struct watch *watch, struct subject subject, const size_t need[BACKEND_COUNT])
{
	struct starpu_task *gate = NULL;
	const bool cpus_take_turns = need[BACKEND_CPU] && turns_matter(BACKEND_CPU);
	if (!cpus_take_turns && placement_take_shortcut(&watch->placing, &subject))
		return NULL;
	watch->subject = subject;
	watch->takes_turns = cpus_take_turns || (need[BACKEND_CUDA] && turns_matter(BACKEND_CUDA));
	if (watch->takes_turns)
		turn_announce(&watch->turn, subject.task, need, &gate);
	hook(watch);
	return gate;
}

void watch_detach(struct watch *watch, bool has_run)
{
	struct starpu_task *task = watch->subject.task;
	if (!task)
		return;
	placement_end(&watch->placing, task, has_run);
	if (watch->takes_turns)
		turn_end(&watch->turn);
	if (watch->has_begun) {
		task->where = watch->where;
		task->workerids = watch->workerids;
		task->workerids_len = watch->workerids_len;
	}
	task->prologue_callback_func = watch->prologue;
	task->prologue_callback_arg = watch->prologue_arg;
#if HAVE_EPILOGUE
	task->epilogue_callback_func = watch->epilogue;
	task->epilogue_callback_arg = watch->epilogue_arg;
#endif
	watch->subject.task = NULL;
	watch->has_begun = false;
}

static void watch_if_new(struct starpu_task *task)
{
#if HAVE_EPILOGUE
	if (task->status != STARPU_TASK_INIT || task->epilogue_callback_func == end || task->regenerate ||
	    task->execute_on_a_specific_worker)
		return;
	const struct invocation *invocation = invocation_of(task);
	if (!invocation || invocation->data || STARPU_TASK_GET_NBUFFERS(task) < invocation->handle_count)
		return;
	struct watch *watch = allocate(1, sizeof *watch);
	if (watch) {
		watch->subject = (struct subject){.program = invocation->program, .task = task};
		watch->is_allocated = true;
		hook(watch);
	}
#else
	(void)task;
#endif
}

int watch_on_submission(unsigned worker, struct starpu_task *task, unsigned implementation)
{
	(void)implementation;
	/* A task that no worker can take never ends, so it must get no watch. */
	if (worker < STARPU_NMAXWORKERS && workers[worker].is_too_old)
		return 0;
	watch_if_new(task);
	return 1;
}
