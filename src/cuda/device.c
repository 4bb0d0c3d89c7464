#include "cuda/device.h"

#include "base/error.h"
#include "cuda/jit/compile.h"
#include "cuda/jit/driver.h"

/* In the order of devices.list. */
static _Atomic(CUcontext) contexts[MAX_DEVICES];

int cuda_check(cudaError_t result, const char *action)
{
	if (result == cudaSuccess)
		return 0;
	/* StarPU and the application must not trip over it later. */
	(void)cudaGetLastError();
	error_set("%s failed: %s", action, cudaGetErrorString(result));
	return result == cudaErrorMemoryAllocation ? -ENOMEM : -EIO;
}

static int attribute(int id, enum cudaDeviceAttr name, int *value)
{
	return cuda_check(cudaDeviceGetAttribute(value, name, id), "reading a GPU's attributes");
}

const struct device *devices_find(int id)
{
	for (unsigned i = 0; i < devices.count; i++)
		if (devices.list[i].id == id)
			return &devices.list[i];
	return NULL;
}

int devices_add(int id)
{
	if (devices_find(id))
		return 0;
	if (devices.count == MAX_DEVICES)
		return fail(ENOTSUP, "more than %d GPUs have workers", MAX_DEVICES);
	int major, minor, multiprocessors, shared_bytes;
	TRY(attribute(id, cudaDevAttrComputeCapabilityMajor, &major));
	TRY(attribute(id, cudaDevAttrComputeCapabilityMinor, &minor));
	TRY(attribute(id, cudaDevAttrMultiProcessorCount, &multiprocessors));
	TRY(attribute(id, cudaDevAttrMaxSharedMemoryPerBlockOptin, &shared_bytes));
	const int status = compile_check_architecture(10 * major + minor);
	if (status)
		return status == -ENOTSUP ? 0 : status;
	contexts[devices.count] = NULL;
	devices.list[devices.count++] = (struct device){.id = id,
							.architecture = 10 * major + minor,
							.multiprocessors = multiprocessors,
							.shared_bytes = (size_t)shared_bytes};
	return 0;
}

pthread_mutex_t *device_lock_code(void)
{
	static pthread_mutex_t locks[MAX_DEVICES] = {[0 ... MAX_DEVICES - 1] = PTHREAD_MUTEX_INITIALIZER};
	int id;
	/* The call that follows will fail too, and say why. */
	if (cudaGetDevice(&id) != cudaSuccess) {
		(void)cudaGetLastError();
		id = 0;
	}
	pthread_mutex_t *lock = &locks[id % MAX_DEVICES];
	pthread_mutex_lock(lock);
	return lock;
}

void device_share_context(const struct device *device)
{
	CUcontext context = NULL;
	/* A failure is reported by the call that would have needed the context. */
	(void)context_get(&context);
	contexts[device - devices.list] = context;
}

/*
 * The runtime cannot go back to "no device chosen": it reports that as device 0, and selecting device 0 opens a
 * context there. So a thread moves by the driver's contexts, which the runtime and cuFFT follow.
 */
static int move_to(const struct device *device, CUcontext *own)
{
	CUcontext context = contexts[device - devices.list];
	if (!context)
		return fail(ENODEV, "the CUDA context of GPU %d is not known", device->id);
	TRY(context_get(own));
	return context_set(context);
}

static int move_back(CUcontext own, int status)
{
	const int restored = context_set(own);
	return status ? status : restored;
}

int devices_visit(int (*visit)(const struct device *device, void *arg), void *arg)
{
	int id;
	TRY(cuda_check(cudaGetDevice(&id), "cudaGetDevice"));
	for (const struct device *device = devices.list; device < devices.list + devices.count; device++) {
		CUcontext own;
		if (device->id == id) {
			/* The thread may have no context yet, which the driver's calls need. */
			TRY(cuda_check(cudaSetDevice(id), "cudaSetDevice"));
			TRY(visit(device, arg));
		} else {
			TRY(move_to(device, &own));
			TRY(move_back(own, visit(device, arg)));
		}
	}
	return 0;
}

static int call_on(const struct device *device, int (*function)(void *arg), void *arg)
{
	CUcontext own;
	TRY(move_to(device, &own));
	return move_back(own, function(arg));
}

int devices_borrow(int (*function)(void *arg), void *arg)
{
	int id;
	TRY(cuda_check(cudaGetDevice(&id), "cudaGetDevice"));
	return !devices.count || devices_find(id) ? function(arg) : call_on(devices.list, function, arg);
}

int devices_prefer(int id, int (*function)(void *arg), void *arg)
{
	const struct device *device = devices_find(id);
	return device ? call_on(device, function, arg) : devices_borrow(function, arg);
}
