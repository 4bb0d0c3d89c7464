/* Copies many pieces into one array, or out of it, in a single launch. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/kernel.h"
#include "cuda/runners.h"

enum { MAX_PIECES = 256, THREADS = 256, BLOCK_BYTES = 2 * 16 * THREADS };

struct stack_parameters {
	char *stack;
	uint64_t bytes, block_bytes, into_stack;
	char *pieces[MAX_PIECES];
};

static const char source[] =
	"typedef unsigned long long u64;\n"
	"struct op_parameters { char *stack; u64 bytes, block_bytes, into_stack; char *pieces[256]; };\n"
	"template <class T> __device__ void op_copy(char *__restrict__ to, const char *__restrict__ from, u64 bytes) "
	"{\n"
	"\tfor (unsigned at = threadIdx.x; at < bytes / sizeof(T); at += 2 * blockDim.x) {\n"
	"\t\tconst unsigned next = at + blockDim.x < bytes / sizeof(T) ? at + blockDim.x : at;\n"
	"\t\tconst T first = ((const T *)from)[at], second = ((const T *)from)[next];\n"
	"\t\t((T *)to)[at] = first;\n"
	"\t\tif (next != at) ((T *)to)[next] = second;\n"
	"\t}\n"
	"}\n"
	"extern \"C\" __global__ void " KERNEL_ENTRY "(const op_parameters p) {\n"
	"\tconst u64 start = blockIdx.x * p.block_bytes;\n"
	"\tconst u64 bytes = p.bytes - start < p.block_bytes ? p.bytes - start : p.block_bytes;\n"
	"\tchar *piece = p.pieces[blockIdx.y] + start, *place = p.stack + blockIdx.y * p.bytes + start;\n"
	"\tchar *to = p.into_stack ? place : piece, *from = p.into_stack ? piece : place;\n"
	"\tconst u64 bits = (u64)to | (u64)from | bytes;\n"
	"\tif (bits % 16 == 0) op_copy<uint4>(to, from, bytes);\n"
	"\telse if (bits % 8 == 0) op_copy<u64>(to, from, bytes);\n"
	"\telse op_copy<unsigned>(to, from, bytes);\n"
	"}\n";

static const char *refuse_stack(const struct step *step, const struct slot *slots)
{
	(void)slots;
	return step->access_count > 1 + MAX_PIECES ? "it has more than 256 pieces" : NULL;
}

static int prepare_stack(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	if (refuse_stack(step, slots))
		return fail(ENOTSUP, "a stack may hold at most %d pieces", MAX_PIECES);
	struct kernel *kernel;
	TRY(kernel_acquire(source, "starspec_stack", 0, &kernel));
	*prepared = kernel;
	*work_bytes = 0;
	return 0;
}

static char *start_of(const struct access *access, const struct frame *frame)
{
	return frame->base[access->slot] + access->layout.offset;
}

static int run_stack(const struct step *step, const void *prepared, const struct frame *frame)
{
	if (frame->plan_only || step->access_count < 2)
		return 0;
	unsigned count = step->access_count - 1;
	struct stack_parameters parameters = {.stack = start_of(step->accesses, frame),
					      .bytes = access_bytes(&step->accesses[1]),
					      .block_bytes = BLOCK_BYTES,
					      .into_stack = (step->accesses[0].mode & ACCESS_WRITE) != 0};
	for (unsigned i = 0; i < count; i++)
		parameters.pieces[i] = start_of(&step->accesses[1 + i], frame);
	struct launch launch = {.grid = {(unsigned)divide_up(parameters.bytes, BLOCK_BYTES), count, 1},
				.block = {THREADS, 1, 1}};
	return kernel_launch(prepared, &launch, &parameters, frame);
}

static void release_stack(void *prepared)
{
	kernel_release(prepared);
}

const struct step_runner cuda_stack_runner = {
	.refusal = refuse_stack, .prepare = prepare_stack, .run = run_stack, .release = release_stack};
