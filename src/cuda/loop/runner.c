/* Runs a loop or an axis operator as a generated kernel, with at most one small launch before it and one after. */
#include "base/error.h"
#include "base/memory.h"
#include "cuda/jit/embedded.h"
#include "cuda/jit/emit.h"
#include "cuda/jit/kernel.h"
#include "cuda/loop/writer.h"
#include "cuda/runners.h"
#include "ir/build.h"

enum { MAX_KERNELS = 3, SCALAR_BYTES = 16 };

struct loop_kernel {
	struct kernel *kernel;
	struct launch launch;
	unsigned parameter_count;
	struct parameter *parameters;
};

struct prepared_loop {
	unsigned kernel_count;
	struct loop_kernel kernels[MAX_KERNELS];
};

/* The most fields that the values known only at each run can take. */
static size_t count_late_parameters(const struct step *step)
{
	size_t count = step->access_count + 1 + (step->kind == STEP_OPERATOR ? OPERATOR_WORK_POINTERS : 0);
	for (unsigned i = 0; i < step->node_count; i++)
		if (step->nodes[i].op == NODE_SCALAR)
			count += type_size(step->nodes[i].type) / sizeof(double);
	return count;
}

static int write_source(const struct writer *writer, struct text *source)
{
	const struct space *space = &writer->space;
	TRY(text_status(&writer->code));
	const bool is_operator = writer->step->kind == STEP_OPERATOR;
	text_printf(source, "%s%s%s%s%s", types_cuh, nodes_cuh, loop_access_cuh,
		    space->reduced || is_operator ? loop_reduce_cuh : "", is_operator ? operators_cuh : "");
	if (step_has_op(writer->step, NODE_SOLVE))
		text_printf(source, "%s%s", solve_sweep_cuh, solve_chunks_cuh);
	text_printf(source, "typedef %s op_index; typedef %s op_offset;\n", space->wide_index ? "u64" : "u32",
		    space->wide_offset ? "i64" : "i32");
	parameters_declare(&writer->parameters, source);
	text_printf(source,
		    "extern \"C\" __global__ void __launch_bounds__(%u%s) " KERNEL_ENTRY
		    "(const op_parameters p)\n{\n%s}\n",
		    writer->threads, writer->min_blocks ? snippet_of(", %u", writer->min_blocks).text : "",
		    writer->code.data);
	return text_status(source);
}

static int build_kernel(const struct writer *writer, struct loop_kernel *compiled)
{
	if (writer->blocks > INT32_MAX)
		return fail(ENOTSUP, "a loop over %s is too large for one launch",
			    shape_name(writer->step->shape).text);
	compiled->launch = (struct launch){.grid = {(unsigned)writer->blocks, 1, 1}, .block = {writer->threads, 1, 1}};
	compiled->parameter_count = writer->parameters.count;
	compiled->parameters =
		duplicate(writer->parameters.list, compiled->parameter_count, sizeof *compiled->parameters);
	if (!compiled->parameters)
		return -ENOMEM;
	struct text source = {0};
	int status = write_source(writer, &source);
	if (!status)
		status = kernel_acquire(source.data, writer->step->name[0] ? writer->step->name : "starspec_loop", 0,
					&compiled->kernel);
	text_free(&source);
	return status;
}

static int schedule(struct writer *writer, size_t *work_bytes, struct step *finish)
{
	TRY(space_build(&writer->space, writer->step));
	writer->preloaded = allocate(writer->space.stream_count + 1, sizeof *writer->preloaded);
	writer->steady = allocate(writer->step->node_count + 1, sizeof *writer->steady);
	if (!writer->preloaded || !writer->steady)
		return -ENOMEM;
	if (writer->step->kind == STEP_OPERATOR) {
		const enum node_op op = step_operator(writer->step)->op;
		(op == NODE_SCAN    ? schedule_scan
		 : op == NODE_SOLVE ? schedule_solve
				    : schedule_scatter)(writer, work_bytes);
		return 0;
	}
	if (writer->space.reduced)
		return schedule_reduction(writer, work_bytes, finish);
	if (!schedule_transpose(writer) && !schedule_stencil(writer) && !schedule_random(writer))
		schedule_flat(writer);
	return 0;
}

/* work_bytes and finish as for schedule_reduction(). */
static int add_launch(struct prepared_loop *loop, const struct step *step, bool only_totals, size_t *work_bytes,
		      struct step *finish)
{
	size_t late = count_late_parameters(step);
	if (late > MAX_PARAMETERS)
		return fail(ENOTSUP, "a loop has too many arrays and scalars for one kernel");
	struct writer writer = {.step = step,
				.parameters.spare = (unsigned)(MAX_PARAMETERS - late),
				.threads = BLOCK_THREADS,
				.width = 1,
				.only_totals = only_totals};
	int status = schedule(&writer, work_bytes, finish);
	if (!status && writer.blocks)
		status = build_kernel(&writer, &loop->kernels[loop->kernel_count++]);
	text_free(&writer.code);
	free(writer.space.streams);
	free(writer.preloaded);
	free(writer.steady);
	return status;
}

