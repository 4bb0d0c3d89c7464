/* Cosine and sine transforms on one GPU, beside the device's own copy of the same array, and VkFFT. */
#include "device-copy.h"
#include "vkfft-baseline.h"

#define DCT2 STARSPEC_DCT2

static const struct r2r_case {
	const char *name;
	double most_copies; /* the target, or 0 */
	enum starspec_type type;
	size_t shape[3];
	struct starspec_r2r_spec spec;
	bool is_filter; /* forward, multiply and inverse along axis 0, as a chain */
} cases[] = {
	{"DCT2 256^3", 3.8, STARSPEC_F64, {256, 256, 256}, {.kind = {DCT2, DCT2, DCT2}}, false},
	{"DCT2 4096^2", 4.8, STARSPEC_F64, {4096, 4096, 1}, {.kind = {DCT2, DCT2}}, false},
	{"DCT2 filter 1024x65536", 1.5, STARSPEC_F64, {1024, 65536, 1}, {.kind = {DCT2}}, true},
	{"DCT3 256^3",
	 0,
	 STARSPEC_F64,
	 {256, 256, 256},
	 {.kind = {STARSPEC_DCT3, STARSPEC_DCT3, STARSPEC_DCT3}},
	 false},
	{"DST2 384x300x200",
	 0,
	 STARSPEC_F64,
	 {384, 300, 200},
	 {.kind = {STARSPEC_DST2, STARSPEC_DST2, STARSPEC_DST2}},
	 false},
	{"DCT4 2000x10000", 0, STARSPEC_F64, {2000, 10000, 1}, {.kind = {STARSPEC_DCT4, STARSPEC_DCT4}}, false},
	{"DCT1 257^3",
	 0,
	 STARSPEC_F64,
	 {257, 257, 257},
	 {.kind = {STARSPEC_DCT1, STARSPEC_DCT1, STARSPEC_DCT1}},
	 false},
	{"DCT1 256^3",
	 0,
	 STARSPEC_F64,
	 {256, 256, 256},
	 {.kind = {STARSPEC_DCT1, STARSPEC_DCT1, STARSPEC_DCT1}},
	 false},
	{"DCT2 243^3", 0, STARSPEC_F64, {243, 243, 243}, {.kind = {DCT2, DCT2, DCT2}}, false},
	{"DCT2 254^3", 0, STARSPEC_F64, {254, 254, 254}, {.kind = {DCT2, DCT2, DCT2}}, false},
	{"DCT2 2^24", 0, STARSPEC_F64, {1 << 24, 1, 1}, {.kind = {DCT2}}, false},
	{"DCT2 f32 512^3", 0, STARSPEC_F32, {512, 512, 512}, {.kind = {DCT2, DCT2, DCT2}}, false},
	{"DCT1 c128 257x129x512, axis 1", 0, STARSPEC_C128, {257, 129, 512}, {.kind = {0, STARSPEC_DCT1}}, false},
};

struct run {
	const struct r2r_case *test;
	starspec_array_t in, out, filter;
	starspec_chain_t chain;
};

static void transform(void *arg)
{
	const struct run *run = arg;
	for (int i = 0; i < DEVICE_REPEATS; i++)
		MUST(run->chain ? starspec_chain_submit(run->chain, NULL)
				: starspec_r2r_forward(run->out, run->in, &run->test->spec, NULL));
	MUST(starspec_wait());
}

static void record_filter(struct run *run)
{
	const struct r2r_case *test = run->test;
	struct starspec_r2r_spec inverse = test->spec;
	starspec_array_t modes;
	inverse.norm = STARSPEC_NORM_N;
	run->filter = bench_array(test->type, 1, test->shape, NULL, STARPU_CUDA);
	MUST(starspec_chain_create(&run->chain));
	MUST(starspec_chain_temporary(&modes, run->chain, test->type, 3, test->shape, NULL));
	const struct starspec_options record = {.chain = run->chain};
	const struct starspec_arg args[] = {{.name = "m", .array = modes}, {.name = "k", .array = run->filter}, {0}};
	MUST(starspec_r2r_forward(modes, run->in, &test->spec, &record));
	MUST(starspec_assign("m *= k", args, &record));
	MUST(starspec_r2r_backward(run->out, modes, &inverse, &record));
}

/* Each case has one kind, on axes that follow each other. */
static void report_vkfft(const struct run *run, double seconds)
{
	const struct r2r_case *test = run->test;
	struct vkfft_case same = {.type = test->type,
				  .shape = {test->shape[0], test->shape[1], test->shape[2], 1},
				  .in = run->in,
				  .filter = run->filter,
				  .expected = run->out};
	while (!test->spec.kind[same.first_axis])
		same.first_axis++;
	same.kind = test->spec.kind[same.first_axis];
	same.ndim = same.first_axis;
	while (test->spec.kind[same.ndim])
		same.ndim++;
	vkfft_report(test->name, seconds, &same);
}

static void measure(const struct r2r_case *test)
{
	const size_t size = test->type == STARSPEC_F32 ? 4 : test->type == STARSPEC_C128 ? 16 : 8;
	struct run run = {.test = test,
			  .in = bench_array(test->type, 3, test->shape, NULL, STARPU_CUDA),
			  .out = bench_array(test->type, 3, test->shape, NULL, STARPU_CUDA)};
	if (test->is_filter)
		record_filter(&run);
	const double seconds =
		race_device_copy(test->name, (struct contender){.run = transform, .arg = &run},
				 size * test->shape[0] * test->shape[1] * test->shape[2], test->most_copies);
	report_vkfft(&run, seconds);
	MUST(starspec_chain_destroy(run.chain) || starspec_array_destroy(run.filter));
	MUST(starspec_array_destroy(run.in) || starspec_array_destroy(run.out));
}

static void measure_all(void)
{
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
		if (bench_wanted(cases[i].name))
			measure(&cases[i]);
}

int main(int argc, char **argv)
{
	bench_on_gpu(argc, argv, measure_all);
	return 0;
}
