#include "ir/cost.h"

#include "base/memory.h"

#include <math.h>

/* Cores that share a step wait for memory and for each other. */
static const double SHARED_EFFICIENCY = 0.6, SHARED_START_SECONDS = 25e-6;

size_t step_traffic(const struct step *step, const struct slot *slots)
{
	size_t bytes = 0;
	const struct access *access;
	for (unsigned i = 0; (access = step_access(step, i)); i++) {
		/* A stencil reads one view many times, but from memory only once. */
		bool repeated = false;
		for (unsigned j = i; j-- && !repeated && step->kind != STEP_STACK;) {
			const struct access *earlier = step_access(step, j);
			repeated = earlier->slot == access->slot && earlier->mode == access->mode &&
				   layout_equal(&earlier->layout, &access->layout);
		}
		/* Likewise a view whose rows overlap. */
		if (slots[access->slot].kind != SLOT_LINE && !repeated)
			bytes += min_size(access_bytes(access), slot_bytes(&slots[access->slot]));
	}
	return bytes;
}

/* Vectors do a loop's plain arithmetic at several times the rate of a transform's. */
static double node_flops(const struct node *node)
{
	const enum node_cost cost = node_traits[node->op].cost;
	const double flops = cost == COST_FUNCTION || node_is_operator(node->op) ? cost : 0.5;
	return node_arity(node->op) ? flops * (type_is_complex(node->type) ? 3 : 1) : 0;
}

double transform_flops(const struct step *step)
{
	const bool is_real = step->transform.halved || !type_is_complex(step->accesses[SIDE_IN].type);
	double each = 0;
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(step->transform.axes, d))
			each += (is_real ? 2.5 : 5) * log2((double)step->shape[d]);
	return each * (double)shape_count(step->shape);
}

static double weighted_flops(const struct step *step)
{
	double flops = 0;
	switch (step->kind) {
	case STEP_LOOP:
	case STEP_OPERATOR:
		for (unsigned i = 0; i < step->node_count; i++)
			flops += node_flops(&step->nodes[i]);
		return flops * (double)shape_count(step->shape);
	case STEP_TRANSFORM:
		return transform_flops(step);
	case STEP_FUSED:
		for (unsigned i = 0; i < step->part_count; i++)
			flops += weighted_flops(&step->parts[i]);
		break;
	case STEP_STACK:
	case STEP_CALL:
		break;
	}
	return flops;
}

double step_seconds(const struct step *step, const struct slot *slots, const struct rates *rates)
{
	return fmax((double)step_traffic(step, slots) / rates->bytes_per_second,
		    weighted_flops(step) / rates->flops_per_second);
}

double backend_seconds(const struct backend *backend, const struct step *step, const struct slot *slots)
{
	const struct rates rates = backend->rates();
	const struct step_runner *runner = backend->runner[step->kind];
	return rates.step_seconds +
	       (runner->seconds ? runner->seconds(step, slots) : step_seconds(step, slots, &rates));
}

double sequence_seconds(const struct sequence *sequence, const struct backend *backend)
{
	double seconds = backend->rates().task_seconds;
	for (unsigned i = 0; i < sequence->step_count; i++)
		seconds += backend_seconds(backend, &sequence->steps[i], sequence->slots);
	return seconds;
}

struct cost sequence_cost(const struct sequence *sequence, void *const *prepared, const struct backend *backend,
			  unsigned cores)
{
	const struct rates rates = backend->rates();
	struct cost cost = {rates.task_seconds, rates.task_seconds};
	for (unsigned i = 0; i < sequence->step_count; i++) {
		const struct step *step = &sequence->steps[i];
		const struct step_runner *runner = backend->runner[step->kind];
		const double seconds = step_seconds(step, sequence->slots, &rates);
		const size_t width =
			runner->portions && prepared[i] ? min_size(runner->portions(prepared[i]), cores) : 1;
		cost.serial += rates.step_seconds + seconds;
		cost.shared +=
			rates.step_seconds +
			(width > 1 ? SHARED_START_SECONDS + seconds / (SHARED_EFFICIENCY * (double)width) : seconds);
	}
	return cost;
}
