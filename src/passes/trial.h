/* Asks a back end about a step that is not in any sequence yet. */
#ifndef STARSPEC_PASSES_TRIAL_H
#define STARSPEC_PASSES_TRIAL_H

#include "ir/backend.h"

/* What a Fourier transform does along some of its axes, as a transform of its own on the same views. */
struct bound_transform transform_along(const struct step *step, unsigned axes);
/* Whether it can run a transform of one axis, or of a plane, as a fused step, and so join loops to it. */
int try_fusing(const struct backend *backend, const struct bound_transform *transform, const struct slot *slots,
	       bool *fuses);
/* How long that step would take; infinite where it is refused. */
int time_fusing(const struct backend *backend, const struct bound_transform *transform, const struct slot *slots,
		double *seconds);

#endif
