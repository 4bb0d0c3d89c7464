/* The CUDA back end, and its runners. */
#ifndef STARSPEC_CUDA_RUNNERS_H
#define STARSPEC_CUDA_RUNNERS_H

#include "program/backend.h"

extern const struct backend cuda_backend;
extern const struct step_runner cuda_pass_runner, cuda_fft_runner, cuda_lines_runner, cuda_stack_runner;

#endif
