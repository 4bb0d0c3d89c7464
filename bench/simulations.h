/*
 * Time steps of well-known methods, each written plainly as one chain. peers_simulations.py has the same
 * in CuPy and JAX.
 */
#ifndef STARSPEC_BENCH_SIMULATIONS_H
#define STARSPEC_BENCH_SIMULATIONS_H

#include "bench.h"

enum { MAX_SIMULATION_ARRAYS = 8 };

/* The state is complex, and is the first of the arrays. */
struct simulation {
	starspec_chain_t step;
	starspec_array_t arrays[MAX_SIMULATION_ARRAYS];
	unsigned array_count;
};

/* 2-D Navier-Stokes for the vorticity on n x n points, by ETDRK4 with the 2/3 rule. */
void simulate_vorticity(struct simulation *simulation, size_t n);
/* The Gross-Pitaevskii equation in a harmonic trap on n^3 points, by the split-step method. */
void simulate_condensate(struct simulation *simulation, size_t n);
/* The same method on a line of n points. */
void simulate_pulse(struct simulation *simulation, size_t n);
/* 64 bands of n^3 plane waves, padded to twice that side, multiplied by a potential, and truncated again. */
void simulate_bands(struct simulation *simulation, size_t n);

/* A sum that depends on the place, size and phase of each value of the state. */
double simulation_checksum(const struct simulation *simulation);
void simulation_destroy(const struct simulation *simulation);

#endif
