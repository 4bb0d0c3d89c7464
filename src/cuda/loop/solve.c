/*
 * The schedule of a tridiagonal solve: a thread for each line, and a warp for each block. The kernel tells op_solve()
 * how to fetch a chunk of rows into a buffer of shared memory, and how to work out an equation from there.
 */
#include "cuda/loop/writer.h"

#include "base/memory.h"

enum {
	WARP = 32,
	LEAST_ROWS = 4,
	USUAL_ROWS = 8,
	MOST_ROWS = 16,
	CACHE_LINE_BYTES = 128,
	USUAL_BUFFER_BYTES = 9 << 10,
	MAX_BUFFER_BYTES = 20 << 10,
};

/* As in solve_chunks.cuh. */
enum lie { LIE_COMMON, LIE_PARALLEL, LIE_SERIAL };

static enum lie lie_of(const struct writer *writer, const struct stream *stream)
{
	const unsigned axis = line_axis(writer);
	unsigned order[DIMS];
	bool differs = stream == result_stream(writer);
	for (unsigned d = 0; d < writer->space.rank; d++)
		differs |= d != axis && stream->stride[d];
	stream_order(stream, writer->space.rank, order);
	return !differs ? LIE_COMMON : order[0] == axis ? LIE_SERIAL : LIE_PARALLEL;
}

static size_t chunk_bytes(const struct writer *writer, const struct stream *stream, unsigned rows)
{
	const enum lie lie = lie_of(writer, stream);
	return stream_size(stream) * (lie == LIE_COMMON ? rows : WARP * (rows + (lie == LIE_SERIAL)));
}

/* The body loads the others where it needs them. */
static bool can_preload(const struct writer *writer, const struct stream *stream)
{
	const unsigned axis = line_axis(writer);
	bool is_plain = stream->node->op == NODE_LOAD && stream->stride[axis] && !stream->shift[axis];
	for (unsigned d = 0; d < writer->space.rank; d++)
		is_plain &= map_is_identity(&stream->map[d]);
	return is_plain;
}

static size_t preloaded_bytes(const struct writer *writer, unsigned rows)
{
	size_t bytes = 0;
	for (const struct stream *stream = writer->space.streams; stream < result_stream(writer); stream++)
		bytes += can_preload(writer, stream) ? chunk_bytes(writer, stream, rows) : 0;
	return bytes;
}

/* Long chunks need few checkpoints, but leave room for few warps. Along memory, whole cache lines matter most. */
static unsigned choose_rows(const struct writer *writer, enum starspec_type matrix)
{
	const struct stream *result = result_stream(writer);
	const bool is_serial = lie_of(writer, result) == LIE_SERIAL;
	const size_t length = writer->space.extent[line_axis(writer)];
	size_t rows = is_serial ? min_size(MOST_ROWS, CACHE_LINE_BYTES / stream_size(result)) : USUAL_ROWS;
	/* A complex division is long, and so slow to compile. */
	while (rows > LEAST_ROWS &&
	       (type_is_complex(matrix) || rows / 2 >= length ||
		preloaded_bytes(writer, (unsigned)rows) > (is_serial ? MAX_BUFFER_BYTES : USUAL_BUFFER_BYTES)))
		rows /= 2;
	return (unsigned)rows;
}

static void put_lines(struct writer *writer, const struct stream *stream, unsigned rows, size_t at)
{
	static const char *const lies[] = {
		[LIE_COMMON] = "common", [LIE_PARALLEL] = "parallel", [LIE_SERIAL] = "serial"};
	const unsigned axis = line_axis(writer);
	const struct snippet base = parameter_pointer(&writer->parameters, stream->slot, stream->offset);
	put(writer, "const op_%s_lines<%s, %zu, %u, %zu, op_offset> lines%td = {%s, (op_offset)(",
	    lies[lie_of(writer, stream)], type_name(stream->node->type),
	    stream_alignment(stream, 0, stream_size(stream)), rows, at, stream - writer->space.streams, base.text);
	put_address(writer, stream, &(struct point){.group = LINE_GROUP});
	put(writer, " - %s), %s};\n", base.text,
	    parameter_integer(&writer->parameters, "op_offset", ROLE_STRIDE + axis, (uint64_t)stream->stride[axis])
		    .text);
}

/* Gives the size of a buffer. The result passes through the room that the operands have left. */
static size_t put_fetch(struct writer *writer, unsigned rows)
{
	const struct stream *streams = writer->space.streams, *result = result_stream(writer);
	size_t bytes = 0;
	for (unsigned i = 0; i < writer->space.stream_count; i++) {
		const size_t more = chunk_bytes(writer, &streams[i], rows);
		writer->preloaded[i] = can_preload(writer, &streams[i]) && bytes + more <= MAX_BUFFER_BYTES;
		if (!writer->preloaded[i])
			continue;
		put_lines(writer, &streams[i], rows, bytes);
		bytes += more;
	}
	put_lines(writer, result, rows, 0);
	put(writer, "const auto fetch = [&](char *buffer, op_index first, u32 rows) {\n");
	for (unsigned i = 0; i < writer->space.stream_count; i++)
		if (writer->preloaded[i])
			put(writer, "lines%u.fetch(buffer, first, rows);\n", i);
	put(writer, "};\n");
	return max_size(bytes, chunk_bytes(writer, result, rows));
}

