/* Chooses a routine's instructions: what is worked out once, what is folded into sums of products, and in what order.
 */
#include "cpu/routine.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

struct node_facts {
	unsigned axes; /* those that its value depends on */
	unsigned triggers, uses, terms;
	bool uniform, contiguous;
	bool absorbed;	/* its one user does its work */
	bool rescales;	/* a product of an absorbed sum or product, and a real scalar */
	unsigned spine; /* of a sum: the operand that comes first, and may be a sum itself */
	uint32_t stream, value, spread;
};

struct translator {
	struct routine *routine;
	const struct step *pass;
	struct node_facts *facts;
	uint32_t *overwriter;
};

static void count_uses(const struct translator *translator)
{
	for (unsigned i = translator->pass->node_count; i--;) {
		const struct node *node = &translator->pass->nodes[i];
		/* A gather that nothing uses may still find an index out of range. */
		translator->facts[i].uses += node_writes(node->op) || node->op == NODE_GATHER;
		for (unsigned k = 0; translator->facts[i].uses && k < node_arity(node->op); k++)
			translator->facts[node->operand[k]].uses++;
	}
}

static void list_streams(const struct translator *translator)
{
	struct routine *routine = translator->routine;
	for (uint32_t i = 0; i < translator->pass->node_count; i++) {
		struct node_facts *facts = &translator->facts[i];
		facts->stream = facts->value = facts->spread = NO_ITEM;
		if (facts->uses && node_has_stream(translator->pass->nodes[i].op)) {
			facts->stream = routine->stream_count++;
			routine->stream_nodes[facts->stream] = i;
		}
	}
}

static uint32_t find_overwriter(const struct translator *translator, const struct node *load)
{
	const struct step *pass = translator->pass;
	for (uint32_t s = 0; load->op == NODE_LOAD && s < translator->routine->stream_count; s++) {
		const struct node *store = &pass->nodes[translator->routine->stream_nodes[s]];
		if (store->op == NODE_STORE && access_same(&pass->accesses[store->item], &pass->accesses[load->item]))
			return s;
	}
	return NO_ITEM;
}

static unsigned own_axes(const struct step *pass, const struct node *node)
{
	if (!node_has_stream(node->op))
		return 0;
	struct stream stream;
	stream_describe(&stream, pass, node);
	unsigned axes = 0;
	for (unsigned d = 0; d < DIMS; d++)
		if (pass->shape[d] > 1 && (stream.stride[d] || !map_is_identity(&stream.map[d])))
			axes |= 1U << d;
	return axes;
}

/* Plans the loops that a packed run will have: the axes that its blocks span, and those that move most often. */
static int foresee_loops(const struct translator *translator, unsigned *spanned, unsigned *busiest)
{
	const struct routine *routine = translator->routine;
	struct stream *streams = allocate(routine->stream_count, sizeof *streams);
	if (!streams)
		return -ENOMEM;
	for (unsigned s = 0; s < routine->stream_count; s++)
		stream_describe(&streams[s], translator->pass, &translator->pass->nodes[routine->stream_nodes[s]]);
	struct nest nest;
	nest_plan(&nest, translator->pass, (struct nest_limits){.capacity = ROUTINE_MAX_CAPACITY, .piecewise = true},
		  streams, routine->stream_count);
	const struct block block = nest_block(&nest);
	for (unsigned s = 0; s < routine->stream_count; s++)
		translator->facts[routine->stream_nodes[s]].contiguous =
			!streams[s].piecewise && block_is_packed(&block, streams[s].element_size, streams[s].stride);
	free(streams);
	*spanned = 0;
	for (unsigned i = 0; i < nest.block_rank; i++)
		*spanned |= nest.loops[i].axes;
	*busiest = nest.walk_count ? nest.loops[nest.walk[0]].axes : ALL_AXES;
	return 0;
}

