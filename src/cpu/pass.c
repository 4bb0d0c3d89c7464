/* STEP_PASS on a CPU. */
#include "cpu/runners.h"

#include "base/error.h"
#include "base/memory.h"
#include "cpu/routine.h"

static int prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	(void)slots;
	struct routine *routine = allocate(1, sizeof *routine);
	if (!routine)
		return -ENOMEM;
	int status = routine_translate(routine, step, kernels_available(0));
	if (status) {
		free(routine);
		return status;
	}
	*prepared = routine;
	*work_bytes = routine->work_bytes;
	return 0;
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	routine_run(prepared, step, frame);
	return 0;
}

static void release(void *prepared)
{
	routine_free(prepared);
	free(prepared);
}

const struct step_runner cpu_pass_runner = {.prepare = prepare, .run = run, .release = release};
