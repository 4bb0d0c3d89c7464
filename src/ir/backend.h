/* What a back end provides, and what it is given: pointers, strides and a stream. It knows nothing of tasks. */
#ifndef STARSPEC_IR_BACKEND_H
#define STARSPEC_IR_BACKEND_H

#include "ir/fault.h"
#include "ir/sequence.h"

struct frame;

/* One kind of object in a worker's plan cache. Its key is compared as bytes. */
struct plan_kind {
	int (*create)(const void *key, const struct frame *frame, void **plan, size_t *bytes);
	void (*destroy)(void *plan);
};

/* A step's independent portions. */
struct sharing {
	int (*run)(const void *arg, size_t index, const struct frame *frame);
	const void *arg;
	size_t count, work_bytes; /* a portion's frame may have another work area, with only this much */
};

/* One run of a sequence on one worker. */
struct frame {
	char *const *base;     /* by slot: an access starts at base[slot] + layout.offset */
	const double *scalars; /* real and imaginary part of each, on the host */
	void *work;	       /* at least what prepare asked for, aligned to 256 bytes; undefined at each step */
	size_t work_bytes;
	struct fault *fault; /* the worker's device can write it */
	void *stream;	     /* cudaStream_t */
	int device;
	bool plan_only; /* a warm-up: find the plans and touch no data; base gives only the alignment */

	/* Finds or makes a plan in this worker's cache. It stays valid to the end of the task. */
	int (*find_plan)(const struct frame *frame, const struct plan_kind *kind, const void *key, size_t key_size,
			 void **plan);
	/* Runs the portions on this worker and on any idle ones. NULL where none could help. */
	int (*share)(const struct frame *frame, const struct sharing *sharing);
	void *worker;
};

static inline int frame_share(const struct frame *frame, const struct sharing *sharing)
{
	if (frame->share)
		return frame->share(frame, sharing);
	int status = 0;
	for (size_t i = 0; i < sharing->count && !status; i++)
		status = sharing->run(sharing->arg, i, frame);
	return status;
}

/* One back end's handling of one kind of step. Only run is required. */
struct step_runner {
	/* NULL if the step can run as it is; else why not, as a static phrase for starspec_chain_print(). */
	const char *(*refusal)(const struct step *step, const struct slot *slots);
	/* How long it is expected to take, where the back end's rates would say too little. */
	double (*seconds)(const struct step *step, const struct slot *slots);
	/* The slow work, on the submitting thread. The result is immutable: all workers use it at once. */
	int (*prepare)(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes);
	/*
	 * A GPU only queues work, with no allocation or wait, for exactly the step that was prepared. A CPU may get
	 * that step with other offsets and strides (a handle with leading dimensions), or narrowed.
	 */
	int (*run)(const struct step *step, const void *prepared, const struct frame *frame);
	size_t (*portions)(const void *prepared); /* how many cores could share it */
	void (*release)(void *prepared);
};

/* Typical of one core, or one GPU. */
struct rates {
	double bytes_per_second, flops_per_second, step_seconds, task_seconds;
};

/* run queues the work once, on that many bytes of small numbers. It may set the frame's base, scalars and work. */
struct timed_work {
	size_t bytes;
	int (*run)(void *arg, char *memory, struct frame *frame);
	void *arg;
};

/* Times work outside any task, and keeps what was concluded for later processes on the same kind of machine. */
struct stopwatch {
	int (*time)(const struct timed_work *work, double *seconds); /* -ENOMEM where there is no room */
	bool (*recall)(const struct text *question, struct text *verdict);
	void (*remember)(const struct text *question, const struct text *verdict);
};

/* Passes learn all that they know of a back end from here. */
struct backend {
	const char *name;
	struct rates (*rates)(void);
	/* The cache that one worker's data should stay in, beyond which its library is slow across strides; or NULL. */
	size_t (*cache_bytes)(void);
	/* Whether it has kernels of its own for a plain transform, which are fast across strides too; or NULL. */
	bool (*has_own_transform)(const struct step *step);
	/* Whether a prime factor makes an axis slower in its library than as a fused convolution; or NULL. */
	bool (*has_slow_prime)(const struct step *step, unsigned axis);
	bool has_r2r;	       /* its library has cosine and sine transforms; without, they run only in fused steps */
	bool shares_steps;     /* idle workers can take portions of a step */
	bool compiles;	       /* preparing a step may take seconds */
	bool compares_tactics; /* its runners' times are good enough to choose among them */
	unsigned tactics;      /* those to start from */
	const struct stopwatch *stopwatch;		   /* or NULL */
	const struct step_runner *runner[STEP_KIND_COUNT]; /* NULL where there is none */
};

static inline const char *backend_refusal(const struct backend *backend, const struct step *step,
					  const struct slot *slots)
{
	const struct step_runner *runner = backend->runner[step->kind];
	if (!runner)
		return "the back end has no such step";
	return runner->refusal ? runner->refusal(step, slots) : NULL;
}

#endif
