/* Fusion of transforms with their neighbours. */
#ifndef STARSPEC_GRAPH_FUSE_GROUPS_H
#define STARSPEC_GRAPH_FUSE_GROUPS_H

#include "program/backend.h"

/* Forms the STEP_LINES that the back end accepts. notes may be NULL. */
int form_groups(struct sequence *sequence, const struct backend *backend, struct text *notes);

#endif
