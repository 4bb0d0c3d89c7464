#include "cuda/simulated.h"

#include "cuda/cufft/cost.h"
#include "cuda/cufft/layout.h"
#include "cuda/fused/design.h"

static const struct step_runner any_step, transforms = {.refusal = cufft_refusal, .seconds = cufft_seconds},
					  fused_steps = {.refusal = cuda_fused_refusal, .seconds = cuda_fused_seconds};

const struct backend simulated_cuda_backend = {
	.name = "CUDA (simulated)",
	.rates = target_rates,
	.has_slow_prime = cufft_has_slow_prime,
	.compares_tactics = true,
	.runner = {[STEP_LOOP] = &any_step,
		   [STEP_OPERATOR] = &any_step,
		   [STEP_TRANSFORM] = &transforms,
		   [STEP_FUSED] = &fused_steps,
		   [STEP_STACK] = &any_step,
		   [STEP_CALL] = &any_step},
};
