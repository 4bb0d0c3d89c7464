#include "cuda/fused/loop.h"

#include "cuda/jit/emit.h"

enum { CHUNK_BYTES = 256 };

/* Joined actions, which evaluate their values a chunk of slots at a time: all loads, then arithmetic, then stores. */
struct joined {
	unsigned first, count;
	unsigned side, extent, slots, chunk;
	bool stores;
	bool used[LINES_MAX_VALUES];
};

static bool is_aligned(const struct access *access, size_t bytes, unsigned except_axis)
{
	ptrdiff_t bits = access->layout.offset;
	for (unsigned d = 0; d < DIMS; d++)
		bits |= d == except_axis ? 0 : access->layout.stride[d];
	return (size_t)bits % bytes == 0;
}

/* A thread holds a packed signal two neighbours at a time, which can be one wide access. */
static bool moves_pairs(const struct emitter *e, const struct joined *joined, const struct access *access)
{
	unsigned axis = e->kernel->graph.step->axis;
	const struct axis_map *map = &access->map[axis];
	size_t size = type_size(access->type);
	bool even_map = (map->low | map->high | (size_t)map->low_shift | (size_t)map->high_shift) % 2 == 0;
	const enum line_form form = e->kernel->graph.core.form;
	return (form == FORM_PACKED || form == FORM_R2R_HALF) && !joined->side && even_map && joined->extent % 2 == 0 &&
	       (access->type == STARSPEC_F32 || access->type == STARSPEC_F64) &&
	       access->layout.stride[axis] == (ptrdiff_t)size && is_aligned(access, 2 * size, axis);
}

/* Within the loop, k is the index on the step's axis, and r that on a plane's outer one. */
static void open_slots(struct emitter *e, const struct joined *joined, unsigned step)
{
	text_printf(e->out,
		    "\t\tUNROLL for (int j = 0; j < %u; j += %u) if (first + j < %u) {\n"
		    "\t\t\tconst int i = first + j, k = %s;\n",
		    joined->chunk, step, joined->slots,
		    line_graph_is_plane(&e->kernel->graph) ? "Side::column(t, i), r = Side::row(t, i)"
							   : "Side::index(t, i)");
}

static void emit_offset(struct emitter *e, const struct access *access, unsigned axis, const char *index)
{
	if (!access->layout.stride[axis])
		return;
	text_printf(e->out, " + (i64)");
	emit_map_index(e->out, &access->map[axis], index);
	text_printf(e->out, " * %td", access->layout.stride[axis]);
}

static bool is_uniform(const struct line_graph *graph, const struct access *access)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (line_graph_spans(graph, d) && (access->layout.stride[d] || !map_is_identity(&access->map[d])))
			return false;
	return true;
}

/* The start of a call that loads or stores at index k, up to the end of its address. */
static void emit_memory_call(struct emitter *e, unsigned number, enum starspec_type type)
{
	const struct line_graph *graph = &e->kernel->graph;
	const struct line_access *access = &graph->accesses[number];
	bool whole = is_aligned(access->access, type_size(access->access->type), DIMS), overwritten = false;
	for (unsigned i = 0; i < graph->access_count; i++)
		overwritten |= (graph->accesses[i].clobbers & bit_of(number)) != 0;
	const char *function = access->written ? "store" : overwritten || !whole ? "load" : "fetch";
	text_printf(e->out, "%s%s((%s *)(a%u", function, whole ? "" : "_parts",
		    type_name(whole ? type : type_real(type)), number);
	const struct axis_map *map = &access->access->map[graph->step->axis];
	ptrdiff_t stride = access->access->layout.stride[graph->step->axis];
	/* The thread's part apart from the slot's, which then becomes a constant in the instruction. */
	if (stride && map_is_identity(map) && !line_graph_is_plane(graph))
		text_printf(e->out, " + (i64)t * Side::slope(i) * %td + (i64)Side::index(0, i) * %td", stride, stride);
	else
		emit_offset(e, access->access, graph->step->axis, "k");
	if (line_graph_is_plane(graph))
		emit_offset(e, access->access, graph->outer, "r");
	text_printf(e->out, ")");
}

