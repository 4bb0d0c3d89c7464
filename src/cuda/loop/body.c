/* The nodes of a loop, at the points of one thread. */
#include "cuda/loop/writer.h"

#include "base/memory.h"
#include "cuda/jit/emit.h"

#include <math.h>

enum { NODES_PER_THREAD = 256, MAX_EARLY_LOADS = 16 };

static unsigned number_of(const struct writer *writer, const struct node *node)
{
	return (unsigned)(node - writer->step->nodes);
}

static struct snippet value_prefix(const struct writer *writer, unsigned node, unsigned point)
{
	return snippet_of("v%u_%u_", node, writer->steady[node] ? 0 : point);
}

struct snippet value_name(const struct writer *writer, const struct node *node, unsigned point, unsigned lane)
{
	return snippet_of("%s%u", value_prefix(writer, number_of(writer, node), point).text, lane);
}

static struct snippet operand_name(const struct writer *writer, const struct node *node, unsigned which, unsigned point,
				   unsigned lane)
{
	return value_name(writer, &writer->step->nodes[node->operand[which]], point, lane);
}

size_t element_budget(const struct writer *writer)
{
	size_t cost = 1;
	for (unsigned i = 0; i < writer->step->node_count; i++) {
		const struct node *node = &writer->step->nodes[i];
		bool long_function = node_traits[node->op].cost >= COST_LONG;
		if (node->op != NODE_CONSTANT && node->op != NODE_SCALAR)
			cost += !long_function ? 1 : type_is_complex(node->type) ? 64 : 16;
	}
	return max_size(1, NODES_PER_THREAD / cost);
}

unsigned points_for_bytes(const struct writer *writer, size_t bytes, unsigned most)
{
	size_t read = 0, written = 0;
	for (unsigned i = 0; i < writer->space.stream_count; i++) {
		const struct stream *stream = &writer->space.streams[i];
		bool streams = !stream->shift[0];
		for (unsigned d = 0; d < writer->space.rank; d++)
			streams &= stream->stride[d] || stream->node->op == NODE_GATHER;
		*(node_writes(stream->node->op) ? &written : &read) += streams * stream_size(stream) * writer->width;
	}
	size_t each = read ? read : written, budget = element_budget(writer) / writer->width;
	unsigned points = 1;
	while (each && points * each < bytes && 2 * points <= min_size(most, budget))
		points *= 2;
	return points;
}

/* The template arguments of op_load or op_store. */
static struct snippet access_form(const struct stream *stream, unsigned width)
{
	const char *type = type_name(stream->node->type);
	size_t bytes = stream_size(stream) * width;
	if (width > 1)
		return snippet_of("<op_pack<%s, %u>, %zu>", type, width, bytes);
	return snippet_of("<%s, %zu>", type, stream_alignment(stream, 0, bytes));
}

static void put_wide_load(struct writer *writer, const struct stream *stream, const struct point *point, unsigned width)
{
	struct snippet form = access_form(stream, width);
	put(writer, "true");
	put_reaches(writer, stream, point);
	put(writer, " ? op_load%s(", form.text);
	put_address(writer, stream, point);
	if (width > 1)
		put(writer, ") : op_pack<%s, %u>{}", type_name(stream->node->type), width);
	else
		put(writer, ") : %s{}", type_name(stream->node->type));
}

void write_load(struct writer *writer, const struct stream *stream, const struct point *point)
{
	put_wide_load(writer, stream, point, 1);
}

void write_store(struct writer *writer, const struct stream *stream, const struct point *point, const char *condition,
		 const char *prefix, unsigned width)
{
	put(writer, "if (%s", condition);
	put_reaches(writer, stream, point);
	put(writer, ") op_store%s(", access_form(stream, width).text);
	put_address(writer, stream, point);
	put(writer, width > 1 ? ", {{" : ", ");
	for (unsigned lane = 0; lane < width; lane++)
		put(writer, "%sto_%s(%s%u)", lane ? ", " : "", type_name(stream->node->type), prefix, lane);
	put(writer, width > 1 ? "}});\n" : ");\n");
}

static void put_declaration(struct writer *writer, const struct node *node, unsigned point, unsigned lane)
{
	put(writer, "const %s %s = ", type_name(node->type), value_name(writer, node, point, lane).text);
}

