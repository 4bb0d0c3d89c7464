#include "base/parallel.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>

/* NVRTC needs more stack than the caller, or a C library's default, may have. */
enum { MAX_THREADS = 12, STACK_BYTES = 16 << 20, WAIT_NANOSECONDS = 1000000 };

struct jobs {
	int (*run)(void *context, unsigned index);
	void *context;
	unsigned count;
	atomic_uint next;
	atomic_int status;
	char message[ERROR_MESSAGE_SIZE];
};

static void *work(void *arg)
{
	struct jobs *jobs = arg;
	for (unsigned index; !jobs->status && (index = jobs->next++) < jobs->count;) {
		int status = jobs->run(jobs->context, index);
		int none = 0;
		if (status && atomic_compare_exchange_strong(&jobs->status, &none, status))
			(void)snprintf(jobs->message, sizeof jobs->message, "%s", error_message());
	}
	return NULL;
}

/* New threads inherit the caller's binding, so the machine's other cores do not count. */
static size_t usable_cores(void)
{
	cpu_set_t cores;
	return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
}

/* Where a thread cannot start, the rest do its share. */
static size_t start_threads(struct jobs *jobs, pthread_t threads[MAX_THREADS])
{
	const size_t wanted = min_size(min_size(jobs->count, MAX_THREADS), usable_cores());
	size_t started = 0;
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes))
		return 0;
	(void)pthread_attr_setstacksize(&attributes, STACK_BYTES);
	while (started < wanted && !pthread_create(&threads[started], &attributes, work, jobs))
		started++;
	(void)pthread_attr_destroy(&attributes);
	return started;
}

static void join(pthread_t thread, void (*meanwhile)(void))
{
	for (;;) {
		const struct timespec deadline = clock_deadline(CLOCK_REALTIME, WAIT_NANOSECONDS);
		if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT)
			return;
		if (meanwhile)
			meanwhile();
	}
}

int parallel_for(unsigned count, bool spread, int (*job)(void *context, unsigned index), void *context,
		 void (*meanwhile)(void))
{
	struct jobs jobs = {.run = job, .context = context, .count = count};
	pthread_t others[MAX_THREADS];
	size_t started = spread ? start_threads(&jobs, others) : 0;
	if (!started)
		work(&jobs);
	while (started)
		join(others[--started], meanwhile);
	if (jobs.status)
		error_set("%s", jobs.message);
	return jobs.status;
}
