/* The coefficients are fitted to timings on an H100 and an H200; elsewhere they may cost speed, never correctness. */
#include "cuda/fused/model.h"

#include "cuda/target.h"

#include <math.h>

enum { CACHE_LINE = 128 };
/* What device memory brings to a multiprocessor in a cycle. */
enum { CYCLE_BYTES = 13 };

static double operations_per_cycle(const struct line_graph *graph)
{
	return type_is_single(graph->type) ? 100 : 64;
}

static double butterfly_work(unsigned radix)
{
	static const double prime_work[] = {[2] = 2.3, [3] = 4.6, [5] = 7, [7] = 9.5};
	double work = 0;
	for (unsigned prime = 2; prime <= radix; prime++)
		for (; radix % prime == 0; radix /= prime)
			work += prime < COUNT_OF(prime_work) ? prime_work[prime] : prime + 2;
	return work;
}

static unsigned real_operations(const struct node *node)
{
	if (!type_is_complex(node->type))
		return 1;
	return node->op == NODE_MULTIPLY ? 4 : 2;
}

struct line_model line_model_of(const struct line_kernel *kernel)
{
	const struct line_graph *graph = &kernel->graph;
	struct line_model model = {.kernel = kernel, .multiprocessors = target_multiprocessors()};
	for (unsigned radix = 2; radix <= LINES_MAX_RADIX; radix++)
		model.butterfly_work[radix] = butterfly_work(radix);
	for (unsigned i = 0; i < graph->access_count; i++)
		model.traffic += line_access_traffic(&graph->accesses[i], &kernel->batch);
	for (const struct line_value *value = graph->values; value < graph->values + graph->value_count; value++) {
		const enum node_op op = value->node.op;
		const double cycles = (double)value->extent * graph->rows / operations_per_cycle(graph);
		if (!node_arity(op) || node_has_access(op) || op == NODE_CAST)
			continue;
		if (node_traits[op].cost > COST_BASIC)
			model.function_cycles += 0.7 * node_traits[op].cost * cycles;
		else
			model.plain_cycles += 2.4 * real_operations(&value->node) * cycles;
	}
	return model;
}

