/* A device's memory is only addresses, so the real MPI is given as many bytes of the host's in its place. */
#include "tests/simulated/messages.h"

#include "tests/simulated/state.h"

#include <stdatomic.h>

/* StarPU-MPI must find the program's definitions before those of MPI's library. */
#pragma GCC visibility push(default)
#include <mpi.h>
int MPIX_Query_cuda_support(void);
#pragma GCC visibility pop

enum { MOST_BYTES = 64 << 20 };

static atomic_bool was_asked;
static atomic_size_t sent, received;

int MPIX_Query_cuda_support(void)
{
	was_asked = true;
	return 1;
}

/* Returns 0 for a message on the host. */
static int bytes_on_gpu(const char *call, const void *data, int count, MPI_Datatype type)
{
	int size;
	MPI_Type_size(type, &size);
	const size_t bytes = (size_t)count * (size_t)size;
	if (memory_owner(call, data, bytes) == HOST)
		return 0;
	if (bytes <= MOST_BYTES)
		return (int)bytes;
	note_fault(call, "a message of %zu bytes is too long to simulate", bytes);
	return MOST_BYTES;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request)
{
	static char zeros[MOST_BYTES];
	const int bytes = bytes_on_gpu(__func__, buf, count, datatype);
	sent += (size_t)bytes;
	return bytes ? PMPI_Isend(zeros, bytes, MPI_BYTE, dest, tag, comm, request)
		     : PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm, MPI_Request *request)
{
	static char unread[MOST_BYTES];
	const int bytes = bytes_on_gpu(__func__, buf, count, datatype);
	received += (size_t)bytes;
	return bytes ? PMPI_Irecv(unread, bytes, MPI_BYTE, source, tag, comm, request)
		     : PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

bool simulated_mpi_was_asked(void)
{
	return was_asked;
}

struct gpu_messages simulated_take_messages(void)
{
	return (struct gpu_messages){atomic_exchange(&sent, 0), atomic_exchange(&received, 0)};
}
