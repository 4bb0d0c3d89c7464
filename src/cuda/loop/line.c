/* What the schedules that follow lines share. */
#include "cuda/loop/writer.h"

unsigned line_axis(const struct writer *writer)
{
	unsigned axis = 0;
	while (writer->space.step_axis[axis] != step_operator(writer->step)->axis)
		axis++;
	return axis;
}

const struct stream *result_stream(const struct writer *writer)
{
	return &writer->space.streams[writer->space.stream_count - 1];
}

struct snippet operator_operand(const struct writer *writer, unsigned operand, unsigned point, unsigned lane)
{
	return value_name(writer, &writer->step->nodes[step_operator(writer->step)->operand[operand]], point, lane);
}

void put_line_point(struct writer *writer, unsigned k, unsigned axis, const char *index)
{
	writer->points[k].group = k;
	for (unsigned d = 0; d < writer->space.rank; d++)
		if (d == axis)
			put(writer, "const op_index i%u_%u = op_clamp(%s, end - %u);\n", k, d, index,
			    axis ? 1 : writer->width);
		else
			put(writer, "const op_index i%u_%u = i%d_%u;\n", k, d, LINE_GROUP, d);
}

void put_line_body(struct writer *writer, unsigned spacing)
{
	for (unsigned k = 0; k < writer->point_count; k++) {
		const struct snippet index = snippet_of("first + %u", k * spacing);
		put(writer, "const bool live%u = %s < end;\n", k, index.text);
		put_line_point(writer, k, line_axis(writer), index.text);
	}
	put_body(writer);
}
