/* What a pass is told. A pass rewrites a sequence: slots keep their numbers, and new ones may be added. */
#ifndef STARSPEC_PASSES_PASS_H
#define STARSPEC_PASSES_PASS_H

#include "ir/backend.h"
#include "passes/notes.h"

/* What the tilings of a sequence's arrays have in common. */
struct tiling_facts {
	unsigned cut_axes; /* along which some array has several tiles */
	size_t most_tiles;
	bool (*allows_view)(const struct slot *slot, const struct access *view);
};

/* Ways to rewrite that pay only on some shapes. candidates_find() chooses among them. */
enum tactic {
	TACTIC_OWN_KERNELS = 1,	 /* a transform becomes fused steps even where no loop joins it */
	TACTIC_PLANES = 2,	 /* a fused step takes two axes where they fit */
	TACTIC_ALL_PRIMES = 4,	 /* every axis that cannot be fused as it is becomes a convolution */
	TACTIC_NO_PRIMES = 8,	 /* none does */
	TACTIC_SHORT_LINES = 16, /* a long strided axis is factored although it fits */
	TACTIC_SHARED_AXIS = 32, /* a middle axis is factored, and its digits join the axes before and after it */
	TACTIC_LIBRARY = 64,	 /* transforms stay as they were written */
};

/* A GPU holds too few strided lines of this length at once. */
enum { LEAST_FACTORED_LENGTH = 2048 };

struct pass_context {
	const struct backend *backend;
	bool fusion;
	unsigned tactics;
	bool is_tile;			   /* other tasks keep the other workers busy */
	const struct tiling_facts *tiling; /* NULL unless the sequence has yet to be cut into tiles */
	size_t spare_bytes;		   /* what a temporary may take that serves only speed */
	struct notes *notes;		   /* NULL unless somebody wants explanations */
};

#endif