/* The time of two units that work side by side: about that of the busier one. */
static double side_by_side(double a, double b)
{
	return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

struct thread_load line_model_load(const struct line_model *model, const struct line_plan *plan, unsigned registers)
{
	const struct line_core *core = &model->kernel->graph.core;
	const struct form_traits *form = &form_traits[core->form];
	struct thread_load load = {.registers = registers};
	load.operations = (5.0 * form->packs + 4.0 * form->is_r2r) * line_side_slots(plan, FORM_PACKED, 1);
	for (unsigned s = 0; s < plan->level_count; s++) {
		const unsigned slots = line_level_slots(plan, s);
		load.operations += slots * (model->butterfly_work[plan->radix[s]] + (s ? 8 : 2));
		load.most_slots = max_size(load.most_slots, slots);
		load.largest_radix = max_size(load.largest_radix, plan->radix[s]);
	}
	load.operations *= core->runs;
	return load;
}

static double arithmetic_cycles(const struct line_model *model, const struct line_plan *plan,
				const struct thread_load *load)
{
	const double lanes = (double)round_up(plan->threads * plan->lines, WARP) / plan->lines;
	return load->operations * lanes / operations_per_cycle(&model->kernel->graph) + model->function_cycles;
}

/* The bytes that neighbouring threads touch together, in a level that meets memory. */
static double segment_bytes(const struct line_kernel *kernel, const struct line_plan *plan, unsigned level)
{
	const struct line_graph *graph = &kernel->graph;
	const unsigned span =
		line_graph_is_plane(graph) && !line_level_is_outer(plan, level) ? graph->length : plan->length;
	return (double)graph->core.element_bytes *
	       (kernel->batch.strided ? plan->lines : min_size(plan->threads, span / plan->radix[level]));
}

/* At either end of a plane's transform, many small butterflies a thread on the inner axis are slow. */
static double inner_axis_penalty(const struct line_plan *plan, unsigned level)
{
	return line_level_is_outer(plan, level)
		       ? 0
		       : fmax(0, 1.0 / plan->radix[level] - 4.0 / line_level_slots(plan, level));
}

/* Of device memory and the on-chip memory. */
static double transfer_cycles(const struct line_model *model, const struct line_plan *plan)
{
	const struct line_kernel *kernel = model->kernel;
	bool strided = kernel->batch.strided;
	double size = (double)type_size(kernel->graph.type);
	const struct form_traits *form = &form_traits[kernel->graph.core.form];
	double segment = segment_bytes(kernel, plan, 0);
	if (line_graph_is_plane(&kernel->graph))
		segment = 2 /
			  (1 / fmin(segment, 512) + 1 / fmin(segment_bytes(kernel, plan, plan->level_count - 1), 512));
	double waste = strided ? (kernel->batch.aligned ? 12 : 40) / fmin(segment, 512) : 0;
	double memory = model->traffic / CYCLE_BYTES * (1 + waste);

	bool straddles_banks = !strided && plan->threads < WARP / 2 && WARP % plan->threads;
	double exchanges =
		(2.3 * (plan->level_count - 1 + form->is_r2r) + 1.5 * form->packs) * (straddles_banks ? 2 : 1.23);
	double cache = kernel->graph.core.runs * exchanges * plan->length * size / CACHE_LINE +
		       1.6 * model->traffic / fmin(segment, CACHE_LINE);
	if (line_graph_is_plane(&kernel->graph) && !strided)
		cache *= 1 + 1.6 * (inner_axis_penalty(plan, 0) + inner_axis_penalty(plan, plan->level_count - 1));
	/* Among otherwise equal plans, those that load whole rows are a little faster. */
	const bool loads_within_rows = line_graph_is_plane(&kernel->graph) && !line_level_is_outer(plan, 0);
	return (loads_within_rows ? 0.915 : 0.91) * side_by_side(cache, memory);
}

/* The share of the arithmetic that no other warp's transfers hide. */
static double exposure(const struct line_model *model, const struct line_plan *plan, const struct thread_load *load)
{
	const struct line_kernel *kernel = model->kernel;
	const double slots = load->most_slots, radix = load->largest_radix;
	size_t warps = divide_up(plan->threads * plan->lines, WARP);
	size_t granted = min_size(MAX_REGISTERS, WARP_REGISTERS / divide_up(warps * plan->blocks, 4) / 8 * 8);
	double shortage = fmax(0, 1 - (double)(granted - load->registers) / SPARE_REGISTERS);
	double blocks = (double)kernel->batch.lines * kernel->schedule.strand_count / plan->lines;
	double resident = fmin(plan->blocks, blocks / model->multiprocessors);
	double barriers =
		lines_stay_in_warps(&kernel->batch, plan) ? 0 : 0.003 * slots + 0.44 / resident + 0.06 * shortage;
	return barriers + 0.03 * slots / radix + 52 / (resident * plan->threads * plan->lines) + 0.02 * shortage;
}

/*
 * A block that has a multiprocessor to itself leaves it idle while it waits, which is worse than narrower rows only if
 * those stay wide. Cosine and sine transforms wait more often, and also need many warps.
 */
static double idleness(const struct line_kernel *kernel, const struct line_plan *plan, unsigned registers)
{
	if (line_graph_is_r2r(&kernel->graph))
		return (plan->blocks == 1 ? 1.25 : 1) * (registers > WARP_REGISTERS / 3 ? 1.2 : 1);
	return plan->blocks == 1 && segment_bytes(kernel, plan, 0) > CACHE_LINE ? 1.12 : 1;
}

double line_model_cycles(const struct line_model *model, const struct line_plan *plan, const struct thread_load *load)
{
	return (transfer_cycles(model, plan) + exposure(model, plan, load) * arithmetic_cycles(model, plan, load)) *
	       idleness(model->kernel, plan, load->registers);
}

double line_kernel_seconds(const struct line_kernel *kernel)
{
	const struct line_model model = line_model_of(kernel);
	const struct thread_load load = line_model_load(&model, &kernel->plan, 0);
	const double arithmetic = arithmetic_cycles(&model, &kernel->plan, &load) + model.plain_cycles;
	/* A lone block on narrow rows waits for each of its arrays in turn. */
	const bool waits = kernel->plan.blocks == 1 && segment_bytes(kernel, &kernel->plan, 0) < CACHE_LINE;
	const double waiting = waits ? 0.04 * fmax(0, kernel->graph.access_count - 3.0) : 0;
	const double cycles = 1.08 * (1 + waiting) * side_by_side(kernel->plan.cycles, 1.5 * arithmetic);
	return cycles * (double)kernel->batch.lines * CYCLE_BYTES / target_rates().bytes_per_second;
}
