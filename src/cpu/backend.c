#include "cpu/runners.h"
#include "program/call.h"

static int run_call(const struct step *step, const void *prepared, const struct frame *frame)
{
	(void)prepared;
	return call_run(step->call.cpu, step, frame);
}

static const struct step_runner call_runner = {.run = run_call};

static struct rates rates(void)
{
	return (struct rates){
		.bytes_per_second = 15e9, .flops_per_second = 7e9, .step_seconds = 0.3e-6, .task_seconds = 3e-6};
}

const struct backend cpu_backend = {
	.id = BACKEND_CPU,
	.name = "CPU",
	.rates = rates,
	.runner = {[STEP_PASS] = &cpu_pass_runner,
		   [STEP_FFT] = &cpu_fft_runner,
		   [STEP_LINES] = &cpu_lines_runner,
		   [STEP_CALL] = &call_runner},
};
