/* What differs between the kinds of worker. All of it runs on the worker itself. */
#ifndef STARSPEC_WORKER_DRIVER_H
#define STARSPEC_WORKER_DRIVER_H

#include "worker/buffer.h"
#include "worker/program.h"

struct worker;

struct driver {
	enum backend_id id;
	const struct backend *backend;
	int (*start)(struct worker *worker);
	void (*stop)(struct worker *worker);
	int (*allocate)(size_t bytes, void **memory);
	void (*free)(void *memory);
	int (*zero)(const struct worker *worker, const struct buffer *buffer);

	/* The rest is NULL on a worker that has finished its work when a call returns. */

	/* Copies between a buffer and its packed form. */
	int (*repack)(const struct worker *worker, const struct buffer *buffer, char *packed, bool to_packed);
	/* A fence stands for the work queued so far. pass_fence() frees it if that work is done. */
	int (*make_fence)(const struct worker *worker, void **fence);
	bool (*pass_fence)(void *fence);
	int (*drain)(const struct worker *worker);
	/* Calls function, on some thread, after the work queued so far and before the task counts as done. */
	int (*afterwards)(const struct worker *worker, void (*function)(void *arg), void *arg);
	/* Calls queue, or replays the work that it queued for the same key. */
	int (*replay)(struct worker *worker, const struct text *key, int (*queue)(void *arg), void *arg);
};

extern const struct driver cpu_driver;

/* The seam for builds without CUDA, where gpu_driver is NULL. */
extern const struct driver *const gpu_driver;
int gpus_open(void);
void gpus_close(void);
/* On a CPU worker's thread, where StarPU pins memory on the current GPU: makes that one of StarPU's own. */
int gpus_adopt_thread(void);
/* False where there is no GPU worker, or the memory is pinned already or cannot be. */
bool gpus_pin(void *memory, size_t bytes);
void gpus_unpin(void *memory, size_t bytes);
/* False where one end of the memory is pinned and the other is not. */
bool gpus_can_copy(const char *memory, size_t bytes);
/* On any thread: copies from the host to a GPU that StarPU was given, and waits until the data is there. */
int gpus_upload(int device, void *to, const void *from, size_t bytes);

#endif
