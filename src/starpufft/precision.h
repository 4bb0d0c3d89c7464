/* The functions of <starpufft.h> in one precision. Included once for each, with NAME, REAL_TYPE and COMPLEX_TYPE. */
#include "starpufft/plan.h"

#include <starspec_tuning.h>

#pragma GCC visibility push(default)
#include <starpufft.h>
#pragma GCC visibility pop

static _Atomic double watch_started, watch_microseconds;

/* starpufft takes no flags but 0, and FFTW's, which a program might pass, change no result. */
static NAME(plan) make_plan(enum starspec_type in, enum starspec_type out, unsigned rank, const int *lengths, int sign,
			    unsigned flags)
{
	(void)flags;
	return (NAME(plan))compatible_plan_create(in, out, rank, lengths, sign);
}

NAME(plan) NAME(plan_dft_1d)(int n, int sign, unsigned flags)
{
	return make_plan(COMPLEX_TYPE, COMPLEX_TYPE, 1, &n, sign, flags);
}

NAME(plan) NAME(plan_dft_2d)(int n, int m, int sign, unsigned flags)
{
	return make_plan(COMPLEX_TYPE, COMPLEX_TYPE, 2, (int[]){n, m}, sign, flags);
}

NAME(plan) NAME(plan_dft_3d)(int n, int m, int p, int sign, unsigned flags)
{
	return make_plan(COMPLEX_TYPE, COMPLEX_TYPE, 3, (int[]){n, m, p}, sign, flags);
}

NAME(plan) NAME(plan_dft_r2c_1d)(int n, unsigned flags)
{
	return make_plan(REAL_TYPE, COMPLEX_TYPE, 1, &n, STARPUFFT_FORWARD, flags);
}

NAME(plan) NAME(plan_dft_c2r_1d)(int n, unsigned flags)
{
	return make_plan(COMPLEX_TYPE, REAL_TYPE, 1, &n, STARPUFFT_INVERSE, flags);
}

void NAME(destroy_plan)(NAME(plan) p)
{
	compatible_plan_destroy((struct compatible_plan *)p);
}

void *NAME(malloc)(size_t n)
{
	void *memory;
	return starpu_malloc(&memory, n) ? NULL : memory;
}

#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
void NAME(free)(void *p, size_t dim)
{
	if (p)
		(void)starpu_free_noflag(p, dim);
}
#else
void NAME(free)(void *p)
{
	if (p)
		(void)starpu_free(p);
}
#endif

struct starpu_task *NAME(start)(NAME(plan) p, void *in, void *out)
{
	return compatible_start((struct compatible_plan *)p, in, out);
}

struct starpu_task *NAME(start_handle)(NAME(plan) p, starpu_data_handle_t in, starpu_data_handle_t out)
{
	return compatible_start_handles((struct compatible_plan *)p, in, out);
}

void NAME(cleanup)(NAME(plan) p)
{
	compatible_cleanup((struct compatible_plan *)p);
}

int NAME(execute)(NAME(plan) p, void *in, void *out)
{
	NAME(startstats)();
	int status = compatible_finish(NAME(start)(p, in, out));
	NAME(cleanup)(p);
	NAME(stopstats)();
	return status;
}

int NAME(execute_handle)(NAME(plan) p, starpu_data_handle_t in, starpu_data_handle_t out)
{
	return compatible_finish(NAME(start_handle)(p, in, out));
}

void NAME(startstats)(void)
{
	watch_started = starpu_timing_now();
}

void NAME(stopstats)(void)
{
	watch_microseconds = starpu_timing_now() - watch_started;
}

void NAME(showstats)(FILE *out)
{
	/* With no plan left there are no counters, and the time stands alone. */
	if (out && fprintf(out, "Total %.2f ms\n", watch_microseconds / 1000) > 0)
		(void)starspec_cache_print(out);
}
