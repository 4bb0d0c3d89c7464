#include "graph/fuse/import.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static int put_access(struct step *pass, struct node node, const struct access *access, uint32_t *value)
{
	struct access used = *access;
	used.mode = node_writes(node.op) ? ACCESS_WRITE : ACCESS_READ;
	TRY(step_add_access(pass, &used, &node.item));
	return step_add_node(pass, &node, value);
}

int add_integer_node(struct step *pass, int64_t integer, uint32_t *value)
{
	return step_add_node(pass, &(struct node){.op = NODE_CONSTANT, .type = STARSPEC_I64, .integer = integer},
			     value);
}

int add_index_node(struct step *pass, unsigned axis, int64_t offset, uint32_t *value)
{
	TRY(step_add_node(pass, &(struct node){.op = NODE_INDEX, .type = STARSPEC_I64, .axis = axis}, value));
	offset -= (int64_t)pass->origin[axis];
	if (!offset)
		return 0;
	struct node sum = {.op = NODE_ADD, .type = STARSPEC_I64, .operand = {*value}};
	TRY(add_integer_node(pass, offset, &sum.operand[1]));
	return step_add_node(pass, &sum, value);
}

static int copy_node(struct step *to, const struct step *from, const struct node *node, uint32_t *value)
{
	if (node->op == NODE_INDEX)
		return add_index_node(to, node->axis, (int64_t)from->origin[node->axis], value);
	if (node_has_access(node->op))
		return put_access(to, *node, &from->accesses[node->item], value);
	return step_add_node(to, node, value);
}

static void renumber_operands(struct node *node, const uint32_t *numbers)
{
	for (unsigned i = 0; i < node_arity(node->op); i++)
		node->operand[i] = numbers[node->operand[i]];
}

int import_nodes(struct step *to, const struct step *from, import_hook hook, void *context)
{
	uint32_t *values = allocate(from->node_count, sizeof *values);
	if (!values)
		return -ENOMEM;
	int status = 0;
	for (unsigned i = 0; i < from->node_count && !status; i++) {
		struct node node = from->nodes[i];
		renumber_operands(&node, values);
		status = hook(context, to, &node, &values[i]);
		if (status == IMPORT_AS_IT_IS)
			status = copy_node(to, from, &node, &values[i]);
	}
	free(values);
	return status;
}

int rewrite_pass(struct step *pass, import_hook hook, void *context)
{
	struct step rewritten;
	TRY(step_copy(&rewritten, pass));
	rewritten.node_count = 0;
	int status = import_nodes(&rewritten, pass, hook, context);
	step_free(status ? &rewritten : pass);
	if (!status)
		*pass = rewritten;
	return status;
}

static void mark_needed(const struct step *pass, uint32_t *nodes, uint32_t *accesses)
{
	for (unsigned i = pass->node_count; i--;) {
		const struct node *node = &pass->nodes[i];
		/* A gather also checks its index. */
		nodes[i] |= node_writes(node->op) || node->op == NODE_GATHER;
		if (!nodes[i])
			continue;
		for (unsigned j = 0; j < node_arity(node->op); j++)
			nodes[node->operand[j]] = true;
		if (node_has_access(node->op))
			accesses[node->item] = true;
	}
}

/* Turns each mark into the item's new number. */
static void keep_marked(struct step *pass, uint32_t *nodes, uint32_t *accesses)
{
	unsigned kept = 0;
	for (unsigned i = 0; i < pass->access_count; i++)
		if (accesses[i]) {
			pass->accesses[kept] = pass->accesses[i];
			accesses[i] = kept++;
		}
	pass->access_count = kept;
	kept = 0;
	for (unsigned i = 0; i < pass->node_count; i++)
		if (nodes[i]) {
			struct node node = pass->nodes[i];
			renumber_operands(&node, nodes);
			if (node_has_access(node.op))
				node.item = accesses[node.item];
			pass->nodes[kept] = node;
			nodes[i] = kept++;
		}
	pass->node_count = kept;
}

int prune_pass(struct step *pass)
{
	uint32_t *nodes = allocate(pass->node_count + pass->access_count, sizeof *nodes);
	if (!nodes)
		return -ENOMEM;
	uint32_t *accesses = nodes + pass->node_count;
	mark_needed(pass, nodes, accesses);
	keep_marked(pass, nodes, accesses);
	free(nodes);
	if (!step_has_op(pass, NODE_SUM) && !step_has_op(pass, NODE_MIN) && !step_has_op(pass, NODE_MAX))
		pass->reduced = 0;
	/* Tiles that differ in nothing else can then share a program. */
	if (!step_has_op(pass, NODE_INDEX))
		memset(pass->origin, 0, sizeof pass->origin);
	return 0;
}

bool access_has_op(const struct step *pass, unsigned access, enum node_op op)
{
	for (unsigned i = 0; i < pass->node_count; i++)
		if (pass->nodes[i].op == op && pass->nodes[i].item == access)
			return true;
	return false;
}
