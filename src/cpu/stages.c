#include "cpu/stages.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "cpu/portion.h"
#include "cpu/prefetch.h"
#include "program/build.h"

#include <string.h>

enum {
	BLOCK_BYTES = 64 << 10, /* in one buffer: enough to hide the cost of starting each stage */
	ENOUGH_BLOCKS = 32,
	ROW_BYTES = 512, /* read at a time across strided lines, where the cache has room */
};

/* Copies and scalings name their sides by slots of their own, past any real one. */
#define FIRST_STAGING_SLOT (UINT32_MAX / 2)

struct planner {
	struct stages *stages;
	const struct step *group;
	const struct slot *slots;
	uint32_t next_staging_slot;
	uint32_t *tenants; /* by buffer: the slot that it holds */
	unsigned buffer_count;
};

static bool is_line(const struct planner *planner, const struct access *access)
{
	return access->slot >= FIRST_STAGING_SLOT || planner->slots[access->slot].kind == SLOT_LINE;
}

/* FFTW is fast only on contiguous lines. */
static bool needs_staging(const struct planner *planner, const struct access *access)
{
	unsigned axis = planner->group->axis;
	return !is_line(planner, access) && access->layout.shape[axis] > 1 &&
	       access->layout.stride[axis] != (ptrdiff_t)type_size(access->type);
}

static struct access staging_for(struct planner *planner, const struct access *access)
{
	return (struct access){.slot = planner->next_staging_slot++, .type = access->type, .layout = access->layout};
}

/* Moves step into a new stage, or frees it. */
static int add_stage(struct stages *stages, unsigned part, bool is_part, struct step *step)
{
	struct source *sources = allocate(step->access_count, sizeof *sources);
	if (!sources || grow(&stages->list, stages->count, sizeof *stages->list)) {
		free(sources);
		step_free(step);
		return -ENOMEM;
	}
	for (uint32_t i = 0; i < step->access_count; i++)
		sources[i] = (struct source){NO_ITEM, i};
	stages->list[stages->count++] =
		(struct stage){.part = part, .is_part = is_part, .step = *step, .sources = sources};
	*step = (struct step){0};
	return 0;
}

static int add_part_stage(struct planner *planner, unsigned part)
{
	struct step copy;
	TRY(step_copy(&copy, &planner->group->parts[part]));
	return add_stage(planner->stages, part, true, &copy);
}

/* Whichever of to and from is in memory is that side of the part's transform. */
static int add_copy_stage(struct planner *planner, unsigned part, uint32_t side, const struct access *to,
			  const struct access *from, double scale)
{
	struct sequence scratch = {0};
	int status = add_copy(&scratch, to, from, to->layout.shape, scale);
	if (!status)
		status = add_stage(planner->stages, part, false, &scratch.steps[0]);
	sequence_free(&scratch);
	TRY(status);
	struct stage *stage = &planner->stages->list[planner->stages->count - 1];
	for (unsigned i = 0; i < stage->step.access_count; i++)
		stage->sources[i].access = side;
	return 0;
}

static bool is_read_elsewhere(const struct step *group, const struct access *line)
{
	const struct access *other;
	for (unsigned i = 0; (other = step_access(group, i)); i++)
		if (other != line && other->slot == line->slot && (other->mode & ACCESS_READ))
			return true;
	return false;
}

/* Nodes must follow their operands, so the store moves to the end and the scale takes its place. */
static int scale_store(struct step *pass, uint32_t index, double scale)
{
	struct node store = pass->nodes[index];
	struct node product = {.op = NODE_MULTIPLY, .type = store.type, .operand = {store.operand[0], index}};
	pass->nodes[index] = (struct node){.op = NODE_CONSTANT, .type = type_real(store.type), .value = {scale}};
	TRY(step_add_node(pass, &product, &store.operand[0]));
	return step_add_node(pass, &store, NULL);
}

/* A pass that writes a transform's input for it alone can take over the scale at no cost, leaving 1. */
static int hand_over_scale(const struct planner *planner, const struct access *in, double *scale)
{
	if (*scale == 1 || !is_line(planner, in) || is_read_elsewhere(planner->group, in))
		return 0;
	for (unsigned s = 0; s < planner->stages->count; s++) {
		struct step *pass = &planner->stages->list[s].step;
		for (uint32_t i = 0; planner->stages->list[s].is_part && i < pass->node_count; i++)
			if (pass->nodes[i].op == NODE_STORE && pass->accesses[pass->nodes[i].item].slot == in->slot) {
				TRY(scale_store(pass, i, *scale));
				*scale = 1;
				return 0;
			}
	}
	return 0;
}

