/* The pieces of CUDA source that all generators share. */
#ifndef STARSPEC_CUDA_EMIT_H
#define STARSPEC_CUDA_EMIT_H

#include "base/text.h"
#include "program/access.h"
#include "program/node.h"

/*
 * Starts a source. It defines u32, u64 and each type under its type_name(). c64 and c128 are cx<f32> and cx<f64>:
 * aggregates {x, y}, aligned to their size, with + - * and ==, and * by a real on the right. The compiler may contract
 * these operators, so they are for transforms and not for nodes. There are also conjugate(z), to_c64(value) and the
 * like for each type, and DEVICE to start an inline function. Its other names begin with op_.
 */
void emit_prelude(struct text *source);

/* An exact literal, whatever the locale, rounded to a floating type's precision. */
void emit_real(struct text *source, enum starspec_type type, double value);
/* The expression of a node that is not a scalar or an index and has no access. operands are primary expressions. */
void emit_value(struct text *source, const struct node *node, const char *const operands[3]);

/* The view's index for a pass's index, in that index's type, which may be unsigned. It means nothing in the gap. */
void emit_map_index(struct text *source, const struct axis_map *map, const char *index);
/* The condition that an index is outside the gap: "true" where there is none. */
void emit_map_reaches(struct text *source, const struct axis_map *map, const char *index);

#endif
