/* A long signal with a short kernel on one GPU: by overlap-save, beside one transform of the whole and a plain copy. */
#include "bench/bench.h"

#include <starspec_signal.h>

enum { ROUNDS = 7 };
#define SAMPLES ((size_t)1 << 25)

struct filtering {
	starspec_array_t out, signal, kernel;
	struct starspec_convolve_spec spec;
};

static void filter(void *arg)
{
	const struct filtering *job = arg;
	MUST(starspec_convolve(job->out, job->signal, job->kernel, &job->spec, NULL));
	MUST(starspec_wait());
}

static void copy(void *arg)
{
	const struct filtering *job = arg;
	MUST(starspec_copy(job->out, job->signal, NULL));
	MUST(starspec_wait());
}

static void measure(size_t taps)
{
	char name[64];
	(void)snprintf(name, sizeof name, "filter 2^25 f64, %zu taps", taps);
	if (!bench_wanted(name))
		return;
	struct filtering blocks = {.out = bench_array(STARSPEC_F64, 1, (size_t[]){SAMPLES}, NULL, STARPU_CUDA),
				   .signal = bench_array(STARSPEC_F64, 1, (size_t[]){SAMPLES}, NULL, STARPU_CUDA),
				   .kernel = bench_array(STARSPEC_F64, 1, &taps, NULL, STARPU_CUDA),
				   .spec = {.mode = STARSPEC_CONVOLVE_SAME}};
	struct filtering whole = blocks;
	whole.spec.block = SAMPLES;
	struct contender contenders[] = {{filter, &blocks, 0}, {filter, &whole, 0}, {copy, &blocks, 0}};
	bench_race(contenders, 3, ROUNDS);
	bench_report(name, contenders[0].seconds, "one transform", contenders[1].seconds, 0);
	bench_report(name, contenders[0].seconds, "a copy", contenders[2].seconds, 0);
	MUST(starspec_array_destroy(blocks.out));
	MUST(starspec_array_destroy(blocks.signal));
	MUST(starspec_array_destroy(blocks.kernel));
}

int main(int argc, char **argv)
{
	bench_start(argc, argv, -1, 1);
	measure(50);
	measure(1000);
	bench_stop();
	return 0;
}
