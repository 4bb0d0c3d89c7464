#include "api/region.h"

#include "api/check.h"
#include "array/deadlock.h"
#include "base/clock.h"
#include "worker/worker.h"

#include <starspec_tuning.h>
#include <string.h>

static _Atomic uint64_t begun_at, total_nanoseconds;

void regions_reset(void)
{
	begun_at = total_nanoseconds = 0;
}

static int wait_for_everything(const char *call)
{
	TRY(check_may_block(call));
	TRY(holds_check_none_block());
	TRY(workers_check_running());
	int status = starpu_task_wait_for_all();
	return status ? fail(-status, "%s could not wait for StarPU's tasks", call) : 0;
}

int starspec_region_begin(void)
{
	TRY(wait_for_everything("starspec_region_begin()"));
	uint64_t none = 0;
	return atomic_compare_exchange_strong(&begun_at, &none, clock_nanoseconds())
		       ? 0
		       : fail(EINVAL, "a region has begun already; regions do not nest");
}

int starspec_region_end(void)
{
	TRY(wait_for_everything("starspec_region_end()"));
	uint64_t start = atomic_exchange(&begun_at, 0);
	if (!start)
		return fail(EINVAL, "no region has begun");
	total_nanoseconds += clock_nanoseconds() - start;
	return 0;
}

int regions_write(const char *path)
{
	FILE *file = fopen(path, "ae");
	if (!file)
		return fail(EIO, "STARSPEC_TUNE_FILE: cannot open %.300s: %s", path, strerror(errno));
	struct text lines = {0};
	/* An exponent, since the decimal point depends on the application's locale. */
	if (total_nanoseconds)
		text_printf(&lines, "region_seconds %llue-9\n", (unsigned long long)total_nanoseconds);
	text_printf(&lines, "cpu_workers %u\ncuda_workers %u\n", starpu_cpu_worker_get_count(),
		    starpu_cuda_worker_get_count());
	int status = print_text(&lines, file);
	if (fclose(file) || status)
		return fail(EIO, "STARSPEC_TUNE_FILE: cannot write %.300s", path);
	return 0;
}
