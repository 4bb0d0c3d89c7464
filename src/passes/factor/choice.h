/* Which axes are worth factoring, and into which digits. */
#ifndef STARSPEC_PASSES_FACTOR_CHOICE_H
#define STARSPEC_PASSES_FACTOR_CHOICE_H

#include "passes/factor/digits.h"
#include "passes/pass.h"

/* A factor that serves this many lines is worth a copy in the order in which they read it. */
enum { MANY_LINES = 4 };

/* Whether a transform's lines along an axis are too long for a fused step, or too few for the tiles. */
int is_too_long(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		unsigned axis, bool *too_long);
/* For every step with that length on that axis. Leaves the extents 0 if none would do. */
int choose_digits(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		  unsigned axis, struct digits *digits);
/* Whether an axis is a transform's second, so that its digits could join the axes on either side. */
bool is_middle_axis(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
		    unsigned axis);
/* The digits that make the two fastest steps of such a transform. Likewise, their extents may be 0. */
int choose_shared_digits(const struct sequence *sequence, const struct pass_context *context, const struct step *step,
			 unsigned axis, struct digits *digits);

#endif
