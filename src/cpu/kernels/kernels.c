#include "cpu/kernels/kernels.h"

#include "base/memory.h"

const struct kernels *kernels_available(unsigned rank)
{
	static const struct kernels *const all[] = {
#ifdef __x86_64__
		&kernels_avx512,
		&kernels_avx2,
#endif
		&kernels_portable,
	};
	for (size_t i = 0; i < COUNT_OF(all); i++)
		if (all[i]->supported() && rank-- == 0)
			return all[i];
	return NULL;
}
