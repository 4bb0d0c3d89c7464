/* The array kernels as loops written by hand, for the compiler to tune to this processor. */
#ifndef STARSPEC_BENCH_CPU_LOOPS_H
#define STARSPEC_BENCH_CPU_LOOPS_H

#include <stddef.h>

enum { STENCIL_POINTS = 13 };

/* Arrays of doubles, or of pairs of them: the outputs, then the inputs. */
struct operands {
	double *array[9];
	size_t shape[6];
	double scalar[STENCIL_POINTS];
};

void loop_axpy(const struct operands *operands);
void loop_multiply(const struct operands *operands);
void loop_multiply_in_place(const struct operands *operands);
void loop_cross(const struct operands *operands);
void loop_sum(const struct operands *operands);
void loop_transpose(const struct operands *operands);
/* A diamond over axes 2 and 3 that wraps round, its points in order of offset with axis 2 fastest. */
void loop_stencil(const struct operands *operands);

#endif
