/* Runs a STEP_LINES as one generated kernel, which holds each line in the registers of a few threads. */
#include "base/error.h"
#include "cuda/lines_emit.h"
#include "cuda/runners.h"

struct prepared_lines {
	struct kernel *kernel;
	struct launch launch;
	struct parameters parameters;
};

static size_t block_count(const struct line_kernel *kernel)
{
	return divide_up(kernel->batch.lines, kernel->plan.lines) * kernel->schedule.strand_count;
}

static const char *design(struct line_kernel *kernel, const struct step *step, const struct slot *slots, bool any_plan)
{
	const char *refusal = line_graph_build(&kernel->graph, step, slots);
	if (refusal)
		return refusal;
	line_batch_build(&kernel->batch, &kernel->graph);
	line_schedule_build(&kernel->schedule, &kernel->graph);
	if (!kernel->schedule.strand_count)
		return "the group stores nothing";
	if (!line_plan_choose(kernel, any_plan))
		return "the lines that are live at once do not fit on chip";
	return NULL;
}

static const char *refuse_lines(const struct step *step, const struct slot *slots)
{
	struct line_kernel *kernel = malloc(sizeof *kernel);
	const char *refusal = kernel ? design(kernel, step, slots, true) : "the host is out of memory";
	free(kernel);
	return refusal;
}

static int compile(const struct line_kernel *kernel, struct prepared_lines *lines)
{
	const struct line_plan *plan = &kernel->plan;
	const char *name = kernel->graph.step->name;
	if (block_count(kernel) > INT32_MAX)
		return fail(EOVERFLOW, "%zu lines are too many for one kernel", kernel->batch.lines);
	lines->launch = (struct launch){.grid = {(unsigned)block_count(kernel), 1, 1},
					.block = {plan->threads * plan->lines, 1, 1}};
	if (line_plan_uses_shared(plan, kernel->graph.packed))
		lines->launch.shared_bytes = type_size(kernel->graph.type) * plan->lines * plan->line_pitch;

	struct text source = {0};
	line_kernel_emit(&source, kernel, &lines->parameters);
	int status = text_status(&source);
	if (!status)
		status = kernel_acquire(source.data, *name ? name : "starspec_lines", lines->launch.shared_bytes,
					&lines->kernel);
	text_free(&source);
	return status;
}

int line_kernel_prepare(const struct line_kernel *kernel, void **prepared)
{
	struct prepared_lines *lines = allocate(1, sizeof *lines);
	int status = lines ? compile(kernel, lines) : -ENOMEM;
	if (status)
		free(lines);
	else
		*prepared = lines;
	return status;
}

static int prepare_lines(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	struct line_kernel *kernel = allocate(1, sizeof *kernel);
	if (!kernel)
		return -ENOMEM;
	const char *refusal = design(kernel, step, slots, false);
	if (!refusal)
		line_plan_pad(kernel);
	int status = refusal ? fail(ENOTSUP, "no single kernel: %s", refusal) : line_kernel_prepare(kernel, prepared);
	free(kernel);
	*work_bytes = 0;
	return status;
}

static int run_lines(const struct step *step, const void *prepared, const struct frame *frame)
{
	const struct prepared_lines *lines = prepared;
	uint64_t words[MAX_PARAMETERS];
	(void)step;
	if (frame->plan_only)
		return 0;
	parameters_fill(lines->parameters.list, lines->parameters.count, frame, words);
	return kernel_launch(lines->kernel, &lines->launch, words, frame);
}

static void release_lines(void *prepared)
{
	struct prepared_lines *lines = prepared;
	kernel_release(lines->kernel);
	free(lines);
}

const struct step_runner cuda_lines_runner = {
	.refusal = refuse_lines, .prepare = prepare_lines, .run = run_lines, .release = release_lines};
