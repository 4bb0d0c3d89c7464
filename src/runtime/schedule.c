#include "runtime/schedule.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "ir/cost.h"
#include "worker/helpers.h"
#include "worker/sleep.h"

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
	const bool has_helpers = schedule->backend->shares_steps && helpers_exist();
	const struct cost cost = sequence_cost(&schedule->sequence, schedule->prepared, schedule->backend,
					       has_helpers ? worker_kinds[schedule->id].count : 1);
	schedule->is_shareable = cost.shared < cost.serial;
	timing_start(&schedule->alone, cost.serial);
	timing_start(&schedule->shared, cost.shared);
}

static int build(const struct program *program, const struct sequence *steps, struct schedule *schedule)
{
	const struct sequence *sequence = &schedule->sequence;
	const struct backend *backend = schedule->backend;
	TRY(sequence_copy(&schedule->sequence, steps));
	if (program->options.is_tile && program->options.fusion && backend->cache_bytes)
		schedule->slicing = slicing_find(sequence, backend->cache_bytes());
	schedule->prepared = allocate(sequence->step_count, sizeof(void *));
	schedule->regions = allocate((size_t)sequence->slot_count + sequence->step_count, sizeof(struct region));
	if (!schedule->prepared || !schedule->regions)
		return -ENOMEM;
	/* Compiling a kernel can take seconds, and a chain has many. */
	const int status =
		parallel_for(sequence->step_count, backend->compiles, prepare_step, schedule, sleeps_note_compiling);
	sleeps_note_compiled();
	TRY(status);
	guess_times(schedule);
	return arena_lay_out(sequence, schedule->regions, &schedule->arena_bytes);
}

int schedule_create(const struct program *program, enum backend_id id, const struct candidate *candidate,
		    struct schedule **result)
{
	static _Atomic uint64_t last_serial;
	struct schedule *schedule = allocate(1, sizeof *schedule);
	if (!schedule)
		return -ENOMEM;
	schedule->id = id;
	schedule->backend = worker_kinds[id].backend;
	schedule->tactics = candidate->tactics;
	schedule->serial = ++last_serial;
	const int status = build(program, &candidate->sequence, schedule);
	if (status)
		schedule_free(schedule);
	else
		*result = schedule;
	return status;
}
