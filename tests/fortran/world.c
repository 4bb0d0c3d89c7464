/* Starts StarPU-MPI for on_ranks.f90, so that the test needs no Fortran build of MPI. */
#include <starpu_mpi.h>

int start_world(int *comm, int *rank, int *size)
{
	int status = starpu_mpi_init(NULL, NULL, 1);
	if (status)
		return status;
	*comm = MPI_Comm_c2f(MPI_COMM_WORLD);
	*rank = starpu_mpi_world_rank();
	*size = starpu_mpi_world_size();
	return 0;
}