static void put_equation(struct writer *writer)
{
	put(writer, "const auto equation = [&](char *buffer, op_index start, u32 row) {\n");
	put(writer, "const op_index first = start + row;\n");
	for (unsigned i = 0; i < writer->space.stream_count; i++)
		if (writer->preloaded[i])
			put(writer, "const auto %s = lines%u.at(buffer, row);\n",
			    value_name(writer, writer->space.streams[i].node, 0, 0).text, i);
	put_line_body(writer, 1);
	put(writer, "return op_line::equation{");
	for (unsigned i = 0; i < MAX_OPERANDS; i++)
		put(writer, "%s%s", i ? ", " : "", operator_operand(writer, i, 0, 0).text);
	put(writer, "};\n};\n");
}

static void put_checkpoints(struct writer *writer, enum starspec_type matrix, size_t count, size_t *work_bytes)
{
	const struct node *node = step_operator(writer->step);
	const enum starspec_type types[OPERATOR_WORK_POINTERS] = {node->type, matrix, matrix};
	put(writer, "const op_checkpoints<op_line> saved = {line, lines");
	for (unsigned i = 0; i < OPERATOR_WORK_POINTERS - !(node->integer & OPERATOR_PERIODIC); i++) {
		put(writer, ", (%s *)%s", type_name(types[i]),
		    parameter_pointer(&writer->parameters, WORK_SLOT, (ptrdiff_t)*work_bytes).text);
		*work_bytes += round_up(count * type_size(types[i]), WIDEST_ACCESS);
	}
	put(writer, "};\n");
}

/* An earlier fault stays, as on a CPU, since it may be what made the pivot zero. */
static void put_report(struct writer *writer)
{
	const struct step *step = writer->step;
	size_t stride[DIMS];
	put(writer, "op_fault *fault = (op_fault *)%s;\nif (failed && !fault->kind) {\n",
	    parameter_error_flag(&writer->parameters).text);
	for (unsigned d = 0; d < DIMS; d++) {
		stride[d] = d ? stride[d - 1] * step->shape[d - 1] : 1;
		put(writer, "fault->shape[%u] = %s;\n", d,
		    parameter_integer(&writer->parameters, "u64", ROLE_EXTENT + d, step->shape[d]).text);
		put(writer, "fault->origin[%u] = %s;\n", d,
		    parameter_integer(&writer->parameters, "u64", ROLE_ORIGIN + d, step->origin[d]).text);
	}
	put(writer, "fault->line = 0");
	for (unsigned d = 0; d < writer->space.rank; d++)
		if (d != line_axis(writer))
			put(writer, " + i%d_%u * %s", LINE_GROUP, d,
			    parameter_integer(&writer->parameters, "u64", ROLE_STRIDE + d,
					      stride[writer->space.step_axis[d]])
				    .text);
	put(writer, ";\nfault->axis = %u;\nfault->kind = %d;\n}\n", step_operator(step)->axis, FAULT_PIVOT);
}

void schedule_solve(struct writer *writer, size_t *work_bytes)
{
	const struct node *node = step_operator(writer->step);
	const enum starspec_type matrix = writer->step->nodes[node->operand[SOLVE_DIAGONAL]].type;
	const unsigned axis = line_axis(writer), rows = choose_rows(writer, matrix);
	const size_t lines = space_count(&writer->space, ~(1U << axis)), length = writer->space.extent[axis];
	writer->threads = WARP;
	writer->blocks = divide_up(lines, WARP);
	writer->point_count = 1;

	put(writer, "typedef op_sweep<%s, %s, %s> op_line;\n", type_name(matrix), type_name(node->type),
	    node->integer & OPERATOR_PERIODIC ? "true" : "false");
	put(writer, "const op_index lines = %s;\n", index_snippet(writer, ROLE_SCHEDULE, lines).text);
	put(writer, "const op_index end = %s;\n", index_snippet(writer, ROLE_SCHEDULE + 1, length).text);
	put(writer, "const op_index before = (op_index)blockIdx.x * OP_WARP;\n");
	put(writer, "const op_index line = op_clamp(before + threadIdx.x, lines - 1);\n");
	put(writer, "const op_index i%d_%u = 0;\nop_index number = line;\n", LINE_GROUP, axis);
	put_indices(writer, "number", ~(1U << axis), LINE_GROUP);
	put_steady_nodes(writer, axis);
	const size_t buffer_bytes = put_fetch(writer, rows);
	put_equation(writer);
	put_checkpoints(writer, matrix, (length - 1) / rows * lines, work_bytes);
	put(writer,
	    "const bool failed = op_solve<op_line, %u, %zu>(end, op_clamp(lines - before, (op_index)OP_WARP), saved, "
	    "fetch, equation, lines%u);\n",
	    rows, buffer_bytes, writer->space.stream_count - 1);
	put_report(writer);
}
