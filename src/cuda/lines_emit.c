/* Writes the kernel's body: where each line lies, then the schedule's actions. */
#include "cuda/lines_emit.h"

#include "cuda/emit.h"

#include <stdio.h>
#include <string.h>

/* fetch reads memory that the kernel never writes. A complex view of real data may be aligned only as its parts. */
static const char memory_functions[] =
	"template <class T> DEVICE T fetch(const T *p) { return __ldg(p); }\n"
	"DEVICE c64 fetch(const c64 *p) { const float2 a = __ldg((const float2 *)p); return {a.x, a.y}; }\n"
	"DEVICE c128 fetch(const c128 *p) { const double2 a = __ldg((const double2 *)p); return {a.x, a.y}; }\n"
	"template <class T> DEVICE T load(const T *p) { return *p; }\n"
	"template <class T> DEVICE void store(T *p, T a) { *p = a; }\n"
	"template <class T> DEVICE cx<T> load_parts(const T *p) { return {p[0], p[1]}; }\n"
	"template <class T> DEVICE void store_parts(T *p, cx<T> a) { p[0] = a.x; p[1] = a.y; }\n"
	"DEVICE void prefetch(const char *p) {\n#ifdef __CUDA_ARCH__\n"
	"asm volatile(\"prefetch.global.L2 [%0];\" :: \"l\"(p));\n#endif\n}\n";

/* In the source, h<n> is the line held by action n, v<n> value n at one index, and m<n> its chunk of memory. */
struct emitter {
	struct text *out;
	const struct line_kernel *kernel;
	struct line_arguments *arguments;
	bool held[LINES_MAX_VALUES];
	unsigned holder[LINES_MAX_VALUES];
};

/* Joined actions, which evaluate their values a chunk of slots at a time: all loads, then arithmetic, then stores. */
struct loop {
	unsigned first, count;
	unsigned side, extent, slots, chunk;
	bool stores;
	bool used[LINES_MAX_VALUES];
};

bool line_arguments_fit(const struct line_kernel *kernel)
{
	unsigned words = (kernel->graph.access_count + 1) * (kernel->batch.count + 1) + 2;
	for (unsigned v = 0; v < kernel->graph.value_count; v++) {
		enum node_op op = kernel->graph.values[v].node.op;
		words += op == NODE_SCALAR ? 2 : op == NODE_INDEX;
	}
	return words <= LINES_MAX_WORDS;
}

static void emit_word(struct emitter *e, int64_t value)
{
	text_printf(e->out, "p.words[%u]", e->arguments->word_count);
	e->arguments->words[e->arguments->word_count++] = value;
}

static void emit_scalar(struct emitter *e, unsigned index)
{
	text_printf(e->out, "p.scalars[%u]", e->arguments->scalar_count);
	e->arguments->scalars[e->arguments->scalar_count++] = index;
}

/* Threads past the last line repeat it and store nothing, so that all reach every barrier. */
static void emit_line_numbers(struct emitter *e)
{
	const struct line_batch *batch = &e->kernel->batch;
	const struct line_plan *plan = &e->kernel->plan;
	unsigned strands = e->kernel->schedule.strand_count;
	text_printf(e->out, "\ttypedef %s number;\n", batch->lines > INT32_MAX ? "u64" : "u32");
	text_printf(e->out, "\tconst int t = threadIdx.x %c %u, place = threadIdx.x %c %u;\n",
		    batch->strided ? '/' : '%', batch->strided ? plan->lines : plan->threads,
		    batch->strided ? '%' : '/', batch->strided ? plan->lines : plan->threads);
	text_printf(e->out, "\t__builtin_assume(t >= 0 && t < THREADS);\n");
	text_printf(e->out, "\textern __shared__ Z shared[];\n\tZ *const line = shared + place * %u;\n",
		    plan->line_pitch);
	text_printf(e->out, "\tconst u32 strand = blockIdx.x %% %u;\n", strands);
	text_printf(e->out, "\tconst number mine = (number)(blockIdx.x / %u) * %u + place, last = ", strands,
		    plan->lines);
	emit_word(e, (int64_t)batch->lines - 1);
	text_printf(e->out, ";\n\tconst bool valid = %s;\n\tnumber rest = valid ? mine : last;\n",
		    plan->lines > 1 ? "mine <= last" : "true");
	for (unsigned b = 0; b < batch->count; b++) {
		unsigned axis = batch->axis[b];
		if (b + 1 == batch->count) {
			text_printf(e->out, "\tconst number i%u = rest;\n", axis);
			break;
		}
		text_printf(e->out, "\tconst number n%u = ", axis);
		emit_word(e, (int64_t)batch->extent[b]);
		text_printf(e->out, ", i%u = rest %% n%u;\n\trest /= n%u;\n", axis, axis, axis);
	}
}

