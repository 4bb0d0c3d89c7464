/* Calls for the application's CUDA codelets. Only a CUDA build of starspec has them. */
#ifndef STARSPEC_CUDA_H
#define STARSPEC_CUDA_H

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <starspec_codelet.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/*
 * Lends this worker's cached plan, with its stream and work area set, until the codelet returns. Run it before the
 * next starspec call, which may move the work area. It behaves as cuFFT does: it does not scale, and a
 * complex-to-real transform overwrites its input. -ENOTSUP where the layouts are more than one cuFFT call.
 */
int starspec_cufft_get_local_plan(cufftHandle *plan, const struct starspec_layout *out,
				  const struct starspec_layout *in, const struct starspec_fft_spec *spec,
				  const struct starspec_workspace *workspace);

/*
 * For code that launches on a stream of its own: what it queues between the two calls runs after the worker's
 * earlier work, and the task ends only after it. Neither call waits. Name a default stream as cudaStreamLegacy or
 * cudaStreamPerThread; 0 is refused, since its meaning depends on how the caller was compiled.
 */
int starspec_stream_enter(cudaStream_t stream);
int starspec_stream_leave(cudaStream_t stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
