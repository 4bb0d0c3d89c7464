/* Each kind of cosine and sine transform at every short length and a sample of long ones, against long double. */
#include "base/parallel.h"

#undef fail
#include "tests/ops/lengths.h"
#include "tests/r2r_reference.h"
#include "tests/samples.h"

struct trial {
	starspec_array_t in, out;
	struct starspec_r2r_spec spec;
	const struct starspec_options *options;
};

static int submit(void *trials, unsigned index)
{
	const struct trial *trial = (const struct trial *)trials + index;
	return starspec_r2r_forward(trial->out, trial->in, &trial->spec, trial->options);
}

/* Both real types get every kind. The complex ones, which run the same code twice, get the kinds in turn. */
static void check_length(size_t length, const struct starspec_options *options)
{
	uint64_t seed = length;
	/* A batch, since one short transform is too small a sample of rounding errors. */
	const size_t shape[] = {length, length < 1000 ? 4 : 1};
	struct trial trials[4 * R2R_KINDS];
	unsigned count = 0;
	for (enum starspec_type type = STARSPEC_F32; type <= STARSPEC_C128; type++) {
		starspec_array_t in = sample(type, 2, shape, NULL), out = sample(type, 2, shape, NULL);
		for (enum starspec_r2r_kind kind = length > 1 ? STARSPEC_DCT1 : STARSPEC_DCT2; kind <= STARSPEC_DST4;
		     kind++)
			if (type <= STARSPEC_F64 || (length / 2 + type + kind) % R2R_KINDS == 0)
				trials[count++] = (struct trial){in, out, {.kind = {kind}}, options};
	}
	/* A first round on all cores compiles the kernels side by side. */
	if (options->where == STARPU_CUDA)
		assert_ok(parallel_for(count, true, submit, trials, NULL));
	for (const struct trial *trial = trials; trial < trials + count; trial++)
		check_r2r(&seed, STARSPEC_FORWARD, trial->out, trial->in, &trial->spec, options);
	destroy_samples();
}

int main(int argc, char **argv)
{
	static const size_t longer[] = {1000, 1021, 1025, 2187, 4095, 4096, 8192, 10007, 16384, 30030, 65537, 262144};
	return check_lengths(argc, argv, check_length, longer, sizeof longer / sizeof *longer);
}
