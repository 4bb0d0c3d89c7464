#include "graph/prepare.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "graph/fuse.h"
#include "graph/legalize.h"
#include "graph/spread.h"
#include "program/cost.h"
#include "worker/crew.h"

/* The part of the host's memory that a transform may take to be faster. */
enum { SPARE_SHARE = 64 };

static int rewrite(const struct program *program, struct schedule *schedule)
{
	const struct backend *backend = schedule->backend;
	TRY(sequence_copy(&schedule->sequence, &program->source));
	if (backend->runner[STEP_STACK])
		TRY(stack_transforms(&schedule->sequence));
	if (program->fusion)
		TRY(fuse(&schedule->sequence, backend, &schedule->notes));
	else
		text_printf(&schedule->notes, "fusion is switched off\n");
	TRY(legalize(&schedule->sequence, backend, program->fusion, &schedule->notes));
	/* Tiles keep the cores busy already. */
	if (backend->id == BACKEND_CPU && !program->is_tile)
		TRY(spread_transforms(&schedule->sequence, backend,
				      worker_kinds[BACKEND_CPU].memory_bytes / SPARE_SHARE));
	return text_status(&schedule->notes);
}

static int prepare_step(void *context, unsigned index)
{
	struct schedule *schedule = context;
	const struct sequence *sequence = &schedule->sequence;
	const struct step_runner *runner = schedule->backend->runner[sequence->steps[index].kind];
	if (!runner->prepare)
		return 0;
	return runner->prepare(&sequence->steps[index], sequence->slots, &schedule->prepared[index],
			       &schedule->regions[sequence->slot_count + index].bytes);
}

static void guess_times(struct schedule *schedule)
{
	const bool has_crew = schedule->backend->id == BACKEND_CPU && crews_can_form();
	const struct cost cost = sequence_cost(&schedule->sequence, schedule->prepared, schedule->backend,
					       has_crew ? worker_kinds[BACKEND_CPU].count : 1);
	schedule->is_shareable = cost.shared < cost.serial;
	timing_start(&schedule->alone, cost.serial);
	timing_start(&schedule->shared, cost.shared);
}

static int build(const struct program *program, struct schedule *schedule)
{
	const struct sequence *sequence = &schedule->sequence;
	TRY(rewrite(program, schedule));
	if (program->is_tile && program->fusion && schedule->backend->id == BACKEND_CPU)
		schedule->sweep = sweep_find(&schedule->sequence, machine.l2_bytes);
	schedule->prepared = allocate(sequence->step_count, sizeof(void *));
	schedule->regions = allocate((size_t)sequence->slot_count + sequence->step_count, sizeof(struct region));
	if (!schedule->prepared || !schedule->regions)
		return -ENOMEM;
	/* Compiling a kernel can take seconds, and a chain has many. */
	TRY(parallel_for(sequence->step_count, schedule->backend->id != BACKEND_CPU, prepare_step, schedule));
	guess_times(schedule);
	return arena_lay_out(sequence, schedule->regions, &schedule->arena_bytes);
}

static int prepare_locked(struct program *program, const struct backend *backend)
{
	static _Atomic uint64_t last_serial;
	if (program->schedule[backend->id])
		return 0;
	struct schedule *schedule = allocate(1, sizeof *schedule);
	if (!schedule)
		return -ENOMEM;
	schedule->backend = backend;
	schedule->serial = ++last_serial;
	int status = build(program, schedule);
	if (status)
		schedule_free(schedule);
	else
		program->schedule[backend->id] = schedule;
	return status;
}

int program_prepare(struct program *program, const struct backend *backend)
{
	if (program->schedule[backend->id])
		return 0;
	pthread_mutex_lock(&program->preparing);
	int status = prepare_locked(program, backend);
	pthread_mutex_unlock(&program->preparing);
	return status;
}
