/*
 * The arrays that a statement uses, directly or through locals, and where in its text. They tell a reduction that
 * stands beside one of its own arrays, as in x /= sum(x), from one that only has nothing to reduce.
 */
#ifndef STARSPEC_EXPR_SOURCES_H
#define STARSPEC_EXPR_SOURCES_H

#include "expr/names.h"

/* Notes what a local is made from. Its statement runs from first up to end. */
void sources_define(struct names *names, struct term_graph *graph, struct name *local, const struct token *first,
		    const struct token *end);
/* Starts the statement that begins at left. */
void sources_locate(struct names *names, struct term_graph *graph, const struct token *left);
/* Whether the argument in these brackets has at most ndim axes, and shares an array with the rest of its statement. */
bool sources_recur(struct names *names, struct term_graph *graph, const struct token *opening, unsigned ndim);

#endif
