#include "graph/fuse/split.h"

#include "base/error.h"
#include "base/memory.h"
#include "graph/fuse/uses.h"
#include "program/build.h"

#include <string.h>

/* A batch axis up to this long may number fields, such as a vector's components. */
enum { MAX_FIELDS = 8 };

int release_dead_inputs(struct sequence *sequence)
{
	struct uses uses;
	TRY(uses_find(&uses, sequence));
	for (unsigned i = 0; i < sequence->step_count; i++) {
		struct step *step = &sequence->steps[i];
		if (is_real_inverse(step) && sequence->slots[step->accesses[FFT_IN].slot].kind == SLOT_TEMPORARY &&
		    fate_is_dead(uses_fate(&uses, i, FFT_IN, NULL)))
			step->accesses[FFT_IN].mode = ACCESS_READ_WRITE;
	}
	uses_free(&uses);
	return 0;
}

static unsigned window_start(unsigned index)
{
	return index > FUSE_WINDOW ? index - FUSE_WINDOW : 0;
}

static unsigned window_end(const struct sequence *sequence, unsigned index)
{
	return (unsigned)min_size(index + FUSE_WINDOW, sequence->step_count);
}

/* Forward goes from the halved axis up, and backward down to it, so that a round trip meets on one axis. */
static unsigned order_axes(const struct step *step, unsigned order[DIMS])
{
	const struct transform *transform = &step->transform;
	unsigned forward[DIMS];
	unsigned count = 0;
	if (transform->halved)
		forward[count++] = lowest_axis(transform->halved);
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(transform->axes & ~transform->halved, d) && step->shape[d] > 1)
			forward[count++] = d;
	if (!count)
		forward[count++] = lowest_axis(transform->axes);
	for (unsigned i = 0; i < count; i++)
		order[i] = forward[transform->direction == STARSPEC_FORWARD ? i : count - 1 - i];
	return count;
}

/* Whether a temporary holds other values nearby. Keeping a transform's values there would put the two in order. */
static bool is_reused(const struct sequence *sequence, unsigned index, const struct access *view)
{
	if (sequence->slots[view->slot].kind != SLOT_TEMPORARY)
		return false;
	unsigned writers = 0;
	for (unsigned i = window_start(index); i < window_end(sequence, index); i++)
		writers += i != index && step_writes_to(&sequence->steps[i], view);
	unsigned producers = access_overlap(view, &sequence->steps[index].accesses[FFT_IN]);
	return writers > producers;
}

/* Where the values stay between one axis and the next: on one of the sides if that is allowed and harmless. */
static int choose_intermediate(struct sequence *to, const struct sequence *from, unsigned index,
			       const struct step *step, struct access *between)
{
	const struct access *out = &step->accesses[FFT_OUT];
	const struct access *side = is_real_inverse(step) ? &step->accesses[FFT_IN] : out;
	if (((side->mode & ACCESS_WRITE) || access_overlap(side, out)) && !is_reused(from, index, side)) {
		*between = *side;
		return 0;
	}
	return sequence_add_temporary(to, SLOT_TEMPORARY, side->type, side->layout.shape, between);
}

/* step is the one at index in `from`, or a field of it. */
static int split_by_axis(struct sequence *to, const struct sequence *from, unsigned index, const struct step *step)
{
	unsigned order[DIMS];
	unsigned count = order_axes(step, order);
	struct access between = {0};
	if (count > 1)
		TRY(choose_intermediate(to, from, index, step, &between));
	for (unsigned i = 0; i < count; i++) {
		bool last = i == count - 1;
		struct transform piece = {.axes = 1U << order[i],
					  .halved = step->transform.halved & 1U << order[i],
					  .direction = step->transform.direction,
					  .scale = last ? step->transform.scale : 1};
		struct access in = i ? between : step->accesses[FFT_IN];
		if (count > 1)
			in.mode = last && is_real_inverse(step) ? ACCESS_READ_WRITE : ACCESS_READ;
		TRY(add_transform(to, last ? &step->accesses[FFT_OUT] : &between, &in, &piece));
		memcpy(to->steps[to->step_count - 1].name, step->name, sizeof step->name);
	}
	return 0;
}

static bool takes_one_field(const struct step *pass, const struct access *side, unsigned axis)
{
	struct layout field = side->layout;
	layout_narrow(&field, axis, 0, 1);
	for (unsigned i = 0; i < pass->access_count; i++) {
		const struct access *access = &pass->accesses[i];
		field.offset = access->layout.offset;
		if (access->slot == side->slot && access->type == side->type && layout_equal(&access->layout, &field) &&
		    pass->shape[axis] == 1 && access_overlap(access, side))
			return true;
	}
	return false;
}

/* A batch axis whose indices the passes nearby take one at a time, or DIMS. */
static unsigned find_field_axis(const struct sequence *sequence, unsigned index)
{
	const struct step *step = &sequence->steps[index];
	for (unsigned d = 0; d < DIMS; d++) {
		if (has_axis(step->transform.axes, d) || step->shape[d] == 1 || step->shape[d] > MAX_FIELDS)
			continue;
		for (unsigned i = window_start(index); i < window_end(sequence, index); i++)
			if (sequence->steps[i].kind == STEP_PASS &&
			    takes_one_field(&sequence->steps[i], &step->accesses[i < index ? FFT_IN : FFT_OUT], d))
				return d;
	}
	return DIMS;
}

int split_transform(struct sequence *to, const struct sequence *from, unsigned index)
{
	const struct step *step = &from->steps[index];
	unsigned axis = find_field_axis(from, index);
	if (axis == DIMS)
		return split_by_axis(to, from, index, step);
	for (size_t i = 0; i < step->shape[axis]; i++) {
		struct access sides[] = {step->accesses[FFT_IN], step->accesses[FFT_OUT]};
		struct step field = *step;
		field.accesses = sides;
		step_narrow(&field, axis, i, 1);
		TRY(split_by_axis(to, from, index, &field));
	}
	return 0;
}
