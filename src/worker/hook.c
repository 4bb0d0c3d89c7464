#include "worker/hook.h"

#include "base/error.h"
#include "base/memory.h"
#include "worker/worker.h"

struct starspec_hook {
	struct starspec_hook *next;
	struct starspec_hook_spec spec;
	void *objects[STARPU_NMAXWORKERS];
	bool created[STARPU_NMAXWORKERS];
};

static struct starspec_hook *hooks;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int create_here(struct worker *worker, void *arg)
{
	struct starspec_hook *hook = arg;
	error_clear();
	int status = hook->spec.create(&hook->objects[worker->id], worker->stream, hook->spec.arg);
	hook->created[worker->id] = !status;
	return error_of_function(status, "the hook's create function", "");
}

static int destroy_here(struct worker *worker, void *arg)
{
	struct starspec_hook *hook = arg;
	int status = worker_drain(worker);
	if (hook->created[worker->id] && hook->spec.destroy)
		hook->spec.destroy(hook->objects[worker->id], hook->spec.arg);
	return status;
}

static int destroy(struct starspec_hook *hook)
{
	int status = workers_visit(hook->spec.where, destroy_here, hook);
	free(hook);
	return status;
}

int hook_register(const struct starspec_hook_spec *spec, struct starspec_hook **result)
{
	struct starspec_hook *hook = allocate(1, sizeof *hook);
	if (!hook)
		return -ENOMEM;
	hook->spec = *spec;
	int status = workers_visit(spec->where, create_here, hook);
	if (status) {
		struct saved_error cause = error_save();
		(void)destroy(hook);
		return fail(-status, "%s", cause.text);
	}
	pthread_mutex_lock(&lock);
	hook->next = hooks;
	hooks = *result = hook;
	pthread_mutex_unlock(&lock);
	return 0;
}

int hook_unregister(struct starspec_hook *hook)
{
	TRY(workers_check_running());
	pthread_mutex_lock(&lock);
	struct starspec_hook **link = &hooks;
	while (*link && *link != hook)
		link = &(*link)->next;
	bool known = *link != NULL;
	if (known)
		*link = hook->next;
	pthread_mutex_unlock(&lock);
	return known ? destroy(hook) : fail(EINVAL, "hook is not registered");
}

int hooks_unregister_all(void)
{
	while (hooks)
		TRY(hook_unregister(hooks));
	return 0;
}

int hook_get_local(const struct starspec_hook *hook, void **object)
{
	struct worker *worker;
	TRY(worker_current(&worker));
	if (!hook->created[worker->id])
		return fail(ENOENT, "the hook has no object on worker %d: its `where` leaves that worker out",
			    worker->id);
	*object = hook->objects[worker->id];
	return 0;
}
