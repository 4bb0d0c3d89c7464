#include "cpu/nest.h"

#include "base/memory.h"
#include "program/build.h"

#include <string.h>

enum {
	LONG_ROW_BYTES = 512,		 /* from here on, a row by itself repays the work of starting a block */
	LONG_ADJOINING_ROW_BYTES = 4096, /* the same where rows can be taken together without copying them */
	BLOCK_MULTIPLE = 64,		 /* elements: whole vectors, and whole cache lines */
	TILE_SIDE = 128,
	TILE_ELEMENTS = TILE_SIDE * TILE_SIDE,
	STAGED_ELEMENTS = 4096,
};

struct planner {
	struct nest *nest;
	struct nest_limits limits;
	struct stream *streams;
	unsigned stream_count;
};

void stream_describe(struct stream *stream, const struct step *pass, const struct node *node)
{
	static const struct axis_map identity[DIMS];
	stream->written = node_writes(node->op);
	stream->loaded = node->op == NODE_LOAD;
	stream->piecewise = false;
	if (node->op == NODE_INDEX) {
		stream->map = identity;
		stream->element_size = 0;
		memset(stream->stride, 0, sizeof stream->stride);
		stream->stride[node->axis] = 1;
		stream->position[DIMS] = (ptrdiff_t)pass->origin[node->axis];
		return;
	}
	const struct access *access = &pass->accesses[node->item];
	stream->map = access->map;
	stream->element_size = type_size(access->type);
	memcpy(stream->stride, access->layout.stride, sizeof stream->stride);
	if (node->op == NODE_GATHER)
		stream->stride[node->axis] = 0;
	stream->position[DIMS] = access->layout.offset;
}

static size_t distance(const struct stream *stream, const struct loop *loop)
{
	return (size_t)labs(stream->stride[lowest_axis(loop->axes)]);
}

/* The stream whose order the loops follow: the one with the most elements, and a written one if there is a choice. */
static const struct stream *leading_stream(const struct planner *planner, const size_t shape[DIMS])
{
	const struct stream *leader = planner->streams;
	size_t most = 0;
	for (unsigned s = 0; s < planner->stream_count; s++) {
		const struct stream *stream = &planner->streams[s];
		size_t count = stream->element_size != 0;
		for (unsigned d = 0; d < DIMS; d++)
			count *= stream->stride[d] ? shape[d] : 1;
		if (count > most || (count == most && stream->written && !leader->written)) {
			leader = stream;
			most = count;
		}
	}
	return leader;
}

static void list_loops(const struct planner *planner, const struct step *pass)
{
	struct nest *nest = planner->nest;
	const struct stream *leader = leading_stream(planner, pass->shape);
	unsigned mapped = 0;
	for (unsigned i = 0; i < pass->access_count; i++)
		mapped |= access_mapped_axes(&pass->accesses[i]);
	nest->loop_count = 0;
	for (unsigned d = 0; d < DIMS; d++) {
		struct loop loop = {pass->shape[d], 1, 1U << d, has_axis(mapped, d), has_axis(pass->reduced, d)};
		if (loop.extent == 1 && !loop.mapped)
			continue;
		/* Less one, a distance of 0 wraps round and so comes last. */
		unsigned place = nest->loop_count++;
		for (; place && distance(leader, &nest->loops[place - 1]) - 1 > distance(leader, &loop) - 1; place--)
			nest->loops[place] = nest->loops[place - 1];
		nest->loops[place] = loop;
	}
}

static bool is_pinned(const struct planner *planner, const struct loop *loop)
{
	return loop->axes & planner->limits.pinned;
}

static bool continues(const struct planner *planner, const struct loop *inner, const struct loop *outer)
{
	if (inner->mapped || outer->mapped || inner->reduced != outer->reduced ||
	    is_pinned(planner, inner) != is_pinned(planner, outer))
		return false;
	for (unsigned s = 0; s < planner->stream_count; s++) {
		const ptrdiff_t *stride = planner->streams[s].stride;
		if (stride[lowest_axis(outer->axes)] != stride[lowest_axis(inner->axes)] * (ptrdiff_t)inner->extent)
			return false;
	}
	return true;
}

