#include "cuda/fused/graph.h"

#include <string.h>

#define REFUSE_IF(call)                       \
	do {                                  \
		const char *refusal = (call); \
		if (refusal)                  \
			return refusal;       \
	} while (0)

static const char too_large[] = "the fused step has too many operations for one kernel";

struct builder {
	struct line_graph *graph;
	const struct slot *slots;
	unsigned line_count;
	struct {
		const struct access *access;
		uint32_t value;
	} lines[LINES_MAX_VALUES];
};

static bool same_value(const struct line_value *a, const struct line_value *b)
{
	const void *node = &a->node, *other = &b->node; /* as bytes, which tell 0 from -0 */
	return !memcmp(node, other, sizeof a->node) && a->transform == b->transform && a->origin == b->origin &&
	       a->extent == b->extent;
}

static const char *add_value(struct line_graph *graph, struct line_value value, uint32_t *index)
{
	for (*index = 0; *index < graph->value_count; ++*index)
		if (same_value(&graph->values[*index], &value))
			return NULL;
	if (graph->value_count == LINES_MAX_VALUES)
		return too_large;
	for (unsigned i = 0; i < node_arity(value.node.op); i++) {
		value.transforms |= graph->values[value.node.operand[i]].transforms;
		value.reads |= graph->values[value.node.operand[i]].reads;
	}
	if (value.node.op == NODE_SCALAR && ++graph->scalar_count > LOOP_MAX_SCALARS)
		return too_large;
	if (value.node.op == NODE_LOAD)
		value.reads = bit_of(value.node.item);
	graph->values[graph->value_count++] = value;
	return NULL;
}

static const char *add_access(struct line_graph *graph, const struct access *access, unsigned extent, bool written,
			      uint32_t *index)
{
	for (*index = 0; !written && *index < graph->access_count; ++*index) {
		const struct line_access *known = &graph->accesses[*index];
		if (!known->written && known->extent == extent && access_same(known->access, access))
			return NULL;
	}
	if (graph->access_count == LINES_MAX_ACCESSES)
		return "the fused step uses too many arrays for one kernel";
	*index = graph->access_count++;
	graph->accesses[*index] = (struct line_access){.access = access, .extent = extent, .written = written};
	return NULL;
}

static const char *add_load(struct builder *builder, const struct access *access, unsigned extent, uint32_t *value)
{
	if (builder->slots[access->slot].kind != SLOT_LINE) {
		struct line_value load = {.node = {.op = NODE_LOAD, .type = access->type}, .extent = extent};
		REFUSE_IF(add_access(builder->graph, access, extent, false, &load.node.item));
		return add_value(builder->graph, load, value);
	}
	for (unsigned i = 0; i < builder->line_count; i++) {
		*value = builder->lines[i].value;
		if (access_same(builder->lines[i].access, access) && builder->graph->values[*value].extent == extent)
			return NULL;
	}
	return "a line is not read as it was written";
}

static const char *add_store(struct builder *builder, const struct access *access, uint32_t value)
{
	if (builder->slots[access->slot].kind != SLOT_LINE) {
		struct line_value store = {.node = {.op = NODE_STORE, .type = access->type, .operand = {value}},
					   .extent = builder->graph->values[value].extent};
		REFUSE_IF(add_access(builder->graph, access, store.extent, true, &store.node.item));
		return add_value(builder->graph, store, &value);
	}
	if (builder->line_count == LINES_MAX_VALUES)
		return too_large;
	builder->lines[builder->line_count].access = access;
	builder->lines[builder->line_count++].value = value;
	return NULL;
}

