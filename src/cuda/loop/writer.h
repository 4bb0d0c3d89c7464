/*
 * Writes the kernel of a loop. A schedule shares the space out among threads, and the body evaluates the nodes at
 * the few points that it gives each thread. A point past the edge is moved onto a real one, so that no load needs a
 * test, and is marked as not live, so that it stores nothing.
 *
 * The source's types: op_index numbers elements, and op_offset, which is signed, bytes.
 */
#ifndef STARSPEC_CUDA_LOOP_WRITER_H
#define STARSPEC_CUDA_LOOP_WRITER_H

#include "cuda/jit/parameters.h"
#include "cuda/loop/space.h"

enum { BLOCK_BITS = 8, BLOCK_THREADS = 1 << BLOCK_BITS, MAX_POINTS = 16, OPERATOR_WORK_POINTERS = 3 };

/* For point number k, the schedule declares live<k>, and i<group>_<d> for each axis d. Its index is that plus at[d]. */
struct point {
	unsigned group;
	int at[DIMS];
};

struct writer {
	const struct step *step;
	struct space space;
	struct parameters parameters;
	struct text code; /* the statements of the kernel */
	bool only_totals; /* the first of a scan's two kernels, which has no blocks if it is not needed */

	/* The schedule's choices. */
	size_t blocks;
	unsigned threads;
	unsigned min_blocks; /* that must fit on a multiprocessor, or 0 */
	unsigned width;	     /* each point is this many neighbours on axis 0 */
	unsigned run[DIMS];  /* a group's index on an axis is at least this far from the end; 0 means 1 */
	unsigned point_count;
	struct point points[MAX_POINTS];
	bool *preloaded; /* by stream: the schedule declares the load's values, not the body */
	bool *steady;	 /* by node: it was evaluated once, before the schedule's loop */
};

/* What an integer parameter is for. Those that belong to an axis or a node add its number. */
enum role {
	ROLE_EXTENT = 0,
	ROLE_STRIDE = DIMS,
	ROLE_ORIGIN = 2 * DIMS,
	ROLE_DIVISOR = 3 * DIMS,
	ROLE_MULTIPLIER = 4 * DIMS + 1,
	ROLE_SHIFT = 5 * DIMS + 2,
	ROLE_MAP = 6 * DIMS + 3, /* four an axis */
	ROLE_SCHEDULE = 11 * DIMS,
	ROLE_WALK = 13 * DIMS,
	ROLE_NODE = 16 * DIMS, /* two a node */
};

#define put(writer, ...) text_printf(&(writer)->code, __VA_ARGS__)

/* address.c */

/* An op_index parameter. */
struct snippet index_snippet(struct writer *writer, uint32_t role, size_t value);
/* Declares `remainder`, and divides the variable `number` in place. axis, or DIMS, names the divisor's role. */
void put_division(struct writer *writer, const char *number, unsigned axis, size_t divisor, const char *remainder);
/* Uses up the variable `number`, which counts points over some axes, to declare a group's indices on them. */
void put_indices(struct writer *writer, const char *number, unsigned axes, unsigned group);
/* Uses up the block's number to declare tile<d>: the index of its tile, of tile[d] elements, on each axis in order. */
void put_tiles(struct writer *writer, const size_t tile[DIMS], const unsigned order[DIMS]);
/* The stream's char pointer at a point. */
void put_address(struct writer *writer, const struct stream *stream, const struct point *point);
/* " && ..." for each gap that a point must be outside of. */
void put_reaches(struct writer *writer, const struct stream *stream, const struct point *point);

/* body.c */

struct snippet value_name(const struct writer *writer, const struct node *node, unsigned point, unsigned lane);
/* The most elements that a thread should take: a long expression hides latency itself, and is slow to compile. */
size_t element_budget(const struct writer *writer);
/* How many points, up to most, give a thread that many bytes in flight. */
unsigned points_for_bytes(const struct writer *writer, size_t bytes, unsigned most);
/* The expression of one element, which is 0 in a gap. */
void write_load(struct writer *writer, const struct stream *stream, const struct point *point);
/* Stores the values <prefix>0 and so on, for `width` lanes, where the condition holds. */
void write_store(struct writer *writer, const struct stream *stream, const struct point *point, const char *condition,
		 const char *prefix, unsigned width);
/* The nodes that do not change along an axis, at the indices of LINE_GROUP. put_body() then leaves them out. */
void put_steady_nodes(struct writer *writer, unsigned axis);
/* Every node at every point, except for reductions over some axis, which are the schedule's. */
void put_body(struct writer *writer);

/* line.c */

/* The group whose indices name a thread's line. */
enum { LINE_GROUP = MAX_POINTS };

/* The space's axis along which a scan or a solve runs. */
unsigned line_axis(const struct writer *writer);
const struct stream *result_stream(const struct writer *writer);
struct snippet operator_operand(const struct writer *writer, unsigned operand, unsigned point, unsigned lane);
/* Declares point k of the thread's line along an axis, at an index that is kept below the variable `end`. */
void put_line_point(struct writer *writer, unsigned k, unsigned axis, const char *index);
/* Every node at points of the thread's line: from the variable `first` on, `spacing` apart, and live below `end`. */
void put_line_body(struct writer *writer, unsigned spacing);

/* walk.c */

struct walk {
	unsigned axis;
	size_t span; /* the length of a step */
	size_t threads;
};

/* The writer has its width and its number of points already. */
struct walk choose_walk(const struct writer *writer, size_t most_steps);
/* Declares `last`, `span` and `end`, and where thread number `walker` starts, as LINE_GROUP with its steady nodes. */
void put_walk_start(struct writer *writer, const struct walk *walk);
/* Starts likewise, opens the loop, and evaluates the nodes in it. All threads go round equally often. */
void put_walk(struct writer *writer, const struct walk *walk);

/* The schedules. Those that return false do not suit the loop, and have written nothing. */

void schedule_flat(struct writer *writer);
bool schedule_random(struct writer *writer);
/* An operator takes its work area from *work_bytes on, which grows. */
void schedule_scan(struct writer *writer, size_t *work_bytes);
void schedule_scatter(struct writer *writer, size_t *work_bytes);
void schedule_solve(struct writer *writer, size_t *work_bytes);
bool schedule_transpose(struct writer *writer);
bool schedule_stencil(struct writer *writer);
/*
 * With work_bytes, long reductions may be split: partial results then go to the work area from *work_bytes on, which
 * grows, and finish, which starts zeroed, becomes the loop that combines them.
 */
int schedule_reduction(struct writer *writer, size_t *work_bytes, struct step *finish);

#endif
