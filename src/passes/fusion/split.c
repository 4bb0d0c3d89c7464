#include "passes/fusion/split.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"
#include "passes/fusion/uses.h"
#include "passes/trial.h"

/* A batch axis up to this long may number fields, such as a vector's components. */
enum { MAX_FIELDS = 8 };

static unsigned window_start(unsigned index)
{
	return index > FUSE_WINDOW ? index - FUSE_WINDOW : 0;
}

static unsigned window_end(const struct sequence *sequence, unsigned index)
{
	return (unsigned)min_size(index + FUSE_WINDOW, sequence->step_count);
}

/* Whether a temporary holds other values nearby. Keeping a transform's values there would put the two in order. */
static bool is_reused(const struct sequence *sequence, unsigned index, const struct access *view)
{
	if (sequence->slots[view->slot].kind != SLOT_TEMPORARY)
		return false;
	unsigned writers = 0;
	for (unsigned i = window_start(index); i < window_end(sequence, index); i++)
		writers += i != index && step_writes_to(&sequence->steps[i], view);
	unsigned producers = access_overlap(view, &sequence->steps[index].accesses[SIDE_IN]);
	return writers > producers;
}

/* Where the values stay between one axis and the next: on one of the sides if that is allowed and harmless. */
static int choose_intermediate(struct sequence *to, const struct sequence *from, unsigned index,
			       const struct step *step, struct access *between)
{
	const struct access *out = &step->accesses[SIDE_OUT];
	const struct access *side = &step->accesses[transform_spectrum_side(&step->transform)];
	if (((side->mode & ACCESS_WRITE) || access_overlap(side, out)) && !is_reused(from, index, side)) {
		*between = *side;
		return 0;
	}
	return sequence_add_temporary(to, SLOT_TEMPORARY, side->type, side->layout.shape, between);
}

static int try_plane(const struct backend *backend, const struct sequence *sequence, const struct step *step,
		     unsigned axes, bool *fits)
{
	const struct bound_transform plane = transform_along(step, axes);
	*fits = false;
	if (step->transform.kind == TRANSFORM_R2R || plane.transform.halved > 1U << lowest_axis(axes))
		return 0;
	return try_fusing(backend, &plane, sequence->slots, fits);
}

/* The axes of each piece, in the order of a forward transform. A round trip pairs them alike on its way back. */
static int group_axes(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		      unsigned groups[DIMS], unsigned *count)
{
	struct transform forward = step->transform;
	unsigned order[DIMS];
	forward.direction = STARSPEC_FORWARD;
	const unsigned axis_count = transform_order(&forward, step->shape, order);
	*count = 0;
	for (unsigned i = 0; i < axis_count; i++) {
		bool is_plane = false;
		if ((context->tactics & TACTIC_PLANES) && i + 1 < axis_count)
			TRY(try_plane(context->backend, sequence, step, 1U << order[i] | 1U << order[i + 1],
				      &is_plane));
		groups[*count] = 1U << order[i];
		i += is_plane;
		groups[(*count)++] |= 1U << order[i];
	}
	return 0;
}

/* step is the one at index in `from`, or a field of it. */
static int split_by_axis(struct sequence *to, const struct sequence *from, const struct pass_context *context,
			 unsigned index, const struct step *step)
{
	unsigned groups[DIMS], count;
	TRY(group_axes(from, context, step, groups, &count));
	struct access between = {0};
	if (count > 1)
		TRY(choose_intermediate(to, from, index, step, &between));
	struct bound_transform rest = step_bound_transform(step);
	rest.transform.axes = 0;
	for (unsigned i = 0; i < count; i++)
		rest.transform.axes |= groups[i];
	for (unsigned i = 0; i < count; i++) {
		const unsigned axes = groups[step->transform.direction == STARSPEC_FORWARD ? i : count - 1 - i];
		const struct bound_transform piece = transform_split(&rest, axes, &between);
		TRY(add_bound_transform(to, &piece));
		inherit_from(to, to->step_count - 1, step);
	}
	return 0;
}

static bool takes_one_field(const struct step *loop, const struct access *side, unsigned axis)
{
	struct layout field = side->layout;
	layout_narrow(&field, axis, 0, 1);
	for (unsigned i = 0; i < loop->access_count; i++) {
		const struct access *access = &loop->accesses[i];
		field.offset = access->layout.offset;
		if (access->slot == side->slot && access->type == side->type && layout_equal(&access->layout, &field) &&
		    loop->shape[axis] == 1 && access_overlap(access, side))
			return true;
	}
	return false;
}

/* A batch axis whose indices the loops nearby take one at a time, or DIMS. */
static unsigned find_field_axis(const struct sequence *sequence, unsigned index)
{
	const struct step *step = &sequence->steps[index];
	for (unsigned d = 0; d < DIMS; d++) {
		if (has_axis(step->transform.axes, d) || step->shape[d] == 1 || step->shape[d] > MAX_FIELDS)
			continue;
		for (unsigned i = window_start(index); i < window_end(sequence, index); i++)
			if (sequence->steps[i].kind == STEP_LOOP &&
			    takes_one_field(&sequence->steps[i], &step->accesses[i < index ? SIDE_IN : SIDE_OUT], d))
				return d;
	}
	return DIMS;
}

int split_transform(struct sequence *to, const struct sequence *from, const struct pass_context *context,
		    unsigned index)
{
	const struct step *step = &from->steps[index];
	unsigned axis = find_field_axis(from, index);
	if (axis == DIMS)
		return split_by_axis(to, from, context, index, step);
	for (size_t i = 0; i < step->shape[axis]; i++) {
		struct access sides[] = {step->accesses[SIDE_IN], step->accesses[SIDE_OUT]};
		struct step field = *step;
		field.accesses = sides;
		step_narrow(&field, axis, i, 1);
		TRY(split_by_axis(to, from, context, index, &field));
	}
	return 0;
}
