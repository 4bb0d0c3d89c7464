/* A program whose marked region is far shorter than its run, and whose one task leaves a performance model. */
#include <starspec.h>
#include <starspec_tuning.h>

static void nap(void *buffers[], void *argument)
{
	(void)buffers, (void)argument;
	starpu_sleep(0.002F);
}

static struct starpu_perfmodel model = {.type = STARPU_HISTORY_BASED, .symbol = "marked"};
static struct starpu_codelet codelet = {.cpu_funcs = {nap}, .model = &model};

int main(void)
{
	if (starpu_init(NULL))
		return 1;
	int failed =
		starspec_init() || starspec_region_begin() || starpu_task_insert(&codelet, 0) || starspec_region_end();
	starpu_sleep(0.05F);
	failed = failed || starspec_shutdown();
	starpu_shutdown();
	return failed;
}
