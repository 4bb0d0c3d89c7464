#include "worker/worker.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "worker/home.h"
#include "worker/ledger.h"
#include "worker/work_pool.h"

#include <stdio.h>
#include <string.h>

struct worker workers[STARPU_NMAXWORKERS];
struct worker_kind worker_kinds[BACKEND_COUNT];

static bool has_task_limit, has_old_gpu;

struct visit {
	int (*function)(struct worker *worker, void *arg);
	void *arg;
	bool unstarted;
	atomic_int status;
	char message[ERROR_MESSAGE_SIZE];
};

int worker_drain(const struct worker *worker)
{
	return worker->driver && worker->driver->drain ? worker->driver->drain(worker) : 0;
}

static void visit_here(void *arg)
{
	struct visit *visit = arg;
	int id = starpu_worker_get_id();
	struct worker *worker = &workers[id];
	if (!worker->driver && !visit->unstarted)
		return;
	int status = visit->function(worker, visit->arg);
	/* StarPU insists that such a function leaves the stream idle. */
	int drained = worker_drain(worker);
	int none = 0;
	if ((status || drained) && atomic_compare_exchange_strong(&visit->status, &none, status ? status : drained))
		(void)snprintf(visit->message, sizeof visit->message, "worker %d: %.480s", id, error_message());
}

static int run_visit(uint32_t where, struct visit *visit)
{
	TRY(workers_check_running());
	uint32_t ours = STARPU_CPU | (gpu_driver ? STARPU_CUDA : 0);
	if (where && !(where & ours))
		return 0;
	starpu_execute_on_each_worker_ex(visit_here, visit, where ? where & ours : ours, "starspec_worker");
	return visit->status ? fail(-visit->status, "%s", visit->message) : 0;
}

int workers_visit(uint32_t where, int (*function)(struct worker *worker, void *arg), void *arg)
{
	return run_visit(where, &(struct visit){.function = function, .arg = arg});
}

static int start(struct worker *worker, void *arg)
{
	(void)arg;
	memset(worker, 0, sizeof *worker);
	worker->id = starpu_worker_get_id();
	const struct driver *driver =
		starpu_worker_get_type(worker->id) == STARPU_CPU_WORKER ? &cpu_driver : gpu_driver;
	TRY(driver->start(worker));
	worker->driver = driver;
	return 0;
}

bool host_memory_is_rationed(void)
{
	return getenv("STARPU_LIMIT_CPU_MEM") || getenv("STARPU_LIMIT_CPU_NUMA_MEM");
}

static void survey(const struct worker *worker)
{
	struct worker_kind *kind = &worker_kinds[worker->driver->id];
	starpu_ssize_t total = starpu_memory_get_total(starpu_worker_get_memory_node((unsigned)worker->id));
	kind->memory_bytes =
		min_size(kind->backend ? kind->memory_bytes : SIZE_MAX, total > 0 ? (size_t)total : SIZE_MAX);
	kind->backend = worker->driver->backend;
	kind->count++;
	kind->has_work_pool = worker->driver == &cpu_driver && !host_memory_is_rationed();
	unsigned sharers = 0;
	for (int id = 0; id <= worker->id; id++)
		sharers += workers[id].driver && starpu_worker_get_memory_node((unsigned)id) ==
							 starpu_worker_get_memory_node((unsigned)worker->id);
	kind->sharers = sharers > kind->sharers ? sharers : kind->sharers;
	/* It does so for a GPU's memory, and for the host's too once that is pinned for a GPU. */
	const char *suballocator = getenv("STARPU_SUBALLOCATOR");
	kind->in_chunks = starpu_cuda_worker_get_count() && !(suballocator && !strcmp(suballocator, "0"));
}

static void probe_machine(void)
{
	hwloc_topology_t topology;
	if (hwloc_topology_init(&topology))
		return;
	if (!hwloc_topology_load(topology))
		machine_probe(topology);
	hwloc_topology_destroy(topology);
}

uint64_t worker_gpu_node(unsigned id)
{
	const unsigned node = starpu_worker_get_memory_node(id);
	return worker_is_usable(&workers[id]) && workers[id].driver == gpu_driver && node < 64 ? (uint64_t)1 << node
											       : 0;
}

uint64_t workers_gpu_nodes(void)
{
	uint64_t nodes = 0;
	for (unsigned id = 0; id < starpu_worker_get_count(); id++)
		nodes |= worker_gpu_node(id);
	return nodes;
}

uint64_t workers_several_gpu_nodes(void)
{
	const uint64_t nodes = workers_gpu_nodes();
	return nodes_are_several(nodes) ? nodes : 0;
}

bool workers_are_left_out(void)
{
	return has_old_gpu;
}

int workers_refuse_too_old(void)
{
	return fail(ENOTSUP, "the GPU is too old for this CUDA toolkit, whose NVRTC and cuFFT have no code for it; "
			     "build with an older toolkit");
}

int workers_start(void)
{
	static pthread_once_t probed = PTHREAD_ONCE_INIT;
	pthread_once(&probed, probe_machine);
	has_task_limit = getenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS") != NULL;
	int status = gpus_open();
	if (!status)
		status = run_visit(0, &(struct visit){.function = start, .unstarted = true});
	if (status) {
		struct saved_error cause = error_save();
		workers_stop();
		return fail(-status, "%s", cause.text);
	}
	has_old_gpu = false;
	for (unsigned id = 0; id < starpu_worker_get_count(); id++) {
		has_old_gpu |= workers[id].is_too_old;
		if (worker_is_usable(&workers[id]))
			survey(&workers[id]);
	}
	homes_init();
	ledger_reset();
	return 0;
}

