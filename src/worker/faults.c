#include "worker/faults.h"

#include "base/error.h"
#include "base/memory.h"

struct check {
	struct worker *worker;
	struct fault *fault;
	struct starpu_task *task;
	void (*epilogue)(void *arg); /* the one that the task had */
	void *epilogue_arg;
	unsigned count;
	struct datum *outputs[];
};

static struct check *new_check(struct worker *worker, struct fault *fault, struct datum *const *outputs, unsigned count)
{
	struct check *check = allocate(1, sizeof *check + count * sizeof(struct datum *));
	if (!check)
		return NULL;
	check->worker = worker;
	check->fault = fault;
	for (; check->count < count; check->count++)
		check->outputs[check->count] = datum_retain(outputs[check->count]);
	return check;
}

static void free_check(struct check *check)
{
	for (unsigned i = 0; i < check->count; i++)
		datum_release(check->outputs[i]);
	free(check);
}

static void finish_check(void *arg)
{
	struct check *check = arg;
	const int status = fault_take(check->fault);
	if (status) {
		failure_record(status, error_message());
		for (unsigned i = 0; i < check->count; i++)
			datum_mark(check->outputs[i], status, error_message());
	}
	free_check(check);
}

int faults_check(struct worker *worker, struct datum *const *outputs, unsigned count)
{
	if (!worker->driver->afterwards)
		return fault_take(worker->fault);
	struct check *check = new_check(worker, worker->fault, outputs, count);
	if (!check)
		return -ENOMEM;
	const int status = worker->driver->afterwards(worker, finish_check, check);
	if (status)
		free_check(check);
	return status;
}

#if HAVE_EPILOGUE
/* StarPU calls it before it releases the tasks that wait for this one, on any thread if the task's end was held up. */
static void end_task(void *arg)
{
	const struct check check = *(struct check *)arg;
	check.task->epilogue_callback_func = check.epilogue;
	check.task->epilogue_callback_arg = check.epilogue_arg;
	finish_check(arg);
	check.worker->lent_faults &= ~(1U << (check.fault - check.worker->fault));
	if (check.epilogue)
		check.epilogue(check.epilogue_arg);
}

/* StarPU releases a task's data before its epilogue, so only a dependency keeps a reader from missing the mark. */
static bool orders_readers(const struct starpu_task *task, struct datum *const *outputs, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (!starpu_data_get_sequential_consistency_flag(outputs[i]->handle))
			return false;
	return task->sequential_consistency;
}

/* A graph is captured for each record that a chain meets, so the lowest free one is taken. */
int faults_watch(struct worker *worker, struct starpu_task *task, struct datum *const *outputs, unsigned count,
		 struct fault **record)
{
	const unsigned number = (unsigned)__builtin_ctz(~(worker->lent_faults | 1));
	*record = NULL;
	if (!worker->driver->afterwards || number >= GPU_FAULT_RECORDS || !orders_readers(task, outputs, count))
		return 0;
	struct check *check = new_check(worker, worker->fault + number, outputs, count);
	if (!check)
		return -ENOMEM;
	check->task = task;
	check->epilogue = task->epilogue_callback_func;
	check->epilogue_arg = task->epilogue_callback_arg;
	task->epilogue_callback_func = end_task;
	task->epilogue_callback_arg = check;
	worker->lent_faults |= 1U << number;
	*record = check->fault;
	return 0;
}
#else
int faults_watch(struct worker *worker, struct starpu_task *task, struct datum *const *outputs, unsigned count,
		 struct fault **record)
{
	(void)worker, (void)task, (void)outputs, (void)count;
	*record = NULL;
	return 0;
}
#endif
