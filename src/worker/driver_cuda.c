#include "base/error.h"
#include "cuda/device.h"
#include "cuda/jit/driver.h"
#include "cuda/runners.h"
#include "worker/datum.h"
#include "worker/graph.h"

/* For calls whose caller can no longer be told. */
static void check_cleanup(cudaError_t result, const char *action)
{
	int status = cuda_check(result, action);
	if (status)
		failure_record(status, error_message());
}

static int start(struct worker *worker)
{
	void *flag;
	worker->stream = starpu_cuda_get_local_stream();
	worker->device = starpu_worker_get_devid(worker->id);
	const struct device *device = devices_find(worker->device);
	worker->is_too_old = !device;
	if (device)
		device_share_context(device);
	TRY(cuda_check(cudaHostAlloc(&flag, GPU_FAULT_RECORDS * sizeof *worker->fault,
				     cudaHostAllocMapped | cudaHostAllocPortable),
		       "cudaHostAlloc"));
	worker->fault = flag;
	for (unsigned i = 0; i < GPU_FAULT_RECORDS; i++)
		worker->fault[i].kind = FAULT_NONE;
	return 0;
}

static void stop(struct worker *worker)
{
	graphs_forget(worker);
	check_cleanup(cudaFreeHost(worker->fault), "cudaFreeHost");
}

static int allocate_on_device(size_t bytes, void **memory)
{
	int status = cuda_check(cudaMalloc(memory, bytes), "cudaMalloc");
	return status ? fail(-status, "no work area of %zu bytes on the GPU: %s", bytes, error_message()) : 0;
}

static void free_on_device(void *memory)
{
	check_cleanup(cudaFree(memory), "cudaFree");
}

/* A buffer as the pitched planes that CUDA's 2-D calls take. */
struct planes {
	size_t width, height, pitch;
	struct layout rest;
};

static struct planes planes_of(const struct buffer *buffer)
{
	struct planes planes = {.height = 1, .rest = buffer->layout};
	planes.pitch = planes.width = layout_take_run(&planes.rest, buffer->element_size);
	for (unsigned d = 0; d < DIMS && planes.height == 1; d++)
		if (planes.rest.shape[d] > 1) {
			if (planes.rest.stride[d] > INT32_MAX) /* CUDA's largest pitch */
				break;
			planes.height = planes.rest.shape[d];
			planes.pitch = (size_t)planes.rest.stride[d];
			layout_narrow(&planes.rest, d, 0, 1);
		}
	return planes;
}

static int zero(const struct worker *worker, const struct buffer *buffer)
{
	struct planes planes = planes_of(buffer);
	size_t index[DIMS] = {0};
	do {
		char *plane = buffer->data + layout_position(&planes.rest, index);
		TRY(cuda_check(planes.height == 1 ? cudaMemsetAsync(plane, 0, planes.width, worker->stream)
						  : cudaMemset2DAsync(plane, planes.pitch, 0, planes.width,
								      planes.height, worker->stream),
			       "clearing a buffer"));
	} while (shape_next(planes.rest.shape, index));
	return 0;
}

static cudaError_t copy_plane(void *to, size_t to_pitch, const void *from, size_t from_pitch,
			      const struct planes *planes, cudaStream_t stream)
{
	if (planes->height == 1)
		return cudaMemcpyAsync(to, from, planes->width, cudaMemcpyDeviceToDevice, stream);
	return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, planes->width, planes->height,
				 cudaMemcpyDeviceToDevice, stream);
}

static int repack(const struct worker *worker, const struct buffer *buffer, char *packed, bool to_packed)
{
	struct planes planes = planes_of(buffer);
	size_t index[DIMS] = {0};
	do {
		char *plane = buffer->data + layout_position(&planes.rest, index);
		TRY(cuda_check(to_packed
				       ? copy_plane(packed, planes.width, plane, planes.pitch, &planes, worker->stream)
				       : copy_plane(plane, planes.pitch, packed, planes.width, &planes, worker->stream),
			       "copying a padded buffer"));
		packed += planes.width * planes.height;
	} while (shape_next(planes.rest.shape, index));
	return 0;
}

