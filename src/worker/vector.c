#include "worker/vector.h"

#include "base/error.h"
#include "worker/datum.h"
#include "worker/driver.h"

#define HAVE_PEEK_DATA (STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4)

static struct starpu_data_interface_ops cached_ops, uncached_ops;

#if HAVE_PEEK_DATA
/*
 * StarPU-MPI keeps a message that comes before its receive on the host, and later passes it here. With a CUDA-aware MPI
 * the node may be a GPU's, which StarPU's own function would write with memcpy().
 */
static int peek_data(starpu_data_handle_t handle, unsigned node, void *message, size_t bytes)
{
	if (starpu_node_get_kind(node) != STARPU_CUDA_RAM)
		return starpu_interface_vector_ops.peek_data(handle, node, message, bytes);
	const int status = gpus_upload(starpu_memory_node_get_devid(node), starpu_data_handle_to_pointer(handle, node),
				       message, bytes);
	/* StarPU-MPI ignores the result. */
	if (status)
		failure_record(status, error_message());
	return status;
}
#endif

static void make_ops(void)
{
	cached_ops = starpu_interface_vector_ops;
#if HAVE_PEEK_DATA
	cached_ops.peek_data = peek_data;
#endif
	uncached_ops = cached_ops;
	uncached_ops.dontcache = 1;
}

static bool has_finite_disk(void)
{
	for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
		if (starpu_node_get_kind(node) == STARPU_DISK_RAM && starpu_memory_get_total(node) > 0)
			return true;
	return false;
}

void vector_register(starpu_data_handle_t *handle, size_t count, size_t element_size)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_ops);
	struct starpu_vector_interface vector = {.id = STARPU_VECTOR_INTERFACE_ID,
						 .nx = (NDIM_EXTENT)count,
						 .elemsize = element_size,
						 .allocsize = count * element_size};
	/* StarPU keeps a dead handle's place on a disk for one of the same size, and never frees it for any other. */
	starpu_data_register(handle, -1, &vector, has_finite_disk() ? &uncached_ops : &cached_ops);
}
