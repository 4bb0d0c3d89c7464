#include "program/cost.h"

#include "base/memory.h"

#include <math.h>

/* Cores that share a step wait for memory and for each other. */
static const double SHARED_EFFICIENCY = 0.6, SHARED_START_SECONDS = 25e-6;
enum { FUNCTION_FLOPS = 60 };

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
		if (slots[access->slot].kind != SLOT_LINE && !repeated)
			bytes += access_bytes(access);
	}
	return bytes;
}

static double node_flops(const struct node *node)
{
	const enum node_op op = node->op;
	const bool is_function =
		(op >= NODE_EXP && op <= NODE_TANH) || op == NODE_ARG || op == NODE_POW || op == NODE_ATAN2;
	return node_arity(op) ? (is_function ? FUNCTION_FLOPS : 1) * (type_is_complex(node->type) ? 3 : 1) : 0;
}

/* Vectors do a pass's arithmetic at several times the rate of a transform's. */
static double weighted_flops(const struct step *step)
{
	double flops = 0, each = 0;
	for (unsigned i = 0; i < step->part_count; i++)
		flops += weighted_flops(&step->parts[i]);
	for (unsigned i = 0; i < step->node_count; i++)
		each += node_flops(&step->nodes[i]) < FUNCTION_FLOPS ? node_flops(&step->nodes[i]) / 2
								     : node_flops(&step->nodes[i]);
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(step->transform.axes, d))
			each += (step->transform.halved ? 2.5 : 5) * log2((double)step->shape[d]);
	return flops + each * (double)shape_count(step->shape);
}

double step_seconds(const struct step *step, const struct slot *slots, const struct rates *rates)
{
	return fmax((double)step_traffic(step, slots) / rates->bytes_per_second,
		    weighted_flops(step) / rates->flops_per_second);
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