static void put_load_node(struct writer *writer, const struct stream *stream, unsigned point)
{
	if (writer->preloaded[stream - writer->space.streams] || writer->steady[number_of(writer, stream->node)])
		return;
	unsigned width = stream->stride[0] ? writer->width : 1;
	struct snippet loaded = value_prefix(writer, number_of(writer, stream->node), point);
	put(writer, "const auto %s = ", loaded.text);
	put_wide_load(writer, stream, &writer->points[point], width);
	put(writer, ";\n");
	for (unsigned lane = 0; lane < writer->width; lane++) {
		put_declaration(writer, stream->node, point, lane);
		put(writer, "%s%s;\n", loaded.text, width > 1 ? snippet_of(".v[%u]", lane).text : "");
	}
}

static void put_gather(struct writer *writer, const struct stream *stream, unsigned point, unsigned lane)
{
	const struct node *node = stream->node;
	const struct layout *view = &writer->step->accesses[node->item].layout;
	uint32_t role = ROLE_NODE + 2 * number_of(writer, node);
	struct snippet name = value_name(writer, node, point, lane), index = operand_name(writer, node, 0, point, lane);
	struct snippet extent = parameter_integer(&writer->parameters, "u64", role, view->shape[node->axis]);
	struct snippet stride =
		parameter_integer(&writer->parameters, "i64", role + 1, (uint64_t)view->stride[node->axis]);
	size_t alignment = stream_alignment(stream, 0, stream_size(stream) | (size_t)view->stride[node->axis]);
	struct point element = writer->points[point];
	element.at[0] += (int)lane;

	put(writer, "%s %s = {};\n", type_name(node->type), name.text);
	put(writer, "if ((u64)%s < %s", index.text, extent.text);
	put_reaches(writer, stream, &element);
	put(writer, ") %s = op_load<%s, %zu>(", name.text, type_name(node->type), alignment);
	put_address(writer, stream, &element);
	put(writer, " + %s * %s);\n", index.text, stride.text);
	put(writer, "stray |= live%u && (u64)%s >= %s;\n", point, index.text, extent.text);
}

static void put_index(struct writer *writer, unsigned axis, const struct point *point, unsigned lane)
{
	const struct space *space = &writer->space;
	put(writer, "%s",
	    parameter_integer(&writer->parameters, "i64", ROLE_ORIGIN + axis, writer->step->origin[axis]).text);
	for (unsigned d = 0; d < space->rank && writer->step->shape[axis] > 1; d++)
		if (space->step_axis[d] == axis)
			put(writer, " + ((i64)i%u_%u + %d)", point->group, d, point->at[d] + (d ? 0 : (int)lane));
}

static void put_scalar(struct writer *writer, const struct node *node)
{
	struct snippet real = parameter_scalar(&writer->parameters, 2 * node->item);
	if (type_is_complex(node->type))
		put(writer, "c128{%s, %s}", real.text, parameter_scalar(&writer->parameters, 2 * node->item + 1).text);
	else
		put(writer, "%s", real.text);
}

/* Whether knowing the value lets the compiler drop real work. */
static bool is_worth_compiling(const struct writer *writer, const struct node *constant)
{
	for (const struct node *node = constant; node < writer->step->nodes + writer->step->node_count; node++)
		if (node->op == NODE_POW && node->operand[1] == number_of(writer, constant))
			return true;
	if (type_is_integer(constant->type))
		return constant->integer >= -1 && constant->integer <= 1;
	return type_is_complex(constant->type) || constant->value[0] == 0 || fabs(constant->value[0]) == 1;
}

/* The others are parameters, since many, like 1/n, change with the shape. */
static void put_constant(struct writer *writer, const struct node *node)
{
	uint32_t role = ROLE_NODE + 2 * number_of(writer, node);
	struct snippet snippet = {0};
	if (!is_worth_compiling(writer, node))
		snippet = type_is_integer(node->type)
				  ? parameter_integer(&writer->parameters, type_name(node->type), role,
						      (uint64_t)node->integer)
				  : parameter_real(&writer->parameters, node->type, role, node->value[0]);
	if (snippet.text[0])
		put(writer, "%s", snippet.text);
	else
		emit_value(&writer->code, node, NULL);
}

