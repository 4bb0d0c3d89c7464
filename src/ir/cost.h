/* What steps cost: the bytes and flops of each, and the time that a back end's rates make of them. */
#ifndef STARSPEC_IR_COST_H
#define STARSPEC_IR_COST_H

#include "ir/backend.h"

/* A first guess, in seconds, for a schedule. On a CPU, serial is one core's and shared that of all idle ones. */
struct cost {
	double serial, shared;
};

/* The bytes that a step moves to and from memory. */
size_t step_traffic(const struct step *step, const struct slot *slots);
/* By FFTW's convention. */
double transform_flops(const struct step *step);
/* On one core, or one GPU, without the cost of starting it. */
double step_seconds(const struct step *step, const struct slot *slots, const struct rates *rates);
/* The same by the back end's own model, where it has one, and with that cost. */
double backend_seconds(const struct backend *backend, const struct step *step, const struct slot *slots);
double sequence_seconds(const struct sequence *sequence, const struct backend *backend);
/* prepared goes by step. */
struct cost sequence_cost(const struct sequence *sequence, void *const *prepared, const struct backend *backend,
			  unsigned cores);

#endif
