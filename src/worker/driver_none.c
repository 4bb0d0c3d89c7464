/* Takes the place of driver_cuda.c in a build without CUDA. */
#include "base/error.h"
#include "worker/driver.h"

const struct driver *const gpu_driver = NULL;

int gpus_open(void)
{
	return 0;
}

void gpus_close(void)
{
}

int gpus_adopt_thread(void)
{
	return 0;
}

bool gpus_pin(void *memory, size_t bytes)
{
	(void)memory;
	(void)bytes;
	return false;
}

void gpus_unpin(void *memory, size_t bytes)
{
	(void)memory;
	(void)bytes;
}

bool gpus_can_copy(const char *memory, size_t bytes)
{
	(void)memory;
	(void)bytes;
	return false;
}

int gpus_upload(int device, void *to, const void *from, size_t bytes)
{
	(void)to;
	(void)from;
	(void)bytes;
	return fail(ENOTSUP, "data must go to GPU %d, and starspec was built without CUDA", device);
}
