/* A simulated CUDA-aware MPI, over the real one. STARPU_MPI_GPUDIRECT=0 keeps StarPU-MPI from using it. */
#ifndef STARSPEC_TESTS_SIMULATED_MESSAGES_H
#define STARSPEC_TESTS_SIMULATED_MESSAGES_H

#include <stdbool.h>
#include <stddef.h>

/* In bytes. */
struct gpu_messages {
	size_t sent, received;
};

/* StarPU-MPI asks when it starts, but only if it was built with an MPI that can answer. */
bool simulated_mpi_was_asked(void);
/* Those that MPI read from a GPU's memory or wrote there, since the last call. */
struct gpu_messages simulated_take_messages(void);

#endif
