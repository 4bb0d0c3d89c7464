/* The kernels for AVX2 with fused multiply-add. */
#include "cpu/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNELS kernels_avx2
#define KERNELS_NAME "AVX2"
#define TARGET __attribute__((target("avx2,fma")))
#define VECTOR_BYTES 32

typedef __m256i raw_vector;

static bool supported(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

TARGET static inline __m256i first_bytes(size_t bytes)
{
	return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

TARGET static inline raw_vector load_bytes(const void *from, size_t bytes)
{
	return _mm256_maskload_epi32(from, first_bytes(bytes));
}

TARGET static inline void store_bytes(void *to, raw_vector vector, size_t bytes)
{
	_mm256_maskstore_epi32(to, first_bytes(bytes), vector);
}

#include "cpu/kernels/all_types.h"
#endif