static void emit_transfer(struct emitter *e, const struct joined *joined, unsigned v)
{
	const struct line_graph *graph = &e->kernel->graph;
	unsigned number = graph->values[v].node.item;
	const struct access *access = graph->accesses[number].access;
	const struct axis_map *map = &access->map[graph->step->axis];
	bool stores = graph->accesses[number].written, pairs = moves_pairs(e, joined, access);
	enum starspec_type type = pairs ? type_complex(access->type) : access->type;

	if (!stores && is_uniform(graph, access)) {
		text_printf(e->out, "\t\tconst %s b%u = g%u ? ", type_name(type), v, number);
		emit_memory_call(e, number, type);
		text_printf(e->out, ") : %s{};\n\t\tUNROLL for (int j = 0; j < %u; j++) m%u[j] = b%u;\n",
			    type_name(type), joined->chunk, v, v);
		return;
	}
	open_slots(e, joined, pairs ? 2 : 1);
	text_printf(e->out, "\t\t\tconst bool on = g%u && Side::has(t, i) && ", number);
	if (graph->core.form != FORM_PACKED && joined->extent < graph->length)
		text_printf(e->out, "k < %u && ", joined->extent);
	emit_map_reaches(e->out, map, "k");
	if (line_graph_is_plane(graph)) {
		text_printf(e->out, " && ");
		emit_map_reaches(e->out, &access->map[graph->outer], "r");
	}
	if (stores)
		text_printf(e->out, ";\n\t\t\tif (on && valid) ");
	else
		text_printf(e->out, ";\n\t\t\tconst %s a = on ? ", type_name(type));
	emit_memory_call(e, number, type);
	if (stores && pairs)
		text_printf(e->out, ", %s{m%u[j], m%u[j + 1]});\n", type_name(type), v, v);
	else if (stores)
		text_printf(e->out, ", m%u[j]);\n", v);
	else if (pairs)
		text_printf(e->out, ") : %s{};\n\t\t\tm%u[j] = a.x, m%u[j + 1] = a.y;\n", type_name(type), v, v);
	else
		text_printf(e->out, ") : %s{};\n\t\t\tm%u[j] = a;\n", type_name(type), v);
	text_printf(e->out, "\t\t}\n");
}

static bool is_elsewhere(const struct emitter *e, const struct joined *joined, unsigned v)
{
	return e->held[v] && e->kernel->schedule.actions[e->holder[v]].side != joined->side;
}

static void emit_computation(struct emitter *e, const struct joined *joined, unsigned v)
{
	const struct node *node = &e->kernel->graph.values[v].node;
	if (node->op == NODE_STORE) {
		text_printf(e->out, "\t\t\tm%u[j] = v%u;\n", v, node->operand[0]);
		return;
	}
	text_printf(e->out, "\t\t\tconst %s v%u = ", type_name(node->type), v);
	if (e->held[v]) {
		text_printf(e->out, "%s%u[i]", is_elsewhere(e, joined, v) ? "moved" : "h", e->holder[v]);
	} else if (node->op == NODE_LOAD) {
		text_printf(e->out, "m%u[j]", v);
	} else if (node->op == NODE_SCALAR || node->op == NODE_INDEX) {
		text_printf(e->out, "u%u", v);
		if (node->op == NODE_INDEX && line_graph_spans(&e->kernel->graph, node->axis))
			text_printf(e->out, node->axis == e->kernel->graph.outer ? " + r" : " + k");
	} else {
		struct snippet names[3];
		for (unsigned i = 0; i < 3; i++)
			names[i] = snippet_of("v%u", node->operand[i]);
		emit_value(e->out, node, (const char *[]){names[0].text, names[1].text, names[2].text});
	}
	text_printf(e->out, ";\n");
}

static bool transfers(const struct emitter *e, const struct joined *joined, unsigned v, enum node_op op)
{
	return joined->used[v] && !e->held[v] && e->kernel->graph.values[v].node.op == op;
}