/* Defines a<n>(), the address of the line in access n, and g<n>, false where the line is in a map's gap. */
static void emit_line_address(struct emitter *e, unsigned number)
{
	const struct line_batch *batch = &e->kernel->batch;
	const struct step *step = e->kernel->graph.step;
	const struct access *access = e->kernel->graph.accesses[number].access;
	ptrdiff_t offset = access->layout.offset;
	char index[DIMS][32];
	text_printf(e->out, "\tconst bool g%u = true", number);
	for (unsigned d = 0; d < DIMS; d++) {
		const struct axis_map *map = &access->map[d];
		(void)snprintf(index[d], sizeof index[d], step->shape[d] > 1 ? "(i64)i%u" : "0", d);
		if (d == step->axis || map_is_identity(map))
			continue;
		text_printf(e->out, " && ");
		emit_map_reaches(e->out, map, index[d]);
		if (step->shape[d] == 1)
			offset += (map->low ? map->low_shift : map->high_shift) * access->layout.stride[d];
	}
	text_printf(e->out, ";\n\tchar *const a%u = p.pointers[%u]", number, number);
	for (unsigned b = 0; b < batch->count; b++) {
		unsigned d = batch->axis[b];
		if (!access->layout.stride[d])
			continue;
		text_printf(e->out, " + ");
		emit_map_index(e->out, &access->map[d], index[d]);
		text_printf(e->out, " * ");
		emit_word(e, access->layout.stride[d]);
	}
	text_printf(e->out, ";\n");
	e->arguments->pointers[number].slot = access->slot;
	e->arguments->pointers[number].offset = offset;
	e->arguments->pointer_count++;
}

/* Defines u<n> for a value that is the same along the line; for an index along it, its origin. */
static void emit_uniform(struct emitter *e, unsigned v)
{
	const struct step *step = e->kernel->graph.step;
	const struct line_value *value = &e->kernel->graph.values[v];
	const struct node *node = &value->node;
	if (node->op != NODE_SCALAR && node->op != NODE_INDEX)
		return;
	text_printf(e->out, "\tconst %s u%u = {", type_name(node->type), v);
	if (node->op == NODE_SCALAR) {
		emit_scalar(e, 2 * node->item);
		if (type_is_complex(node->type)) {
			text_printf(e->out, ", ");
			emit_scalar(e, 2 * node->item + 1);
		}
	} else {
		if (node->axis != step->axis && step->shape[node->axis] > 1)
			text_printf(e->out, "(i64)i%u + ", node->axis);
		if (value->origin)
			emit_word(e, (int64_t)value->origin);
		else
			text_printf(e->out, "0");
	}
	text_printf(e->out, "};\n");
}

static bool is_aligned(const struct access *access, size_t bytes, unsigned except_axis)
{
	ptrdiff_t bits = access->layout.offset;
	for (unsigned d = 0; d < DIMS; d++)
		bits |= d == except_axis ? 0 : access->layout.stride[d];
	return (size_t)bits % bytes == 0;
}

/* A thread holds a packed signal two neighbours at a time, which can be one wide access. */
static bool moves_pairs(const struct emitter *e, const struct loop *loop, const struct access *access)
{
	unsigned axis = e->kernel->graph.step->axis;
	const struct axis_map *map = &access->map[axis];
	size_t size = type_size(access->type);
	bool even_map = (map->low | map->high | (size_t)map->low_shift | (size_t)map->high_shift) % 2 == 0;
	return e->kernel->graph.packed && !loop->side && even_map &&
	       (access->type == STARSPEC_F32 || access->type == STARSPEC_F64) &&
	       access->layout.stride[axis] == (ptrdiff_t)size && is_aligned(access, 2 * size, axis);
}