static int stop(struct worker *worker, void *arg)
{
	(void)arg;
	int purged = cache_purge(worker, true);
	int freed = worker_free_spare(worker);
	worker->driver->stop(worker);
	worker->driver = NULL;
	worker->is_too_old = false;
	return purged ? purged : freed;
}

void workers_stop(void)
{
	int status = workers_visit(0, stop, NULL);
	if (status)
		failure_record(status, error_message());
	memset(worker_kinds, 0, sizeof worker_kinds);
	programs_unprepare();
	gpus_close();
}

unsigned task_context(const struct starpu_task *task)
{
	const unsigned context =
		task && task->sched_ctx < STARPU_NMAX_SCHED_CTXS ? task->sched_ctx : starpu_sched_ctx_get_context();
	return context < STARPU_NMAX_SCHED_CTXS ? context : 0;
}

bool worker_may_run(int id, struct starpu_task *task)
{
	return worker_is_usable(&workers[id]) && starpu_worker_can_execute_task((unsigned)id, task, 0) &&
	       starpu_sched_ctx_contains_worker(id, task_context(task));
}

bool workers_may_send(void)
{
	return !has_task_limit;
}

bool worker_send(int id, struct starpu_codelet *codelet, int priority)
{
	struct starpu_task *task = starpu_task_create();
	task->cl = codelet;
	task->execute_on_a_specific_worker = 1;
	task->workerid = (unsigned)id;
	task->sched_ctx = 0;
	task->priority = priority;
	if (!starpu_task_submit(task))
		return true;
	task->destroy = 0;
	starpu_task_destroy(task);
	return false;
}

struct starpu_task *worker_task(const struct worker *worker)
{
	return worker->task ? worker->task : starpu_task_get_current();
}

int worker_current(struct worker **worker)
{
	int id = starpu_is_initialized() ? starpu_worker_get_id() : -1;
	if (id < 0 || id >= STARPU_NMAXWORKERS)
		return fail(EPERM, "this call works only inside a CPU or CUDA codelet");
	if (!workers[id].driver)
		return fail(EINVAL,
			    "worker %d has no starspec state: call starspec_init() first, and use CPU or CUDA workers",
			    id);
	*worker = &workers[id];
	return 0;
}

bool worker_is_in_task(void)
{
	return starpu_is_initialized() && (starpu_worker_get_id() >= 0 || starpu_task_get_current());
}

int worker_check_may_block(const char *call)
{
	if (worker_is_in_task())
		return fail(EDEADLK, "%s blocks, so it cannot be called from a codelet or a callback", call);
	return 0;
}

bool workers_are_paused(void)
{
#if WORKERS_SHOW_PAUSES
	return starpu_is_paused();
#else
	return false;
#endif
}

int workers_check_running(void)
{
	if (workers_are_paused())
		return fail(EDEADLK, "StarPU is paused, so waiting for a task would never end; call starpu_resume()");
	return 0;
}

static int free_spare(const struct worker *worker, struct spare *spare)
{
	if (!spare->memory && !spare->outgrown)
		return 0;
	int status = spare->outgrown ? free_spare(worker, spare->outgrown) : worker_drain(worker);
	if (spare->memory)
		worker->driver->free(spare->memory);
	if (spare->charged) {
		ledger_remove_spare(worker->driver->id, spare->bytes);
		starpu_memory_deallocate(starpu_worker_get_memory_node((unsigned)worker->id), spare->bytes);
	}
	free(spare->outgrown);
	*spare = (struct spare){0};
	return status;
}

static int set_aside(struct spare *spare)
{
	struct spare *outgrown = duplicate(spare, 1, sizeof *spare);
	if (!outgrown)
		return -ENOMEM;
	*spare = (struct spare){.outgrown = outgrown};
	return 0;
}

int worker_free_spare(struct worker *worker)
{
	int status = 0;
	work_pool_clear();
	for (unsigned depth = 0; depth < MAX_RUN_DEPTH; depth++) {
		int freed = free_spare(worker, &worker->spare[depth]);
		status = status ? status : freed;
	}
	return status;
}

static bool charge(const struct worker *worker, size_t bytes)
{
	const enum backend_id backend = worker->driver->id;
	if ((backend == BACKEND_CPU && bytes <= CPU_SPARE_BYTES) || !ledger_add_spare(backend, bytes))
		return false;
	if (!starpu_memory_allocate(starpu_worker_get_memory_node((unsigned)worker->id), bytes, STARPU_MEMORY_OVERFLOW))
		return true;
	ledger_remove_spare(backend, bytes);
	return false;
}

int worker_reserve(struct worker *worker, size_t bytes, void **memory)
{
	struct spare *spare = &worker->spare[worker->depth];
	if (bytes > spare->bytes) {
		void *larger;
		TRY(cache_is_lent(worker) ? set_aside(spare) : free_spare(worker, spare));
		TRY(worker->driver->allocate(bytes, &larger));
		spare->charged = charge(worker, bytes);
		spare->memory = larger;
		spare->bytes = bytes;
	}
	*memory = spare->memory;
	return 0;
}
