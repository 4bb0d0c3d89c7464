#include "passes/factor/roles.h"

/* Joining the digits to an index takes a few more nodes. */
enum { MAX_NODES = LOOP_MAX_NODES - 16 };

bool transforms_line(const struct step *step, unsigned axis, size_t length)
{
	const struct transform *transform = &step->transform;
	return step->kind == STEP_TRANSFORM && transform->kind != TRANSFORM_R2R &&
	       has_axis(transform->axes & ~transform->halved, axis) && step->shape[axis] == length &&
	       !transform_has_maps(step->accesses);
}

static bool is_pointwise_on_line(const struct step *step, const struct digits *digits)
{
	if (step->kind != STEP_LOOP || step->shape[digits->axis[INNER]] != digits_length(digits) ||
	    step->node_count > MAX_NODES || step_coupled_axes(step))
		return false;
	for (unsigned i = 0; i < step->access_count; i++)
		if (access_mapped_axes(&step->accesses[i]) & (1U << digits->axis[INNER] | 1U << digits->axis[OUTER]))
			return false;
	return true;
}

static bool uses_digits(const struct role *role, unsigned side)
{
	return role->is_factored && !(role->plain_sides >> side & 1);
}

/* The step that has just written exactly what an access reads. */
static bool find_source(const struct sequence *sequence, struct use read, unsigned *source)
{
	const struct access *view = step_access(&sequence->steps[read.step], read.access);
	struct use writer;
	if (!(view->mode & ACCESS_READ) || access_mapped_axes(view) || !find_writer(sequence, read.step, view, &writer))
		return false;
	*source = writer.step;
	return access_same(step_access(&sequence->steps[writer.step], writer.access), view);
}

static const struct role *find_factored_source(const struct sequence *sequence, const struct role *roles,
					       unsigned index)
{
	for (unsigned i = 0, source; i < sequence->steps[index].access_count; i++)
		if (find_source(sequence, (struct use){.step = index, .access = i}, &source) &&
		    uses_digits(&roles[source], SIDE_OUT))
			return &roles[source];
	return NULL;
}

/* The other axes go on the side where the inner digit counts ones, which is where a real transform needs them. */
static struct role role_of_transform(const struct step *step, const struct digits *digits, enum digit low)
{
	if (step->transform.halved)
		low = step_is_real_inverse(step) ? OUTER : INNER;
	const bool has_other_axes = step->transform.axes != 1U << digits->axis[INNER] && !digits->are_shared;
	return (struct role){.is_factored = true,
			     .low = {low, other_digit(low)},
			     .plain_sides = (unsigned)has_other_axes << (low == INNER ? SIDE_IN : SIDE_OUT)};
}

static struct role role_of_loop(enum digit low)
{
	return (struct role){.is_factored = true, .low = {low, low}};
}

static void draw_in_producers(const struct sequence *sequence, const struct digits *digits, struct role *roles,
			      unsigned index)
{
	for (unsigned i = 0, source; i < sequence->steps[index].access_count; i++)
		if (find_source(sequence, (struct use){.step = index, .access = i}, &source) &&
		    !roles[source].is_factored && is_pointwise_on_line(&sequence->steps[source], digits))
			roles[source] = role_of_loop(roles[index].low[SIDE_IN]);
}

bool assign_roles(const struct sequence *sequence, const struct digits *digits, struct role *roles)
{
	bool has_round_trip = false;
	for (unsigned i = 0; i < sequence->step_count; i++) {
		const struct step *step = &sequence->steps[i];
		const bool is_transform = transforms_line(step, digits->axis[INNER], digits_length(digits));
		const struct role *source = is_transform || is_pointwise_on_line(step, digits)
						    ? find_factored_source(sequence, roles, i)
						    : NULL;
		if (is_transform) {
			roles[i] = role_of_transform(step, digits, source ? source->low[SIDE_OUT] : INNER);
			has_round_trip |= source && uses_digits(&roles[i], SIDE_IN) &&
					  source->low[SIDE_OUT] == roles[i].low[SIDE_IN];
		} else if (source) {
			roles[i] = role_of_loop(source->low[SIDE_OUT]);
		}
	}
	for (unsigned i = sequence->step_count; i--;)
		if (uses_digits(&roles[i], SIDE_IN))
			draw_in_producers(sequence, digits, roles, i);
	return has_round_trip;
}

unsigned find_private_readers(const struct uses *uses, const struct role *roles, struct use result,
			      struct use readers[LISTED_READERS])
{
	const struct role *role = &roles[result.step];
	if (!uses_digits(role, SIDE_OUT))
		return 0;
	const struct liveness liveness = uses_liveness(uses, result.step, result.access, readers);
	if (liveness.escapes || liveness.readers > LISTED_READERS)
		return 0;
	const struct access *view = step_access(&uses->sequence->steps[result.step], result.access);
	for (const struct use *reader = readers; reader < readers + liveness.readers; reader++) {
		unsigned source;
		if (!uses_digits(&roles[reader->step], SIDE_IN) ||
		    roles[reader->step].low[SIDE_IN] != role->low[SIDE_OUT] ||
		    !find_source(uses->sequence, *reader, &source) || source != result.step ||
		    !access_same(step_access(&uses->sequence->steps[reader->step], reader->access), view))
			return 0;
	}
	return liveness.readers;
}
