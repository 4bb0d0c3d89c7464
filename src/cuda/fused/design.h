/* Whether a fused step can be one kernel, and which. This needs no CUDA. */
#ifndef STARSPEC_CUDA_FUSED_DESIGN_H
#define STARSPEC_CUDA_FUSED_DESIGN_H

#include "cuda/fused/plan.h"

/* NULL, or why there is no kernel. It leaves the pitches to line_plan_pad(). */
const char *line_kernel_design(struct line_kernel *kernel, const struct step *step, const struct slot *slots,
			       bool any_plan);
const char *cuda_fused_refusal(const struct step *step, const struct slot *slots);
/* For a step that has a kernel. Infinite if the host is out of memory. */
double cuda_fused_seconds(const struct step *step, const struct slot *slots);

#endif
