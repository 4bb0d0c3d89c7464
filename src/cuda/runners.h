/* The CUDA back end, and its runners. */
#ifndef STARSPEC_CUDA_RUNNERS_H
#define STARSPEC_CUDA_RUNNERS_H

#include "ir/backend.h"

extern const struct backend cuda_backend;
extern const struct step_runner cuda_loop_runner, cuda_transform_runner, cuda_fused_runner, cuda_stack_runner;
extern const struct stopwatch cuda_stopwatch;

#endif
