/* The kernels for AVX-512. */
#include "cpu/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNELS kernels_avx512
#define KERNELS_NAME "AVX-512"
#define TARGET __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,fma")))
#define VECTOR_BYTES 64

typedef __m512i raw_vector;

static bool supported(void)
{
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
	       __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
	       __builtin_cpu_supports("fma");
}

static inline __mmask16 first_bytes(size_t bytes)
{
	return (__mmask16)((1U << (bytes / sizeof(uint32_t))) - 1);
}

TARGET static inline raw_vector load_bytes(const void *from, size_t bytes)
{
	return _mm512_maskz_loadu_epi32(first_bytes(bytes), from);
}

TARGET static inline void store_bytes(void *to, raw_vector vector, size_t bytes)
{
	_mm512_mask_storeu_epi32(to, first_bytes(bytes), vector);
}

#include "cpu/kernels/all_types.h"
#endif
