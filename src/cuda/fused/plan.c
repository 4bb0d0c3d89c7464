/* Chooses radices and the shape of a block. */
#include "cuda/fused/plan.h"

#include "base/hash.h"
#include "cuda/fused/model.h"
#include "cuda/target.h"

#include <math.h>
#include <pthread.h>

enum { MAX_BLOCK = 1024, MAX_RESIDENT_BLOCKS = 16, REMEMBERED_PLANS = 256 };

struct search {
	const struct line_kernel *kernel;
	struct line_plan trial, best;
	struct line_model model;
	size_t shared_limit;
	unsigned most_levels;
	bool any;
};

/* The numbers that a butterfly holds besides its own. A large prime keeps all its inputs beside its twiddles. */
static unsigned butterfly_spares(const struct line_plan *plan, unsigned level)
{
	const bool has_twiddles = level + 1 < plan->level_count;
	const unsigned radix = plan->radix[level], large_primes = 1U << 17 | 1U << 19 | 1U << 23 | 1U << 29 | 1U << 31;
	return has_twiddles && (bit_of(radix) & large_primes) ? radix : radix / 4;
}

static unsigned registers_needed(const struct line_kernel *kernel, const struct line_plan *plan)
{
	unsigned words = type_size(kernel->graph.type) / 4, working = 0, waiting = 0, peak = 0;
	for (unsigned s = 0; s < plan->level_count; s++)
		working = max_size(working, (line_level_slots(plan, s) + butterfly_spares(plan, s)) * words);
	for (unsigned side = 0; side < SIDES; side++) {
		unsigned slots = line_side_slots(plan, kernel->graph.core.form, side);
		waiting += kernel->schedule.waiting[side] / 4 * slots;
		peak = max_size(peak, kernel->schedule.peak[side] / 4 * slots);
	}
	if (kernel->graph.core.has_complex_r2r)
		waiting += words / 2 * line_side_slots(plan, kernel->graph.core.form, 0);
	return max_size(waiting + working, peak) + 20 + 6 * words;
}

/* Registers go to whole warps, eight at a time. */
static unsigned resident_blocks(const struct search *search, const struct line_plan *plan, unsigned registers)
{
	size_t warps = divide_up(plan->threads * plan->lines, WARP);
	size_t shared = type_size(search->kernel->graph.type) * plan->lines * plan->length;
	size_t blocks = WARP_REGISTERS / round_up(registers, 8) * 4 / warps;
	if (shared > search->shared_limit)
		return 0;
	blocks = min_size(blocks, max_size(1, search->shared_limit / (shared + shared / 16 + 1024)));
	return min_size(blocks, min_size(MAX_RESIDENT_BLOCKS, max_size(1, 32 / warps)));
}

static void try_occupancies(struct search *search, const struct thread_load *load)
{
	const unsigned registers = load->registers;
	struct line_plan *plan = &search->trial;
	plan->blocks = 0;
	for (unsigned spare = 0; spare <= SPARE_REGISTERS; spare += SPARE_REGISTERS / 2) {
		const unsigned tried = plan->blocks;
		plan->blocks = resident_blocks(search, plan, min_size(registers + spare, MAX_REGISTERS));
		if (!plan->blocks)
			return;
		if (plan->blocks == tried)
			continue;
		plan->cycles = line_model_cycles(&search->model, plan, load);
		if (plan->cycles < search->best.cycles)
			search->best = *plan;
	}
}

static bool is_done(const struct search *search)
{
	return search->any && search->best.threads;
}

/* If waiting lines leave no room for whole sectors of a strided row, two kernels are faster than one. */
static unsigned fewest_lines(const struct line_kernel *kernel)
{
	bool waits = kernel->schedule.waiting[0] || kernel->schedule.waiting[1];
	return kernel->batch.strided && waits ? SECTOR / kernel->graph.core.element_bytes : 1;
}

static void try_blocks(struct search *search)
{
	struct line_plan *plan = &search->trial;
	unsigned registers = registers_needed(search->kernel, plan);
	bool strided = search->kernel->batch.strided;
	if (registers > MAX_REGISTERS)
		return;
	const struct thread_load load = line_model_load(&search->model, plan, registers);
	plan->lines = fewest_lines(search->kernel);
	for (; plan->lines * plan->threads <= MAX_BLOCK; plan->lines += strided ? plan->lines : 1) {
		unsigned block = plan->lines * plan->threads;
		if (!strided && block > 256 && plan->lines > 1)
			break;
		/* Lines within a warp share it evenly, and their barriers name all of it. */
		if (!lines_stay_in_warps(&search->kernel->batch, plan) || block % WARP == 0)
			try_occupancies(search, &load);
	}
}

/* The thread counts that leave some level with no idle thread. */
static void try_threads(struct search *search)
{
	struct line_plan *plan = &search->trial;
	for (unsigned s = 0; s < plan->level_count; s++) {
		unsigned butterflies = plan->length / plan->radix[s];
		for (unsigned each = 1; each * plan->radix[s] <= LINES_MAX_RADIX && !is_done(search); each++) {
			plan->threads = butterflies / each;
			if (butterflies % each == 0)
				try_blocks(search);
		}
	}
}

static void try_levels(struct search *search, unsigned level, unsigned columns, unsigned rows);

