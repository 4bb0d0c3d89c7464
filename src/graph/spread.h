/* Splits a CPU's large transforms by axis, so that each step has many lines or planes for cores to share. */
#ifndef STARSPEC_GRAPH_SPREAD_H
#define STARSPEC_GRAPH_SPREAD_H

#include "program/backend.h"

/* The back end accepts the sequence, before and after. A long line in place may take a temporary of up to spare_bytes.
 */
int spread_transforms(struct sequence *sequence, const struct backend *backend, size_t spare_bytes);

#endif
