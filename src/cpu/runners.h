/* The CPU back end, and its runners. */
#ifndef STARSPEC_CPU_RUNNERS_H
#define STARSPEC_CPU_RUNNERS_H

#include "program/backend.h"

extern const struct backend cpu_backend;
extern const struct step_runner cpu_pass_runner, cpu_fft_runner, cpu_lines_runner;

#endif
