/* A sequence ready for tasks: immutable, reference-counted, with a schedule for each kind of worker. */
#ifndef STARSPEC_WORKER_PROGRAM_H
#define STARSPEC_WORKER_PROGRAM_H

#include "ir/backend.h"
#include "ir/usage.h"
#include "passes/arena.h"
#include "passes/slice.h"
#include "worker/timing.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum backend_id { BACKEND_CPU, BACKEND_CUDA, BACKEND_COUNT };

/* The source as one back end runs it: fused, made of steps that it accepts, and prepared. */
struct schedule {
	enum backend_id id;
	const struct backend *backend;
	struct sequence sequence; /* the source's slots keep their numbers */
	unsigned tactics;	  /* that the passes followed */
	void **prepared;	  /* by step */
	struct region *regions;	  /* see arena_lay_out() */
	size_t arena_bytes;
	struct slicing slicing;
	uint64_t serial; /* never repeats, unlike the address */
	bool is_shareable;
	atomic_uint streak; /* of the program's tasks that placement has sent to this kind of worker, up to a limit */
	struct timing alone, shared; /* on one worker, and with the help of idle cores */
};

static inline void schedule_give_work_area(const struct schedule *schedule, unsigned step, char *arena,
					   struct frame *frame)
{
	const struct region *work = &schedule->regions[schedule->sequence.slot_count + step];
	frame->work = work->bytes ? arena + work->offset : NULL;
	frame->work_bytes = work->bytes;
}

/* A data slot that the steps use. A task has one handle for each, in this order. */
struct program_buffer {
	uint32_t slot;
	struct usage usage;
};

enum program_kind { PROGRAM_FFT, PROGRAM_ASSIGN, PROGRAM_CHAIN };

/* What decides a program's schedules, besides its source. */
struct program_options {
	bool fusion;
	bool is_tile; /* other cores work beside it, so it should spare the memory bus */
};

struct program {
	struct sequence source; /* with no owners */
	struct program_buffer *buffers;
	unsigned buffer_count;
	enum program_kind kind;
	struct program_options options;
	bool may_fault;	 /* whether a run can meet an index out of range, or a zero pivot */
	bool calls;	 /* whether it runs a function of the application's */
	unsigned offers; /* bit b: back end b has every function of the application's that is called */
	uint32_t footprint;
	double flops;

	struct schedule *_Atomic schedule[BACKEND_COUNT]; /* NULL until prepared */

	/* The lock and links keep the count, which every task changes, off the cache lines that every task reads. */
	pthread_mutex_t preparing;
	LIST_ENTRY(program) listed;
	atomic_uint references;
};

/* Takes over the source, also on failure. */
int program_create(struct sequence *source, struct program_options options, struct program **result);
struct program *program_retain(struct program *program);
void program_release(struct program *program);
void schedule_free(struct schedule *schedule);
/* Frees the schedules of all programs, for shutdown. A program that lives on is prepared again when next used. */
void programs_unprepare(void);

#endif
