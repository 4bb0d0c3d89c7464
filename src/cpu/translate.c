/* Turns the nodes of a pass into instructions. */
#include "cpu/translator.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static uint32_t append(struct routine *routine, const struct instruction *instruction)
{
	routine->instructions[routine->instruction_count] = *instruction;
	return routine->instruction_count++;
}

static struct instruction blank_instruction(enum action action, enum starspec_type type, unsigned triggers)
{
	return (struct instruction){.action = action,
				    .type = type,
				    .operand_type = type,
				    .triggers = triggers,
				    .stream = NO_ITEM,
				    .operand = {NO_ITEM, NO_ITEM, NO_ITEM}};
}

static uint32_t emit(const struct translator *translator, uint32_t index);

/* A node's value with as many elements as its user has. */
static uint32_t value_for(const struct translator *translator, uint32_t user, uint32_t index)
{
	struct node_facts *facts = &translator->facts[index];
	uint32_t value = emit(translator, index);
	const unsigned spans = translator->facts[user].spans;
	if (facts->spans == spans)
		return value;
	if (facts->spread == NO_ITEM || translator->routine->instructions[facts->spread].spans != spans) {
		struct instruction spread = blank_instruction(DO_SPREAD, translator->pass->nodes[index].type,
							      facts->triggers | CHANGE_SHAPE);
		spread.spans = spans;
		spread.operand[0] = value;
		facts->spread = append(translator->routine, &spread);
	}
	return facts->spread;
}

/* A term takes a uniform value as it is. */
static uint32_t term_operand(const struct translator *translator, uint32_t user, uint32_t index)
{
	return is_uniform(translator, index) ? emit(translator, index) : value_for(translator, user, index);
}

static struct term product_term(const struct translator *translator, uint32_t index)
{
	const struct node *nodes = translator->pass->nodes;
	uint32_t x = nodes[index].operand[0], y = nodes[index].operand[1];
	bool same_type = nodes[x].type == nodes[y].type;
	if (same_type && is_uniform(translator, x)) {
		x = y;
		y = nodes[index].operand[0];
	}
	bool scaled = is_uniform(translator, y);
	struct term term = {.x = value_for(translator, index, x), .y = term_operand(translator, index, y), .sign = 1};
	if (type_is_complex(nodes[y].type))
		term.kind = scaled ? TERM_COMPLEX_SCALED : TERM_COMPLEX_PRODUCT;
	else
		term.kind = scaled ? TERM_SCALED : same_type ? TERM_PRODUCT : TERM_MIXED_PRODUCT;
	return term;
}

static void add_terms(const struct translator *translator, uint32_t user, uint32_t index, float sign)
{
	const struct node *node = &translator->pass->nodes[index];
	const struct node_facts *facts = translator->facts;
	const bool opened = index == user || facts[index].absorbed;
	if (opened && node->op != NODE_MULTIPLY) {
		for (unsigned k = 0; k < node_arity(node->op); k++) {
			uint32_t operand = node->operand[k ^ facts[index].spine];
			bool negated = node->op == NODE_NEGATE || (node->op == NODE_SUBTRACT && k);
			add_terms(translator, user, operand, negated ? -sign : sign);
		}
		return;
	}
	struct term term = {.kind = is_uniform(translator, index) ? TERM_SCALAR : TERM_PLAIN};
	if (opened)
		term = product_term(translator, index);
	else
		term.x = term.y = term_operand(translator, user, index);
	term.sign = sign;
	translator->routine->terms[translator->routine->term_count++] = term;
}

static void set_terms(const struct translator *translator, uint32_t index, struct instruction *instruction)
{
	const struct node_facts *facts = &translator->facts[index];
	const uint32_t *operand = translator->pass->nodes[index].operand;
	add_terms(translator, index, facts->rescales ? operand[facts->spine] : index, 1);
	if (facts->rescales)
		instruction->operand[0] = emit(translator, operand[!facts->spine]);
}

static void set_constant(struct instruction *instruction, const struct node *node)
{
	if (node->type == STARSPEC_I32)
		instruction->constant.i32 = (int32_t)node->integer;
	else if (node->type == STARSPEC_I64)
		instruction->constant.i64 = node->integer;
	else if (type_is_single(node->type))
		memcpy(instruction->constant.f32, (float[]){(float)node->value[0], (float)node->value[1]},
		       sizeof instruction->constant.f32);
	else
		memcpy(instruction->constant.f64, node->value, sizeof node->value);
}