/* As many loads in flight as the registers can spare. */
static unsigned choose_chunk(const struct emitter *e, const struct joined *joined)
{
	size_t bytes = 0;
	for (unsigned v = 0; v < e->kernel->graph.value_count; v++)
		if (transfers(e, joined, v, NODE_LOAD))
			bytes += type_size(e->kernel->graph.values[v].node.type);
	size_t most = max_size(2, CHUNK_BYTES / max_size(1, bytes));
	return round_up(divide_up(joined->slots, divide_up(joined->slots, most)), 2);
}

static void emit_chunk(struct emitter *e, const struct joined *joined)
{
	const struct line_graph *graph = &e->kernel->graph;
	for (unsigned v = 0; v < graph->value_count; v++) {
		if (transfers(e, joined, v, NODE_LOAD) || transfers(e, joined, v, NODE_STORE))
			text_printf(e->out, "\t\t%s m%u[%u];\n", type_name(graph->values[v].node.type), v,
				    joined->chunk);
		if (transfers(e, joined, v, NODE_LOAD))
			emit_transfer(e, joined, v);
	}
	open_slots(e, joined, 1);
	for (unsigned v = 0; v < graph->value_count; v++)
		if (joined->used[v])
			emit_computation(e, joined, v);
	for (unsigned a = joined->first; a < joined->first + joined->count && !joined->stores; a++)
		text_printf(e->out, "\t\t\th%u[i] = v%u;\n", a, e->kernel->schedule.actions[a].value);
	text_printf(e->out, "\t\t}\n");
	for (unsigned v = 0; v < graph->value_count; v++)
		if (transfers(e, joined, v, NODE_STORE))
			emit_transfer(e, joined, v);
}

static const char *side_name(const struct emitter *e, unsigned side)
{
	static const char *const names[][SIDES] = {{"Side0", "Side1"}, {"R2rSide<0>", "R2rSide<1>"}};
	return names[line_graph_is_r2r(&e->kernel->graph)][side];
}

void emit_line_declaration(struct emitter *e, const char *prefix, unsigned action, unsigned side)
{
	const struct line_value *value = &e->kernel->graph.values[e->kernel->schedule.actions[action].value];
	text_printf(e->out, "\t%s %s%u[%s::SLOTS];\n", type_name(value->node.type), prefix, action, side_name(e, side));
}

void emit_joined(struct emitter *e, unsigned first, unsigned count)
{
	const struct line_graph *graph = &e->kernel->graph;
	const struct line_action *actions = e->kernel->schedule.actions;
	struct joined joined = {.first = first,
				.count = count,
				.side = actions[first].side,
				.extent = graph->values[actions[first].value].extent,
				.slots = line_side_slots(&e->kernel->plan, graph->core.form, actions[first].side),
				.stores = actions[first].kind == ACTION_STORE};
	uint64_t clobbers = 0;
	for (unsigned a = first; a < first + count; a++) {
		joined.used[actions[a].value] = true;
		if (joined.stores)
			clobbers |= graph->accesses[graph->values[actions[a].value].node.item].clobbers;
		else
			emit_line_declaration(e, "h", a, joined.side);
	}
	line_graph_mark(graph, e->held, joined.used);
	joined.chunk = choose_chunk(e, &joined);

	/* Other threads of the line may not yet have made their earlier loads. */
	text_printf(e->out, "\t{\n\ttypedef %s Side;\n%s", side_name(e, joined.side), clobbers ? "\tbarrier();\n" : "");
	for (unsigned v = 0; v < graph->value_count; v++) {
		if (joined.used[v] && is_elsewhere(e, &joined, v)) {
			emit_line_declaration(e, "moved", e->holder[v], joined.side);
			text_printf(e->out, "\tchange_side<%u>(h%u, moved%u, line, t);\n", !joined.side, e->holder[v],
				    e->holder[v]);
		}
	}
	text_printf(e->out, "\tUNROLL for (int first = 0; first < %u; first += %u) {\n", joined.slots, joined.chunk);
	emit_chunk(e, &joined);
	text_printf(e->out, "\t}\n\t}\n");
}
