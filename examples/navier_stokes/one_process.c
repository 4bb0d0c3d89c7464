#include "processes.h"

int processes_start(int *rank, int *count)
{
	*rank = 0;
	*count = 1;
	return starpu_init(NULL);
}

void processes_stop(void)
{
	starpu_shutdown();
}

int processes_create_array(starspec_array_t *array, enum starspec_type type, unsigned ndim, const size_t *shape,
			   const struct starspec_tiling *tiling)
{
	return starspec_array_create(array, type, ndim, shape, tiling);
}
