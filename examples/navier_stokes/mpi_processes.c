#include "processes.h"

#include <starspec_mpi.h>

int processes_start(int *rank, int *count)
{
	int status = starpu_mpi_init_conf(NULL, NULL, 1, MPI_COMM_WORLD, NULL);
	if (!status) {
		*rank = starpu_mpi_world_rank();
		*count = starpu_mpi_world_size();
	}
	return status;
}

void processes_stop(void)
{
	(void)starpu_mpi_shutdown();
}

int processes_create_array(starspec_array_t *array, enum starspec_type type, unsigned ndim, const size_t *shape,
			   const struct starspec_tiling *tiling)
{
	return starspec_mpi_array_create(array, type, ndim, shape, tiling, MPI_COMM_WORLD, NULL);
}