static void open_slots(struct emitter *e, const struct loop *loop, unsigned step)
{
	text_printf(e->out,
		    "\t\tUNROLL for (int j = 0; j < %u; j += %u) if (first + j < %u) {\n"
		    "\t\t\tconst int i = first + j, k = Side%u::index(t, i);\n",
		    loop->chunk, step, loop->slots, loop->side);
}

/* The start of a call that loads or stores at index k, up to the end of its address. */
static void emit_memory_call(struct emitter *e, unsigned number, enum starspec_type type)
{
	const struct line_graph *graph = &e->kernel->graph;
	const struct line_access *access = &graph->accesses[number];
	bool whole = is_aligned(access->access, type_size(access->access->type), DIMS), overwritten = false;
	for (unsigned i = 0; i < graph->access_count; i++)
		overwritten |= (graph->accesses[i].clobbers & bit(number)) != 0;
	const char *function = access->written ? "store" : overwritten || !whole ? "load" : "fetch";
	text_printf(e->out, "%s%s((%s *)(a%u + (i64)", function, whole ? "" : "_parts",
		    type_name(whole ? type : type_real(type)), number);
	emit_map_index(e->out, &access->access->map[graph->step->axis], "k");
	text_printf(e->out, " * %td)", access->access->layout.stride[graph->step->axis]);
}

