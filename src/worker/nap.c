#include "worker/nap.h"

#include "worker/worker.h"

enum {
	/* In a GPU's tasks: before the first nap, before the next after the application had tasks too, between looks.
	 */
	LEAST_STREAK = 32,
	PENALTY = 4096,
	LOOK_INTERVAL = 4,
	/* With fewer tasks to come, the workers wake, since starpu_task_wait_for_all() waits for their naps too. */
	LEAST_AHEAD = 8,
	/* A nap ends after one such spell in which no GPU has finished a task, and in any case after a few. */
	SPELL_NANOSECONDS = 500000,
	MAX_SPELLS = 40,
};

static _Alignas(64) atomic_long streak;
static _Alignas(64) atomic_int nap_count;
static atomic_bool is_quiet, saw_stranger;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t roused = PTHREAD_COND_INITIALIZER;

static void rouse(void)
{
	if (!is_quiet)
		return;
	pthread_mutex_lock(&lock);
	is_quiet = false;
	pthread_cond_broadcast(&roused);
	pthread_mutex_unlock(&lock);
}

static void sleep_a_spell(void)
{
	struct timespec deadline = {0};
	(void)clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_nsec += SPELL_NANOSECONDS;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	pthread_mutex_lock(&lock);
	if (is_quiet)
		(void)pthread_cond_clockwait(&roused, &lock, CLOCK_MONOTONIC, &deadline);
	pthread_mutex_unlock(&lock);
}

static void send_nap(int cpu);

/* Each sends on the next two, which keeps that work off the GPU's thread. */
static void nap(void *buffers[], void *arg)
{
	(void)buffers;
	(void)arg;
	const int cpu = starpu_worker_get_devid(starpu_worker_get_id());
	send_nap(2 * cpu + 1);
	send_nap(2 * cpu + 2);
	for (long spells = 0, seen = streak - 1; spells < MAX_SPELLS && is_quiet && seen != streak; spells++) {
		seen = streak;
		sleep_a_spell();
	}
	rouse();
	nap_count--;
}

static void send_nap(int cpu)
{
	static struct starpu_codelet codelet = {.cpu_funcs = {nap}, .name = "starspec_nap"};
	const int id = is_quiet ? starpu_worker_get_by_devid(STARPU_CPU_WORKER, cpu) : -1;
	if (id < 0)
		return;
	nap_count++;
	if (!worker_send(id, &codelet, 0, 0))
		nap_count--;
}

void naps_end(void)
{
	if (atomic_load_explicit(&streak, memory_order_relaxed) > 0)
		streak = 0;
	rouse();
}

void naps_note_gpu_task(bool is_short, int ready)
{
	if (!is_short)
		return;
	const long length = ++streak;
	if (length < LEAST_STREAK || length % LOOK_INTERVAL || (nap_count && !is_quiet) || !workers_may_send())
		return;
	const int naps = nap_count;
	const bool has_stranger = starpu_task_nready() > ready + nap_count;
	/* One sighting may be of a task that has just ended on another GPU. */
	if (atomic_exchange(&saw_stranger, has_stranger) && has_stranger)
		streak = -PENALTY;
	if (streak < 0 || starpu_task_nsubmitted() < naps + (naps ? 1 : 2) * LEAST_AHEAD)
		rouse();
	else if (!naps && !has_stranger && !atomic_exchange(&is_quiet, true))
		send_nap(0);
}
