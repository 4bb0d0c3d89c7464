/* Untiled arrays on all cores, beside the best tiling and beside one core: a transform, and a Navier-Stokes step. */
#include "bench/bench.h"
#include "examples/navier_stokes/flow.h"

#include <math.h>

enum { ROUNDS = 5 };

static const struct task {
	const char *name;
	unsigned ndim;
	size_t length;
	bool is_flow, has_target;
} tasks[] = {
	{"cores: transform 256^3", 3, 256, false, true},    {"cores: transform 150^3", 3, 150, false, false},
	{"cores: transform 4096^2", 2, 4096, false, false}, {"cores: transform 2^24", 1, 1 << 24, false, false},
	{"cores: navier-stokes 128^3", 3, 128, true, true}, {"cores: navier-stokes 256^3", 3, 256, true, true},
};
enum { TASK_COUNT = sizeof tasks / sizeof *tasks };

static void transform(void *arg)
{
	const starspec_array_t *sides = arg;
	MUST(starspec_fft_forward(sides[1], sides[0], NULL, NULL) || starspec_wait());
}

static void advance(void *flow)
{
	MUST(starspec_chain_submit(((struct flow *)flow)->step, NULL) || starspec_wait());
}

/* tiles is a count of slabs. A transform with any takes the proposed tilings, the second of which leaves rows. */
static double measure(const struct task *task, size_t tiles, unsigned rounds)
{
	const size_t shape[] = {task->length, task->length, task->length};
	struct flow flow;
	starspec_array_t sides[2] = {0};
	struct contender contender = {task->is_flow ? advance : transform, task->is_flow ? (void *)&flow : sides, 0};
	if (task->is_flow)
		flow_create(&flow, task->length, tiles, 0.01, starspec_array_create);
	for (unsigned i = 0; i < 2 && !task->is_flow; i++) {
		struct starspec_tiling tiling = {0};
		const struct starspec_tiling_spec spec = {.whole_axes = i && tiles > 16 ? 1U << (task->ndim - 1) : 0};
		if (tiles > 1)
			MUST(starspec_tiling_propose(&tiling, STARSPEC_C128, task->ndim, shape, &spec));
		sides[i] = bench_array(STARSPEC_C128, task->ndim, shape, &tiling, 0);
	}
	bench_race(&contender, 1, rounds);
	if (task->is_flow)
		flow_destroy(&flow);
	else
		MUST(starspec_array_destroy(sides[0]) || starspec_array_destroy(sides[1]));
	MUST(starspec_cache_clear());
	return contender.seconds;
}

int main(int argc, char **argv)
{
	double untiled[TASK_COUNT] = {0};
	bench_start(argc, argv, -1, 0);
	for (size_t t = 0; t < TASK_COUNT; t++) {
		if (!bench_wanted(tasks[t].name))
			continue;
		double best = INFINITY;
		untiled[t] = measure(&tasks[t], 1, ROUNDS);
		for (size_t tiles = 16; tiles <= 32; tiles *= 2)
			best = fmin(best, measure(&tasks[t], tiles, tasks[t].is_flow ? 3 : ROUNDS));
		bench_report(tasks[t].name, untiled[t], "the best tiling", best, tasks[t].has_target);
	}
	bench_stop();
	bench_start(argc, argv, 1, 0);
	for (size_t t = 0; t < TASK_COUNT; t++)
		if (untiled[t] > 0)
			bench_report(tasks[t].name, untiled[t], "one core", measure(&tasks[t], 1, 1),
				     8 * tasks[t].has_target);
	bench_stop();
	return 0;
}
