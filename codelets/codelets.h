/* The library's codelets. They share one body, and differ in the name and model under which StarPU knows a task. */
#ifndef STARSPEC_CODELETS_H
#define STARSPEC_CODELETS_H

#include "worker/task.h"

#include <starspec_codelet.h>

#ifdef STARSPEC_HAVE_CUDA
#define CODELET_FUNCTIONS(function) .cpu_funcs = {function}, .cuda_funcs = {function}, .cuda_flags = {STARPU_CUDA_ASYNC}
#else
#define CODELET_FUNCTIONS(function) .cpu_funcs = {function}
#endif

extern struct starpu_codelet chain_codelet;
/* Gives a handle that nothing has written a value, where StarPU would abort. */
extern struct starpu_codelet zero_codelet;

#endif