static int add_kernel(struct prepared_loop *loop, const struct step *step, size_t *work_bytes, struct step *finish)
{
	return add_launch(loop, step, false, work_bytes, finish);
}

/* What must come before an operator's own kernel: the totals of a scan's segments, or a scatter's zeros. */
static int add_preamble(struct prepared_loop *loop, const struct step *step, size_t work_bytes)
{
	const struct node *node = step_operator(step);
	if (node->op == NODE_SCAN)
		return add_launch(loop, step, true, &work_bytes, NULL);
	if (node->op != NODE_SCATTER || (node->integer & OPERATOR_KEEPS))
		return 0;
	struct sequence zeros = {0};
	int status = add_zero_fill(&zeros, &step->accesses[node->item]);
	if (!status)
		status = add_kernel(loop, zeros.steps, NULL, NULL);
	sequence_free(&zeros);
	return status;
}

static int spill_scalar(struct step *loop, struct node *node, struct step *spill, size_t *work_bytes)
{
	struct access place = {
		.slot = WORK_SLOT, .mode = ACCESS_WRITE, .type = node->type, .layout = layout_packed(spill->shape, 1)};
	struct node store = {.op = NODE_STORE, .type = node->type};
	place.layout.offset = (ptrdiff_t)*work_bytes;
	*work_bytes += SCALAR_BYTES;
	TRY(step_add_node(spill, node, &store.operand[0]));
	TRY(step_add_access(spill, &place, &store.item));
	TRY(step_add_node(spill, &store, NULL));
	place.mode = ACCESS_READ;
	*node = (struct node){.op = NODE_LOAD, .type = node->type};
	return step_add_access(loop, &place, &node->item);
}

/* Where the parameters would not fit, a first launch puts the complex scalars in the work area, and `rest` loads them.
 */
static int add_spill_kernel(struct prepared_loop *loop, const struct step *step, struct step *rest, size_t *work_bytes)
{
	struct step spill = {.kind = STEP_LOOP, .shape = {1, 1, 1, 1, 1, 1, 1, 1}, .name = "starspec_scalars"};
	int status = step_copy(rest, step);
	for (unsigned i = 0; i < rest->node_count && !status; i++)
		if (rest->nodes[i].op == NODE_SCALAR && type_is_complex(rest->nodes[i].type))
			status = spill_scalar(rest, &rest->nodes[i], &spill, work_bytes);
	if (!status)
		status = add_kernel(loop, &spill, NULL, NULL);
	step_free(&spill);
	return status;
}

static int add_kernels(struct prepared_loop *loop, const struct step *step, size_t *work_bytes)
{
	struct step rest = {0}, finish = {0};
	bool spills = count_late_parameters(step) > MAX_PARAMETERS;
	int status = spills ? add_spill_kernel(loop, step, &rest, work_bytes) : 0;
	if (!status && step->kind == STEP_OPERATOR)
		status = add_preamble(loop, spills ? &rest : step, *work_bytes);
	if (!status)
		status = add_kernel(loop, spills ? &rest : step, work_bytes, &finish);
	if (!status && finish.node_count)
		status = add_kernel(loop, &finish, NULL, NULL);
	step_free(&rest);
	step_free(&finish);
	return status;
}

static void release_loop(void *prepared)
{
	struct prepared_loop *loop = prepared;
	for (unsigned i = 0; loop && i < loop->kernel_count; i++) {
		kernel_release(loop->kernels[i].kernel);
		free(loop->kernels[i].parameters);
	}
	free(loop);
}

static int prepare_loop(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	(void)slots;
	struct prepared_loop *loop = allocate(1, sizeof *loop);
	if (!loop)
		return -ENOMEM;
	*work_bytes = 0;
	int status = add_kernels(loop, step, work_bytes);
	if (status)
		release_loop(loop);
	else
		*prepared = loop;
	return status;
}

static int run_loop(const struct step *step, const void *prepared, const struct frame *frame)
{
	(void)step;
	const struct prepared_loop *loop = prepared;
	for (unsigned i = 0; i < loop->kernel_count && !frame->plan_only; i++) {
		const struct loop_kernel *compiled = &loop->kernels[i];
		uint64_t words[MAX_PARAMETERS];
		parameters_fill(compiled->parameters, compiled->parameter_count, frame, words);
		TRY(kernel_launch(compiled->kernel, &compiled->launch, words, frame));
	}
	return 0;
}

const struct step_runner cuda_loop_runner = {.prepare = prepare_loop, .run = run_loop, .release = release_loop};
