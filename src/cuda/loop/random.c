/*
 * The schedule of a loop that draws random numbers: a walk. A flat schedule would spend more on the keys and the
 * positions than on the generator.
 */
#include "cuda/loop/writer.h"

#include "base/memory.h"

/* Memory bounds a loop that also reads, and there short walks are quicker. */
enum { STEPS = 32, READING_STEPS = 8 };

bool schedule_random(struct writer *writer)
{
	if (!step_has_op(writer->step, NODE_UNIFORM))
		return false;
	writer->width = space_width(&writer->space, max_size(2, element_budget(writer)));
	writer->point_count = 1;
	const struct walk walk = choose_walk(writer, step_has_op(writer->step, NODE_LOAD) ? READING_STEPS : STEPS);
	writer->blocks = divide_up(walk.threads, writer->threads);
	put(writer, "const op_index walker = (op_index)blockIdx.x * %u + threadIdx.x;\n", writer->threads);
	put_walk_start(writer, &walk);
	/* An index that is wide and never clamped lets the compiler step the position instead of multiplying it out. */
	put(writer, "if (walker > last) return;\nconst bool live0 = true;\n");
	put(writer, "for (i64 i0_%u = i%d_%u; i0_%u < end; i0_%u += span) {\n", walk.axis, LINE_GROUP, walk.axis,
	    walk.axis, walk.axis);
	writer->points[0].group = 0;
	for (unsigned d = 0; d < writer->space.rank; d++)
		if (d != walk.axis)
			put(writer, "const op_index i0_%u = i%d_%u;\n", d, LINE_GROUP, d);
	put_body(writer);
	put(writer, "}\n");
	return true;
}