/* Every axis of a merged loop takes the stride of the innermost, so that any of them can stand for it. */
static void merge_loops(const struct planner *planner)
{
	struct nest *nest = planner->nest;
	unsigned count = 0;
	for (unsigned i = 0; i < nest->loop_count; i++) {
		const struct loop *outer = &nest->loops[i];
		if (!count || !continues(planner, &nest->loops[count - 1], outer)) {
			nest->loops[count++] = *outer;
			continue;
		}
		struct loop *inner = &nest->loops[count - 1];
		for (unsigned s = 0; s < planner->stream_count; s++) {
			ptrdiff_t *stride = planner->streams[s].stride;
			stride[lowest_axis(outer->axes)] = stride[lowest_axis(inner->axes)];
		}
		inner->extent *= outer->extent;
		inner->axes |= outer->axes;
	}
	nest->loop_count = count;
}

static void move_loop_inwards(struct nest *nest, unsigned from, unsigned to)
{
	struct loop moved = nest->loops[from];
	memmove(&nest->loops[to + 1], &nest->loops[to], (from - to) * sizeof moved);
	nest->loops[to] = moved;
}

/* The loop along which some stream is contiguous, or more nearly so than along the first. 0 if there is none. */
static unsigned crossing_loop(const struct planner *planner)
{
	const struct nest *nest = planner->nest;
	for (unsigned s = 0; s < planner->stream_count; s++) {
		const struct stream *stream = &planner->streams[s];
		unsigned closest = 0;
		for (unsigned i = 1; i < nest->loop_count; i++) {
			size_t step = distance(stream, &nest->loops[i]);
			if (step && step < distance(stream, &nest->loops[closest]) &&
			    !is_pinned(planner, &nest->loops[i]))
				closest = i;
		}
		if (closest)
			return closest;
	}
	return 0;
}

/* Gives a loop blocks of nearly equal size, and returns the room that is left for further loops. */
static size_t cut_loop(struct loop *loop, size_t room)
{
	if (loop->extent <= room) {
		loop->block = loop->extent;
	} else {
		size_t multiple = room >= BLOCK_MULTIPLE ? BLOCK_MULTIPLE : room >= 8 ? 8 : 1;
		size_t blocks = divide_up(loop->extent, room / multiple * multiple);
		loop->block = round_up(divide_up(loop->extent, blocks), multiple);
	}
	return room / loop->block;
}

static size_t widest_element(const struct planner *planner)
{
	size_t widest = 1;
	for (unsigned s = 0; s < planner->stream_count; s++)
		widest = max_size(widest, planner->streams[s].element_size);
	return widest;
}

/* Adds further loops to the block, for as long as there is room. */
static void extend_block(const struct planner *planner, size_t room)
{
	struct nest *nest = planner->nest;
	bool reduces = false;
	for (unsigned i = 0; i < nest->block_rank; i++)
		reduces |= nest->loops[i].reduced;
	for (unsigned i = nest->block_rank; i < nest->loop_count && room > 1; i++) {
		struct loop *loop = &nest->loops[i];
		if (is_pinned(planner, loop) ||
		    (loop->reduced && reduces && !nest->loops[nest->block_rank - 1].reduced))
			continue;
		reduces |= loop->reduced;
		room = cut_loop(loop, room);
		move_loop_inwards(nest, i, nest->block_rank++);
	}
}

/* A tile uses whole cache lines of the streams that run along either of its sides. */
static void choose_tile(const struct planner *planner, unsigned crossing)
{
	struct nest *nest = planner->nest;
	size_t room = min_size(planner->limits.capacity, TILE_ELEMENTS);
	size_t side = TILE_SIDE;
	while (side * side > room)
		side /= 2;
	move_loop_inwards(nest, crossing, 1);
	nest->block_rank = 2;
	cut_loop(&nest->loops[0], room / min_size(nest->loops[1].extent, side));
	extend_block(planner, cut_loop(&nest->loops[1], room / nest->loops[0].block));
}

