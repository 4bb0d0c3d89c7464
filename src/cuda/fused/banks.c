/* Lays lines out in shared memory, by trying paddings against the accesses of a block's first warps. */
#include "cuda/fused/plan.h"

#include "cuda/target.h"

#include <math.h>

enum { BANK_BYTES = 128, SAMPLED_THREADS = 4 * WARP };

/* Past the last level comes the exchange of a packed transform, which has the line in its natural order. */
static unsigned butterfly_address(const struct line_plan *plan, unsigned level, unsigned butterfly)
{
	if (level == plan->level_count)
		return butterfly;
	unsigned digits[LINES_MAX_LEVELS], address = 0;
	unsigned count = line_level_digits(plan, level, digits);
	for (unsigned i = 0; i < count; i++) {
		address += butterfly % plan->radix[digits[i]] * plan->pitch[digits[i]];
		butterfly /= plan->radix[digits[i]];
	}
	return address;
}

/* Shared memory serves `width` threads at a time, in as many cycles as the most that meet in one bank. */
static unsigned level_cycles(const struct line_kernel *kernel, const struct line_plan *plan, unsigned level,
			     unsigned width)
{
	unsigned butterflies = level < plan->level_count ? plan->length / plan->radix[level] : plan->threads;
	unsigned threads = min_size(plan->threads * plan->lines, SAMPLED_THREADS), cycles = 0;
	unsigned within = 0, across = 0; /* the two digits of a thread's number */
	for (unsigned first = 0; first < threads; first += width) {
		unsigned hits[WARP] = {0}, most = 0;
		for (unsigned id = first; id < first + width && id < threads; id++) {
			unsigned line = kernel->batch.strided ? within : across,
				 t = kernel->batch.strided ? across : within;
			unsigned address = line * plan->line_pitch + butterfly_address(plan, level, t);
			if (t < butterflies)
				most = max_size(most, ++hits[address % width]);
			if (++within == (kernel->batch.strided ? plan->lines : plan->threads)) {
				within = 0;
				across++;
			}
		}
		cycles += most;
	}
	return cycles;
}

static double layout_cost(const struct line_kernel *kernel, const struct line_plan *plan, unsigned width)
{
	double cycles = 0, slots = (double)plan->length / plan->threads;
	if (kernel->graph.core.form != FORM_COMPLEX)
		cycles = slots * level_cycles(kernel, plan, plan->level_count, width);
	for (unsigned s = 0; s < plan->level_count; s++) {
		unsigned visits = s == 0 || s == plan->level_count - 1 ? 1 : 2;
		double rounds = ceil(slots / plan->radix[s]) * plan->radix[s];
		cycles += visits * rounds * level_cycles(kernel, plan, s, width);
	}
	return cycles * (1 + 0.2 * plan->line_pitch / plan->length);
}

/* The padding of each digit, and after them that of the line. */
struct padding {
	unsigned of[LINES_MAX_LEVELS + 1];
};

struct layout_search {
	struct line_kernel *kernel;
	unsigned width;
	struct padding best;
	double least_cost;
};

static void try_padding(struct layout_search *search, struct padding padding)
{
	struct line_plan plan = search->kernel->plan;
	unsigned digits[LINES_MAX_LEVELS], span = 1;
	const unsigned count = line_point_digits(&plan, digits);
	for (unsigned i = 0; i < count; i++) {
		plan.pitch[digits[i]] = span + (i ? padding.of[digits[i]] : 0);
		span += plan.pitch[digits[i]] * (plan.radix[digits[i]] - 1);
	}
	plan.line_pitch = span + padding.of[LINES_MAX_LEVELS];
	const bool fits = type_size(search->kernel->graph.type) * plan.lines * plan.line_pitch <= target_shared_bytes();
	const double cost = fits ? layout_cost(search->kernel, &plan, search->width) : INFINITY;
	if (cost < search->least_cost) {
		search->least_cost = cost;
		search->best = padding;
		search->kernel->plan = plan;
	}
}

/* A plane's other digits can conflict too. All their combinations would be too many, so they take turns. */
static void pad_in_turns(struct layout_search *search)
{
	for (unsigned turn = 0; turn < 2 * search->kernel->plan.level_count; turn++)
		for (unsigned amount = 0; amount < search->width; amount++) {
			struct padding padding = search->best;
			padding.of[turn % search->kernel->plan.level_count] = amount;
			try_padding(search, padding);
		}
}

void line_plan_pad(struct line_kernel *kernel)
{
	const struct line_plan *plan = &kernel->plan;
	const unsigned width = BANK_BYTES / type_size(kernel->graph.type);
	const unsigned second_paddings = plan->level_count > 2 ? width / 2 : 1,
		       line_paddings = plan->lines > 1 ? width : 1;
	struct layout_search search = {.kernel = kernel, .width = width, .least_cost = INFINITY};
	for (unsigned trial = 0; trial < width * second_paddings * line_paddings; trial++)
		try_padding(&search, (struct padding){{trial % width, trial / width % second_paddings,
						       [LINES_MAX_LEVELS] = trial / width / second_paddings}});
	if (line_graph_is_plane(&kernel->graph))
		pad_in_turns(&search);
}
