/*
 * Assignments on one GPU, as StarPU tasks. The baseline is the time in which the device's own copy moves as many
 * bytes. Tasks that write the same array wait for each other through the host, which the short ones feel, so each
 * case also runs on two sets of arrays in turn.
 */
#include "bench.h"

#include <cuda_runtime_api.h>

#define MIB ((size_t)1 << 20)
#define COPY_BYTES (1024 * MIB)

enum { REPEATS = 32, ROUNDS = 5, MAX_ARRAYS = 9, DIAMOND_POINTS = 13 };

struct operand {
	const char *name;
	unsigned uses;	    /* 2 if it is read and written */
	unsigned broadcast; /* the axes where its extent is 1 */
	bool transposed;
};

struct kernel_case {
	const char *name, *statements;
	double target;
	enum starspec_type type;
	unsigned ndim;
	size_t shape[STARSPEC_MAX_DIMS];
	struct operand operands[MAX_ARRAYS + 1];
};

#define ONCE(array)                        \
	{                                  \
		.name = (array), .uses = 1 \
	}
#define AXPY "y = a*x + y"
#define CROSS "cx = ay*bz - az*by; cy = az*bx - ax*bz; cz = ax*by - ay*bx"
#define DIAMOND                                                                                      \
	"y = c0*f[0,0,0,-2] + c1*f[0,0,-1,-1] + c2*f[0,0,0,-1] + c3*f[0,0,1,-1] + c4*f[0,0,-2,0] + " \
	"c5*f[0,0,-1,0] + c6*f + c7*f[0,0,1,0] + c8*f[0,0,2,0] + c9*f[0,0,-1,1] + c10*f[0,0,0,1] + " \
	"c11*f[0,0,1,1] + c12*f[0,0,0,2]"
#define LAPLACIAN "y = f[-1] + f[1] + f[0,-1] + f[0,1] + f[0,0,-1] + f[0,0,1] - 6*f"

/* clang-format off */
static const struct kernel_case cases[] = {
	{"axpy f64, 1 GiB arrays", AXPY, 0.9, STARSPEC_F64, 1, {128 * MIB}, {ONCE("x"), {.name = "y", .uses = 2}}},
	{"axpy f32, 256 MiB arrays", AXPY, 0.9, STARSPEC_F32, 1, {64 * MIB}, {ONCE("x"), {.name = "y", .uses = 2}}},
	{"multiply c128 1024x65536 by 1024", "y = x*k", 0.9, STARSPEC_C128, 2, {1024, 65536},
	 {ONCE("x"), ONCE("y"), {.name = "k", .uses = 1, .broadcast = 2}}},
	{"cross product f64, 256 MiB arrays", CROSS, 0.9, STARSPEC_F64, 1, {32 * MIB},
	 {ONCE("ax"), ONCE("ay"), ONCE("az"), ONCE("bx"), ONCE("by"), ONCE("bz"), ONCE("cx"), ONCE("cy"), ONCE("cz")}},
	{"sum f64, 1 GiB", "s = sum(x)", 0.9, STARSPEC_F64, 1, {128 * MIB},
	 {ONCE("x"), {.name = "s", .uses = 1, .broadcast = 1}}},
	{"sum f32, 256 MiB", "s = sum(x)", 0.9, STARSPEC_F32, 1, {64 * MIB},
	 {ONCE("x"), {.name = "s", .uses = 1, .broadcast = 1}}},
	{"sum f64 1024x131072 over axis 1", "s = sum(x)", 0, STARSPEC_F64, 2, {1024, 131072},
	 {ONCE("x"), {.name = "s", .uses = 1, .broadcast = 2}}},
	{"transpose c128 8192x8192", "y = x", 0.75, STARSPEC_C128, 2, {8192, 8192},
	 {{.name = "x", .uses = 1, .transposed = true}, ONCE("y")}},
	{"transpose f32 10001x10001", "y = x", 0.75, STARSPEC_F32, 2, {10001, 10001},
	 {{.name = "x", .uses = 1, .transposed = true}, ONCE("y")}},
	{"diamond stencil c128 70x32x24x24x32x2", DIAMOND, 0.75, STARSPEC_C128, 6, {70, 32, 24, 24, 32, 2},
	 {ONCE("f"), ONCE("y")}},
	{"7-point stencil f64 512x512x512", LAPLACIAN, 0, STARSPEC_F64, 3, {512, 512, 512}, {ONCE("f"), ONCE("y")}},
};
/* clang-format on */

