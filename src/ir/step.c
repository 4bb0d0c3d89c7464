#include "ir/step.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { CONSTANT_LOOKBACK = 512 };

static int append(void *list, unsigned *count, const void *item, size_t size)
{
	TRY(grow(list, *count, size));
	char *items;
	memcpy(&items, list, sizeof items);
	memcpy(items + *count * size, item, size);
	++*count;
	return 0;
}

int step_add_access(struct step *step, const struct access *access, uint32_t *index)
{
	struct access added = *access;
	if (!step_traits[step->kind].sees_tiles)
		added.ndim = 0;
	uint32_t place = step_traits[step->kind].has_nodes ? 0 : step->access_count;
	while (place < step->access_count && memcmp(&step->accesses[place], &added, sizeof added) != 0)
		place++;
	if (place == step->access_count)
		TRY(append(&step->accesses, &step->access_count, &added, sizeof added));
	if (index)
		*index = place;
	return 0;
}

static bool same_node(const struct node *a, const struct node *b)
{
	// NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 and -0 must differ, and a NaN must equal itself
	return a->op == b->op && !memcmp(a, b, sizeof *a);
}

/* node_count if there is none. An equal node comes after its operands, so in a long expression little is left. */
static uint32_t find_node(const struct step *step, const struct node *node)
{
	/* A text can hold thousands of distinct constants, and a second copy of one does no harm. */
	bool recent_only = node->op == NODE_CONSTANT && step->node_count > CONSTANT_LOOKBACK;
	uint32_t place = recent_only ? step->node_count - CONSTANT_LOOKBACK : 0;
	for (unsigned i = 0; i < node_arity(node->op); i++)
		place = (uint32_t)max_size(place, node->operand[i]);
	while (place < step->node_count && !same_node(&step->nodes[place], node))
		place++;
	return place;
}

int step_add_node(struct step *step, const struct node *node, uint32_t *index)
{
	struct node added = *node;
	uint32_t place = node_writes(node->op) ? step->node_count : find_node(step, node);
	if (place == step->node_count)
		TRY(append(&step->nodes, &step->node_count, &added, sizeof added));
	if (index)
		*index = place;
	return 0;
}

int step_add_access_node(struct step *step, struct node node, const struct access *access, uint32_t *index)
{
	struct access used = *access;
	used.mode = node_mode(&node);
	TRY(step_add_access(step, &used, &node.item));
	return step_add_node(step, &node, index);
}

int step_add_part(struct step *step, struct step *part)
{
	TRY(append(&step->parts, &step->part_count, part, sizeof *part));
	*part = (struct step){0};
	return 0;
}

static int copy_lists(struct step *copy, const struct step *step)
{
	for (unsigned i = 0; i < step->access_count; i++)
		TRY(append(&copy->accesses, &copy->access_count, &step->accesses[i], sizeof(struct access)));
	for (unsigned i = 0; i < step->node_count; i++)
		TRY(append(&copy->nodes, &copy->node_count, &step->nodes[i], sizeof(struct node)));
	for (unsigned i = 0; i < step->part_count; i++) {
		TRY(step_add_part(copy, &(struct step){0}));
		TRY(step_copy(&copy->parts[i], &step->parts[i]));
	}
	if (step->argument && !(copy->argument = duplicate(step->argument, 1, step->call.argument_size)))
		return -ENOMEM;
	return 0;
}

int step_copy(struct step *copy, const struct step *step)
{
	*copy = (struct step){0};
	memcpy(copy, step, offsetof(struct step, accesses));
	copy->access_count = copy->node_count = copy->part_count = 0;
	int status = copy_lists(copy, step);
	if (status)
		step_free(copy);
	return status;
}

void step_free(struct step *step)
{
	for (unsigned i = 0; i < step->part_count; i++)
		step_free(&step->parts[i]);
	free(step->accesses);
	free(step->nodes);
	free(step->parts);
	free(step->argument);
	*step = (struct step){0};
}

struct access *step_access(const struct step *step, unsigned index)
{
	if (index < step->access_count)
		return &step->accesses[index];
	for (unsigned i = 0; i < step->part_count; i++) {
		if (index < step->parts[i].access_count)
			return &step->parts[i].accesses[index];
		index -= step->parts[i].access_count;
	}
	return NULL;
}

bool step_has_op(const struct step *step, enum node_op op)
{
	for (unsigned i = 0; i < step->node_count; i++)
		if (step->nodes[i].op == op)
			return true;
	return false;
}

bool step_may_fault(const struct step *step)
{
	for (unsigned i = 0; i < step->node_count; i++)
		if (node_may_fault(step->nodes[i].op))
			return true;
	return false;
}

