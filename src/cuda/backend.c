#include "cuda/device.h"
#include "cuda/runners.h"
#include "program/call.h"

static int run_call(const struct step *step, const void *prepared, const struct frame *frame)
{
	(void)prepared;
	return call_run(step->call.cuda, step, frame);
}

static const struct step_runner call_runner = {.run = run_call};

static struct rates rates(void)
{
	const double multiprocessors = devices.list[0].multiprocessors;
	return (struct rates){.bytes_per_second = 20e9 * multiprocessors,
			      .flops_per_second = 100e9 * multiprocessors,
			      .step_seconds = 2e-6,
			      .task_seconds = 8e-6};
}

const struct backend cuda_backend = {
	.id = BACKEND_CUDA,
	.name = "CUDA",
	.rates = rates,
	.runner = {[STEP_PASS] = &cuda_pass_runner,
		   [STEP_FFT] = &cuda_fft_runner,
		   [STEP_LINES] = &cuda_lines_runner,
		   [STEP_STACK] = &cuda_stack_runner,
		   [STEP_CALL] = &call_runner},
};
