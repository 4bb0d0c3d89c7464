#include "worker/sleep.h"

#include "base/clock.h"
#include "worker/worker.h"

enum {
	/* In a GPU's tasks: the run before a sleep, the most that it grows to, and the gap between looks at StarPU. */
	LEAST_STREAK = 16,
	LONGEST_STREAK = 1024,
	LOOK_INTERVAL = 4,
	/* starpu_task_wait_for_all() waits for a sleep to notice that the run is over, which only this many tasks
	 * repay.
	 */
	WORTHWHILE_TASKS = 64,
	/* A sleep ends after a spell in which no GPU has finished a task, and in any case after some. */
	SPELL_NANOSECONDS = 300000,
	MAX_SPELLS = 200,
	/* Between two sleeps of one compilation, a thread that waits for all tasks gets this long to return. */
	AWAKE_MILLISECONDS = 3,
};

static _Alignas(64) atomic_long streak;
static _Alignas(64) atomic_int sleep_count;
static atomic_long needed_streak = LEAST_STREAK;
static atomic_bool is_quiet, is_compiling, saw_stranger;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t roused = PTHREAD_COND_INITIALIZER;

/* Sleeps that end early make the next ones rarer. */
static void rouse(void)
{
	if (!is_quiet)
		return;
	pthread_mutex_lock(&lock);
	if (is_quiet) {
		const bool has_paid = streak - needed_streak >= WORTHWHILE_TASKS;
		needed_streak = has_paid			 ? LEAST_STREAK
				: needed_streak < LONGEST_STREAK ? 2 * needed_streak
								 : LONGEST_STREAK;
		streak = 0;
	}
	is_quiet = false;
	pthread_cond_broadcast(&roused);
	pthread_mutex_unlock(&lock);
}

static void sleep_until_roused(void)
{
	pthread_mutex_lock(&lock);
	while (is_quiet)
		pthread_cond_wait(&roused, &lock);
	pthread_mutex_unlock(&lock);
}

static void keep_watch(void)
{
	for (long spells = 0, seen = streak - 1; spells < MAX_SPELLS && is_quiet && (is_compiling || seen != streak);
	     spells++) {
		const struct timespec deadline = clock_deadline(CLOCK_MONOTONIC, SPELL_NANOSECONDS);
		seen = streak;
		pthread_mutex_lock(&lock);
		if (is_quiet)
			(void)pthread_cond_clockwait(&roused, &lock, CLOCK_MONOTONIC, &deadline);
		pthread_mutex_unlock(&lock);
	}
	rouse();
}

static void send_sleep(int cpu);

/* Each sends on the next two, which keeps that work off the GPU's thread. The first wakes them all in time. */
static void run_sleep(void *buffers[], void *arg)
{
	(void)buffers;
	(void)arg;
	const int cpu = starpu_worker_get_devid(starpu_worker_get_id());
	send_sleep(2 * cpu + 1);
	send_sleep(2 * cpu + 2);
	if (cpu)
		sleep_until_roused();
	else
		keep_watch();
	sleep_count--;
}

static void send_sleep(int cpu)
{
	static struct starpu_codelet codelet = {.cpu_funcs = {run_sleep}, .name = "starspec_sleep"};
	const int id = is_quiet ? starpu_worker_get_by_devid(STARPU_CPU_WORKER, cpu) : -1;
	if (id < 0)
		return;
	sleep_count++;
	if (!worker_send(id, &codelet, 0))
		sleep_count--;
}

void sleeps_reset(void)
{
	sleeps_end();
	needed_streak = LEAST_STREAK;
}

void sleeps_end(void)
{
	rouse();
	if (atomic_load_explicit(&streak, memory_order_relaxed))
		streak = 0;
}

void sleeps_note_gpu_task(bool is_short, int ready)
{
	if (!is_short)
		return;
	const long length = ++streak;
	if (length < needed_streak || length % LOOK_INTERVAL || (sleep_count && !is_quiet) || !workers_may_send())
		return;
	const bool has_stranger = starpu_task_nready() > ready + sleep_count;
	/* One sighting may be of a task that has just ended on another GPU. */
	if (atomic_exchange(&saw_stranger, has_stranger) && has_stranger) {
		sleeps_end();
		needed_streak = LONGEST_STREAK;
	} else if (!has_stranger && !atomic_exchange(&is_quiet, true)) {
		send_sleep(0);
	}
}

void sleeps_note_compiling(void)
{
	/* A paused worker would keep its sleep queued, and a wait for all tasks would never end. */
	if (!WORKERS_SHOW_PAUSES || workers_are_paused())
		return;
	is_compiling = true;
	if (starpu_task_nready() > sleep_count)
		sleeps_end();
	else if (++streak >= AWAKE_MILLISECONDS && !sleep_count && workers_may_send() &&
		 !atomic_exchange(&is_quiet, true))
		send_sleep(0);
}

void sleeps_note_compiled(void)
{
	if (atomic_exchange(&is_compiling, false))
		sleeps_reset();
}
