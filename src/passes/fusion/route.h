/* Where each value of a cluster comes from and goes to, and whether one step may do that. */
#ifndef STARSPEC_PASSES_FUSION_ROUTE_H
#define STARSPEC_PASSES_FUSION_ROUTE_H

#include "passes/fusion/cluster.h"

enum { MAX_LINKS = 2 * LOOP_MAX_ACCESSES };

/* One access of one member. */
struct link {
	const struct access *access;
	unsigned member;
	bool writes;
	bool pointwise;	      /* neither a gather nor a reduction */
	bool in_memory;	      /* still loaded or stored */
	bool in_line;	      /* a write that another part takes */
	unsigned takers;      /* the reads that take this write's value */
	struct link *source;  /* the write that this read takes its value from, or NULL */
	uint32_t value, line; /* of a write, once it is built: its node and its slot */
};

/* Members in a row that are loops of one shape make one part. */
struct route {
	const struct clustering *clustering;
	const struct cluster *cluster;
	unsigned part[MAX_MEMBERS];
	unsigned first_link[MAX_MEMBERS + 1];
	struct link links[MAX_LINKS];
};

/* NULL, or why the members cannot be one step. They are loops and transforms of a line or a plane; one alone always
 * can. */
const char *route_find(struct route *route, const struct clustering *clustering, const struct cluster *cluster);
/* Makes the step: a STEP_FUSED, whose slots it adds, if there is a transform. Free it after a failure too. */
int route_build(struct route *route, struct step *step);

#endif
