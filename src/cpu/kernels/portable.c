/* The kernels for any processor, on the 16-byte vectors that nearly all of them have. */
#include "cpu/kernels/kernels.h"

#include <string.h>

#define KERNELS kernels_portable
#define KERNELS_NAME "portable"
#define TARGET
#define VECTOR_BYTES 16

typedef uint32_t raw_vector __attribute__((vector_size(VECTOR_BYTES)));

static bool supported(void)
{
	return true;
}

static inline raw_vector load_bytes(const void *from, size_t bytes)
{
	raw_vector vector = {0};
	memcpy(&vector, from, bytes);
	return vector;
}

static inline void store_bytes(void *to, raw_vector vector, size_t bytes)
{
	memcpy(to, &vector, bytes);
}

#include "cpu/kernels/all_types.h"
