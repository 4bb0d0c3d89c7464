/* The typed operations that a pass applies at each index. */
#ifndef STARSPEC_PROGRAM_NODE_H
#define STARSPEC_PROGRAM_NODE_H

#include "base/type.h"

/*
 * Nothing converts by itself: operands have the node's own type, except as said here. "Real" includes integers.
 * Integers wrap round. A truth value is an I32 that is 0 or 1. Each node rounds its own result, and so do the products
 * inside a complex product or NODE_ABS2: a back end never contracts, so a value is the same wherever it is computed.
 */
enum node_op {
	/* No operands. */
	NODE_CONSTANT, /* value[0] + i value[1], rounded to the type; integer types use `integer` */
	NODE_SCALAR,   /* the task's scalar number `item`: F64 (its real part) or C128 */
	NODE_INDEX,    /* I64: the index on `axis`, plus the step's origin */
	NODE_LOAD,     /* from access number `item` */

	/* One operand. */
	NODE_GATHER, /* like a load, with an I64 operand as the index on `axis`; out of range: 0, and the task fails */
	NODE_STORE,  /* to access number `item`, of the node's type; gives no value, and nor do the reductions */
	NODE_SUM, /* over the step's reduced axes into access `item`; floats are added as doubles, in a fixed order */
	NODE_MIN, /* real; any NaN gives NaN */
	NODE_MAX,
	NODE_CAST, /* from any type, but never complex to real; to an integer it truncates and saturates, NaN giving 0
		    */
	NODE_NEGATE,
	NODE_NOT, /* of a truth value */
	NODE_CONJ,
	NODE_ABS,  /* the operand may be complex */
	NODE_ABS2, /* this and the next three: a complex operand and a real result */
	NODE_REAL,
	NODE_IMAG,
	NODE_ARG,
	NODE_SQRT, /* floating or complex, down to NODE_TANH */
	NODE_EXP,
	NODE_LOG,
	NODE_SIN,
	NODE_COS,
	NODE_TAN,
	NODE_TANH,
	NODE_FLOOR, /* floating */

	/* Two operands. */
	NODE_ADD,
	NODE_SUBTRACT,
	NODE_MULTIPLY, /* complex: the second operand may have the matching real type */
	NODE_DIVIDE,   /* never integers; complex: as above, and safe from needless overflow */
	NODE_POW,      /* any type; for integers a negative power gives the truncated result, and 0 for a base of 0 */
	NODE_ATAN2,    /* floating */
	NODE_FMIN,     /* real; ignores one NaN, as in C */
	NODE_FMAX,
	NODE_COMPLEX, /* from two operands of the matching real type */
	NODE_LESS,    /* a truth value from two operands of one real type */
	NODE_LESS_EQUAL,
	NODE_EQUAL, /* these two take complex operands too */
	NODE_NOT_EQUAL,
	NODE_AND, /* of truth values; both sides are always evaluated */
	NODE_OR,

	/* Three operands. */
	NODE_SELECT, /* a truth value, then the two choices; both are always evaluated */
	NODE_FMA,    /* floating: the product of the first two plus the third, rounded once */
};

enum { NODE_OP_COUNT = NODE_FMA + 1 };

/* Operands are earlier nodes of the same pass. Unused fields are 0, and there is no padding. */
struct node {
	enum node_op op;
	enum starspec_type type;
	uint32_t operand[3];
	uint32_t item, axis, unused;
	int64_t integer;
	double value[2];
};

static inline unsigned node_arity(enum node_op op)
{
	if (op < NODE_GATHER)
		return 0;
	return 1U + (op >= NODE_ADD) + (op >= NODE_SELECT);
}

static inline bool node_reduces(enum node_op op)
{
	return op >= NODE_SUM && op <= NODE_MAX;
}

static inline bool node_writes(enum node_op op)
{
	return op >= NODE_STORE && op <= NODE_MAX;
}

static inline bool node_has_access(enum node_op op)
{
	return op >= NODE_LOAD && op <= NODE_MAX;
}

#endif
