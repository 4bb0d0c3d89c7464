#include "runtime/flight.h"

#include "array/deadlock.h"
#include "base/settings.h"
#include "worker/worker.h"

#include <stdlib.h>

enum { PATIENCE_SECONDS = 1, LONGEST_TASK_SECONDS = 60 };

static _Atomic int64_t in_flight, landed, stalled_at = -1;
static _Atomic int64_t wake_at = -1; /* the highest count that a sleeper waits for */
static long starpu_limit, starpu_resumption;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t fewer = PTHREAD_COND_INITIALIZER;

void flight_init(void)
{
	const char *most = getenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
	const char *least = getenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS");
	starpu_resumption = least ? strtol(least, NULL, 10) : -1;
	starpu_limit = most && starpu_resumption >= 0 ? strtol(most, NULL, 10) : -1;
}

void flight_depart(void)
{
	in_flight++;
}

void flight_land(void)
{
	atomic_fetch_add_explicit(&landed, 1, memory_order_relaxed);
	if (--in_flight > wake_at)
		return;
	pthread_mutex_lock(&lock);
	wake_at = -1;
	pthread_cond_broadcast(&fewer);
	pthread_mutex_unlock(&lock);
}

/* Under the lock. Announces the wish before looking, so that no landing is missed. */
static bool still_above(int64_t count)
{
	if (wake_at < count)
		wake_at = count;
	return in_flight > count;
}

bool flight_is_idle(void)
{
	return !in_flight;
}

int flight_wait_all(void)
{
	if (!in_flight)
		return 0;
	TRY(holds_check_none_block());
	TRY(workers_check_running());
	pthread_mutex_lock(&lock);
	while (still_above(0))
		pthread_cond_wait(&fewer, &lock);
	pthread_mutex_unlock(&lock);
	return 0;
}

static void wait_while_moving(int64_t count)
{
	pthread_mutex_lock(&lock);
	while (landed != stalled_at && still_above(count)) {
		int64_t before = landed;
		struct timespec deadline = {0};
		(void)clock_gettime(CLOCK_REALTIME, &deadline);
		deadline.tv_sec += PATIENCE_SECONDS;
		if (pthread_cond_timedwait(&fewer, &lock, &deadline) == ETIMEDOUT)
			stalled_at = before;
	}
	pthread_mutex_unlock(&lock);
}

bool flight_settle(void)
{
	if (holds_check_none_block() || workers_check_running())
		return false;
	for (int64_t before = landed, waited = 0; in_flight && waited < LONGEST_TASK_SECONDS; before = landed) {
		stalled_at = -1;
		wait_while_moving(0);
		if (!starpu_task_nready())
			break;
		waited = landed == before ? waited + PATIENCE_SECONDS : 0;
	}
	return !in_flight;
}

/* StarPU would wait under the submission lock, which the callback of a task that it waits for may need. */
static int wait_at_starpu_limit(void)
{
	if (worker_is_in_task())
		return fail(EAGAIN,
			    "STARPU_LIMIT_MAX_SUBMITTED_TASKS (%ld) is reached, and a callback cannot wait; use "
			    "STARSPEC_MAX_TASKS instead",
			    starpu_limit);
	TRY(holds_check_none_block());
	TRY(workers_check_running());
	starpu_do_schedule();
	int status = starpu_task_wait_for_n_submitted((unsigned)starpu_resumption);
	return status ? fail(-status, "could not wait at STARPU_LIMIT_MAX_SUBMITTED_TASKS") : 0;
}

int flight_throttle(void)
{
	if (starpu_limit >= 0 && starpu_task_nsubmitted() >= starpu_limit)
		TRY(wait_at_starpu_limit());
	if (settings.max_tasks >= 0 && in_flight >= settings.max_tasks && !worker_is_in_task())
		wait_while_moving(settings.max_tasks / 4 * 3);
	return 0;
}
