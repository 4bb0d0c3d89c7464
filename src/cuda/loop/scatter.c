/* The schedule of a scatter: a walk, with atomic sums. A small histogram is summed in shared memory first. */
#include "cuda/loop/writer.h"

#include "base/memory.h"

enum {
	WARP = 32,
	BYTES_IN_FLIGHT = 32,
	MOST_POINTS = 4,
	SHARED_BYTES = 16 << 10,
	COPIED_BYTES = 32 << 10,
	LEAST_COPIES = 8,
	SHARING_THREADS = 512,
	SHARING_STEPS = 32,
	MAX_SHARING_BLOCKS = 4096,
	VALUES_PER_BIN = 8
};

/* How many copies of the bins a block keeps, if any. Neighbours in a warp use different ones, and so do not collide. */
static unsigned count_copies(const struct node *node, const struct access *result, size_t values)
{
	const size_t places = result->layout.shape[node->axis], bytes = access_bytes(result);
	if (!(node->integer & OPERATOR_ADDS) || shape_count(result->layout.shape) != places || bytes > SHARED_BYTES ||
	    values < VALUES_PER_BIN * places)
		return 0;
	unsigned copies = WARP;
	while (copies * bytes > COPIED_BYTES)
		copies /= 2;
	return copies < LEAST_COPIES ? 1 : copies;
}

static void put_shared_bins(struct writer *writer, enum starspec_type type, unsigned copies)
{
	put(writer, "__shared__ %s bins[%zu];\n", type_name(type),
	    (copies > 1 ? COPIED_BYTES : SHARED_BYTES) / type_size(type));
	put(writer, "for (u32 k = threadIdx.x; k < (u32)places * %u; k += %u) bins[k] = {};\n__syncthreads();\n",
	    copies, writer->threads);
}

static void put_placing(struct writer *writer, const struct node *node, unsigned copies, size_t alignment, unsigned k)
{
	const struct snippet value = operator_operand(writer, 0, k, 0), index = operator_operand(writer, 1, k, 0);
	put(writer, "missed |= live%u && (u64)%s >= places;\n", k, index.text);
	put(writer, "const bool lands%u = live%u && (u64)%s < places;\n", k, k, index.text);
	if (copies) {
		put(writer, "op_deposit_in_block<%u>(bins, lands%u, (u32)%s, %s);\n", copies, k, index.text,
		    value.text);
		return;
	}
	if (node->integer & OPERATOR_ADDS)
		put(writer, "if (lands%u) op_deposit(", k);
	else
		put(writer, "if (lands%u) op_store<%s, %zu>(", k, type_name(node->type), alignment);
	put_address(writer, result_stream(writer), &writer->points[k]);
	put(writer, " + %s * pitch, %s);\n", index.text, value.text);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the schedules have one signature
void schedule_scatter(struct writer *writer, size_t *work_bytes)
{
	(void)work_bytes;
	const struct node *node = step_operator(writer->step);
	const struct access *result = &writer->step->accesses[node->item];
	const size_t count = space_count(&writer->space, ALL_AXES), places = result->layout.shape[node->axis];
	const ptrdiff_t pitch = result->layout.stride[node->axis];
	const unsigned copies = count_copies(node, result, count);
	writer->threads = copies ? SHARING_THREADS : BLOCK_THREADS;
	writer->point_count = points_for_bytes(writer, BYTES_IN_FLIGHT, MOST_POINTS);
	const struct walk walk = choose_walk(writer, copies ? SHARING_STEPS : 1);
	writer->blocks = divide_up(walk.threads, writer->threads);
	if (copies)
		writer->blocks =
			min_size(min_size(writer->blocks, MAX_SHARING_BLOCKS), count / (VALUES_PER_BIN * places));

	put(writer, "const u64 places = %s;\n",
	    parameter_integer(&writer->parameters, "u64", ROLE_SCHEDULE + 1, places).text);
	put(writer, "const i64 pitch = %s;\n",
	    parameter_integer(&writer->parameters, "i64", ROLE_SCHEDULE + 2, (uint64_t)pitch).text);
	if (copies)
		put_shared_bins(writer, node->type, copies);
	put(writer, "u32 missed = 0;\n");
	put(writer, "for (u64 at = (u64)blockIdx.x * %u; at < %s; at += (u64)gridDim.x * %u) {\n", writer->threads,
	    index_snippet(writer, ROLE_SCHEDULE, walk.threads).text, writer->threads);
	put(writer, "const op_index walker = at + threadIdx.x;\n");
	put_walk(writer, &walk);
	for (unsigned k = 0; k < writer->point_count; k++)
		put_placing(writer, node, copies,
			    stream_alignment(result_stream(writer), 0, type_size(node->type) | (size_t)pitch), k);
	put(writer, "}\n}\nif (missed) *%s = %d;\n", parameter_error_flag(&writer->parameters).text, FAULT_SCATTER);
	if (copies)
		put(writer, "op_deposit_bins<%u>(%s, pitch, bins, (u32)places);\n", copies,
		    parameter_pointer(&writer->parameters, result->slot, result->layout.offset).text);
}
