/* Builds STEP_LINES by hand, in the families that the tests cover. */
#ifndef STARSPEC_TESTS_LINES_GROUP_H
#define STARSPEC_TESTS_LINES_GROUP_H

#include "program/sequence.h"

/* How the arrays lie in their slots. */
enum spacing {
	PACKED,
	GAPPED,	    /* every other element, with gaps between the lines */
	REVERSED,   /* negative strides on every axis */
	MISALIGNED, /* half a complex element into the slot */
	TRANSPOSED, /* every second array has its axes in the opposite order */
};

struct group;
typedef void family(struct group *group);

struct recipe {
	family *build;
	const char *name;
	enum starspec_type type; /* complex */
	unsigned axis;
	size_t shape[3]; /* on the axis, the logical length */
	enum spacing spacing;
	unsigned seed;
};
#define FAMILY(function) .build = (function), .name = #function

struct group {
	struct recipe recipe;
	struct sequence sequence; /* only its slots */
	struct step step, pass;
	size_t n, modes;
	enum starspec_type complex_type, real_type;
};

/* Real and imaginary parts of the scalars that the families use. */
extern const double group_scalars[4];

/* Exits if memory runs out. */
void group_build(struct group *group, const struct recipe *recipe);
void group_free(struct group *group);

family forward, backward_in_place, real_forward, real_backward, real_in_place, convolution, real_convolution, bracket;
family padded_backward, truncated_forward, shifted_in_place, curl, curl_in_place, cross_product, projection;
family both_sides, real_and_complex, mixed_types, random_parts;

#endif