static bool rows_mostly_adjoin(const struct planner *planner)
{
	const struct loop *loops = planner->nest->loops;
	int balance = 0;
	for (unsigned s = 0; planner->nest->loop_count > 1 && s < planner->stream_count; s++) {
		const struct stream *stream = &planner->streams[s];
		size_t across = distance(stream, &loops[1]);
		if (stream->element_size && across)
			balance += across == stream->element_size * loops[0].extent ? 1 : -1;
	}
	return balance > 0;
}

static bool has_long_rows(const struct planner *planner)
{
	size_t bytes = planner->nest->loops[0].extent * widest_element(planner);
	return bytes >= (rows_mostly_adjoin(planner) ? LONG_ADJOINING_ROW_BYTES : LONG_ROW_BYTES);
}

static void choose_block(const struct planner *planner)
{
	struct nest *nest = planner->nest;
	struct loop *first = nest->loops;
	bool has_row = nest->loop_count && !is_pinned(planner, first);
	unsigned crossing = has_row ? crossing_loop(planner) : 0;
	nest->block_rank = 0;
	if (crossing) {
		choose_tile(planner, crossing);
	} else if (has_row && has_long_rows(planner)) {
		cut_loop(first, planner->limits.capacity);
		nest->block_rank = 1;
	} else {
		extend_block(planner, min_size(planner->limits.capacity, STAGED_ELEMENTS));
	}
}

/* Cutting short rows at the edges of a map would leave no stream contiguous, so the mapped loads piece them together.
 */
static void keep_rows_whole(const struct planner *planner)
{
	struct loop *row = planner->nest->loops;
	if (!planner->limits.piecewise || planner->nest->block_rank < 2 || !row->mapped || row->extent == 1 ||
	    row->block < row->extent)
		return;
	const unsigned axis = lowest_axis(row->axes);
	for (unsigned s = 0; s < planner->stream_count; s++)
		if (!planner->streams[s].loaded && !map_is_identity(&planner->streams[s].map[axis]))
			return;
	for (unsigned s = 0; s < planner->stream_count; s++)
		planner->streams[s].piecewise = !map_is_identity(&planner->streams[s].map[axis]);
	row->mapped = false;
}

static void list_moving_loops(struct nest *nest, bool reduced)
{
	for (unsigned i = 0; i < nest->loop_count; i++) {
		const struct loop *loop = &nest->loops[i];
		if (loop->reduced == reduced && (loop->mapped || loop->block < loop->extent))
			nest->walk[nest->walk_count++] = i;
	}
}

static void renumber_strides(const struct nest *nest, struct stream *stream)
{
	ptrdiff_t by_loop[DIMS] = {0};
	for (unsigned i = 0; i < nest->loop_count; i++)
		by_loop[i] = stream->stride[lowest_axis(nest->loops[i].axes)];
	memcpy(stream->stride, by_loop, sizeof by_loop);
}

void nest_plan(struct nest *nest, const struct step *pass, struct nest_limits limits, struct stream *streams,
	       unsigned stream_count)
{
	const struct planner planner = {nest, limits, streams, stream_count};
	list_loops(&planner, pass);
	merge_loops(&planner);
	choose_block(&planner);
	keep_rows_whole(&planner);
	nest->walk_count = 0;
	list_moving_loops(nest, true);
	nest->reduced_walk_count = nest->walk_count;
	list_moving_loops(nest, false);
	for (unsigned s = 0; s < stream_count; s++)
		renumber_strides(nest, &streams[s]);
}

struct block nest_block(const struct nest *nest)
{
	struct block block = {.rank = (unsigned)max_size(nest->block_rank, 2)};
	for (unsigned d = 0; d < DIMS; d++)
		block.shape[d] = d < nest->block_rank ? nest->loops[d].block : 1;
	return block;
}
