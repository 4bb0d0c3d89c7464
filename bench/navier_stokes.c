/*
 * An RK4 step of the Navier-Stokes example on one GPU: beside the same chain with fusion off, and beside CuPy and JAX
 * where STARSPEC_BENCH_PEERS names a file with the output of peers_navier_stokes.py. With --cold or --warm, it times
 * only the first step.
 */
#include "bench/first-step.h"
#include "bench/peers.h"
#include "examples/navier_stokes/flow.h"

#include <math.h>

enum { STEPS = 10, ROUNDS = 5 };
#define DT 0.01
#define ENSTROPHY_AFTER_STEPS 0.375249931114

struct variant {
	struct flow flow;
	bool fusion;
};

static void advance(void *arg)
{
	const struct variant *variant = arg;
	MUST(starspec_set_fusion(variant->fusion));
	for (int i = 0; i < STEPS; i++)
		MUST(starspec_chain_submit(variant->flow.step, NULL));
	MUST(starspec_wait());
}

static void start_and_check(struct variant *variant, size_t n)
{
	double energy, enstrophy;
	flow_create(&variant->flow, n, 1, DT, starspec_array_create);
	advance(variant);
	MUST(starspec_set_fusion(true));
	flow_measure(&variant->flow, &energy, &enstrophy);
	MUST(!(fabs(enstrophy - ENSTROPHY_AFTER_STEPS) <= 1e-11));
}

static void report_peer(const char *name, double seconds, const char *peer, double target)
{
	const double theirs = peer_seconds(name, peer, ENSTROPHY_AFTER_STEPS);
	if (theirs > 0)
		bench_report(name, seconds, peer, theirs, target);
}

static void measure_first_step(const char *name, size_t n, enum first_step cache)
{
	struct flow flow;
	flow_create(&flow, n, 1, DT, starspec_array_create);
	first_step_report(name, flow.step, cache);
	flow_destroy(&flow);
}

static void measure(const char *name, size_t n)
{
	struct variant fused = {.fusion = true}, unfused = {.fusion = false};
	struct contender contenders[] = {{advance, &fused, 0}, {advance, &unfused, 0}};
	start_and_check(&fused, n);
	start_and_check(&unfused, n);
	bench_race(contenders, 2, ROUNDS);
	bench_report(name, contenders[0].seconds / STEPS, "fusion off", contenders[1].seconds / STEPS, 0);
	report_peer(name, contenders[0].seconds / STEPS, "cupy", n == 256 ? 4.5 : 2.8);
	report_peer(name, contenders[0].seconds / STEPS, "jax.jit", n == 256 ? 4.5 : 1.8);
	MUST(starspec_set_fusion(true));
	flow_destroy(&fused.flow);
	flow_destroy(&unfused.flow);
}

int main(int argc, char **argv)
{
	static const size_t sizes[] = {64, 256};
	const enum first_step cache = first_step_asked(argc, argv);
	const int flags = cache != FIRST_STEP_NONE;
	bench_start(argc - flags, argv + flags, -1, 1);
	for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
		char name[64];
		(void)snprintf(name, sizeof name, "navier-stokes step %zu^3", sizes[i]);
		if (!bench_wanted(name))
			continue;
		if (cache)
			measure_first_step(name, sizes[i], cache);
		else
			measure(name, sizes[i]);
	}
	bench_stop();
	return 0;
}
