/* The text of the files in cuda/device/, which the build embeds. Each kernel is compiled from some of them. */
#ifndef STARSPEC_CUDA_JIT_EMBEDDED_H
#define STARSPEC_CUDA_JIT_EMBEDDED_H

extern const char types_cuh[], nodes_cuh[], loop_access_cuh[], loop_reduce_cuh[], operators_cuh[], stack_cuh[];
extern const char solve_sweep_cuh[], solve_chunks_cuh[];
extern const char fused_access_cuh[], butterfly_cuh[], levels_cuh[], fourier_cuh[], fourier_packed_cuh[];
extern const char r2r_cuh[], r2r_whole_cuh[], r2r_half_cuh[], r2r_folded_cuh[], r2r_extended_cuh[];

#endif