static int add_transform_stages(struct planner *planner, unsigned part)
{
	const struct step *transform = &planner->group->parts[part];
	const struct access *in = &transform->accesses[FFT_IN], *out = &transform->accesses[FFT_OUT];
	bool gathers = needs_staging(planner, in), scatters = needs_staging(planner, out);
	struct access source = gathers ? staging_for(planner, in) : *in;
	struct access target = scatters ? staging_for(planner, out) : *out;
	double scale = transform->transform.scale;
	TRY(hand_over_scale(planner, in, &scale));
	if (gathers)
		TRY(add_copy_stage(planner, part, FFT_IN, &source, in, 1));
	TRY(add_part_stage(planner, part));
	struct step *staged = &planner->stages->list[planner->stages->count - 1].step;
	staged->accesses[FFT_IN].slot = source.slot;
	staged->accesses[FFT_OUT].slot = target.slot;
	staged->transform.scale = 1;
	if (scale != 1)
		TRY(add_copy_stage(planner, part, FFT_OUT, &target, &target, scale));
	return scatters ? add_copy_stage(planner, part, FFT_OUT, out, &target, 1) : 0;
}

static bool is_used_from(const struct stages *stages, unsigned first, uint32_t slot)
{
	for (unsigned s = first; s < stages->count; s++)
		for (unsigned i = 0; i < stages->list[s].step.access_count; i++)
			if (stages->list[s].step.accesses[i].slot == slot)
				return true;
	return false;
}

/* The buffer that holds a slot; for a new slot, one whose contents no stage from this one on needs. */
static int find_buffer(struct planner *planner, unsigned stage, uint32_t slot, uint32_t *buffer)
{
	for (*buffer = 0; *buffer < planner->buffer_count; ++*buffer)
		if (planner->tenants[*buffer] == slot)
			return 0;
	for (*buffer = 0; *buffer < planner->buffer_count; ++*buffer)
		if (!is_used_from(planner->stages, stage, planner->tenants[*buffer]))
			break;
	if (*buffer == planner->buffer_count) {
		TRY(grow(&planner->tenants, planner->buffer_count, sizeof *planner->tenants));
		planner->buffer_count++;
	}
	planner->tenants[*buffer] = slot;
	return 0;
}

static int assign_buffers(struct planner *planner)
{
	for (unsigned s = 0; s < planner->stages->count; s++) {
		struct stage *stage = &planner->stages->list[s];
		for (unsigned i = 0; i < stage->step.access_count; i++)
			if (is_line(planner, &stage->step.accesses[i]))
				TRY(find_buffer(planner, s, stage->step.accesses[i].slot, &stage->sources[i].buffer));
		struct access *first = stage->step.accesses;
		/* FFTW is faster where it may overwrite its input. */
		if (stage->step.kind == STEP_FFT && is_line(planner, first))
			first->mode =
				is_used_from(planner->stages, s + 1, first->slot) ? ACCESS_READ : ACCESS_READ_WRITE;
	}
	return 0;
}

/* Whether neighbours in memory belong to different lines. */
static bool is_crosswise(const struct access *access, unsigned axis)
{
	unsigned order[DIMS];
	return access->layout.shape[axis] > 1 && layout_order(&access->layout, order) && order[0] != axis;
}

/* The access to memory that the blocks follow: the largest, with a crosswise one ahead of any other. */
static const struct access *leading_access(const struct step *group, const struct slot *slots)
{
	const struct access *access, *leader = step_access(group, 0);
	size_t best = 0;
	for (unsigned i = 0; (access = step_access(group, i)); i++) {
		size_t weight = access_bytes(access) * (is_crosswise(access, group->axis) ? 4 : 1);
		if (slots[access->slot].kind != SLOT_LINE && weight > best) {
			leader = access;
			best = weight;
		}
	}
	return leader;
}

static size_t longest_line_bytes(const struct step *group)
{
	const struct access *access;
	size_t longest = 1;
	for (unsigned i = 0; (access = step_access(group, i)); i++)
		longest = max_size(longest, access->layout.shape[group->axis] * type_size(access->type));
	return longest;
}

static size_t least_lines(const struct step *group, const struct access *leader)
{
	size_t lines = shape_count(group->shape) / group->shape[group->axis];
	return is_crosswise(leader, group->axis) ? min_size(lines, CACHE_LINE / type_size(leader->type)) : 1;
}

size_t stages_least_footprint(const struct step *step, const struct slot *slots)
{
	size_t buffers = 1;
	for (unsigned i = 0; i < step->part_count; i++)
		buffers += step->parts[i].kind == STEP_FFT;
	return buffers * longest_line_bytes(step) * least_lines(step, leading_access(step, slots));
}

