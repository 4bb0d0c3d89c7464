#include "worker/ready.h"

#include "base/memory.h"
#include "worker/task.h"

#define HAVE_EPILOGUE (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)

bool escorts_are_needed(void)
{
	return placement_is_on() || turns_matter(BACKEND_CUDA) || turns_matter(BACKEND_CPU);
}

/* No ledger has seen the application's own task, so its size is found here, too late for it to wait for its turn. */
static void measure(struct escort *escort)
{
	struct starpu_task *task = escort->subject.task;
	size_t need[BACKEND_COUNT] = {0};
	for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); i++) {
		starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, i);
		need[BACKEND_CUDA] += starpu_data_get_size(handle);
		need[BACKEND_CPU] += starpu_data_get_home_node(handle) < 0 ? starpu_data_get_size(handle) : 0;
	}
	if (placement_is_on() && ((uint32_t)task->where & STARPU_CPU) && !task->execute_on_a_specific_worker &&
	    !task->workerids_len && !task_context(task) && need[BACKEND_CUDA] > worker_kinds[BACKEND_CUDA].memory_bytes)
		task->where = STARPU_CPU;
	escort->takes_turns = turns_matter(BACKEND_CUDA) || turns_matter(BACKEND_CPU);
	if (escort->takes_turns)
		turn_announce(&escort->turn, task, need, NULL);
}

static void begin(struct escort *escort, bool is_ready)
{
	struct starpu_task *task = escort->subject.task;
	escort->has_begun = true;
	escort->where = task->where;
	escort->workerids = task->workerids;
	escort->workerids_len = task->workerids_len;
	if ((uint32_t)task->where == STARPU_NOWHERE)
		return;
	if (escort->is_allocated)
		measure(escort);
	if (placement_is_on())
		placement_choose(&escort->placing, &escort->subject);
	if (escort->takes_turns)
		turn_begin(&escort->turn, task, is_ready);
	placement_pin(&escort->placing, task);
}

static void become_ready(void *arg)
{
	struct escort *escort = arg;
	escort->subject.task->prologue_callback_func = escort->prologue;
	escort->subject.task->prologue_callback_arg = escort->prologue_arg;
	if (escort->prologue)
		escort->prologue(escort->prologue_arg);
	begin(escort, true);
}

#if HAVE_EPILOGUE
/* Before the tasks that waited for this one are placed, which would otherwise find it still in the queue. */
static void end(void *arg)
{
	struct escort *escort = arg;
	escort_detach(escort, true);
	void (*epilogue)(void *) = escort->epilogue;
	void *epilogue_arg = escort->epilogue_arg;
	if (escort->is_allocated)
		free(escort);
	if (epilogue)
		epilogue(epilogue_arg);
}
#endif

static void hook(struct escort *escort)
{
	struct starpu_task *task = escort->subject.task;
#if HAVE_EPILOGUE
	escort->epilogue = task->epilogue_callback_func;
	escort->epilogue_arg = task->epilogue_callback_arg;
	task->epilogue_callback_func = end;
	task->epilogue_callback_arg = escort;
#endif
	escort->prologue = task->prologue_callback_func;
	escort->prologue_arg = task->prologue_callback_arg;
	/* After a prologue StarPU forgets the thread's current task, which a codelet or callback still needs. */
	if (worker_is_in_task() && !escort->prologue) {
		begin(escort, false);
		return;
	}
	task->prologue_callback_func = become_ready;
	task->prologue_callback_arg = escort;
}

struct starpu_task *escort_attach(struct escort *escort, struct subject subject, const size_t need[BACKEND_COUNT])
{
	struct starpu_task *gate = NULL;
	const bool cpus_take_turns = need[BACKEND_CPU] && turns_matter(BACKEND_CPU);
	if (!cpus_take_turns && placement_take_shortcut(&escort->placing, &subject))
		return NULL;
	escort->subject = subject;
	escort->takes_turns = cpus_take_turns || (need[BACKEND_CUDA] && turns_matter(BACKEND_CUDA));
	if (escort->takes_turns)
		turn_announce(&escort->turn, subject.task, need, &gate);
	hook(escort);
	return gate;
}

void escort_detach(struct escort *escort, bool has_run)
{
	struct starpu_task *task = escort->subject.task;
	if (!task)
		return;
	placement_end(&escort->placing, task, has_run);
	if (escort->takes_turns)
		turn_end(&escort->turn);
	if (escort->has_begun) {
		task->where = escort->where;
		task->workerids = escort->workerids;
		task->workerids_len = escort->workerids_len;
	}
	task->prologue_callback_func = escort->prologue;
	task->prologue_callback_arg = escort->prologue_arg;
#if HAVE_EPILOGUE
	task->epilogue_callback_func = escort->epilogue;
	task->epilogue_callback_arg = escort->epilogue_arg;
#endif
	escort->subject.task = NULL;
	escort->has_begun = false;
}

int escort_on_submission(unsigned worker, struct starpu_task *task, unsigned implementation)
{
	(void)worker;
	(void)implementation;
#if HAVE_EPILOGUE
	if (task->status != STARPU_TASK_INIT || task->epilogue_callback_func == end || task->regenerate ||
	    task->execute_on_a_specific_worker)
		return 1;
	const struct invocation *invocation = invocation_of(task);
	if (!invocation || invocation->data || STARPU_TASK_GET_NBUFFERS(task) < invocation->handle_count)
		return 1;
	struct escort *escort = allocate(1, sizeof *escort);
	if (escort) {
		escort->subject = (struct subject){.program = invocation->program, .task = task};
		escort->is_allocated = true;
		hook(escort);
	}
#else
	(void)task;
#endif
	return 1;
}