static enum action action_of(const struct translator *translator, const struct node *node)
{
	static const enum action simple[] = {[NODE_CONSTANT] = DO_CONSTANT,
					     [NODE_SCALAR] = DO_SCALAR,
					     [NODE_INDEX] = DO_INDEX,
					     [NODE_LOAD] = DO_LOAD,
					     [NODE_GATHER] = DO_GATHER};
	if (node->op < COUNT_OF(simple))
		return simple[node->op];
	if (node->op == NODE_STORE)
		return translator->facts[node->operand[0]].absorbed ? DO_COPY : DO_STORE;
	if (node_reduces(node->op))
		return DO_REDUCE;
	return is_combination(node) ? DO_COMBINE : DO_OPERATE;
}

static void set_operands(const struct translator *translator, uint32_t index, struct instruction *instruction)
{
	const struct node *nodes = translator->pass->nodes, *node = &nodes[index];
	for (unsigned k = 0; k < node_arity(node->op); k++)
		instruction->operand[k] = value_for(translator, index, node->operand[k]);
	if (instruction->action == DO_OPERATE && node->op != NODE_SELECT)
		instruction->operand_type = nodes[node->operand[0]].type;
	instruction->real_second = node->op == NODE_DIVIDE && nodes[node->operand[1]].type != node->type;
}

/* Gives a node's value. Only nodes with no operands are left to be emitted on demand, so the recursion is shallow. */
static uint32_t emit(const struct translator *translator, uint32_t index)
{
	const struct node *node = &translator->pass->nodes[index];
	struct node_facts *facts = &translator->facts[index];
	struct routine *routine = translator->routine;
	if (facts->value != NO_ITEM)
		return facts->value;
	struct instruction instruction = blank_instruction(action_of(translator, node), node->type, facts->triggers);
	instruction.op = node->op;
	instruction.item = node->item;
	instruction.spans = facts->spans;
	instruction.stream = facts->stream;
	instruction.unbuffered = facts->contiguous;
	instruction.first_term = routine->term_count;
	if (instruction.action == DO_CONSTANT)
		set_constant(&instruction, node);
	else if (instruction.action == DO_COPY)
		instruction.source = translator->facts[node->operand[0]].stream;
	else if (instruction.action == DO_COMBINE)
		set_terms(translator, index, &instruction);
	else if (facts->turns)
		instruction.operand[0] = emit(translator, facts->turned);
	else
		set_operands(translator, index, &instruction);
	instruction.term_count = routine->term_count - instruction.first_term;
	routine->limits.piecewise &= instruction.action != DO_COPY;
	routine->reduces |= instruction.action == DO_REDUCE;
	return facts->value = append(routine, &instruction);
}

static int translate(const struct translator *translator)
{
	const struct step *pass = translator->pass;
	struct routine *routine = translator->routine;
	TRY(translator_analyse(translator));
	/* A load must come before the store to the same memory, wherever the nodes have it. */
	for (uint32_t i = 0; i < pass->node_count; i++)
		if (is_overwritten(translator, i))
			emit(translator, i);
	for (uint32_t i = 0; i < pass->node_count; i++)
		if (translator->facts[i].uses && !translator->facts[i].absorbed && node_arity(pass->nodes[i].op))
			emit(translator, i);
	return routine_place_values(routine, pass, translator->overwriter);
}

int routine_translate(struct routine *routine, const struct step *pass, const struct kernels *kernels)
{
	/* A node gives at most one instruction, a spread for each of three operands, and two terms. */
	size_t nodes = pass->node_count;
	*routine = (struct routine){.kernels = kernels,
				    .limits.piecewise = true,
				    .instructions = allocate(4 * nodes, sizeof *routine->instructions),
				    .terms = allocate(2 * nodes, sizeof *routine->terms),
				    .stream_nodes = allocate(nodes, sizeof *routine->stream_nodes)};
	struct translator translator = {routine, pass, allocate(nodes, sizeof *translator.facts),
					allocate(nodes, sizeof *translator.overwriter)};
	bool allocated = routine->instructions && routine->terms && routine->stream_nodes && translator.facts &&
			 translator.overwriter;
	int status = allocated ? translate(&translator) : -ENOMEM;
	free(translator.facts);
	free(translator.overwriter);
	if (status)
		routine_free(routine);
	return status;
}

void routine_free(struct routine *routine)
{
	free(routine->instructions);
	free(routine->terms);
	free(routine->stream_nodes);
	*routine = (struct routine){0};
}
