#include "runtime/prepare.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "cuda/simulated.h"
#include "cuda/target.h"
#include "runtime/measure.h"
#include "runtime/schedule.h"
#include "worker/worker.h"

/* The part of the host's memory, and of a GPU's, that a transform may take to be faster. */
enum { HOST_SPARE_SHARE = 64, GPU_SPARE_SHARE = 16 };

static size_t spare_bytes(const struct backend *backend)
{
	if (backend == &simulated_cuda_backend)
		return SIMULATED_MEMORY_BYTES / GPU_SPARE_SHARE;
	if (backend == worker_kinds[BACKEND_CUDA].backend)
		return worker_kinds[BACKEND_CUDA].memory_bytes / GPU_SPARE_SHARE;
	return worker_kinds[BACKEND_CPU].memory_bytes / HOST_SPARE_SHARE;
}

struct pass_context program_pass_context(const struct program *program, const struct backend *backend)
{
	return (struct pass_context){.backend = backend,
				     .fusion = program->options.fusion,
				     .is_tile = program->options.is_tile,
				     .spare_bytes = spare_bytes(backend)};
}

/* Scratch handles, packed copies and StarPU's chunks all round up, so the arena may take only half of what is left. */
static bool fits_with_ease(const struct program *program, const struct schedule *schedule)
{
	size_t left = worker_kinds[schedule->id].memory_bytes;
	for (unsigned b = 0; b < program->buffer_count; b++)
		left -= min_size(left, slot_bytes(&program->source.slots[program->buffers[b].slot]));
	return schedule->arena_bytes <= left / 2;
}

/* A choice made for speed must not fail the call. Only preparing shows a library's limits, and its work areas. */
static int create_or_fall_back(const struct program *program, enum backend_id id, const struct candidates *candidates,
			       const struct candidate *chosen, struct schedule **result)
{
	const struct candidate *usual = candidates->list;
	struct schedule *fast = NULL, *fallback = NULL;
	while (usual->tactics != worker_kinds[id].backend->tactics)
		usual++;
	if (chosen == usual || schedule_create(program, id, chosen, &fast))
		return schedule_create(program, id, usual, result);
	const bool falls_back = !fits_with_ease(program, fast) && !schedule_create(program, id, usual, &fallback) &&
				fallback->arena_bytes < fast->arena_bytes;
	*result = falls_back ? fallback : fast;
	schedule_free(falls_back ? fast : fallback);
	return 0;
}

static int prepare_locked(struct program *program, enum backend_id id)
{
	if (program->schedule[id])
		return 0;
	const struct pass_context context = program_pass_context(program, worker_kinds[id].backend);
	struct candidates candidates;
	struct schedule *schedule;
	int status = candidates_find(&candidates, &program->source, &context);
	const bool measures = !status && candidates.count > 1 && context.backend->stopwatch &&
			      settings.planner != STARSPEC_PLANNER_ESTIMATE;
	const unsigned chosen = measures ? measure_candidates(program, id, &candidates) : 0;
	if (!status)
		status = create_or_fall_back(program, id, &candidates, &candidates.list[chosen], &schedule);
	if (!status)
		program->schedule[id] = schedule;
	candidates_free(&candidates);
	return status;
}

int program_prepare(struct program *program, enum backend_id id)
{
	if (program->schedule[id])
		return 0;
	/* The application's codelet may call us on a GPU although none is usable. */
	if (!worker_kinds[id].backend)
		return workers_refuse_too_old();
	pthread_mutex_lock(&program->preparing);
	int status = prepare_locked(program, id);
	pthread_mutex_unlock(&program->preparing);
	return status;
}
