/* The CUDA source of a lines kernel. */
#ifndef STARSPEC_CUDA_LINES_EMIT_H
#define STARSPEC_CUDA_LINES_EMIT_H

#include "cuda/kernel.h"
#include "cuda/lines_plan.h"
#include "cuda/parameters.h"

/* Writes a whole source. parameters starts zeroed. */
void line_kernel_emit(struct text *source, const struct line_kernel *kernel, struct parameters *parameters);

/* exp(-2 pi i k / n) as a braced pair of literals. */
void emit_root(struct text *source, enum starspec_type type, unsigned k, unsigned n);
/* Defines dft<R>(Z *), the forward transform of R registers, for each radix of the plan. */
void emit_butterflies(struct text *source, enum starspec_type type, const struct line_plan *plan);
/*
 * Defines real, Z, THREADS, barrier(), Side0 and Side1, and the transforms between the two: complex_transform,
 * real_forward and real_backward. A side has SLOTS, index(t, slot) and has(t, slot), for thread t of the line.
 */
void emit_line_transforms(struct text *source, const struct line_kernel *kernel);

/* Compiles a kernel whose plan is complete, for cuda_lines_runner's run and release. */
int line_kernel_prepare(const struct line_kernel *kernel, void **prepared);

#endif
