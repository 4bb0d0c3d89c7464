/* StarPU's vector interface, adapted for the handles that StarPU allocates. */
#ifndef STARSPEC_WORKER_VECTOR_H
#define STARSPEC_WORKER_VECTOR_H

#include <starpu.h>

/* The handle has no home. Its count must be one that buffer_check_size() accepts. */
void vector_register(starpu_data_handle_t *handle, size_t count, size_t element_size);

#endif