/* The order of an axis's inner levels hardly matters, so they only descend. */
static void try_radices(struct search *search, unsigned level, bool is_outer, unsigned columns, unsigned rows)
{
	struct line_plan *plan = &search->trial;
	const unsigned rest = is_outer ? rows : columns;
	const bool descends = level >= 2 && line_level_is_outer(plan, level - 1) == is_outer;
	for (unsigned radix = min_size(rest, LINES_MAX_RADIX); radix > 1 && !is_done(search); radix--) {
		if (rest % radix)
			continue;
		plan->radix[level] = radix;
		plan->outer_levels = (plan->outer_levels & ((1U << level) - 1)) | (unsigned)is_outer << level;
		plan->level_count = level + 1;
		if (radix == columns * rows)
			try_threads(search);
		else if (level + 1 < search->most_levels && (!descends || radix <= plan->radix[level - 1]))
			try_levels(search, level + 1, is_outer ? columns : columns / radix,
				   is_outer ? rows / radix : rows);
	}
}

/* Columns and rows are the factors that have no level yet. */
static void try_levels(struct search *search, unsigned level, unsigned columns, unsigned rows)
{
	const unsigned all_columns = search->trial.length / search->kernel->graph.rows;
	if (columns == 1 || columns == all_columns)
		try_radices(search, level, true, columns, rows);
	try_radices(search, level, false, columns, rows);
}

static unsigned most_levels(const struct line_graph *graph)
{
	if (!line_graph_is_plane(graph))
		return min_size(LINES_MAX_LEVELS, (size_t)ceil(log2(graph->core.length) / 2.5) + 1);
	return min_size(LINES_MAX_LEVELS, (size_t)(ceil(log2(graph->length) / 4) + ceil(log2(graph->rows) / 4)));
}

/* All that the search reads. A chain repeats few kinds of kernel many times, under every tactic. */
struct question {
	double facts[22];
};

static struct question question_of(const struct search *search)
{
	const struct line_graph *graph = &search->kernel->graph;
	const struct line_batch *batch = &search->kernel->batch;
	const struct line_schedule *schedule = &search->kernel->schedule;
	return (struct question){{graph->type,
				  graph->length,
				  graph->rows,
				  graph->core.form,
				  graph->core.length,
				  graph->core.runs,
				  graph->core.has_complex_r2r,
				  graph->core.element_bytes,
				  (double)batch->lines,
				  batch->strided,
				  batch->aligned,
				  schedule->strand_count,
				  schedule->waiting[0],
				  schedule->waiting[1],
				  schedule->peak[0],
				  schedule->peak[1],
				  search->model.traffic,
				  search->model.function_cycles,
				  search->model.multiprocessors,
				  (double)search->shared_limit,
				  search->most_levels,
				  search->any}};
}

static void search_or_recall(struct search *search)
{
	static struct answer {
		struct question question;
		struct line_plan plan;
	} answers[REMEMBERED_PLANS];
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const struct question question = question_of(search);
	struct answer *answer = &answers[hash_bytes(&question, sizeof question, 0) % REMEMBERED_PLANS];
	bool is_known = true;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < COUNT_OF(question.facts); i++)
		is_known &= answer->question.facts[i] == question.facts[i];
	search->best = is_known ? answer->plan : search->best;
	pthread_mutex_unlock(&lock);
	if (is_known)
		return;
	try_levels(search, 0, search->trial.length / search->kernel->graph.rows, search->kernel->graph.rows);
	pthread_mutex_lock(&lock);
	*answer = (struct answer){question, search->best};
	pthread_mutex_unlock(&lock);
}

bool line_plan_choose(struct line_kernel *kernel, bool any)
{
	struct search search = {.kernel = kernel,
				.trial = {.length = kernel->graph.core.length},
				.best = {.cycles = INFINITY},
				.shared_limit = target_shared_bytes(),
				.model = line_model_of(kernel),
				.any = any};
	search.most_levels = most_levels(&kernel->graph);
	search_or_recall(&search);
	kernel->plan = search.best;
	if (!kernel->batch.strided && kernel->batch.count == 1 && kernel->plan.blocks <= 3)
		kernel->plan.lookahead = kernel->plan.lines * kernel->plan.blocks * search.model.multiprocessors / 4;
	return search.best.threads != 0;
}

/* A point's least significant digit is the last of its inner axis, and a mode's the first. */
static unsigned list_digits(const struct line_plan *plan, bool of_modes, unsigned except, unsigned *digits)
{
	unsigned count = 0;
	for (unsigned outer = 0; outer < 2; outer++)
		for (unsigned i = 0; i < plan->level_count; i++) {
			const unsigned digit = of_modes ? i : plan->level_count - 1 - i;
			if (digit != except && line_level_is_outer(plan, digit) == outer)
				digits[count++] = digit;
		}
	return count;
}

/* The first and last levels must count in the order of their side's indices; the others follow the last. */
unsigned line_level_digits(const struct line_plan *plan, unsigned level, unsigned digits[LINES_MAX_LEVELS])
{
	return list_digits(plan, level > 0, level, digits);
}

unsigned line_point_digits(const struct line_plan *plan, unsigned digits[LINES_MAX_LEVELS])
{
	return list_digits(plan, false, LINES_MAX_LEVELS, digits);
}
