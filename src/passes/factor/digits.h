/* A long line as a matrix, whose two indices are the digits of a point's own. */
#ifndef STARSPEC_PASSES_FACTOR_DIGITS_H
#define STARSPEC_PASSES_FACTOR_DIGITS_H

#include "ir/sequence.h"

/* A round trip transforms the outer digit first and last, and the inner one twice in between. */
enum digit { INNER, OUTER };

static inline enum digit other_digit(enum digit digit)
{
	return digit == INNER ? OUTER : INNER;
}

/* The inner digit keeps the line's axis, and the outer one takes an axis of extent 1. */
struct digits {
	size_t extent[2];
	unsigned axis[2];
	bool are_shared; /* a transform's lower axes go with the outer digit, and its higher ones with the inner */
};

/* The axes that are transformed together with a digit. */
static inline unsigned digit_axes(const struct digits *digits, enum digit digit, const struct transform *transform)
{
	const unsigned own = 1U << digits->axis[INNER], lower = transform->halved | (own - 1);
	const unsigned others = transform->axes & ~own & (digit == OUTER ? lower : ~lower);
	return 1U << digits->axis[digit] | (digits->are_shared ? others : 0);
}

static inline size_t digits_length(const struct digits *digits)
{
	return digits->extent[INNER] * digits->extent[OUTER];
}

/* The same elements, with `low` as the digit that counts ones. A view that broadcasts along the line stays so. */
struct access view_by_digits(const struct access *line, const struct digits *digits, enum digit low);
/* A temporary with that view's type and shape, in which the inner digit runs faster, whichever counts ones. */
int add_matrix_temporary(struct sequence *sequence, const struct digits *digits, const struct access *like,
			 struct access *matrix);
/* Restates a loop over the line, with no map along it, as one over the digits. */
int loop_by_digits(struct step *loop, const struct digits *digits, enum digit low);

#endif
