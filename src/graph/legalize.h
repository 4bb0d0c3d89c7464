/* Rewrites a sequence into steps that one back end accepts. */
#ifndef STARSPEC_GRAPH_LEGALIZE_H
#define STARSPEC_GRAPH_LEGALIZE_H

#include "program/backend.h"

/* Splits transforms by axis, and copies around them where no layout suits. With fusion it may use STEP_LINES. */
int legalize(struct sequence *sequence, const struct backend *backend, bool fusion, struct text *notes);

/* Turns each long run of like, small, independent transforms into one batched transform between two STEP_STACKs. */
int stack_transforms(struct sequence *sequence);

#endif
