#include "cpu/runners.h"
#include "program/call.h"

static int run_call(const struct step *step, const void *prepared, const struct frame *frame)
{
	(void)prepared;
	return call_run(step->call.cpu, step, frame);
}

static const struct step_runner call_runner = {.run = run_call};

const struct backend cpu_backend = {
	.id = BACKEND_CPU,
	.name = "CPU",
	.runner = {[STEP_PASS] = &cpu_pass_runner,
		   [STEP_FFT] = &cpu_fft_runner,
		   [STEP_LINES] = &cpu_lines_runner,
		   [STEP_CALL] = &call_runner},
};
