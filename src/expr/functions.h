/* The language's functions, and reads at an offset. */
#ifndef STARSPEC_EXPR_FUNCTIONS_H
#define STARSPEC_EXPR_FUNCTIONS_H

#include "expr/term.h"

/* What the functions know of the statement round them. */
struct statement {
	struct term_graph *graph;
	unsigned reduced;	     /* the axes that its reductions run over */
	struct term *guard;	     /* true where the value being read is chosen; NULL: everywhere */
	size_t reduced_extent[DIMS]; /* what its reductions have run over so far */
	unsigned disputed;	     /* the axes on which they differ */
};

enum { MAX_ARGUMENTS = 1 + DIMS };

struct arguments {
	struct term *value[MAX_ARGUMENTS];
	unsigned count;
};

struct function;

/* NULL if there is none. */
const struct function *function_find(const struct token *name);
/* The guard that holds inside an argument. */
struct term *function_guard(const struct function *function, unsigned argument, const struct statement *statement);
struct term *function_apply(const struct function *function, const struct arguments *arguments,
			    struct statement *statement);
/* f[offsets] */
struct term *term_shift(struct term_graph *graph, struct term *term, const struct arguments *offsets);

#endif
