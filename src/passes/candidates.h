/* The forms that the passes can give a sequence under different tactics, and which of them should be fastest. */
#ifndef STARSPEC_PASSES_CANDIDATES_H
#define STARSPEC_PASSES_CANDIDATES_H

#include "passes/pass.h"

enum { MAX_CANDIDATES = 10 };

struct candidate {
	unsigned tactics;
	struct sequence sequence;
	struct text key; /* equal only for equal sequences, in any process */
	double seconds;	 /* by the back end's model */
};

/* All differ, and one has the back end's own tactics. The first is to run; the others follow from the fastest on. */
struct candidates {
	unsigned count;
	struct candidate list[MAX_CANDIDATES];
};

/* The context's own tactics and notes do not count. Free the result after a failure too. */
int candidates_find(struct candidates *candidates, const struct sequence *source, const struct pass_context *context);
void candidates_free(struct candidates *candidates);

#endif
