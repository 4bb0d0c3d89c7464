/* StarPU calls this itself, in the task that first reads the handle, with no task of its own. */
#include "codelets/codelets.h"

static void zero(void *interfaces[], void *argument)
{
	(void)argument;
	const struct starpu_vector_interface *vector = interfaces[0];
	const size_t shape[DIMS] = {vector->nx, 1, 1, 1, 1, 1, 1, 1};
	struct buffer buffer = {.data = (char *)vector->ptr, // NOLINT(performance-no-int-to-ptr): StarPU's pointer type
				.element_size = vector->elemsize,
				.layout = layout_packed(shape, vector->elemsize)};
	const struct worker *worker = &workers[starpu_worker_get_id()];
	int status = worker->driver ? worker->driver->zero(worker, &buffer) : 0;
	if (!status)
		status = worker_drain(worker);
	if (status)
		failure_record(status, error_message());
}

struct starpu_codelet zero_codelet = {CODELET_FUNCTIONS(zero), .nbuffers = 1, .modes = {STARPU_W},
				      .name = "starspec_zero"};
