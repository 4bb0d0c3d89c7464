/* Runs a STEP_FUSED as one generated kernel, which holds each line in the registers of a few threads. */
#include "base/error.h"
#include "cuda/fused/design.h"
#include "cuda/fused/emit.h"
#include "cuda/runners.h"

struct prepared_fused {
	struct kernel *kernel;
	struct launch launch;
	struct parameters parameters;
};

static size_t block_count(const struct line_kernel *kernel)
{
	return divide_up(kernel->batch.lines, kernel->plan.lines) * kernel->schedule.strand_count;
}

static int compile(const struct line_kernel *kernel, struct prepared_fused *fused)
{
	const struct line_plan *plan = &kernel->plan;
	const char *name = kernel->graph.step->name;
	if (block_count(kernel) > INT32_MAX)
		return fail(EOVERFLOW, "%zu lines are too many for one kernel", kernel->batch.lines);
	fused->launch = (struct launch){.grid = {(unsigned)block_count(kernel), 1, 1},
					.block = {plan->threads * plan->lines, 1, 1}};
	if (line_plan_uses_shared(plan, kernel->graph.core.form))
		fused->launch.shared_bytes = type_size(kernel->graph.type) * plan->lines * plan->line_pitch;

	struct text source = {0};
	line_kernel_emit(&source, kernel, &fused->parameters);
	int status = text_status(&source);
	if (!status)
		status = kernel_acquire(source.data, *name ? name : "starspec_fused", fused->launch.shared_bytes,
					&fused->kernel);
	text_free(&source);
	return status;
}

int line_kernel_prepare(const struct line_kernel *kernel, void **prepared)
{
	struct prepared_fused *fused = allocate(1, sizeof *fused);
	int status = fused ? compile(kernel, fused) : -ENOMEM;
	if (status)
		free(fused);
	else
		*prepared = fused;
	return status;
}

static int prepare_fused(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	struct line_kernel *kernel = allocate(1, sizeof *kernel);
	if (!kernel)
		return -ENOMEM;
	const char *refusal = line_kernel_design(kernel, step, slots, false);
	if (!refusal)
		line_plan_pad(kernel);
	int status = refusal ? fail(ENOTSUP, "no single kernel: %s", refusal) : line_kernel_prepare(kernel, prepared);
	free(kernel);
	*work_bytes = 0;
	return status;
}

static int run_fused(const struct step *step, const void *prepared, const struct frame *frame)
{
	const struct prepared_fused *fused = prepared;
	uint64_t words[MAX_PARAMETERS];
	(void)step;
	if (frame->plan_only)
		return 0;
	parameters_fill(fused->parameters.list, fused->parameters.count, frame, words);
	return kernel_launch(fused->kernel, &fused->launch, words, frame);
}

static void release_fused(void *prepared)
{
	struct prepared_fused *fused = prepared;
	kernel_release(fused->kernel);
	free(fused);
}

const struct step_runner cuda_fused_runner = {.refusal = cuda_fused_refusal,
					      .seconds = cuda_fused_seconds,
					      .prepare = prepare_fused,
					      .run = run_fused,
					      .release = release_fused};