bool step_has_origin(const struct step *step)
{
	return step_traits[step->kind].sees_tiles || step_has_op(step, NODE_INDEX) || step_has_op(step, NODE_SOLVE);
}

bool steps_conflict(const struct step *a, const struct step *b)
{
	const struct access *first, *second;
	for (unsigned i = 0; (first = step_access(a, i)); i++)
		for (unsigned j = 0; (second = step_access(b, j)); j++)
			if (((first->mode | second->mode) & ACCESS_WRITE) && access_overlap(first, second))
				return true;
	return false;
}

bool step_fills(const struct step *step, const struct access *access)
{
	for (unsigned i = 0; i < step->part_count; i++)
		for (unsigned j = 0; j < step->parts[i].access_count; j++)
			if (access == &step->parts[i].accesses[j])
				return step_fills(&step->parts[i], access);
	for (unsigned d = 0; d < DIMS; d++)
		if (!map_is_identity(&access->map[d]) &&
		    map_reach(&access->map[d], step->shape[d]) < access->layout.shape[d])
			return false;
	return true;
}

static unsigned fused_axes(const struct step *step)
{
	for (const struct step *part = step->parts; part < step->parts + step->part_count; part++)
		if (part->kind == STEP_TRANSFORM)
			return 1U << step->axis | part->transform.axes;
	return 1U << step->axis;
}

unsigned step_outer_axis(const struct step *step)
{
	const unsigned others = fused_axes(step) & ~(1U << step->axis);
	return others ? lowest_axis(others) : DIMS;
}

unsigned step_coupled_axes(const struct step *step)
{
	switch (step->kind) {
	case STEP_LOOP:
		return step->reduced || step_has_op(step, NODE_GATHER) ? ALL_AXES : 0;
	case STEP_OPERATOR:
		return step_has_op(step, NODE_GATHER) ? ALL_AXES : operator_axes(step);
	case STEP_TRANSFORM:
		return step->transform.axes;
	case STEP_FUSED:
		return fused_axes(step);
	case STEP_STACK:
	case STEP_CALL:
		break;
	}
	return ALL_AXES;
}

static bool gathers_along(const struct step *step, unsigned access, unsigned axis)
{
	for (unsigned i = 0; i < step->node_count; i++)
		if (step->nodes[i].op == NODE_GATHER && step->nodes[i].item == access && step->nodes[i].axis == axis)
			return true;
	return false;
}

static void narrow_access(struct access *access, unsigned axis, size_t start, size_t count)
{
	struct axis_map *map = &access->map[axis];
	if (map_is_identity(map)) {
		if (access->layout.shape[axis] != 1)
			layout_narrow(&access->layout, axis, start, count);
		return;
	}
	*map = map_narrow(map, start, count);
	access_simplify_map(access, axis, count);
}

void step_narrow(struct step *step, unsigned axis, size_t start, size_t count)
{
	for (unsigned i = 0; i < step->part_count; i++)
		step_narrow(&step->parts[i], axis, start, count);
	for (unsigned i = 0; i < step->access_count; i++)
		if (!gathers_along(step, i, axis))
			narrow_access(&step->accesses[i], axis, start, count);
	step->shape[axis] = count;
	if (step_has_origin(step))
		step->origin[axis] += start;
}

void step_set_name(struct step *step, const char *name)
{
	memset(step->name, 0, sizeof step->name);
	size_t length = 0;
	if (name && *name >= '0' && *name <= '9')
		step->name[length++] = '_';
	for (; name && *name && length < sizeof step->name - 1; name++) {
		bool letter = (*name >= 'a' && *name <= 'z') || (*name >= 'A' && *name <= 'Z');
		step->name[length++] = (char)(letter || (*name >= '0' && *name <= '9') ? *name : '_');
	}
}

void step_inherit(struct step *step, const struct step *from)
{
	memcpy(step->name, from->name, sizeof step->name);
	step->provenance = from->provenance;
}

/* The maps are most of an access's bytes, and few have any. */
static void access_serialize(const struct access *access, struct text *key)
{
	static const struct axis_map none[DIMS];
	const bool has_maps = memcmp(access->map, none, sizeof none) != 0;
	text_append(key, &has_maps, sizeof has_maps);
	text_append(key, access, has_maps ? sizeof *access : offsetof(struct access, map));
}

void step_serialize(const struct step *step, struct text *key)
{
	text_append(key, step, offsetof(struct step, provenance));
	for (unsigned i = 0; i < step->access_count; i++)
		access_serialize(&step->accesses[i], key);
	text_append(key, step->nodes, step->node_count * sizeof(struct node));
	text_append(key, step->argument, step->call.argument_size);
	for (unsigned i = 0; i < step->part_count; i++)
		step_serialize(&step->parts[i], key);
}
