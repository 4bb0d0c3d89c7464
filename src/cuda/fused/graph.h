/* A STEP_FUSED as one graph of values, with its line slots resolved. */
#ifndef STARSPEC_CUDA_FUSED_GRAPH_H
#define STARSPEC_CUDA_FUSED_GRAPH_H

#include "cuda/fused/form.h"
#include "ir/sequence.h"

/* Sets of accesses and of transforms are bit masks. The limits also bound the time to compile a kernel. */
enum { LINES_MAX_VALUES = 512, LINES_MAX_ACCESSES = 64, LINES_MAX_TRANSFORMS = 24 };

/* A view of memory, as a part of one extent on the axis uses it. */
struct line_access {
	const struct access *access;
	unsigned extent;
	bool written;
	uint64_t clobbers; /* written: the read accesses that it overlaps */
	uint64_t crosses;  /* those of them that meet its elements at another index */
};

struct line_value {
	struct node node; /* operands number the graph's values, and the item of a load or store its accesses */
	const struct transform *transform; /* if set, the value is this transform of its one operand */
	size_t origin;			   /* of an index */
	unsigned extent;
	uint32_t transforms; /* that it depends on, itself included */
	uint64_t reads;	     /* the accesses that it depends on */
};

/* It points into the step. */
struct line_graph {
	const struct step *step;
	unsigned length;	 /* along the step's axis */
	unsigned outer, rows;	 /* a plane's other axis, and its extent; for a line, DIMS and 1 */
	enum starspec_type type; /* the transforms' complex type */
	struct line_core core;
	unsigned value_count, access_count, transform_count, scalar_count;
	struct line_value values[LINES_MAX_VALUES];
	struct line_access accesses[LINES_MAX_ACCESSES];
};

/* NULL, or why the step is refused. */
const char *line_graph_build(struct line_graph *graph, const struct step *step, const struct slot *slots);

static inline bool line_graph_is_r2r(const struct line_graph *graph)
{
	return form_traits[graph->core.form].is_r2r;
}

static inline bool line_graph_is_plane(const struct line_graph *graph)
{
	return graph->outer < DIMS;
}

/* Whether the index on an axis changes within one line or plane. */
static inline bool line_graph_spans(const struct line_graph *graph, unsigned axis)
{
	return axis == graph->step->axis || axis == graph->outer;
}

static inline bool line_value_stores(const struct line_value *value)
{
	return value->node.op == NODE_STORE;
}

static inline uint64_t bit_of(unsigned number)
{
	return (uint64_t)1 << number;
}

#endif