static size_t lines_in_block(const struct planner *planner, const struct access *leader)
{
	size_t line_bytes = longest_line_bytes(planner->group);
	size_t wanted = BLOCK_BYTES / line_bytes;
	if (is_crosswise(leader, planner->group->axis))
		wanted = max_size(wanted, ROW_BYTES / type_size(leader->type));
	size_t room = machine.l2_bytes / 2 / (max_size(planner->buffer_count, 1) * line_bytes);
	size_t least = least_lines(planner->group, leader);
	/* A step of middling size needs smaller blocks, or there would be too few for the cores. */
	size_t lines = shape_count(planner->group->shape) / planner->group->shape[planner->group->axis];
	wanted = min_size(wanted, lines / min_size(planner->stages->portion_count, ENOUGH_BLOCKS));
	return max_size(least, min_size(wanted, room) / least * least);
}

static void choose_block(const struct planner *planner, const struct access *leader)
{
	struct stages *stages = planner->stages;
	size_t room = lines_in_block(planner, leader);
	layout_order(&leader->layout, stages->order);
	for (unsigned k = 0; k < DIMS; k++) {
		unsigned d = stages->order[k];
		size_t extent = d == planner->group->axis ? 1 : planner->group->shape[d];
		/* A few lines too many are better than a block with only those. */
		stages->block[d] = extent <= room + room / 4 ? extent : room;
		room = max_size(room / stages->block[d], 1);
	}
}

/* Lines lie end to end. A gap keeps those that are filled crosswise from competing for the same few cache sets. */
static size_t lay_out_lines(const struct planner *planner, struct access *access, bool crosswise)
{
	const struct stages *stages = planner->stages;
	const unsigned axis = planner->group->axis;
	size_t stride = access->layout.shape[axis] * type_size(access->type);
	if (crosswise && stride % (8 * CACHE_LINE) == 0)
		stride += CACHE_LINE;
	for (unsigned k = 0; k < DIMS; k++) {
		access->layout.stride[stages->order[k]] = (ptrdiff_t)stride;
		stride *= stages->block[stages->order[k]];
	}
	access->layout.stride[axis] = (ptrdiff_t)type_size(access->type);
	layout_normalize(&access->layout);
	return stride;
}

static int fit_stage_to_block(const struct planner *planner, struct stage *stage, bool crosswise)
{
	struct stages *stages = planner->stages;
	for (unsigned i = 0; i < stage->step.access_count; i++)
		if (stage->sources[i].buffer != NO_ITEM) {
			size_t bytes = lay_out_lines(planner, &stage->step.accesses[i], crosswise);
			stages->buffer_bytes = max_size(stages->buffer_bytes, round_up(bytes, CACHE_LINE));
		}
	if (stage->step.kind != STEP_PASS)
		return 0;
	struct step block = stage->step;
	for (unsigned d = 0; d < DIMS; d++)
		block.shape[d] = d == planner->group->axis ? block.shape[d] : stages->block[d];
	TRY(routine_translate(&stage->routine, &block, kernels_available(0)));
	stages->routine_bytes = max_size(stages->routine_bytes, round_up(stage->routine.work_bytes, CACHE_LINE));
	return 0;
}

static int plan(struct planner *planner)
{
	struct stages *stages = planner->stages;
	const struct step *group = planner->group;
	const struct access *leader = leading_access(group, planner->slots);
	for (unsigned i = 0; i < group->part_count; i++)
		TRY(group->parts[i].kind == STEP_FFT ? add_transform_stages(planner, i) : add_part_stage(planner, i));
	TRY(assign_buffers(planner));
	stages->portion_count = portions_wanted(group, planner->slots);
	choose_block(planner, leader);
	for (unsigned s = 0; s < stages->count; s++)
		TRY(fit_stage_to_block(planner, &stages->list[s], is_crosswise(leader, group->axis)));
	stages->work_bytes = stages->routine_bytes + planner->buffer_count * stages->buffer_bytes;
	return 0;
}

int stages_plan(struct stages *stages, const struct step *step, const struct slot *slots)
{
	*stages = (struct stages){0};
	struct planner planner = {stages, step, slots, FIRST_STAGING_SLOT, NULL, 0};
	int status = plan(&planner);
	free(planner.tenants);
	if (status)
		stages_free(stages);
	return status;
}

void stages_free(struct stages *stages)
{
	for (unsigned s = 0; s < stages->count; s++) {
		step_free(&stages->list[s].step);
		routine_free(&stages->list[s].routine);
		free(stages->list[s].sources);
	}
	free(stages->list);
	*stages = (struct stages){0};
}
