/* One unit of work for a back end. */
#ifndef STARSPEC_PROGRAM_STEP_H
#define STARSPEC_PROGRAM_STEP_H

#include "base/text.h"
#include "program/access.h"
#include "program/node.h"

/* Every back end runs a pass within these limits. */
enum { PASS_MAX_ACCESSES = 256, PASS_MAX_SCALARS = 128, PASS_MAX_NODES = 16384, STEP_NAME_SIZE = 48 };

enum step_kind {
	/*
	 * Evaluates the nodes at each index of shape. Loads see memory as it was before the pass. An access is read or
	 * written, never both; a written one is the same as (access_same), or disjoint from, each access that is read,
	 * and disjoint from the other written ones. A reduction's result overlaps nothing else in the pass.
	 */
	STEP_PASS,
	/*
	 * accesses[FFT_OUT] = scale * DFT(accesses[FFT_IN]), with no maps; shape is the logical (real) one. The sides
	 * are disjoint, or the same, or for a real transform share each line as FFTW's padded layout does. The input
	 * may be overwritten only where its mode has ACCESS_WRITE. A real inverse ignores what is not Hermitian.
	 */
	STEP_FFT,
	/*
	 * Runs its parts, passes and one-axis transforms, in order on each line along axis. The parts agree in shape
	 * off that axis; on it the transforms share one logical length n = shape[axis], and passes have n or n/2+1.
	 * No part reduces or gathers. Values go from part to part only through SLOT_LINE slots, each written by one
	 * part and accessed whole, with no map. Memory that a part writes is never read by a later part, and is read
	 * by the same or an earlier part only on the same line. The step has no accesses of its own.
	 */
	STEP_LINES,
	/* Copies between accesses[0], packed, and the others: packed pieces of equal size that it holds end to end. */
	STEP_STACK,
	/* The application's own function, with one tile for each access. */
	STEP_CALL,
};

enum { FFT_IN, FFT_OUT };

struct transform {
	unsigned axes;
	unsigned halved; /* the bit of the halved axis; 0 for a complex transform */
	enum starspec_direction direction;
	unsigned spoils_input; /* the caller has no more use for the input: for tiling, which saves memory by it */
	double scale;
};

struct call {
	starspec_tile_function cpu, cuda;
	size_t whole_axes, argument_size;
};

/* Starts zeroed, and owns its lists, which come from grow(). No shape is empty. */
struct step {
	enum step_kind kind;
	unsigned reduced; /* pass: the axes that its reductions run over */
	unsigned axis;	  /* lines */
	unsigned access_count, node_count, part_count;
	size_t shape[DIMS];
	size_t origin[DIMS]; /* pass, call: the first index, where the step is a piece of a larger one */
	struct transform transform;
	struct call call;
	char name[STEP_NAME_SIZE]; /* a C identifier for profilers, or empty; zero-filled */

	struct access *accesses;
	struct node *nodes;
	struct step *parts;
	void *argument; /* call */
};

/* Both give the item's number through index, which may be NULL. A pass reuses an equal access or value node. */
int step_add_access(struct step *step, const struct access *access, uint32_t *index);
int step_add_node(struct step *step, const struct node *node, uint32_t *index);
/* Moves part into step, leaving it zeroed. */
int step_add_part(struct step *step, struct step *part);
/* On failure, copy is left zeroed. */
int step_copy(struct step *copy, const struct step *step);
void step_free(struct step *step);

/* Visits a step's accesses, or those of its parts in order: `for (i = 0; (a = step_access(step, i)); i++)`. */
struct access *step_access(const struct step *step, unsigned index);
bool step_has_op(const struct step *step, enum node_op op);
/* Whether running the two in another order could change a result. */
bool steps_conflict(const struct step *a, const struct step *b);
/* Whether the step writes every element of the view of one of its written accesses. */
bool step_fills(const struct step *step, const struct access *access);
/* Keeps count indices from start on an axis that the step does not transform. Reductions become partial. */
void step_narrow(struct step *step, unsigned axis, size_t start, size_t count);
/* Makes any text, or NULL, the step's name. */
void step_set_name(struct step *step, const char *name);
/* Appends bytes that are equal only for equal steps. */
void step_serialize(const struct step *step, struct text *key);

#endif
