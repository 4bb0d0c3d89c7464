/* Splits a CPU's large transforms by axis, so that each step has many lines or planes for cores to share. */
#ifndef STARSPEC_GRAPH_SPREAD_H
#define STARSPEC_GRAPH_SPREAD_H

#include "program/backend.h"

/* The back end accepts the sequence, before and after. No temporary is added. */
int spread_transforms(struct sequence *sequence, const struct backend *backend);

#endif