static int find_invariants(const struct translator *translator)
{
	unsigned spanned, busiest;
	TRY(foresee_loops(translator, &spanned, &busiest));
	for (unsigned i = 0; i < translator->pass->node_count; i++) {
		const struct node *node = &translator->pass->nodes[i];
		struct node_facts *facts = &translator->facts[i];
		facts->axes = own_axes(translator->pass, node);
		for (unsigned k = 0; k < node_arity(node->op); k++)
			facts->axes |= translator->facts[node->operand[k]].axes;
		facts->uniform = !node_writes(node->op) && !(facts->axes & spanned);
		facts->triggers = facts->axes | CHANGE_RUN | (facts->uniform ? 0 : CHANGE_SHAPE);
		if (node_writes(node->op) || (facts->axes & busiest))
			facts->triggers = CHANGE_ANY;
		if (facts->uniform && facts->uses)
			translator->routine->limits.pinned |= facts->axes;
	}
	return 0;
}

static bool is_sum(const struct node *node)
{
	return node->op == NODE_ADD || node->op == NODE_SUBTRACT;
}

static bool is_combination(const struct node *node)
{
	return !type_is_integer(node->type) && (is_sum(node) || node->op == NODE_MULTIPLY || node->op == NODE_NEGATE);
}

/* An operand that is shared, or needs working out less often than its user, keeps an instruction of its own. */
static bool may_absorb(const struct translator *translator, uint32_t user, uint32_t operand)
{
	const struct node_facts *outer = &translator->facts[user], *inner = &translator->facts[operand];
	return inner->uses == 1 && inner->uniform == outer->uniform && inner->triggers == outer->triggers;
}

static bool may_extend(const struct translator *translator, uint32_t sum, uint32_t operand)
{
	return is_sum(&translator->pass->nodes[operand]) && may_absorb(translator, sum, operand) &&
	       translator->facts[operand].terms < MAX_TERMS;
}

/* Only the two sides of one addition may swap, so the order of rounding is the written one. */
static void absorb_terms(const struct translator *translator, uint32_t index)
{
	const struct node *sum = &translator->pass->nodes[index];
	struct node_facts *facts = &translator->facts[index];
	facts->spine = sum->op == NODE_ADD && !may_extend(translator, index, sum->operand[0]) &&
		       may_extend(translator, index, sum->operand[1]);
	facts->terms = 2;
	for (unsigned k = 0; k < 2; k++) {
		uint32_t operand = sum->operand[k];
		enum node_op op = translator->pass->nodes[operand].op;
		if (k == facts->spine && may_extend(translator, index, operand)) {
			translator->facts[operand].absorbed = true;
			facts->terms = translator->facts[operand].terms + 1;
		} else if ((op == NODE_MULTIPLY && !translator->facts[operand].rescales) || op == NODE_NEGATE) {
			translator->facts[operand].absorbed = may_absorb(translator, index, operand);
		}
	}
}

/* A sum or product that is then multiplied by a real scalar is scaled on its way out of the registers. */
static void absorb_scaled(const struct translator *translator, uint32_t index)
{
	const struct node *nodes = translator->pass->nodes;
	struct node_facts *facts = translator->facts;
	for (unsigned k = 0; k < 2 && !facts[index].rescales; k++) {
		uint32_t scaled = nodes[index].operand[k], scale = nodes[index].operand[!k];
		if (is_combination(&nodes[scaled]) && nodes[scaled].type == nodes[index].type &&
		    !facts[scaled].rescales && may_absorb(translator, index, scaled) && facts[scale].uniform &&
		    !type_is_complex(nodes[scale].type)) {
			facts[index].rescales = facts[scaled].absorbed = true;
			facts[index].spine = k;
		}
	}
}

static bool is_overwritten(const struct translator *translator, uint32_t index)
{
	uint32_t stream = translator->facts[index].stream;
	return stream != NO_ITEM && translator->overwriter[stream] != NO_ITEM;
}

