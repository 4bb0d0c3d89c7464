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

/* One run, at one block. */
struct sweep {
	const struct stages *stages;
	const struct step *group;
	const struct frame *frame;
	size_t block_count, portion_blocks;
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

static size_t blocks_along(const struct stages *stages, const struct step *group, unsigned axis)
{
	return axis == group->axis ? 1 : divide_up(group->shape[axis], stages->block[axis]);
}

static size_t count_blocks(const struct stages *stages, const struct step *group)
{
	size_t count = 1;
	for (unsigned d = 0; d < DIMS; d++)
		count *= blocks_along(stages, group, d);
	return count;
}

static void move_to_block(struct sweep *sweep, size_t number)
{
	for (unsigned k = 0; k < DIMS; k++) {
		const unsigned d = sweep->stages->order[k];
		const size_t count = blocks_along(sweep->stages, sweep->group, d);
		sweep->block.start[d] = number % count * sweep->stages->block[d];
		sweep->block.shape[d] =
			min_size(sweep->stages->block[d], sweep->group->shape[d] - sweep->block.start[d]);
		number /= count;
	}
}

static int run_portion(const void *arg, size_t index, const struct frame *frame)
{
	struct sweep sweep = *(const struct sweep *)arg;
	sweep.frame = frame;
	for (size_t block = index * sweep.portion_blocks;
	     block < min_size((index + 1) * sweep.portion_blocks, sweep.block_count); block++) {
		move_to_block(&sweep, block);
		for (unsigned s = 0; s < sweep.stages->count; s++)
			TRY(run_stage(&sweep, &sweep.stages->list[s]));
	}
	return 0;
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	struct sweep sweep = {.stages = prepared, .group = step, .block_count = count_blocks(prepared, step)};
	/* A slice of the step is in this core's cache, and stays here. */
	const bool is_whole = sweep.block_count == sweep.stages->block_count;
	sweep.portion_blocks = divide_up(sweep.block_count, is_whole ? sweep.stages->portion_count : 1);
	if (sweep.portion_blocks == sweep.block_count)
		return run_portion(&sweep, 0, frame);
	return frame_share(frame,
			   &(struct sharing){run_portion, &sweep, divide_up(sweep.block_count, sweep.portion_blocks),
					     sweep.stages->work_bytes});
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
	stages->block_count = count_blocks(stages, step);
	*prepared = stages;
	*work_bytes = stages->work_bytes;
	return 0;
}

static size_t portions(const void *prepared)
{
	const struct stages *stages = prepared;
	return min_size(stages->portion_count, stages->block_count);
}

static void release(void *prepared)
{
	stages_free(prepared);
	free(prepared);
}

const struct step_runner cpu_lines_runner = {
	.refusal = refusal, .prepare = prepare, .run = run, .portions = portions, .release = release};
