#include "ir/verify.h"

#include "ir/call.h"

#include <string.h>

static bool is_line(const struct sequence *sequence, const struct access *access)
{
	return sequence->slots[access->slot].kind == SLOT_LINE;
}

static int verify_access(const struct sequence *sequence, const struct step *step, const struct access *access,
			 bool is_part)
{
	ptrdiff_t first, end;
	RULE(access->slot < sequence->slot_count, "no such slot");
	RULE((unsigned)access->type < TYPE_COUNT, "no such type");
	RULE(access->mode && access->mode <= ACCESS_READ_WRITE, "no such mode");
	RULE(shape_count(access->layout.shape), "the view is empty");
	for (unsigned d = 0; d < DIMS; d++)
		RULE(access->layout.shape[d] > 1 || !access->layout.stride[d], "an axis of extent 1 has a stride");
	layout_span(&access->layout, type_size(access->type), &first, &end);
	RULE(first >= 0 && (size_t)end <= slot_bytes(&sequence->slots[access->slot]), "the view leaves its slot");
	const unsigned may_map = step_traits[step->kind].has_nodes ? ALL_AXES
				 : sequence->awaits_tiling	   ? step->transform.axes
								   : 0;
	RULE(!(access_mapped_axes(access) & ~may_map), "only a loop may have a map");
	RULE(is_part || !is_line(sequence, access), "a line is used outside a fused step");
	return 0;
}

static bool suits_kind(const struct transform *transform, enum starspec_type signal, enum starspec_type spectrum)
{
	const bool halves_one = __builtin_popcount(transform->halved) == 1 && (transform->halved & transform->axes);
	const bool is_real = halves_one && !type_is_complex(signal) && spectrum == type_complex(signal);
	switch (transform->kind) {
	case TRANSFORM_COMPLEX:
		return !transform->halved && type_is_complex(signal) && spectrum == signal;
	case TRANSFORM_REAL_FORWARD:
		return is_real && transform->direction == STARSPEC_FORWARD;
	case TRANSFORM_REAL_INVERSE:
		return is_real && transform->direction == STARSPEC_BACKWARD;
	case TRANSFORM_R2R:
		return !transform->halved && spectrum == signal;
	}
	return false;
}

static int verify_side(const struct access *side, unsigned axis, size_t extent)
{
	const struct axis_map *map = &side->map[axis];
	RULE(side->layout.shape[axis] == map_reach(map, extent), "a side has not the transform's shape");
	return map_is_identity(map) ? 0 : map_verify(map, extent, side->layout.shape[axis]);
}

static int verify_transform(const struct step *step)
{
	const struct transform *transform = &step->transform;
	RULE(step->access_count == 2, "a transform has two sides");
	const struct access *in = &step->accesses[SIDE_IN], *out = &step->accesses[SIDE_OUT];
	const struct access *signal = &step->accesses[transform_signal_side(transform)];
	const struct access *spectrum = &step->accesses[transform_spectrum_side(transform)];
	RULE((in->mode & ACCESS_READ) && out->mode == ACCESS_WRITE, "a transform reads one side and writes the other");
	RULE(transform->axes && transform->axes <= ALL_AXES, "a transform needs some axes");
	RULE(transform->direction == STARSPEC_FORWARD || transform->direction == STARSPEC_BACKWARD,
	     "no such direction");
	RULE(!type_is_integer(signal->type) && suits_kind(transform, signal->type, spectrum->type),
	     "the types or the axes do not suit the kind of transform");
	for (unsigned d = 0; d < DIMS; d++) {
		const size_t length = step->shape[d];
		const bool is_r2r = transform->kind == TRANSFORM_R2R && has_axis(transform->axes, d);
		RULE(is_r2r ? transform->r2r[d] && transform->r2r[d] < R2R_KIND_COUNT && length > 1
			    : !transform->r2r[d],
		     "an axis has the wrong kind or length for a cosine or sine transform");
		TRY(verify_side(signal, d, length));
		TRY(verify_side(spectrum, d, has_axis(transform->halved, d) ? length / 2 + 1 : length));
	}
	RULE(!access_overlap(out, in) || transform_is_in_place(out, in, transform->halved),
	     "the sides overlap, and are not in place");
	return 0;
}

static int verify_part(const struct step *fused, const struct step *part)
{
	const size_t length = fused->shape[fused->axis];
	RULE(step_traits[part->kind].fuses, "such a step cannot be a part");
	RULE(step_coupled_axes(part) == (part->kind == STEP_LOOP ? 0 : step_coupled_axes(fused)),
	     "a part reduces, gathers, or transforms another axis");
	RULE(!(part->transform.halved & ~(1U << fused->axis)), "a plane is halved on its outer axis");
	for (unsigned d = 0; d < DIMS; d++)
		RULE(part->shape[d] == fused->shape[d] ||
			     (d == fused->axis && part->kind == STEP_LOOP && part->shape[d] == length / 2 + 1),
		     "a part has not the step's shape");
	return 0;
}

