/* How long a fused kernel takes, under one plan or another. */
#ifndef STARSPEC_CUDA_FUSED_MODEL_H
#define STARSPEC_CUDA_FUSED_MODEL_H

#include "cuda/fused/plan.h"

enum { MAX_REGISTERS = 255 };
/* Of a quarter of a multiprocessor, for each lane: the warps there share them. */
enum { WARP_REGISTERS = 512 };
/* Beyond what a kernel needs. With fewer it does not spill, but it waits for its loads one after another. */
enum { SPARE_REGISTERS = 32 };

/* What is the same under every plan. The figures are for one line. */
struct line_model {
	const struct line_kernel *kernel;
	double traffic;
	double function_cycles, plain_cycles;	    /* of the loops' long functions, and of their other arithmetic */
	double butterfly_work[LINES_MAX_RADIX + 1]; /* real operations an element, roughly, by radix */
	unsigned multiprocessors;
};

/* What a plan's radices ask of each thread, whatever the shape of the block. */
struct thread_load {
	unsigned registers, most_slots, largest_radix;
	double operations;
};

struct line_model line_model_of(const struct line_kernel *kernel);
struct thread_load line_model_load(const struct line_model *model, const struct line_plan *plan, unsigned registers);
/* Ranks plans, by their transfers and the arithmetic that those leave exposed. */
double line_model_cycles(const struct line_model *model, const struct line_plan *plan, const struct thread_load *load);
/* For a kernel whose plan is chosen. Here the arithmetic is a floor too, which no plan would lower much. */
double line_kernel_seconds(const struct line_kernel *kernel);

#endif
