#include "base/error.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <unistd.h>

#undef fail
#include "tests/support.h"

enum { JOBS = 1000, FAILING_JOB = 300 };

static atomic_uint waits;

static void count_wait(void)
{
	waits++;
}

static int count_call(void *calls, unsigned index)
{
	((atomic_uint *)calls)[index]++;
	return 0;
}

static void each_job_runs_once(void **state)
{
	static atomic_uint calls[JOBS];
	(void)state;
	assert_ok(parallel_for(0, true, count_call, calls, count_wait));
	assert_ok(parallel_for(JOBS, true, count_call, calls, count_wait));
	assert_ok(parallel_for(JOBS, false, count_call, calls, count_wait));
	for (unsigned i = 0; i < JOBS; i++)
		assert_int_equal(calls[i], 2);
}

static int fail_once(void *context, unsigned index)
{
	(void)context;
	error_set("job %u", index);
	return index == FAILING_JOB ? -EDOM : 0;
}

static void a_failure_reaches_the_caller_with_its_message(void **state)
{
	(void)state;
	for (int i = 0; i < 50; i++)
		assert_refused(parallel_for(JOBS, true, fail_once, NULL, count_wait), EDOM, "job 300");
}

static int outlast_waits(void *context, unsigned index)
{
	(void)context, (void)index;
	for (int patience = 10000; patience && waits < 3; patience--)
		usleep(1000);
	return waits < 3 ? -ETIME : 0;
}

static void the_caller_acts_while_it_waits(void **state)
{
	(void)state;
	waits = 0;
	assert_ok(parallel_for(1, true, outlast_waits, NULL, count_wait));
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_job_runs_once),
					   cmocka_unit_test(the_caller_acts_while_it_waits),
					   cmocka_unit_test(a_failure_reaches_the_caller_with_its_message)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
