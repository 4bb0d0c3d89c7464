/* Each worker's state, indexed by worker id: one thread may drive several workers. */
#ifndef STARSPEC_WORKER_WORKER_H
#define STARSPEC_WORKER_WORKER_H

#include "worker/cache.h"
#include "worker/driver.h"

#define HAVE_EPILOGUE (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)

/* The worker's own, and one for each task that StarPU can have in a stream's pipeline. */
enum { GPU_FAULT_RECORDS = 5 };
/* A CPU worker keeps a small work area of its own, which spares each task a handle. */
enum { MAX_RUN_DEPTH = 2, CPU_SPARE_BYTES = 4 << 20 };

struct worker {
	_Alignas(64) const struct driver *driver; /* NULL until started, and for kinds of worker that we do not use */
	int id, device;
	bool is_too_old; /* a GPU that the toolkit has dropped: it serves hooks, but runs none of our operations */
	void *stream;
	struct fault *fault;	 /* on a GPU, the first of its records */
	atomic_uint lent_faults; /* a bit for each of those that a task has */
	struct plan_cache cache;
	struct lru graphs;
	struct starpu_task *task; /* the library's own that it is running, or NULL */
	unsigned depth;		  /* of runs: the application's function in a chain may start another */
	struct spare {
		void *memory;
		size_t bytes;
		bool charged;		/* against StarPU's limit */
		struct spare *outgrown; /* kept because a lent plan pointed to it */
	} spare[MAX_RUN_DEPTH];		/* work areas for the runs that bring none, by depth */
	_Atomic uint64_t tasks;
};

extern struct worker workers[STARPU_NMAXWORKERS];

/* What the usable workers of one kind offer. */
struct worker_kind {
	const struct backend *backend; /* NULL where there are none */
	size_t memory_bytes;	       /* the least that StarPU may use on any of their nodes; SIZE_MAX: no limit */
	unsigned count, sharers;       /* all of them, and the most on one node */
	bool has_work_pool; /* their large work areas are shared ones, since no limit on memory has been set */
	bool in_chunks;	    /* StarPU serves their small buffers from large chunks */
};

extern struct worker_kind worker_kinds[BACKEND_COUNT];

static inline uint32_t backend_where(enum backend_id backend)
{
	return backend == BACKEND_CPU ? STARPU_CPU : STARPU_CUDA;
}

static inline bool worker_is_usable(const struct worker *worker)
{
	return worker->driver && !worker->is_too_old;
}

bool host_memory_is_rationed(void);

/* A bit for the memory node of a usable GPU's worker, or 0; and those of all such. */
uint64_t worker_gpu_node(unsigned id);
uint64_t workers_gpu_nodes(void);
/* The same, but 0 if there is only one. */
uint64_t workers_several_gpu_nodes(void);

static inline bool nodes_are_several(uint64_t nodes)
{
	return nodes & (nodes - 1);
}

/* Takes the first node out of a set. */
static inline unsigned next_node(uint64_t *nodes)
{
	const unsigned node = (unsigned)__builtin_ctzll(*nodes);
	*nodes &= *nodes - 1;
	return node;
}

/* Whether any GPU is too old; and the error for work that only such a one could take. */
bool workers_are_left_out(void);
int workers_refuse_too_old(void);

int workers_start(void);
void workers_stop(void);
/* Runs function on each started worker that `where` (0: all) allows, and returns the first failure. Blocks. */
int workers_visit(uint32_t where, int (*function)(struct worker *worker, void *arg), void *arg);

/* The scheduling context that a task, or with NULL any of this thread's, is or will be submitted to. */
unsigned task_context(const struct starpu_task *task);
/* Whether a usable worker is in the task's context, and allowed by its fields. */
bool worker_may_run(int id, struct starpu_task *task);

/* Whether workers may submit tasks. At STARPU_LIMIT_MAX_SUBMITTED_TASKS, StarPU would abort them. */
bool workers_may_send(void);
/* Submits a task with no data to one worker, in the first context so that no other waits for it. False if StarPU
 * refuses it. */
bool worker_send(int id, struct starpu_codelet *codelet, int priority);

/* NULL is possible inside the application's codelet: StarPU forgets its task if that makes one with a prologue ready.
 */
struct starpu_task *worker_task(const struct worker *worker);
/* The worker that runs the calling codelet; an error anywhere else. */
int worker_current(struct worker **worker);
/* On a worker, or in a task's callback, where a blocking call gets -EDEADLK. */
bool worker_is_in_task(void);
int worker_check_may_block(const char *call);
#define WORKERS_SHOW_PAUSES (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)
bool workers_are_paused(void);
/* -EDEADLK where StarPU is known to be paused, so that waiting for a task would never end. */
int workers_check_running(void);

int worker_drain(const struct worker *worker);
/* Grows the spare area, telling StarPU of it if no task starves by that. Growing waits for the worker's stream. */
int worker_reserve(struct worker *worker, size_t bytes, void **memory);
int worker_free_spare(struct worker *worker);

#endif
