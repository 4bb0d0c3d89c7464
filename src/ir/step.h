/* One unit of work for a back end. */
#ifndef STARSPEC_IR_STEP_H
#define STARSPEC_IR_STEP_H

#include "base/text.h"
#include "ir/access.h"
#include "ir/node.h"
#include "ir/transform.h"

/* Every back end runs a loop within these limits. */
enum { LOOP_MAX_ACCESSES = 256, LOOP_MAX_SCALARS = 128, LOOP_MAX_NODES = 16384, STEP_NAME_SIZE = 48 };

enum step_kind {
#define STEP_KIND(name, ...) STEP_##name,
#include "ir/step_kinds.def"
#undef STEP_KIND
};

static const struct step_traits {
	const char *name;
	bool is_kernel;	 /* it runs our own code, and not a library's or the application's */
	bool fuses;	 /* it can be a part of a STEP_FUSED */
	bool has_nodes;	 /* nodes say how its accesses are used; without, each is used whole */
	bool is_pure;	 /* it may be dropped if nothing reads its results */
	bool sees_tiles; /* its origin and its accesses' ndim reach the application */
} step_traits[] = {
#define STEP_KIND(kind, text, ...) {.name = (text), __VA_ARGS__},
#include "ir/step_kinds.def"
#undef STEP_KIND
};

enum { STEP_KIND_COUNT = sizeof step_traits / sizeof *step_traits };

/* What the application wrote that led to a step. It serves explanations, and is no part of a step's identity. */
struct provenance {
	uint32_t operation;    /* of a chain, from 1; 0 where there is none */
	uint32_t start, end;   /* the statements' bytes in an assignment's text */
	uint32_t is_explained; /* it is a detail of a rewrite that has a note of its own */
};

struct call {
	starspec_tile_function cpu, cuda;
	size_t whole_axes, argument_size;
};

/* Starts zeroed, and owns its lists, which come from grow(). No shape is empty. */
struct step {
	enum step_kind kind;
	unsigned reduced;      /* the axes that its reductions, or its scatter, run over */
	unsigned axis;	       /* fused: that of its lines, or the lower one of its planes */
	unsigned joins_reader; /* loop: it is better fused with the step that reads its result than with its producer */
	unsigned unused;       /* a step is compared as bytes, so it has no padding */
	unsigned access_count, node_count, part_count;
	size_t shape[DIMS];
	size_t origin[DIMS]; /* the first index, where the step is a piece of a larger one: see step_has_origin() */
	struct transform transform;
	struct call call;
	char name[STEP_NAME_SIZE]; /* a C identifier for profilers, or empty; zero-filled */

	struct provenance provenance;
	struct access *accesses;
	struct node *nodes;
	struct step *parts;
	void *argument; /* call */
};

/* Both give the item's number through index, which may be NULL. A loop reuses an equal access or value node. */
int step_add_access(struct step *step, const struct access *access, uint32_t *index);
int step_add_node(struct step *step, const struct node *node, uint32_t *index);
/* Adds a node and its access, in the mode that the node needs. */
int step_add_access_node(struct step *step, struct node node, const struct access *access, uint32_t *index);
/* Moves part into step, leaving it zeroed. */
int step_add_part(struct step *step, struct step *part);
/* On failure, copy is left zeroed. */
int step_copy(struct step *copy, const struct step *step);
void step_free(struct step *step);

static inline struct bound_transform step_bound_transform(const struct step *step)
{
	return (struct bound_transform){{step->accesses[SIDE_IN], step->accesses[SIDE_OUT]}, step->transform};
}

/* What step_free() leaves, or a loop whose nodes have all been dropped. */
static inline bool step_is_empty(const struct step *step)
{
	return step_traits[step->kind].has_nodes && !step->node_count;
}

/* Of a STEP_OPERATOR. */
static inline const struct node *step_operator(const struct step *step)
{
	return &step->nodes[step->node_count - 1];
}

/* The axes along which a STEP_OPERATOR's result depends on other indices. */
static inline unsigned operator_axes(const struct step *step)
{
	return step_operator(step)->op == NODE_SCATTER ? step->reduced : 1U << step_operator(step)->axis;
}

/* Whether a step is a scatter that only sums, in its totals' type, so that it can be made of partial results. */
static inline bool step_is_histogram(const struct step *step)
{
	const struct node *node = step_operator(step);
	return node->op == NODE_SCATTER && node->integer == OPERATOR_ADDS && !type_is_single(node->type);
}

/* How a node uses its access. */
static inline enum access_mode node_mode(const struct node *node)
{
	if (node->op == NODE_SCATTER && (node->integer & OPERATOR_KEEPS))
		return ACCESS_READ_WRITE;
	return node_writes(node->op) ? ACCESS_WRITE : ACCESS_READ;
}

static inline bool step_is_real_inverse(const struct step *step)
{
	return step->kind == STEP_TRANSFORM && step->transform.kind == TRANSFORM_REAL_INVERSE;
}

/* Visits a step's accesses, or those of its parts in order: `for (i = 0; (a = step_access(step, i)); i++)`. */
struct access *step_access(const struct step *step, unsigned index);
bool step_has_op(const struct step *step, enum node_op op);
bool step_may_fault(const struct step *step);
/* Whether its place in a larger step shows: in an index, in a zero pivot's message, or to the application. */
bool step_has_origin(const struct step *step);
/* Whether running the two in another order could change a result. */
bool steps_conflict(const struct step *a, const struct step *b);
/* Whether the step writes every element of the view of one of its written accesses. */
bool step_fills(const struct step *step, const struct access *access);
/* The higher axis of a STEP_FUSED that works on planes; DIMS if it works on lines. */
unsigned step_outer_axis(const struct step *step);
/* The axes along which its indices may not be independent. All, for a reduction or a gather. */
unsigned step_coupled_axes(const struct step *step);
/* Keeps count indices from start on an axis that the step does not transform. Reductions become partial. */
void step_narrow(struct step *step, unsigned axis, size_t start, size_t count);
/* Makes any text, or NULL, the step's name. */
void step_set_name(struct step *step, const char *name);
/* Gives a step the name and the provenance of the one that it was made from. */
void step_inherit(struct step *step, const struct step *from);
/* Appends bytes that are equal only for equal steps. */
void step_serialize(const struct step *step, struct text *key);

#endif
