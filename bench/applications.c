/*
 * Steps of simulations with nothing set: beside the same chain with fusion off, and beside CuPy and JAX where
 * STARSPEC_BENCH_PEERS names a file with the output of peers_simulations.py. A GPU gets larger sizes than the cores.
 * With --list, it prints the simulations that it would run, as that script takes them. With --cold or
 * --warm, it times only their first steps on a GPU.
 */
#include "first-step.h"
#include "peers.h"
#include "simulations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS = 4, ROUNDS = 5 };

static const struct row {
	const char *name;
	void (*create)(struct simulation *simulation, size_t n);
	size_t n;
	bool needs_gpu;
	double target;
} rows[] = {
	{"vorticity", simulate_vorticity, 1024, false, 3},
	{"vorticity", simulate_vorticity, 600, false, 0},
	{"condensate", simulate_condensate, 128, false, 3},
	{"condensate", simulate_condensate, 90, false, 0},
	{"pulse", simulate_pulse, 1 << 22, false, 0},
	{"bands", simulate_bands, 24, false, 0},
	{"vorticity", simulate_vorticity, 2048, true, 1.7},
	{"vorticity", simulate_vorticity, 8192, true, 1.7},
	{"condensate", simulate_condensate, 256, true, 1.8},
	{"pulse", simulate_pulse, 1 << 22, true, 1.4},
	{"bands", simulate_bands, 60, true, 3.6},
};

struct variant {
	struct simulation simulation;
	bool fusion;
};

static void advance(void *arg)
{
	const struct variant *variant = arg;
	MUST(starspec_set_fusion(variant->fusion));
	for (int i = 0; i < STEPS; i++)
		MUST(starspec_chain_submit(variant->simulation.step, NULL));
	MUST(starspec_wait());
	MUST(starspec_set_fusion(true));
}

static void require_equal(double a, double b)
{
	const bool agree = fabs(a / b - 1) < 1e-9;
	MUST(!agree);
}

static void measure(const struct row *row, const char *name)
{
	struct variant variants[] = {{.fusion = true}, {.fusion = false}};
	struct contender contenders[] = {{advance, &variants[0], 0}, {advance, &variants[1], 0}};
	double checksums[2];
	for (int i = 0; i < 2; i++) {
		row->create(&variants[i].simulation, row->n);
		advance(&variants[i]);
		checksums[i] = simulation_checksum(&variants[i].simulation);
	}
	require_equal(checksums[0], checksums[1]);
	bench_race(contenders, 2, ROUNDS);
	bench_report(name, contenders[0].seconds / STEPS, "fusion off", contenders[1].seconds / STEPS, 0.97);
	peers_report(name, contenders[0].seconds / STEPS, checksums[0], row->target);
	for (int i = 0; i < 2; i++)
		simulation_destroy(&variants[i].simulation);
}

static void measure_first_step(const struct row *row, const char *name, enum first_step cache)
{
	struct simulation simulation;
	row->create(&simulation, row->n);
	first_step_report(name, simulation.step, cache);
	simulation_destroy(&simulation);
}

int main(int argc, char **argv)
{
	const bool lists = argc > 1 && !strcmp(argv[1], "--list");
	const enum first_step cache = first_step_asked(argc, argv);
	const int flags = lists || cache;
	bench_start(argc - flags, argv + flags, -1, cache ? 1 : -1);
	for (const struct row *row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
		char name[64];
		(void)snprintf(name, sizeof name, "%s:%zu", row->name, row->n);
		if (row->needs_gpu != (starpu_cuda_worker_get_count() > 0) || !bench_wanted(name))
			continue;
		if (lists)
			puts(name);
		else if (cache)
			measure_first_step(row, name, cache);
		else
			measure(row, name);
	}
	bench_stop();
	return EXIT_SUCCESS;
}
