#include "cuda/cufft/layout.h"
#include "cuda/runners.h"
#include "cuda/target.h"
#include "ir/call.h"

static int run_call(const struct step *step, const void *prepared, const struct frame *frame)
{
	(void)prepared;
	return call_run(step->call.cuda, step, frame);
}

static const struct step_runner call_runner = {.run = run_call};

const struct backend cuda_backend = {
	.name = "CUDA",
	.rates = target_rates,
	.has_slow_prime = cufft_has_slow_prime,
	.compiles = true,
	.compares_tactics = true,
	.stopwatch = &cuda_stopwatch,
	.runner = {[STEP_LOOP] = &cuda_loop_runner,
		   [STEP_OPERATOR] = &cuda_loop_runner,
		   [STEP_TRANSFORM] = &cuda_transform_runner,
		   [STEP_FUSED] = &cuda_fused_runner,
		   [STEP_STACK] = &cuda_stack_runner,
		   [STEP_CALL] = &call_runner},
};
