/* STEP_FFT on a GPU. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/cufft_plan.h"
#include "cuda/fft_widened.h"
#include "cuda/runners.h"
#include "program/build.h"

struct prepared_fft {
	struct cufft_calls calls;
	struct sequence cleanup; /* a real inverse's one pass before cuFFT */
	void *prepared_cleanup;
	struct widened_fft *widened; /* if set, it runs instead */
};

static bool is_real_inverse(const struct step *step)
{
	return !type_is_complex(step->accesses[FFT_OUT].type);
}

static const char *refusal(const struct step *step, const struct slot *slots)
{
	(void)slots;
	if (step->transform.scale != 1)
		return "cuFFT does not scale";
	if (is_real_inverse(step) && !(step->accesses[FFT_IN].mode & ACCESS_WRITE))
		return "cuFFT overwrites the input of a real inverse";
	if (is_real_inverse(step) && step->transform.axes != step->transform.halved)
		return "cuFFT's real inverse on several axes needs a Hermitian input";
	struct cufft_calls calls;
	return cufft_describe(step, &calls);
}

/* The imaginary parts of mode 0 and the Nyquist mode, which FFTW ignores and cuFFT may not. */
static struct access stray_imaginary_parts(const struct step *step)
{
	unsigned axis = lowest_axis(step->transform.halved);
	size_t length = step->shape[axis];
	struct access parts = step->accesses[FFT_IN];
	parts.type = type_real(parts.type);
	parts.layout.offset += (ptrdiff_t)type_size(parts.type);
	parts.layout.stride[axis] *= (ptrdiff_t)(length / 2);
	layout_narrow(&parts.layout, axis, 0, length % 2 ? 1 : 2);
	return parts;
}

static void release(void *prepared)
{
	struct prepared_fft *fft = prepared;
	if (fft->prepared_cleanup)
		cuda_pass_runner.release(fft->prepared_cleanup);
	sequence_free(&fft->cleanup);
	widened_fft_free(fft->widened);
	free(fft);
}

static int fill(struct prepared_fft *fft, const struct step *step, const struct slot *slots, size_t *work_bytes)
{
	const char *reason = cufft_describe(step, &fft->calls);
	if (reason)
		return fail(ENOTSUP, "%s", reason);
	if (cufft_mixes_lines(&fft->calls.problem))
		return widened_fft_create(&fft->widened, step, slots, work_bytes);
	size_t cleanup_bytes = 0;
	if (is_real_inverse(step)) {
		struct access parts = stray_imaginary_parts(step);
		TRY(add_zero_fill(&fft->cleanup, &parts));
		TRY(cuda_pass_runner.prepare(fft->cleanup.steps, slots, &fft->prepared_cleanup, &cleanup_bytes));
	}
	TRY(cufft_work_size(&fft->calls.problem, work_bytes));
	*work_bytes = max_size(*work_bytes, cleanup_bytes);
	return 0;
}

static int prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	struct prepared_fft *fft = allocate(1, sizeof *fft);
	if (!fft)
		return -ENOMEM;
	int status = fill(fft, step, slots, work_bytes);
	if (status)
		release(fft);
	else
		*prepared = fft;
	return status;
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	const struct prepared_fft *fft = prepared;
	if (fft->widened)
		return widened_fft_run(fft->widened, step, frame);
	const struct layout *loop = fft->calls.loop;
	struct cufft_plan *plan;
	TRY(cufft_find(&fft->calls.problem, frame, &plan));
	if (frame->plan_only)
		return 0;
	if (fft->cleanup.step_count)
		TRY(cuda_pass_runner.run(fft->cleanup.steps, fft->prepared_cleanup, frame));
	TRY(cufft_set_work(plan, &fft->calls.problem, frame->work, frame->work_bytes));
	char *in = frame->base[step->accesses[FFT_IN].slot];
	char *out = frame->base[step->accesses[FFT_OUT].slot];
	size_t index[DIMS] = {0};
	do
		TRY(cufft_execute(plan->handle, &fft->calls.problem, step->transform.direction,
				  out + layout_position(&loop[FFT_OUT], index),
				  in + layout_position(&loop[FFT_IN], index)));
	while (shape_next(loop[FFT_IN].shape, index));
	return 0;
}

const struct step_runner cuda_fft_runner = {.refusal = refusal, .prepare = prepare, .run = run, .release = release};