struct assignment {
	const char *statements;
	struct starspec_arg args[MAX_ARRAYS + DIAMOND_POINTS + 2];
};

struct copy {
	void *to, *from;
	cudaStream_t stream;
};

static void run_in_turn(const struct assignment *sets, int count)
{
	for (int i = 0; i < REPEATS; i++)
		MUST(starspec_assign(sets[i % count].statements, sets[i % count].args, NULL));
	MUST(starspec_wait());
}

static void run_dependent(void *sets)
{
	run_in_turn(sets, 1);
}

static void run_two_sets(void *sets)
{
	run_in_turn(sets, 2);
}

static void run_copy(void *arg)
{
	const struct copy *copy = arg;
	for (int i = 0; i < REPEATS; i++)
		MUST(cudaMemcpyAsync(copy->to, copy->from, COPY_BYTES, cudaMemcpyDeviceToDevice, copy->stream));
	MUST(cudaStreamSynchronize(copy->stream));
}

/* Adds the bytes that the kernel must move for the operand to traffic. */
static starspec_array_t make_operand(const struct kernel_case *test, const struct operand *operand, size_t *traffic)
{
	size_t shape[STARSPEC_MAX_DIMS], bytes = test->type == STARSPEC_F32 ? 4 : test->type == STARSPEC_C128 ? 16 : 8;
	for (unsigned d = 0; d < test->ndim; d++) {
		shape[d] = operand->broadcast >> d & 1 ? 1 : test->shape[d];
		bytes *= shape[d];
	}
	*traffic += operand->uses * bytes;
	starspec_array_t array = bench_array(test->type, test->ndim, shape, NULL, STARPU_CUDA), view;
	if (!operand->transposed)
		return array;
	MUST(starspec_array_permute(&view, array, (unsigned[]){1, 0}));
	MUST(starspec_array_destroy(array));
	return view;
}

/* Returns the bytes that the assignment must move. */
static size_t bind_case(const struct kernel_case *test, struct assignment *assignment)
{
	static const char *const scalars[] = {"a",  "c0", "c1", "c2", "c3",  "c4",  "c5",
					      "c6", "c7", "c8", "c9", "c10", "c11", "c12"};
	*assignment = (struct assignment){.statements = test->statements};
	struct starspec_arg *arg = assignment->args;
	size_t traffic = 0;
	for (const struct operand *operand = test->operands; operand->name; operand++)
		*arg++ = (struct starspec_arg){.name = operand->name, .array = make_operand(test, operand, &traffic)};
	for (int i = 0; i <= DIAMOND_POINTS; i++)
		*arg++ = (struct starspec_arg){.name = scalars[i], .value = 1.0 / (3 + i)};
	return traffic;
}

static void measure(const struct kernel_case *test, struct copy *copy)
{
	struct assignment sets[2];
	size_t traffic = 0;
	for (int i = 0; i < 2; i++)
		traffic = bind_case(test, &sets[i]);
	struct contender contenders[] = {{.run = run_dependent, .arg = sets},
					 {.run = run_two_sets, .arg = sets},
					 {.run = run_copy, .arg = copy}};
	bench_race(contenders, 3, ROUNDS);
	double baseline = contenders[2].seconds / REPEATS * (double)traffic / (2 * COPY_BYTES);
	for (int i = 0; i < 2; i++) {
		char name[64];
		(void)snprintf(name, sizeof name, "%s%s", test->name, i ? ", 2 sets" : "");
		bench_report(name, contenders[i].seconds / REPEATS, "device copy, equal bytes", baseline, test->target);
		for (const struct starspec_arg *arg = sets[i].args; arg->array; arg++)
			MUST(starspec_array_destroy(arg->array));
	}
}

int main(int argc, char **argv)
{
	bench_start(argc, argv, -1, 1);
	struct copy copy;
	MUST(cudaSetDevice(starpu_worker_get_devid(starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0))));
	MUST(cudaStreamCreateWithFlags(&copy.stream, cudaStreamNonBlocking));
	MUST(cudaMalloc(&copy.to, COPY_BYTES));
	MUST(cudaMalloc(&copy.from, COPY_BYTES));
	MUST(cudaMemsetAsync(copy.from, 0x5a, COPY_BYTES, copy.stream));
	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
		if (bench_wanted(cases[i].name))
			measure(&cases[i], &copy);
	MUST(cudaFree(copy.from));
	MUST(cudaFree(copy.to));
	MUST(cudaStreamDestroy(copy.stream));
	bench_stop();
	return 0;
}
