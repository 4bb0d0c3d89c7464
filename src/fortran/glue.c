/* What Fortran 2008 cannot reach: a C variable that it does not define, a null array, and the private table. */
#include "api/distributed.h"

#include <starspec_codelet.h>

#pragma GCC visibility push(default)

struct starpu_codelet *starspec_fortran_fft_codelet(void)
{
	return &starspec_fft_codelet;
}

struct starpu_codelet *starspec_fortran_assign_codelet(void)
{
	return &starspec_assign_codelet;
}

#pragma GCC visibility pop

int starspec_fortran_wrap(starspec_array_t *array, starpu_data_handle_t handle, enum starspec_type type)
{
	return starspec_array_wrap(array, handle, type, 0, NULL);
}

int starspec_fortran_share_refusal(int status, size_t count, const starspec_array_t *arrays, starspec_chain_t chain)
{
	return starspec_private_distribution_calls()->share_refusal(status, count, arrays, chain);
}
