/*
 * Threads that take points in the order of memory, and then walk in long steps along one outer axis. A thread thus
 * works out its other indices, and the nodes that depend on nothing else, only once.
 */
#include "cuda/loop/writer.h"

#include "base/memory.h"

enum { WARP = 32, LONG_AXIS = 16, ENOUGH_THREADS = 1 << 18 };

/* The outermost long axis, or failing that the longest. */
static unsigned choose_axis(const struct space *space)
{
	unsigned axis = 0;
	for (unsigned d = 1; d < space->rank; d++)
		if (space->extent[d] >= min_size(LONG_AXIS, space->extent[axis]))
			axis = d;
	return axis;
}

struct walk choose_walk(const struct writer *writer, size_t most_steps)
{
	const struct space *space = &writer->space;
	struct walk walk = {.axis = choose_axis(space)};
	const size_t points = space_count(space, ALL_AXES) / writer->width, extent = space->extent[walk.axis];
	const size_t rounds = max_size(1, min_size(most_steps, points / ENOUGH_THREADS) / writer->point_count);
	walk.span = divide_up(extent, rounds * writer->point_count);
	if (!walk.axis)
		walk.span = min_size(round_up(walk.span, (size_t)WARP * writer->width), extent);
	walk.threads = space_count(space, ~(1U << walk.axis)) * walk.span / writer->width;
	return walk;
}

void put_walk_start(struct writer *writer, const struct walk *walk)
{
	struct space *space = &writer->space;
	const unsigned axis = walk->axis;
	const size_t extent = space->extent[axis];
	put(writer, "const op_index last = %s;\n", index_snippet(writer, ROLE_WALK, walk->threads - 1).text);
	put(writer, "const op_index span = %s;\n", index_snippet(writer, ROLE_WALK + 1, walk->span).text);
	put(writer, "const op_index end = %s;\n", index_snippet(writer, ROLE_WALK + 2, extent).text);
	put(writer, "op_index number = op_clamp(walker, last);\n");
	/* The threads are numbered over the first span alone. */
	space->extent[axis] = walk->span;
	put_indices(writer, "number", ALL_AXES, LINE_GROUP);
	space->extent[axis] = extent;
	put_steady_nodes(writer, axis);
}

void put_walk(struct writer *writer, const struct walk *walk)
{
	const unsigned axis = walk->axis;
	put_walk_start(writer, walk);
	put(writer, "for (op_index passed = 0; passed < end; passed += %u * span) {\n", writer->point_count);
	for (unsigned k = 0; k < writer->point_count; k++) {
		put(writer, "const op_index place%u = i%d_%u + passed + %u * span;\n", k, LINE_GROUP, axis, k);
		put(writer, "const bool live%u = walker <= last && place%u < end;\n", k, k);
		put_line_point(writer, k, axis, snippet_of("place%u", k).text);
	}
	put_body(writer);
}