/* Whether an element that both views hold is on the same line in each. */
static bool share_lines(const struct access *a, const struct access *b, unsigned axis)
{
	if (access_same(a, b))
		return true;
	return !access_mapped_axes(a) && !access_mapped_axes(b) && transform_is_in_place(a, b, 1U << axis);
}

/* Compares an access of part number `own` with those of the parts before it. */
static int verify_flow(const struct sequence *sequence, const struct step *fused, unsigned own,
		       const struct access *access)
{
	unsigned writers = 0;
	for (const struct step *part = fused->parts; part < fused->parts + own; part++)
		for (const struct access *earlier = part->accesses; earlier < part->accesses + part->access_count;
		     earlier++) {
			if (!access_overlap(earlier, access))
				continue;
			writers += earlier->mode == ACCESS_WRITE;
			RULE(access->mode != ACCESS_WRITE || share_lines(earlier, access, fused->axis),
			     "a result overwrites what an earlier part uses on other lines");
		}
	if (!is_line(sequence, access)) {
		RULE(!writers, "memory is used after a part has written it");
		return 0;
	}
	RULE(writers == (access->mode != ACCESS_WRITE), "a line is written once, before it is read");
	RULE(!access_mapped_axes(access) && access_bytes(access) == slot_bytes(&sequence->slots[access->slot]),
	     "a line is not used whole");
	return 0;
}

static int verify_step(const struct sequence *sequence, const struct step *step, bool is_part);

static int verify_fused_part(const struct sequence *sequence, const struct step *fused, unsigned index)
{
	const struct step *part = &fused->parts[index];
	TRY(verify_step(sequence, part, true));
	TRY(verify_part(fused, part));
	for (unsigned i = 0; i < part->access_count; i++)
		TRY(broken_in(verify_flow(sequence, fused, index, &part->accesses[i]), "access", i));
	return 0;
}

static int verify_fused(const struct sequence *sequence, const struct step *fused)
{
	RULE(fused->axis < DIMS, "no such axis");
	RULE(lowest_axis(step_coupled_axes(fused)) == fused->axis && __builtin_popcount(step_coupled_axes(fused)) <= 2,
	     "the parts transform more than a plane from the step's axis up");
	RULE(fused->part_count && !fused->access_count, "a fused step has parts, and no accesses of its own");
	for (unsigned i = 0; i < fused->part_count; i++)
		TRY(broken_in(verify_fused_part(sequence, fused, i), "part", i));
	return 0;
}

static int verify_stack(const struct step *step)
{
	RULE(step->access_count > 1, "a stack has no pieces");
	const struct access *stack = step->accesses;
	for (unsigned i = 0; i < step->access_count; i++) {
		const struct access *access = &step->accesses[i];
		RULE(layout_is_packed(&access->layout, type_size(access->type)), "a stack and its pieces are packed");
		RULE(!i || access_bytes(access) * (step->access_count - 1) == access_bytes(stack),
		     "the pieces do not fill the stack in equal shares");
		RULE(!i || (access->mode ^ stack->mode) == ACCESS_READ_WRITE, "a stack copies one way");
	}
	return 0;
}

static int verify_step(const struct sequence *sequence, const struct step *step, bool is_part)
{
	RULE((unsigned)step->kind < STEP_KIND_COUNT, "no such kind of step");
	RULE(shape_count(step->shape), "the shape is empty");
	RULE(step_traits[step->kind].has_nodes || !step->node_count, "only a loop has nodes");
	RULE(step->kind == STEP_FUSED || !step->part_count, "only a fused step has parts");
	RULE(memchr(step->name, 0, sizeof step->name), "the name has no end");
	for (unsigned i = 0; i < step->access_count; i++)
		TRY(broken_in(verify_access(sequence, step, &step->accesses[i], is_part), "access", i));
	switch (step->kind) {
	case STEP_LOOP:
	case STEP_OPERATOR:
		return loop_verify(step, sequence->scalar_count);
	case STEP_TRANSFORM:
		return verify_transform(step);
	case STEP_FUSED:
		return verify_fused(sequence, step);
	case STEP_STACK:
		return verify_stack(step);
	case STEP_CALL:
		RULE(step->access_count <= CALL_MAX_OPERANDS, "the call has too many operands");
		RULE(step->call.cpu || step->call.cuda, "the call has no function");
		break;
	}
	return 0;
}

int sequence_verify(const struct sequence *sequence)
{
	for (unsigned i = 0; i < sequence->step_count; i++)
		TRY(broken_in(verify_step(sequence, &sequence->steps[i], false), "step", i));
	return 0;
}
