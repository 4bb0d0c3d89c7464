/* The ways in which a kernel gets its transforms from one complex transform, its core. */
#ifndef STARSPEC_CUDA_FUSED_FORM_H
#define STARSPEC_CUDA_FUSED_FORM_H

#include "ir/step.h"

/* One thread does a whole butterfly in its registers. */
enum { LINES_MAX_RADIX = 32 };

enum line_form {
	FORM_COMPLEX,	   /* Fourier transforms of any kind, on a core of their length */
	FORM_PACKED,	   /* real ones only, on a core of half their length */
	FORM_R2R_WHOLE,	   /* types 2 to 4, on a core of their length */
	FORM_R2R_HALF,	   /* the same, on one of half */
	FORM_R2R_EXTENDED, /* type 1, as a packed transform of the line's extension */
};

static const struct form_traits {
	bool packs;  /* the core takes real points two at a time */
	bool is_r2r; /* a line passes through shared memory before its core */
} form_traits[] = {
	[FORM_COMPLEX] = {false, false}, [FORM_PACKED] = {true, false},	     [FORM_R2R_WHOLE] = {false, true},
	[FORM_R2R_HALF] = {true, true},	 [FORM_R2R_EXTENDED] = {true, true},
};

struct line_core {
	enum line_form form;
	unsigned length;	/* a plane is one line to a kernel, of all its rows */
	unsigned runs;		/* for each line, over all of the step's transforms */
	unsigned r2r_types;	/* a bit for each type that occurs */
	bool favours_sines;	/* its side has the modes in reverse */
	bool has_complex_r2r;	/* one part of a line waits while the other is transformed */
	unsigned element_bytes; /* of the lines, as they are likely to lie in memory */
};

/* NULL, or why one core cannot serve the transforms of a fused step. */
const char *line_core_choose(struct line_core *core, const struct step *step);

#endif