static int make_fence(const struct worker *worker, void **fence)
{
	cudaEvent_t event;
	TRY(cuda_check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate"));
	int status = cuda_check(cudaEventRecord(event, worker->stream), "cudaEventRecord");
	if (status)
		check_cleanup(cudaEventDestroy(event), "cudaEventDestroy");
	else
		*fence = event;
	return status;
}

static bool pass_fence(void *fence)
{
	cudaError_t state = cudaEventQuery(fence);
	if (state == cudaErrorNotReady)
		return false;
	check_cleanup(state, "cudaEventQuery");
	check_cleanup(cudaEventDestroy(fence), "cudaEventDestroy");
	return true;
}

static int drain(const struct worker *worker)
{
	return cuda_check(cudaStreamSynchronize(worker->stream), "cudaStreamSynchronize");
}

static int afterwards(const struct worker *worker, void (*function)(void *arg), void *arg)
{
	return cuda_check(cudaLaunchHostFunc(worker->stream, function, arg), "cudaLaunchHostFunc");
}

static const struct driver cuda_driver = {.id = BACKEND_CUDA,
					  .backend = &cuda_backend,
					  .start = start,
					  .stop = stop,
					  .allocate = allocate_on_device,
					  .free = free_on_device,
					  .zero = zero,
					  .repack = repack,
					  .make_fence = make_fence,
					  .pass_fence = pass_fence,
					  .drain = drain,
					  .afterwards = afterwards,
					  .replay = graph_replay};

const struct driver *const gpu_driver = &cuda_driver;

int gpus_open(void)
{
	devices.count = 0;
	for (int id = 0; id < (int)starpu_worker_get_count(); id++)
		if (starpu_worker_get_type(id) == STARPU_CUDA_WORKER)
			TRY(devices_add(starpu_worker_get_devid(id)));
	return 0;
}

void gpus_close(void)
{
	kernels_unload();
	devices.count = 0;
}

/* StarPU pins memory for a GPU that is too old for us as well, so its own workers count. */
int gpus_adopt_thread(void)
{
	const int first = starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0);
	int id;
	CUcontext context;
	if (first < 0 || starpu_worker_get_by_devid(STARPU_CUDA_WORKER, 0) >= 0)
		return 0;
	TRY(cuda_check(cudaGetDevice(&id), "cudaGetDevice"));
	TRY(context_get(&context));
	return id || context ? 0 : cuda_check(cudaSetDevice(starpu_worker_get_devid(first)), "cudaSetDevice");
}

struct range {
	char *first;
	size_t bytes;
};

static int pin_range(void *arg)
{
	const struct range *range = arg;
	if (!starpu_memory_pin(range->first, range->bytes))
		return 0;
	(void)cudaGetLastError();
	return -EINVAL;
}

bool gpus_pin(void *memory, size_t bytes)
{
	return devices.count && !devices_borrow(pin_range, &(struct range){memory, bytes});
}

static int unpin_range(void *arg)
{
	const struct range *range = arg;
	/* It fails only where the application has unpinned or unmapped the memory itself. */
	if (starpu_memory_unpin(range->first, range->bytes))
		(void)cudaGetLastError();
	return 0;
}

void gpus_unpin(void *memory, size_t bytes)
{
	(void)devices_borrow(unpin_range, &(struct range){memory, bytes});
}

static bool is_pinned(const void *byte)
{
	struct cudaPointerAttributes attributes;
	if (!cudaPointerGetAttributes(&attributes, byte))
		return attributes.type == cudaMemoryTypeHost;
	(void)cudaGetLastError();
	return false;
}

static int compare_ends(void *arg)
{
	const struct range *range = arg;
	return is_pinned(range->first) == is_pinned(range->first + range->bytes - 1) ? 0 : -EINVAL;
}

bool gpus_can_copy(const char *memory, size_t bytes)
{
	return !devices_borrow(compare_ends, &(struct range){(char *)memory, bytes});
}

struct upload {
	void *to;
	const void *from;
	size_t bytes;
};

/* cudaMemcpy() may return once pageable data is staged, and the workers' streams do not wait for the default one. */
static int upload_and_wait(void *arg)
{
	const struct upload *upload = arg;
	TRY(cuda_check(cudaMemcpy(upload->to, upload->from, upload->bytes, cudaMemcpyDefault), "copying to a GPU"));
	return cuda_check(cudaStreamSynchronize(NULL), "cudaStreamSynchronize");
}

int gpus_upload(int device, void *to, const void *from, size_t bytes)
{
	return devices_prefer(device, upload_and_wait, &(struct upload){to, from, bytes});
}