static void absorb_operands(const struct translator *translator, uint32_t index)
{
	const struct node *node = &translator->pass->nodes[index];
	uint32_t first = node->operand[0];
	if (is_combination(node) && is_sum(node))
		absorb_terms(translator, index);
	else if (is_combination(node) && node->op == NODE_MULTIPLY)
		absorb_scaled(translator, index);
	else if (node->op == NODE_STORE && translator->pass->nodes[first].op == NODE_LOAD)
		translator->facts[first].absorbed =
			translator->facts[first].uses == 1 && !is_overwritten(translator, first);
}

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
	if (!facts->uniform || translator->facts[user].uniform)
		return value;
	if (facts->spread == NO_ITEM) {
		struct instruction spread = blank_instruction(DO_SPREAD, translator->pass->nodes[index].type,
							      facts->triggers | CHANGE_SHAPE);
		spread.operand[0] = value;
		facts->spread = append(translator->routine, &spread);
	}
	return facts->spread;
}

static struct term product_term(const struct translator *translator, uint32_t index)
{
	const struct node *nodes = translator->pass->nodes;
	uint32_t x = nodes[index].operand[0], y = nodes[index].operand[1];
	bool same_type = nodes[x].type == nodes[y].type;
	if (same_type && translator->facts[x].uniform) {
		x = y;
		y = nodes[index].operand[0];
	}
	bool scaled = translator->facts[y].uniform;
	struct term term = {.x = value_for(translator, index, x), .y = emit(translator, y), .sign = 1};
	if (type_is_complex(nodes[y].type))
		term.kind = scaled ? TERM_COMPLEX_SCALED : TERM_COMPLEX_PRODUCT;
	else
		term.kind = scaled ? TERM_SCALED : same_type ? TERM_PRODUCT : TERM_MIXED_PRODUCT;
	return term;
}

static void add_terms(const struct translator *translator, uint32_t index, float sign, bool opened)
{
	const struct node *node = &translator->pass->nodes[index];
	const struct node_facts *facts = translator->facts;
	if (opened && node->op != NODE_MULTIPLY) {
		for (unsigned k = 0; k < node_arity(node->op); k++) {
			uint32_t operand = node->operand[k ^ facts[index].spine];
			bool negated = node->op == NODE_NEGATE || (node->op == NODE_SUBTRACT && k);
			add_terms(translator, operand, negated ? -sign : sign, facts[operand].absorbed);
		}
		return;
	}
	struct term term = {.kind = facts[index].uniform ? TERM_SCALAR : TERM_PLAIN};
	if (opened)
		term = product_term(translator, index);
	else
		term.x = term.y = emit(translator, index);
	term.sign = sign;
	translator->routine->terms[translator->routine->term_count++] = term;
}

static void set_terms(const struct translator *translator, uint32_t index, struct instruction *instruction)
{
	const struct node_facts *facts = &translator->facts[index];
	const uint32_t *operand = translator->pass->nodes[index].operand;
	add_terms(translator, facts->rescales ? operand[facts->spine] : index, 1, true);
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
	instruction.uniform = facts->uniform;
	instruction.stream = facts->stream;
	instruction.unbuffered = facts->contiguous;
	instruction.first_term = routine->term_count;
	if (instruction.action == DO_CONSTANT)
		set_constant(&instruction, node);
	else if (instruction.action == DO_COPY)
		instruction.source = translator->facts[node->operand[0]].stream;
	else if (instruction.action == DO_COMBINE)
		set_terms(translator, index, &instruction);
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
	count_uses(translator);
	list_streams(translator);
	for (unsigned s = 0; s < routine->stream_count; s++)
		translator->overwriter[s] = find_overwriter(translator, &pass->nodes[routine->stream_nodes[s]]);
	TRY(find_invariants(translator));
	for (uint32_t i = 0; i < pass->node_count; i++)
		if (translator->facts[i].uses)
			absorb_operands(translator, i);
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
	/* A node gives at most one instruction and its spread, and at most two terms. */
	size_t nodes = pass->node_count;
	*routine = (struct routine){.kernels = kernels,
				    .limits.piecewise = true,
				    .instructions = allocate(2 * nodes, sizeof *routine->instructions),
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
