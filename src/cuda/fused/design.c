#include "cuda/fused/design.h"

#include "cuda/fused/model.h"

#include <math.h>

const char *line_kernel_design(struct line_kernel *kernel, const struct step *step, const struct slot *slots,
			       bool any_plan)
{
	const char *refusal = line_graph_build(&kernel->graph, step, slots);
	if (refusal)
		return refusal;
	line_batch_build(&kernel->batch, &kernel->graph);
	if (kernel->batch.transposed)
		return "the plane's axes are not in the order of memory";
	line_schedule_build(&kernel->schedule, &kernel->graph);
	if (!kernel->schedule.strand_count)
		return "the fused step stores nothing";
	if (!line_plan_choose(kernel, any_plan))
		return "the lines that are live at once, or their butterflies' registers, do not fit on chip";
	return NULL;
}

const char *cuda_fused_refusal(const struct step *step, const struct slot *slots)
{
	struct line_kernel *kernel = malloc(sizeof *kernel);
	const char *refusal = kernel ? line_kernel_design(kernel, step, slots, true) : "the host is out of memory";
	free(kernel);
	return refusal;
}

double cuda_fused_seconds(const struct step *step, const struct slot *slots)
{
	struct line_kernel *kernel = malloc(sizeof *kernel);
	double seconds = INFINITY;
	if (kernel && !line_kernel_design(kernel, step, slots, false))
		seconds = line_kernel_seconds(kernel);
	free(kernel);
	return seconds;
}