static void emit_transfer(struct emitter *e, const struct loop *loop, unsigned v)
{
	const struct line_graph *graph = &e->kernel->graph;
	unsigned number = graph->values[v].node.item;
	const struct access *access = graph->accesses[number].access;
	const struct axis_map *map = &access->map[graph->step->axis];
	bool stores = graph->accesses[number].written, pairs = moves_pairs(e, loop, access);
	enum starspec_type type = pairs ? type_complex(access->type) : access->type;

	if (!stores && !access->layout.stride[graph->step->axis] && map_is_identity(map)) {
		text_printf(e->out, "\t\tconst %s b%u = [&](int k) { return g%u ? ", type_name(type), v, number);
		emit_memory_call(e, number, type);
		text_printf(e->out, ") : %s{}; }(0);\n\t\tUNROLL for (int j = 0; j < %u; j++) m%u[j] = b%u;\n",
			    type_name(type), loop->chunk, v, v);
		return;
	}
	open_slots(e, loop, pairs ? 2 : 1);
	text_printf(e->out, "\t\t\tconst bool on = g%u && Side%u::has(t, i) && ", number, loop->side);
	if (!graph->packed && loop->extent < graph->length)
		text_printf(e->out, "k < %u && ", loop->extent);
	emit_map_reaches(e->out, map, "k");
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

static bool is_elsewhere(const struct emitter *e, const struct loop *loop, unsigned v)
{
	return e->held[v] && e->kernel->schedule.actions[e->holder[v]].side != loop->side;
}

static void emit_computation(struct emitter *e, const struct loop *loop, unsigned v)
{
	const struct node *node = &e->kernel->graph.values[v].node;
	if (node->op == NODE_STORE) {
		text_printf(e->out, "\t\t\tm%u[j] = v%u;\n", v, node->operand[0]);
		return;
	}
	text_printf(e->out, "\t\t\tconst %s v%u = ", type_name(node->type), v);
	if (e->held[v]) {
		text_printf(e->out, "%s%u[i]", is_elsewhere(e, loop, v) ? "moved" : "h", e->holder[v]);
	} else if (node->op == NODE_LOAD) {
		text_printf(e->out, "m%u[j]", v);
	} else if (node->op == NODE_SCALAR || node->op == NODE_INDEX) {
		bool along = node->op == NODE_INDEX && node->axis == e->kernel->graph.step->axis;
		text_printf(e->out, "u%u%s", v, along ? " + k" : "");
	} else {
		char names[3][16];
		for (unsigned i = 0; i < 3; i++)
			(void)snprintf(names[i], sizeof names[i], "v%u", node->operand[i]);
		emit_value(e->out, node, (const char *[]){names[0], names[1], names[2]});
	}
	text_printf(e->out, ";\n");
}

static bool transfers(const struct emitter *e, const struct loop *loop, unsigned v, enum node_op op)
{
	return loop->used[v] && !e->held[v] && e->kernel->graph.values[v].node.op == op;
}

/* As many loads in flight as the registers can spare. */
static unsigned choose_chunk(const struct emitter *e, const struct loop *loop)
{
	size_t bytes = 1;
	for (unsigned v = 0; v < e->kernel->graph.value_count; v++)
		if (transfers(e, loop, v, NODE_LOAD))
			bytes += type_size(e->kernel->graph.values[v].node.type);
	size_t most = max_size(2, e->kernel->plan.chunk * 4 / max_size(1, bytes - 1));
	return round_up(divide_up(loop->slots, divide_up(loop->slots, most)), 2);
}

static void emit_chunk(struct emitter *e, const struct loop *loop)
{
	const struct line_graph *graph = &e->kernel->graph;
	for (unsigned v = 0; v < graph->value_count; v++) {
		if (transfers(e, loop, v, NODE_LOAD) || transfers(e, loop, v, NODE_STORE))
			text_printf(e->out, "\t\t%s m%u[%u];\n", type_name(graph->values[v].node.type), v, loop->chunk);
		if (transfers(e, loop, v, NODE_LOAD))
			emit_transfer(e, loop, v);
	}
	open_slots(e, loop, 1);
	for (unsigned v = 0; v < graph->value_count; v++)
		if (loop->used[v])
			emit_computation(e, loop, v);
	for (unsigned a = loop->first; a < loop->first + loop->count && !loop->stores; a++)
		text_printf(e->out, "\t\t\th%u[i] = v%u;\n", a, e->kernel->schedule.actions[a].value);
	text_printf(e->out, "\t\t}\n");
	for (unsigned v = 0; v < graph->value_count; v++)
		if (transfers(e, loop, v, NODE_STORE))
			emit_transfer(e, loop, v);
}

static void declare_line(struct emitter *e, const char *prefix, unsigned action, unsigned side)
{
	const struct line_value *value = &e->kernel->graph.values[e->kernel->schedule.actions[action].value];
	text_printf(e->out, "\t%s %s%u[Side%u::SLOTS];\n", type_name(value->node.type), prefix, action, side);
}

static void emit_loop(struct emitter *e, unsigned first, unsigned count)
{
	const struct line_graph *graph = &e->kernel->graph;
	const struct line_action *actions = e->kernel->schedule.actions;
	struct loop loop = {.first = first,
			    .count = count,
			    .side = actions[first].side,
			    .extent = graph->values[actions[first].value].extent,
			    .slots = line_side_slots(&e->kernel->plan, graph->packed, actions[first].side),
			    .stores = actions[first].kind == ACTION_STORE};
	uint64_t clobbers = 0;
	for (unsigned a = first; a < first + count; a++) {
		loop.used[actions[a].value] = true;
		if (loop.stores)
			clobbers |= graph->accesses[graph->values[actions[a].value].node.item].clobbers;
		else
			declare_line(e, "h", a, loop.side);
	}
	line_graph_mark(graph, e->held, loop.used);
	loop.chunk = choose_chunk(e, &loop);

	/* Other threads of the line may not yet have made their earlier loads. */
	text_printf(e->out, "\t{%s\n", clobbers ? " barrier();" : "");
	for (unsigned v = 0; v < graph->value_count; v++) {
		if (loop.used[v] && is_elsewhere(e, &loop, v)) {
			declare_line(e, "moved", e->holder[v], loop.side);
			text_printf(e->out, "\tchange_side<%u>(h%u, moved%u, line, t);\n", !loop.side, e->holder[v],
				    e->holder[v]);
		}
	}
	text_printf(e->out, "\tUNROLL for (int first = 0; first < %u; first += %u) {\n", loop.slots, loop.chunk);
	emit_chunk(e, &loop);
	text_printf(e->out, "\t}\n\t}\n");
}

static void emit_transform(struct emitter *e, unsigned number)
{
	const struct line_action *action = &e->kernel->schedule.actions[number];
	const struct line_value *value = &e->kernel->graph.values[action->value];
	bool backward = value->transform->direction == STARSPEC_BACKWARD;
	declare_line(e, "h", number, action->side);
	if (!value->transform->halved)
		text_printf(e->out, "\tcomplex_transform<%u, %s>", !action->side, backward ? "true" : "false");
	else
		text_printf(e->out, "\treal_%s<%u>", type_is_complex(value->node.type) ? "forward" : "backward",
			    !action->side);
	text_printf(e->out, "(h%u, h%u, ", e->holder[value->node.operand[0]], number);
	emit_real(e->out, value->node.type, value->transform->scale);
	text_printf(e->out, ", line, t);\n");
}

/* Starts the loads that come after the strand's first transform on their way into the cache. */
static void emit_prefetches(struct emitter *e, unsigned first)
{
	const struct line_kernel *kernel = e->kernel;
	const struct line_action *actions = kernel->schedule.actions;
	uint64_t early = 0, all = 0;
	bool transformed = false;
	for (unsigned a = first; a < kernel->schedule.action_count && actions[a].strand == actions[first].strand; a++) {
		transformed |= actions[a].kind == ACTION_TRANSFORM;
		*(transformed ? &all : &early) |= kernel->graph.values[actions[a].value].reads;
	}
	for (unsigned n = 0; n < kernel->graph.access_count; n++) {
		const struct line_access *access = &kernel->graph.accesses[n];
		const struct axis_map *map = &access->access->map[kernel->graph.step->axis];
		ptrdiff_t stride = access->access->layout.stride[kernel->graph.step->axis];
		if (!(all & ~early & bit(n)) || !stride ||
		    2 * line_access_traffic(access, &kernel->batch) < access->extent * type_size(access->access->type))
			continue;
		size_t step = max_size(1, kernel->plan.prefetch / (size_t)labs(stride));
		text_printf(e->out,
			    "\tUNROLL for (int first = 0; first < %u; first += THREADS * %zu) {\n\t\tconst int k = "
			    "first + t * %zu;\n\t\tif (g%u && k < %u && ",
			    access->extent, step, step, n, access->extent);
		emit_map_reaches(e->out, map, "k");
		text_printf(e->out, ") prefetch(a%u + (i64)", n);
		emit_map_index(e->out, map, "k");
		text_printf(e->out, " * %td);\n\t}\n", stride);
	}
}

static void emit_actions(struct emitter *e)
{
	const struct line_schedule *schedule = &e->kernel->schedule;
	for (unsigned first = 0, end; first < schedule->action_count; first = end) {
		const struct line_action *action = &schedule->actions[first];
		bool opens = !first || action->strand != action[-1].strand;
		for (end = first + 1; end < schedule->action_count && schedule->actions[end].joined;)
			end++;
		if (opens) {
			text_printf(e->out, "%sif (strand == %u) {\n", first ? "\t} else " : "\t", action->strand);
			memset(e->held, 0, sizeof e->held);
		}
		if (opens && e->kernel->plan.prefetch)
			emit_prefetches(e, first);
		if (action->kind == ACTION_TRANSFORM)
			emit_transform(e, first);
		else if (action->kind != ACTION_FORGET)
			emit_loop(e, first, end - first);
		for (unsigned a = first; a < end; a++) {
			e->held[schedule->actions[a].value] =
				action->kind == ACTION_HOLD || action->kind == ACTION_TRANSFORM;
			e->holder[schedule->actions[a].value] = a;
		}
	}
	text_printf(e->out, "\t}\n");
}

void line_kernel_emit(struct text *source, const struct line_kernel *kernel, struct line_arguments *arguments)
{
	struct text body = {0};
	struct emitter e = {.out = &body, .kernel = kernel, .arguments = arguments};
	emit_line_numbers(&e);
	for (unsigned i = 0; i < kernel->graph.access_count; i++)
		emit_line_address(&e, i);
	for (unsigned v = 0; v < kernel->graph.value_count; v++)
		emit_uniform(&e, v);
	emit_actions(&e);

	emit_prelude(source);
	text_printf(source, "%s", memory_functions);
	emit_line_transforms(source, kernel);
	text_printf(source, "struct Arguments { char *pointers[%u]; i64 words[%u]; f64 scalars[%u]; };\n",
		    arguments->pointer_count, arguments->word_count, arguments->scalar_count + 1);
	text_printf(source, "extern \"C\" __global__ void __launch_bounds__(%u, %u) " KERNEL_ENTRY "(Arguments p) {\n",
		    kernel->plan.threads * kernel->plan.lines, kernel->plan.blocks);
	text_append(source, body.data, body.length);
	text_printf(source, "}\n");
	source->failed |= body.failed;
	text_free(&body);
}
