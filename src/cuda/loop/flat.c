/* The schedule of a loop that streams: threads take the points in the order of memory. */
#include "cuda/loop/writer.h"

#include "base/memory.h"

enum { BYTES_IN_FLIGHT = 32, MOST_POINTS = 4 };

static void put_flat_points(struct writer *writer)
{
	for (unsigned k = 0; k < writer->point_count; k++) {
		writer->points[k].group = k;
		put(writer, "const bool live%u = first + %u <= last;\n", k, k * writer->threads);
		put(writer, "op_index number%u = op_clamp(first + %u, last);\n", k, k * writer->threads);
		put_indices(writer, snippet_of("number%u", k).text, ALL_AXES, k);
	}
}

void schedule_flat(struct writer *writer)
{
	writer->width = space_width(&writer->space, element_budget(writer));
	writer->point_count = points_for_bytes(writer, BYTES_IN_FLIGHT, MOST_POINTS);
	size_t count = space_count(&writer->space, ALL_AXES) / writer->width;
	unsigned per_block = writer->point_count * writer->threads;
	writer->blocks = divide_up(count, per_block);

	put(writer, "const op_index last = %s;\n", index_snippet(writer, ROLE_SCHEDULE, count - 1).text);
	put(writer, "const op_index first = (op_index)blockIdx.x * %u + threadIdx.x;\n", per_block);
	put_flat_points(writer);
	put_body(writer);
}
