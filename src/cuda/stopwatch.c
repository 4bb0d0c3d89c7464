/* Times work on the first GPU, on a stream and in memory of its own, and keeps verdicts in the kernel cache. */
#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "cuda/device.h"
#include "cuda/jit/disk_cache.h"
#include "cuda/runners.h"

#include <cufft.h>
#include <math.h>
#include <string.h>

/* As a float or a double, bytes of this value make a small number that is not subnormal. */
enum { FILLER = 0x3c, ROUNDS = 5, FAULT_BYTES = 256 };

struct held_plan {
	const struct plan_kind *kind;
	void *plan;
	struct text key;
};

struct timing {
	const struct timed_work *work;
	double seconds;
	cudaStream_t stream;
	cudaEvent_t start, end;
	char *memory;
	struct held_plan *plans;
	unsigned plan_count;
};

static int find_plan(const struct frame *frame, const struct plan_kind *kind, const void *key, size_t key_size,
		     void **plan)
{
	struct timing *timing = frame->worker;
	for (const struct held_plan *held = timing->plans; held < timing->plans + timing->plan_count; held++)
		if (held->kind == kind && held->key.length == key_size && !memcmp(held->key.data, key, key_size)) {
			*plan = held->plan;
			return 0;
		}
	size_t bytes;
	TRY(grow(&timing->plans, timing->plan_count, sizeof *timing->plans));
	TRY(kind->create(key, frame, plan, &bytes));
	struct held_plan *held = &timing->plans[timing->plan_count++];
	*held = (struct held_plan){.kind = kind, .plan = *plan};
	text_append(&held->key, key, key_size);
	return text_status(&held->key);
}

/* StarPU does not know of this memory, so half of what is free stays for its tasks. */
static int take_memory(struct timing *timing)
{
	size_t available, total;
	_Static_assert(sizeof(struct fault) <= FAULT_BYTES, "a fault fits before the data");
	TRY(cuda_check(cudaMemGetInfo(&available, &total), "cudaMemGetInfo"));
	if (timing->work->bytes > available / 2)
		return fail(ENOMEM, "the GPU has no room for %zu bytes of scratch data", timing->work->bytes);
	return cuda_check(cudaMalloc((void **)&timing->memory, FAULT_BYTES + timing->work->bytes), "cudaMalloc");
}

static int time_round(struct timing *timing, struct frame *frame)
{
	char *data = timing->memory + FAULT_BYTES;
	float milliseconds;
	TRY(cuda_check(cudaMemsetAsync(data, FILLER, timing->work->bytes, timing->stream), "filling scratch data"));
	TRY(cuda_check(cudaEventRecord(timing->start, timing->stream), "cudaEventRecord"));
	TRY(timing->work->run(timing->work->arg, data, frame));
	TRY(cuda_check(cudaEventRecord(timing->end, timing->stream), "cudaEventRecord"));
	TRY(cuda_check(cudaStreamSynchronize(timing->stream), "timing a candidate"));
	TRY(cuda_check(cudaEventElapsedTime(&milliseconds, timing->start, timing->end), "cudaEventElapsedTime"));
	timing->seconds = fmin(timing->seconds, 1e-3 * milliseconds);
	return 0;
}

/* The first round makes plans, and tasks may disturb any, so the fastest counts. */
static int time_rounds(struct timing *timing, int device)
{
	TRY(take_memory(timing));
	TRY(cuda_check(cudaStreamCreateWithFlags(&timing->stream, cudaStreamNonBlocking), "cudaStreamCreate"));
	TRY(cuda_check(cudaEventCreateWithFlags(&timing->start, cudaEventDefault), "cudaEventCreate"));
	TRY(cuda_check(cudaEventCreateWithFlags(&timing->end, cudaEventDefault), "cudaEventCreate"));
	struct frame frame = {.fault = (struct fault *)timing->memory,
			      .stream = timing->stream,
			      .device = device,
			      .find_plan = find_plan,
			      .worker = timing};
	for (unsigned round = 0; round < ROUNDS; round++)
		TRY(time_round(timing, &frame));
	return 0;
}

/* These calls fail only once the context is lost, which the tasks will report. */
static void clean_up(struct timing *timing)
{
	bool clean = !timing->stream || !cudaStreamSynchronize(timing->stream);
	for (unsigned i = 0; i < timing->plan_count; i++) {
		timing->plans[i].kind->destroy(timing->plans[i].plan);
		text_free(&timing->plans[i].key);
	}
	free(timing->plans);
	clean &= !timing->start || !cudaEventDestroy(timing->start);
	clean &= !timing->end || !cudaEventDestroy(timing->end);
	clean &= !timing->stream || !cudaStreamDestroy(timing->stream);
	clean &= !cudaFree(timing->memory);
	if (!clean)
		(void)cudaGetLastError();
}

static int time_on(const struct device *device, void *arg)
{
	if (device != devices.list)
		return 0;
	const int status = time_rounds(arg, device->id);
	clean_up(arg);
	return status;
}

static int time_work(const struct timed_work *work, double *seconds)
{
	struct timing timing = {.work = work, .seconds = INFINITY};
	const int status = devices_visit(time_on, &timing);
	*seconds = timing.seconds;
	return status;
}

/* A verdict holds for one model of GPU and one cuFFT. Where either is unknown, the key fails and nothing is kept. */
static void make_key(struct text *key, const struct text *question)
{
	struct cudaDeviceProp properties;
	int version;
	if (cuda_check(cudaGetDeviceProperties(&properties, devices.list->id), "cudaGetDeviceProperties") ||
	    cufftGetVersion(&version)) {
		key->failed = true;
		return;
	}
	text_printf(key, "timed on %s with %d multiprocessors and cuFFT %d\n", properties.name,
		    properties.multiProcessorCount, version);
	text_append(key, question->data, question->length);
}

static bool recall(const struct text *question, struct text *verdict)
{
	struct text key = {0};
	make_key(&key, question);
	const bool found = !key.failed && disk_cache_load(settings.kernel_cache_dir, &key, verdict);
	text_free(&key);
	return found;
}

static void remember(const struct text *question, const struct text *verdict)
{
	struct text key = {0};
	make_key(&key, question);
	if (!key.failed)
		disk_cache_store(settings.kernel_cache_dir, &key, verdict, DISK_CACHE_BYTES);
	text_free(&key);
}

const struct stopwatch cuda_stopwatch = {.time = time_work, .recall = recall, .remember = remember};
