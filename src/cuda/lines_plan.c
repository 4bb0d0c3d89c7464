/* Chooses radices and the shape of a block, by a model of the cycles that a multiprocessor spends on a line. */
#include "cuda/lines_plan.h"

#include "cuda/device.h"

#include <math.h>

enum { REGISTER_FILE = 65536, MAX_REGISTERS = 255, MAX_BLOCK = 1024, MAX_RESIDENT_BLOCKS = 16, CACHE_LINE = 128 };

struct search {
	const struct line_kernel *kernel;
	struct line_plan trial, best;
	double best_cycles, traffic;
	size_t shared_limit;
	unsigned multiprocessors, most_stages;
	bool any;
};

/* Real operations an element, roughly. */
static double butterfly_work(unsigned radix)
{
	static const double prime_work[] = {[2] = 2.3, [3] = 4.6, [5] = 7, [7] = 9.5};
	double work = 0;
	for (unsigned prime = 2; prime <= 7; prime++)
		for (; radix % prime == 0; radix /= prime)
			work += prime_work[prime];
	return work;
}

static unsigned registers_needed(const struct line_kernel *kernel, const struct line_plan *plan)
{
	unsigned words = type_size(kernel->graph.type) / 4, working = 0, waiting = 0, peak = 0;
	for (unsigned s = 0; s < plan->stage_count; s++)
		working = max_size(working, (line_stage_slots(plan, s) + plan->radix[s] / 4) * words);
	for (unsigned side = 0; side < SIDES; side++) {
		unsigned slots = line_side_slots(plan, kernel->graph.packed, side);
		waiting += kernel->schedule.waiting[side] / 4 * slots;
		peak = max_size(peak, kernel->schedule.peak[side] / 4 * slots);
	}
	return max_size(waiting + working, peak) + 20 + 6 * words;
}

/* Registers go to whole warps, eight at a time, and each quarter of a multiprocessor has its own. */
static unsigned resident_blocks(const struct search *search, const struct line_plan *plan, unsigned registers)
{
	size_t warps = divide_up(plan->threads * plan->lines, WARP);
	size_t shared = type_size(search->kernel->graph.type) * plan->lines * plan->length;
	size_t blocks = REGISTER_FILE / 4 / WARP / round_up(registers, 8) * 4 / warps;
	if (shared > search->shared_limit)
		return 0;
	blocks = min_size(blocks, max_size(1, search->shared_limit / (shared + shared / 16 + 1024)));
	return min_size(blocks, min_size(MAX_RESIDENT_BLOCKS, max_size(1, 32 / warps)));
}

static double line_cycles(const struct search *search, const struct line_plan *plan)
{
	const struct line_kernel *kernel = search->kernel;
	double size = (double)type_size(kernel->graph.type), block = plan->threads * plan->lines;
	double lanes = plan->threads * (double)round_up(plan->threads * plan->lines, WARP) / block;
	double arithmetic = kernel->graph.packed ? 5.0 * lanes * line_side_slots(plan, true, 1) : 0;
	for (unsigned s = 0; s < plan->stage_count; s++)
		arithmetic += lanes * line_stage_slots(plan, s) * (butterfly_work(plan->radix[s]) + (s ? 8 : 2));
	arithmetic *= kernel->graph.transform_count / (size == 16 ? 64.0 : 100.0);

	unsigned across = kernel->batch.strided ? plan->lines : min_size(plan->threads, plan->length / plan->radix[0]);
	double segment = fmin(across * size, CACHE_LINE);
	double exchanges = 2.3 * (plan->stage_count - 1) + 1.5 * kernel->graph.packed;
	double cache = kernel->graph.transform_count * exchanges * plan->length * size / CACHE_LINE +
		       1.5 * search->traffic / segment;
	double waste = kernel->batch.strided ? (kernel->batch.aligned ? 20 : 45) / fmin(across * size, 512) : 0;
	double memory = search->traffic / 13 * (1 + waste);

	double blocks = (double)kernel->batch.lines * kernel->schedule.strand_count / plan->lines;
	double resident = fmin(plan->blocks, blocks / search->multiprocessors);
	double busy = cbrt(arithmetic * arithmetic * arithmetic + cache * cache * cache + memory * memory * memory);
	return busy * (1 + 32 / (resident * block)) + 0.25 * fmax(arithmetic, cache) / resident;
}

static bool is_done(const struct search *search)
{
	return search->any && search->best.threads;
}

static void try_blocks(struct search *search)
{
	struct line_plan *plan = &search->trial;
	unsigned registers = registers_needed(search->kernel, plan);
	bool strided = search->kernel->batch.strided;
	if (registers > MAX_REGISTERS)
		return;
	for (plan->lines = 1; plan->lines * plan->threads <= MAX_BLOCK; plan->lines += strided ? plan->lines : 1) {
		unsigned block = plan->lines * plan->threads;
		if (!strided && block > 256 && plan->lines > 1)
			break;
		/* Lines within a warp share it evenly, and their barriers name all of it. */
		if (!strided && WARP % plan->threads == 0 && block % WARP)
			continue;
		plan->blocks = resident_blocks(search, plan, registers);
		double cycles = plan->blocks ? line_cycles(search, plan) : INFINITY;
		if (cycles < search->best_cycles) {
			search->best_cycles = cycles;
			search->best = *plan;
		}
	}
}

/* The thread counts that leave some stage with no idle thread. */
static void try_threads(struct search *search)
{
	struct line_plan *plan = &search->trial;
	for (unsigned s = 0; s < plan->stage_count; s++) {
		unsigned butterflies = plan->length / plan->radix[s];
		for (unsigned each = 1; each * plan->radix[s] <= LINES_MAX_RADIX && !is_done(search); each++) {
			plan->threads = butterflies / each;
			if (butterflies % each == 0)
				try_blocks(search);
		}
	}
}

/* The order of the inner stages hardly matters, so they only descend. */
static void try_radices(struct search *search, unsigned stage, unsigned rest)
{
	struct line_plan *plan = &search->trial;
	for (unsigned radix = min_size(rest, LINES_MAX_RADIX); radix > 1 && !is_done(search); radix--) {
		if (rest % radix)
			continue;
		plan->radix[stage] = radix;
		plan->stage_count = stage + 1;
		if (radix == rest)
			try_threads(search);
		else if (stage + 1 < search->most_stages && (stage < 2 || radix <= plan->radix[stage - 1]))
			try_radices(search, stage + 1, rest / radix);
	}
}

bool line_plan_choose(struct line_kernel *kernel, bool any)
{
	struct search search = {.kernel = kernel,
				.trial = {.length = kernel->graph.length >> kernel->graph.packed},
				.best_cycles = INFINITY,
				.shared_limit = line_shared_limit(),
				.multiprocessors = max_size(1, devices.list[0].multiprocessors),
				.any = any};
	for (unsigned i = 0; i < kernel->graph.access_count; i++)
		search.traffic += line_access_traffic(&kernel->graph.accesses[i], &kernel->batch);
	search.most_stages = min_size(LINES_MAX_STAGES, (size_t)ceil(log2(search.trial.length) / 2.5) + 1);
	try_radices(&search, 0, search.trial.length);
	kernel->plan = search.best;
	return search.best.threads != 0;
}
