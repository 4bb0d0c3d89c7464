/* STEP_LINES on a CPU: every part runs on a block of lines while it is in the cache. */
#include "cpu/runners.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "cpu/stages.h"

#include <string.h>

/* The last cache is shared, so one worker counts on a part of it. */
static const char *refusal(const struct step *step, const struct slot *slots)
{
	size_t room = max_size(machine.l2_bytes, machine.l3_bytes / 4);
	return stages_least_footprint(step, slots) > room ? "the lines are too long for the cache" : NULL;
}

static int prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	struct stages *stages = allocate(1, sizeof *stages);
	if (!stages)
		return -ENOMEM;
	int status = stages_plan(stages, step, slots);
	if (status) {
		free(stages);
		return status;
	}
	*prepared = stages;
	*work_bytes = stages->work_bytes;
	return 0;
}

/* One run, at one block. */
struct sweep {
	const struct stages *stages;
	const struct step *group;
	const struct frame *frame;
	struct box block;
};

/* Makes step the stage's share of the block. Each access gets a slot of its own, whose start goes in base. */
static void focus(const struct sweep *sweep, const struct stage *stage, struct step *step, char **base)
{
	const struct step *part = &sweep->group->parts[stage->part];
	if (stage->is_part)
		memcpy(step->origin, part->origin, sizeof step->origin);
	for (unsigned i = 0; i < step->access_count; i++) {
		const struct source *source = &stage->sources[i];
		bool in_memory = source->buffer == NO_ITEM;
		step->accesses[i] = in_memory ? part->accesses[source->access] : stage->step.accesses[i];
		base[i] = in_memory ? sweep->frame->base[step->accesses[i].slot] : sweep->frame->work;
		step->accesses[i].slot = i;
	}
	for (unsigned d = 0; d < DIMS; d++)
		if (d != sweep->group->axis && sweep->block.shape[d] != step->shape[d])
			step_narrow(step, d, sweep->block.start[d], sweep->block.shape[d]);
	for (unsigned i = 0; i < step->access_count; i++)
		if (stage->sources[i].buffer != NO_ITEM)
			step->accesses[i].layout.offset =
				(ptrdiff_t)(sweep->stages->routine_bytes +
					    stage->sources[i].buffer * sweep->stages->buffer_bytes);
}

static int run_stage(const struct sweep *sweep, const struct stage *stage)
{
	struct access accesses[stage->step.access_count];
	char *base[stage->step.access_count];
	struct step step = stage->step;
	struct frame frame = *sweep->frame;
	step.accesses = accesses;
	frame.base = base;
	focus(sweep, stage, &step, base);
	if (step.kind == STEP_FFT)
		return cpu_fft_runner.run(&step, NULL, &frame);
	routine_run(&stage->routine, &step, &frame);
	return 0;
}

static void fit_block(struct sweep *sweep, unsigned axis)
{
	sweep->block.shape[axis] =
		min_size(sweep->stages->block[axis], sweep->group->shape[axis] - sweep->block.start[axis]);
}

/* False after the last block. */
static bool advance(struct sweep *sweep)
{
	for (unsigned k = 0; k < DIMS; k++) {
		unsigned d = sweep->stages->order[k];
		size_t next = sweep->block.start[d] + sweep->block.shape[d];
		bool moved = d != sweep->group->axis && next < sweep->group->shape[d];
		sweep->block.start[d] = moved ? next : 0;
		fit_block(sweep, d);
		if (moved)
			return true;
	}
	return false;
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	struct sweep sweep = {.stages = prepared, .group = step, .frame = frame};
	for (unsigned d = 0; d < DIMS; d++)
		fit_block(&sweep, d);
	do
		for (unsigned s = 0; s < sweep.stages->count; s++)
			TRY(run_stage(&sweep, &sweep.stages->list[s]));
	while (advance(&sweep));
	return 0;
}

static void release(void *prepared)
{
	stages_free(prepared);
	free(prepared);
}

const struct step_runner cpu_lines_runner = {.refusal = refusal, .prepare = prepare, .run = run, .release = release};
