/* Messages and agreements over StarPU-MPI. No MPI call is made beside its progress thread. */
#ifndef STARSPEC_MPI_TRANSPORT_H
#define STARSPEC_MPI_TRANSPORT_H

#include "api/distributed.h"

#include <starspec_mpi.h>

/* Fills in a distribution's transport, group and ranks. */
int transport_open(MPI_Comm comm, struct distribution *distribution);

/* As fail(), which this library cannot reach. */
int mpi_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
