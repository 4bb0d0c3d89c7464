/* STEP_TRANSFORM on a GPU. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/cufft/cost.h"
#include "cuda/cufft/plan.h"
#include "cuda/cufft/widened.h"
#include "cuda/runners.h"
#include "ir/build.h"

struct prepared_fft {
	struct cufft_calls calls;
	struct sequence cleanup; /* a real inverse's one loop before cuFFT */
	void *prepared_cleanup;
	struct widened_fft *widened; /* if set, it runs instead */
};

/* The imaginary parts of mode 0 and the Nyquist mode, which FFTW ignores and cuFFT may not. */
static struct access stray_imaginary_parts(const struct step *step)
{
	unsigned axis = lowest_axis(step->transform.halved);
	size_t length = step->shape[axis];
	struct access parts = step->accesses[SIDE_IN];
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
		cuda_loop_runner.release(fft->prepared_cleanup);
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
	if (step_is_real_inverse(step)) {
		struct access parts = stray_imaginary_parts(step);
		TRY(add_zero_fill(&fft->cleanup, &parts));
		TRY(cuda_loop_runner.prepare(fft->cleanup.steps, slots, &fft->prepared_cleanup, &cleanup_bytes));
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
	const struct layout *launches = fft->calls.launches;
	struct cufft_plan *plan;
	TRY(cufft_find(&fft->calls.problem, frame, &plan));
	if (frame->plan_only)
		return 0;
	if (fft->cleanup.step_count)
		TRY(cuda_loop_runner.run(fft->cleanup.steps, fft->prepared_cleanup, frame));
	TRY(cufft_set_work(plan, &fft->calls.problem, frame->work, frame->work_bytes));
	char *in = frame->base[step->accesses[SIDE_IN].slot];
	char *out = frame->base[step->accesses[SIDE_OUT].slot];
	size_t index[DIMS] = {0};
	do
		TRY(cufft_execute(plan->handle, &fft->calls.problem, step->transform.direction,
				  out + layout_position(&launches[SIDE_OUT], index),
				  in + layout_position(&launches[SIDE_IN], index)));
	while (shape_next(launches[SIDE_IN].shape, index));
	return 0;
}

const struct step_runner cuda_transform_runner = {
	.refusal = cufft_refusal, .seconds = cufft_seconds, .prepare = prepare, .run = run, .release = release};