static const char *add_loop(struct builder *builder, const struct step *loop)
{
	uint32_t values[LINES_MAX_VALUES] = {0};
	unsigned extent = (unsigned)loop->shape[builder->graph->step->axis];
	if (loop->node_count > LINES_MAX_VALUES)
		return too_large;
	if (extent != builder->graph->length && extent != builder->graph->length / 2 + 1)
		return "an assignment's length is not the transforms'";
	for (unsigned i = 0; i < loop->node_count; i++) {
		struct line_value value = {.node = loop->nodes[i], .extent = extent};
		struct node *node = &value.node;
		for (unsigned k = 0; k < node_arity(node->op); k++)
			node->operand[k] = values[node->operand[k]];
		if (node->op == NODE_INDEX)
			value.origin = loop->origin[node->axis];
		if (node->op == NODE_LOAD)
			REFUSE_IF(add_load(builder, &loop->accesses[node->item], extent, &values[i]));
		else if (node->op == NODE_STORE)
			REFUSE_IF(add_store(builder, &loop->accesses[node->item], node->operand[0]));
		else if (node_has_access(node->op))
			return "reductions and gathers do not fuse with a transform";
		else
			REFUSE_IF(add_value(builder->graph, value, &values[i]));
	}
	return NULL;
}

static unsigned side_extent(const struct line_graph *graph, const struct step *part, unsigned side)
{
	bool half = part->transform.halved && side == transform_spectrum_side(&part->transform);
	return half ? graph->length / 2 + 1 : graph->length;
}

static const char *add_transform_part(struct builder *builder, const struct step *part)
{
	struct line_graph *graph = builder->graph;
	struct line_value value = {.node = {.op = NODE_CAST, .type = part->accesses[SIDE_OUT].type},
				   .transform = &part->transform,
				   .extent = side_extent(graph, part, SIDE_OUT)};
	if (!graph->transform_count)
		graph->type = type_complex(value.node.type);
	if (graph->type != type_complex(value.node.type) || graph->type != type_complex(part->accesses[SIDE_IN].type))
		return "the transforms differ in precision";
	if (part->transform.axes != step_coupled_axes(graph->step) || part->shape[graph->step->axis] != graph->length)
		return "the transforms differ in axis or length";
	if (graph->transform_count == LINES_MAX_TRANSFORMS)
		return "the fused step has too many transforms for one kernel";
	value.transforms = 1U << graph->transform_count++;

	uint32_t result;
	REFUSE_IF(
		add_load(builder, &part->accesses[SIDE_IN], side_extent(graph, part, SIDE_IN), &value.node.operand[0]));
	REFUSE_IF(add_value(graph, value, &result));
	return add_store(builder, &part->accesses[SIDE_OUT], result);
}

static const char *add_part(struct builder *builder, const struct step *part)
{
	switch (part->kind) {
	case STEP_LOOP:
		return add_loop(builder, part);
	case STEP_TRANSFORM:
		return add_transform_part(builder, part);
	case STEP_OPERATOR:
	case STEP_FUSED:
	case STEP_STACK:
	case STEP_CALL:
		break;
	}
	return "only loops and transforms fuse";
}

static const char *find_overlaps(struct line_graph *graph, struct line_access *store)
{
	for (unsigned i = 0; i < graph->access_count; i++) {
		const struct line_access *other = &graph->accesses[i];
		if (other == store || !access_overlap(store->access, other->access))
			continue;
		if (other->written)
			return "the fused step writes the same memory twice";
		store->clobbers |= bit_of(i);
		if (other->extent != store->extent || !access_same(store->access, other->access))
			store->crosses |= bit_of(i);
	}
	return NULL;
}

const char *line_graph_build(struct line_graph *graph, const struct step *step, const struct slot *slots)
{
	REFUSE_IF(line_core_choose(&graph->core, step));
	graph->step = step;
	graph->length = (unsigned)step->shape[step->axis];
	graph->outer = step_outer_axis(step);
	graph->rows = line_graph_is_plane(graph) ? (unsigned)step->shape[graph->outer] : 1;
	graph->value_count = graph->access_count = graph->transform_count = graph->scalar_count = 0;

	struct builder builder = {.graph = graph, .slots = slots};
	for (const struct step *part = step->parts; part < step->parts + step->part_count; part++)
		REFUSE_IF(add_part(&builder, part));
	for (unsigned i = 0; i < graph->access_count; i++)
		if (graph->accesses[i].written)
			REFUSE_IF(find_overlaps(graph, &graph->accesses[i]));
	return NULL;
}
