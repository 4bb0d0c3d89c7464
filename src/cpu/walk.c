/* Takes a routine through the blocks of a pass. No block crosses the edge of a map's segment. */
#include "cpu/cursor.h"

#include "base/machine.h"
#include "base/memory.h"
#include "cpu/prefetch.h"
#include "program/build.h"

enum { MAX_LOOKAHEAD = 4096 };

/* Places the streams at an index of a loop with no map. */
static void move_streams(const struct cursor *cursor, unsigned level, size_t start)
{
	const unsigned loop = cursor->nest.walk[level];
	for (struct stream *stream = cursor->streams, *end = stream + cursor->routine->stream_count; stream < end;
	     stream++) {
		ptrdiff_t outer = stream->position[level + 1];
		stream->position[level] =
			outer == POSITION_NONE ? outer : outer + (ptrdiff_t)start * stream->stride[loop];
	}
}

/* The same for a loop with maps. Returns the index before which they all stay in their segments, or end if sooner. */
static size_t move_mapped_streams(const struct cursor *cursor, unsigned level, size_t start, size_t end)
{
	const unsigned loop = cursor->nest.walk[level], axis = lowest_axis(cursor->nest.loops[loop].axes);
	for (unsigned s = 0; s < cursor->routine->stream_count; s++) {
		struct stream *stream = &cursor->streams[s];
		const struct axis_map *map = &stream->map[axis];
		ptrdiff_t outer = stream->position[level + 1];
		ptrdiff_t index = (ptrdiff_t)start + (start < map->low ? map->low_shift : map->high_shift);
		bool absent = outer == POSITION_NONE || (start >= map->low && start < map->high);
		stream->position[level] = absent ? POSITION_NONE : outer + index * stream->stride[loop];
		if (start < map->high)
			end = min_size(end, start < map->low ? map->low : map->high);
	}
	return end;
}

/* Moves one loop to start, and returns where its block ends. */
static size_t move_loop(struct cursor *cursor, unsigned level, size_t start)
{
	const unsigned index = cursor->nest.walk[level];
	const struct loop *loop = &cursor->nest.loops[index];
	size_t end = min_size(start + loop->block, loop->extent);
	if (loop->mapped)
		end = move_mapped_streams(cursor, level, start, end);
	else
		move_streams(cursor, level, start);
	if (cursor->start[index] != start)
		cursor->changes |= loop->axes;
	if (cursor->block.shape[index] != end - start)
		cursor->changes |= CHANGE_SHAPE;
	cursor->start[index] = start;
	cursor->block.shape[index] = end - start;
	return end;
}

/* Runs the innermost `levels` loops in full. */
static void walk(struct cursor *cursor, unsigned levels)
{
	if (levels) {
		const size_t extent = cursor->nest.loops[cursor->nest.walk[levels - 1]].extent;
		for (size_t start = 0; start < extent;) {
			start = move_loop(cursor, levels - 1, start);
			walk(cursor, levels - 1);
		}
	} else {
		cursor_run_block(cursor);
	}
	if (cursor->routine->reduces && levels == cursor->nest.reduced_walk_count)
		cursor_finish_reductions(cursor);
}

static void open_streams(struct cursor *cursor)
{
	const struct routine *routine = cursor->routine;
	const struct step *pass = cursor->pass;
	for (unsigned s = 0; s < routine->stream_count; s++) {
		const struct node *node = &pass->nodes[routine->stream_nodes[s]];
		stream_describe(&cursor->streams[s], pass, node);
		if (node_has_access(node->op))
			cursor->streams[s].base = cursor->frame->base[pass->accesses[node->item].slot];
	}
	nest_plan(&cursor->nest, pass, routine->limits, cursor->streams, routine->stream_count);
	for (unsigned s = 0; s < routine->stream_count; s++)
		cursor->streams[s].position[cursor->nest.walk_count] = cursor->streams[s].position[DIMS];
}

/* Prefetching what is in the cache already only takes time. Otherwise the streams share a part of the first cache. */
static ptrdiff_t choose_lookahead(const struct step *pass)
{
	size_t largest = 0;
	for (unsigned i = 0; i < pass->access_count; i++)
		largest = max_size(largest, access_bytes(&pass->accesses[i]));
	if (largest <= machine.l2_bytes)
		return 0;
	size_t share = machine.l1_bytes / 4 / pass->access_count;
	return (ptrdiff_t)min_size(round_up(share, CACHE_LINE), MAX_LOOKAHEAD);
}

void routine_run(const struct routine *routine, const struct step *pass, const struct frame *frame)
{
	routine_run_part(routine, pass, pass, frame);
}

void routine_run_part(const struct routine *routine, const struct step *pass, const struct step *whole,
		      const struct frame *frame)
{
	if (!routine->stream_count || frame->plan_only)
		return;
	struct stream *streams = (void *)((char *)frame->work + routine->buffer_bytes);
	struct cursor cursor = {.routine = routine,
				.pass = pass,
				.frame = frame,
				.streams = streams,
				.values = (void *)(streams + routine->stream_count),
				.changes = CHANGE_ANY};
	open_streams(&cursor);
	cursor.lookahead = choose_lookahead(whole);
	cursor.block = nest_block(&cursor.nest);
	walk(&cursor, cursor.nest.walk_count);
}