static void put_value(struct writer *writer, const struct node *node, unsigned point, unsigned lane)
{
	const struct snippet draw = snippet_of("draw%u_%u_%u", number_of(writer, node), point, lane / 2);
	if (node->op == NODE_UNIFORM && lane % 2 == 0)
		put(writer, "op_draw %s = {};\n", draw.text);
	put_declaration(writer, node, point, lane);
	if (node->op == NODE_UNIFORM) {
		put(writer, "op_uniform(");
		for (unsigned i = 0; i < 3; i++)
			put(writer, "%s, ", operand_name(writer, node, i, point, lane).text);
		put(writer, "%s)", draw.text);
	} else if (node->op == NODE_CONSTANT) {
		put_constant(writer, node);
	} else if (node->op == NODE_SCALAR) {
		put_scalar(writer, node);
	} else if (node->op == NODE_INDEX) {
		put_index(writer, node->axis, &writer->points[point], lane);
	} else {
		struct snippet names[3] = {0};
		for (unsigned i = 0; i < node_traits[node->op].arity; i++)
			names[i] = operand_name(writer, node, i, point, lane);
		emit_value(&writer->code, node, (const char *[]){names[0].text, names[1].text, names[2].text});
	}
	put(writer, ";\n");
}

static void put_values(struct writer *writer, unsigned point, bool with_loads)
{
	const struct stream *stream = writer->space.streams;
	for (unsigned i = 0; i < writer->step->node_count; i++) {
		const struct node *node = &writer->step->nodes[i];
		if (node->op == NODE_LOAD && with_loads)
			put_load_node(writer, stream, point);
		for (unsigned lane = 0; lane < writer->width && !writer->steady[i]; lane++)
			if (node->op == NODE_GATHER)
				put_gather(writer, stream, point, lane);
			else if (!node_has_access(node->op))
				put_value(writer, node, point, lane);
		stream += node_has_access(node->op);
	}
}

/* stream is the node's, if it has one. */
static bool is_steady(const struct writer *writer, const struct node *node, const struct stream *stream, unsigned axis)
{
	if (node_has_access(node->op))
		return node->op == NODE_LOAD && !stream->stride[axis] && map_is_identity(&stream->map[axis]);
	if (node->op == NODE_INDEX)
		return node->axis != writer->space.step_axis[axis];
	for (unsigned i = 0; i < node_traits[node->op].arity; i++)
		if (!writer->steady[node->operand[i]])
			return false;
	return true;
}

/* The compiler does not move a function with branches, such as a sine or a division, out of a loop by itself. */
void put_steady_nodes(struct writer *writer, unsigned axis)
{
	const struct stream *stream = writer->space.streams;
	writer->points[0].group = LINE_GROUP;
	for (unsigned i = 0; i < writer->step->node_count; i++) {
		const struct node *node = &writer->step->nodes[i];
		const bool steady = is_steady(writer, node, stream, axis);
		if (steady && node->op == NODE_LOAD)
			put_load_node(writer, stream, 0);
		for (unsigned lane = 0; lane < writer->width && steady && node->op != NODE_LOAD; lane++)
			put_value(writer, node, 0, lane);
		writer->steady[i] = steady;
		stream += node_has_access(node->op);
	}
}

/* Loads come first, to be in flight together, unless that would take too many registers. Stores always come last. */
void put_body(struct writer *writer)
{
	const struct space *space = &writer->space;
	const struct stream *end = space->streams + space->stream_count;
	bool early = space->stream_count <= MAX_EARLY_LOADS && !space->shifted;
	bool gathers = step_has_op(writer->step, NODE_GATHER);
	for (unsigned k = 0; k < writer->point_count && early; k++)
		for (const struct stream *stream = space->streams; stream < end; stream++)
			if (stream->node->op == NODE_LOAD)
				put_load_node(writer, stream, k);
	if (gathers)
		put(writer, "bool stray = false;\n");
	for (unsigned k = 0; k < writer->point_count; k++)
		put_values(writer, k, !early);
	for (const struct stream *stream = space->streams; stream < end; stream++) {
		bool stores = stream->node->op == NODE_STORE || (node_reduces(stream->node->op) && !space->reduced);
		for (unsigned k = 0; k < writer->point_count && stores; k++)
			write_store(writer, stream, &writer->points[k], snippet_of("live%u", k).text,
				    value_prefix(writer, stream->node->operand[0], k).text, writer->width);
	}
	if (gathers)
		put(writer, "if (stray) *%s = %d;\n", parameter_error_flag(&writer->parameters).text, FAULT_GATHER);
}
