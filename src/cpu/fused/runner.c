/* STEP_FUSED on a CPU: every part runs on a block of lines while it is in the cache. */
#include "cpu/runners.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "cpu/fftw/runner.h"
#include "cpu/fused/phases.h"
#include "cpu/vector/axis.h"

#include <string.h>

/* The last cache is shared, so one worker counts on a part of it. */
static const char *refusal(const struct step *step, const struct slot *slots)
{
	if (step_outer_axis(step) < DIMS)
		return "a CPU fuses along one axis";
	size_t capacity = max_size(machine.l2_bytes, machine.l3_bytes / 4);
	return phases_least_footprint(step, slots) > capacity ? "the lines are too long for the cache" : NULL;
}

/* One run, at one block. */
struct block_run {
	const struct phases *phases;
	const struct step *fused;
	const struct frame *frame;
	size_t block_count, portion_blocks;
	struct box block;
};

/* Makes step the phase's share of the block. Each access gets a slot of its own, whose start goes in base. */
static void focus(const struct block_run *block_run, const struct phase *phase, struct step *step, char **base)
{
	const struct step *part = &block_run->fused->parts[phase->part];
	if (phase->is_part)
		memcpy(step->origin, part->origin, sizeof step->origin);
	for (unsigned i = 0; i < step->access_count; i++) {
		const struct source *source = &phase->sources[i];
		bool in_memory = source->buffer == NO_ITEM;
		step->accesses[i] = in_memory ? part->accesses[source->access] : phase->step.accesses[i];
		base[i] = in_memory ? block_run->frame->base[step->accesses[i].slot] : block_run->frame->work;
		step->accesses[i].slot = i;
	}
	for (unsigned d = 0; d < DIMS; d++)
		if (d != block_run->fused->axis && block_run->block.shape[d] != step->shape[d])
			step_narrow(step, d, block_run->block.start[d], block_run->block.shape[d]);
	for (unsigned i = 0; i < step->access_count; i++)
		if (phase->sources[i].buffer != NO_ITEM)
			step->accesses[i].layout.offset =
				(ptrdiff_t)(block_run->phases->shared_bytes +
					    phase->sources[i].buffer * block_run->phases->buffer_bytes);
}

static int run_phase(const struct block_run *block_run, const struct phase *phase)
{
	struct access accesses[phase->step.access_count];
	char *base[phase->step.access_count];
	struct step step = phase->step;
	struct frame frame = *block_run->frame;
	step.accesses = accesses;
	frame.base = base;
	focus(block_run, phase, &step, base);
	if (phase->by_vectors) {
		enum distance distance[2];
		for (unsigned s = 0; s < 2; s++)
			distance[s] = phase->sources[s].buffer == NO_ITEM
					      ? vector_distance(&block_run->fused->parts[phase->part].accesses[s])
					      : NEAR;
		frame.work_bytes = block_run->phases->shared_bytes;
		return vector_run_axis(&step, distance, &frame);
	}
	if (step.kind == STEP_TRANSFORM)
		return cpu_fftw_run(&step, &frame);
	routine_run_part(&phase->routine, &step, &block_run->fused->parts[phase->part], &frame);
	return 0;
}

static size_t blocks_along(const struct phases *phases, const struct step *fused, unsigned axis)
{
	return axis == fused->axis ? 1 : divide_up(fused->shape[axis], phases->block[axis]);
}

static size_t count_blocks(const struct phases *phases, const struct step *fused)
{
	size_t count = 1;
	for (unsigned d = 0; d < DIMS; d++)
		count *= blocks_along(phases, fused, d);
	return count;
}

static void move_to_block(struct block_run *block_run, size_t number)
{
	for (unsigned k = 0; k < DIMS; k++) {
		const unsigned d = block_run->phases->order[k];
		const size_t count = blocks_along(block_run->phases, block_run->fused, d);
		block_run->block.start[d] = number % count * block_run->phases->block[d];
		block_run->block.shape[d] =
			min_size(block_run->phases->block[d], block_run->fused->shape[d] - block_run->block.start[d]);
		number /= count;
	}
}

static int run_portion(const void *arg, size_t index, const struct frame *frame)
{
	struct block_run block_run = *(const struct block_run *)arg;
	block_run.frame = frame;
	for (size_t block = index * block_run.portion_blocks;
	     block < min_size((index + 1) * block_run.portion_blocks, block_run.block_count); block++) {
		move_to_block(&block_run, block);
		for (unsigned s = 0; s < block_run.phases->count; s++)
			TRY(run_phase(&block_run, &block_run.phases->list[s]));
	}
	return 0;
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	struct block_run block_run = {.phases = prepared, .fused = step, .block_count = count_blocks(prepared, step)};
	/* A slice of the step is in this core's cache, and stays here. */
	const bool is_whole = block_run.block_count == block_run.phases->block_count;
	block_run.portion_blocks = divide_up(block_run.block_count, is_whole ? block_run.phases->portion_count : 1);
	if (block_run.portion_blocks == block_run.block_count)
		return run_portion(&block_run, 0, frame);
	return frame_share(frame, &(struct sharing){run_portion, &block_run,
						    divide_up(block_run.block_count, block_run.portion_blocks),
						    block_run.phases->work_bytes});
}

static int prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	struct phases *phases = allocate(1, sizeof *phases);
	if (!phases)
		return -ENOMEM;
	int status = phases_plan(phases, step, slots);
	if (status) {
		free(phases);
		return status;
	}
	phases->block_count = count_blocks(phases, step);
	*prepared = phases;
	*work_bytes = phases->work_bytes;
	return 0;
}

static size_t portions(const void *prepared)
{
	const struct phases *phases = prepared;
	return min_size(phases->portion_count, phases->block_count);
}

static void release(void *prepared)
{
	phases_free(prepared);
	free(prepared);
}

const struct step_runner cpu_fused_runner = {
	.refusal = refusal, .prepare = prepare, .run = run, .portions = portions, .release = release};
