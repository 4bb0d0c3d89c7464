/*
 * Integer terms wrap round. Where one stands for a number that it may be too narrow for, such as a power of a
 * frequency, it gets a twin that computes that number in double. Conversions to floating point take the twin.
 */
#ifndef STARSPEC_EXPR_UNWRAP_H
#define STARSPEC_EXPR_UNWRAP_H

#include "expr/term.h"

/* Sets the overflow rule, the magnitude and the twin of a new integer term. */
void term_unwrap(struct term_graph *graph, struct term *term);
/* The wrapped value as a double, even if there is a twin. */
struct term *term_wrapped(struct term_graph *graph, struct term *term);

#endif
