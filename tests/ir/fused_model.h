/* Builds STEP_FUSED by hand, in the families that the tests cover. */
#ifndef STARSPEC_TESTS_IR_FUSED_MODEL_H
#define STARSPEC_TESTS_IR_FUSED_MODEL_H

#include "ir/sequence.h"

/* How the arrays lie in their slots. */
enum spacing {
	PACKED,
	GAPPED,	    /* every other element, with gaps between the lines */
	REVERSED,   /* negative strides on every axis */
	MISALIGNED, /* half a complex element into the slot */
	TRANSPOSED, /* every second array has its axes in the opposite order */
};

struct fused_model;
typedef void family(struct fused_model *model);

struct recipe {
	family *build;
	const char *name;
	enum starspec_type type; /* complex */
	unsigned axis;
	size_t shape[3]; /* on the axis, the logical length */
	enum spacing spacing;
	unsigned seed;
	enum starspec_r2r_kind r2r[2]; /* the second is for a filter's way back */
	unsigned outer;		       /* the higher axis of a plane; 0 for lines */
};
#define FAMILY(function) .build = (function), .name = #function

struct fused_model {
	struct recipe recipe;
	struct sequence sequence; /* only its slots */
	struct step step, loop;
	size_t n, modes, rows;
	enum starspec_type complex_type, real_type;
};

/* Real and imaginary parts of the scalars that the families use. */
extern const double fused_model_scalars[4];

/* Exits if memory runs out. */
void fused_model_build(struct fused_model *model, const struct recipe *recipe);
void fused_model_free(struct fused_model *model);

family forward, backward_in_place, real_forward, real_backward, real_in_place, convolution, real_convolution, bracket;
family padded_backward, truncated_forward, shifted_in_place, curl, curl_in_place, cross_product, projection;
family both_sides, real_and_complex, mixed_types, random_parts, r2r_in_place, r2r_filter, r2r_sides;

#endif
