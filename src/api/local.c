/* Transforms and assignments on raw pointers, from inside the application's codelet. */
#include "api/raw.h"
#include "base/memory.h"
#include "runtime/prepare.h"
#include "worker/execute.h"
#include "worker/faults.h"

enum { SLOT_ALIGNMENT = 16 };

/* The bytes that one bound array reaches. */
struct extent {
	char *data, *first, *end;
	struct access *view;
	const struct operand *operand;
};

static int by_address(const void *a, const void *b)
{
	uintptr_t first = (uintptr_t)((const struct extent *)a)->first;
	uintptr_t second = (uintptr_t)((const struct extent *)b)->first;
	return (first > second) - (first < second);
}

static int measure(const struct worker *worker, const struct operand *operand, struct access *view, void *data,
		   struct extent *extent)
{
	ptrdiff_t first = 0;
	ptrdiff_t end = 0;
	if (shape_count(view->layout.shape)) {
		/* A GPU loads a complex number whole. */
		size_t alignment = type_size(worker->driver->repack ? view->type : type_real(view->type));
		TRY(check_pointer(data, operand->name));
		if ((uintptr_t)data % alignment)
			return fail(EINVAL,
				    "%.64s, at %p, is not aligned to the %zu bytes that %s needs on this worker",
				    operand->name, data, alignment, type_name(view->type));
		layout_span(&view->layout, type_size(view->type), &first, &end);
	}
	*extent = (struct extent){.data = data, .first = data, .end = data, .view = view, .operand = operand};
	if (end) {
		extent->first += first;
		extent->end += end;
	}
	return 0;
}

/*
 * Arrays whose spans overlap share a slot, so that their overlap is seen. Slots are numbered in the order of the
 * arguments, so that the program does not depend on the order of the addresses.
 */
static void place(struct request *request, struct extent *extents, size_t count, char **starts)
{
	qsort(extents, count, sizeof *extents, by_address);
	for (size_t i = 1; i < count; i++)
		if ((uintptr_t)extents[i].first < (uintptr_t)extents[i - 1].end) {
			extents[i].first = extents[i - 1].first;
			extents[i].end = extents[i].end > extents[i - 1].end ? extents[i].end : extents[i - 1].end;
		}
	for (unsigned b = 0; b < request->operand_count; b++) {
		const struct extent *extent = extents;
		if (!request->operands[b].array)
			continue;
		while (extent->operand != &request->operands[b])
			extent++;
		uint32_t slot = 0;
		while (slot < request->slot_count && starts[slot] != extent->first)
			slot++;
		starts[slot] = extent->first;
		uintptr_t base = (uintptr_t)extent->first / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
		request->operands[b].number = slot;
		extent->view->layout.offset = (ptrdiff_t)((uintptr_t)extent->data - base);
		raw_extend_slot(request, slot, (uintptr_t)extent->end - base);
	}
}

static int run_program(struct worker *worker, struct program *program, const struct request *request,
		       char *const *starts, const struct starspec_workspace *workspace)
{
	TRY(program_prepare(program, worker->driver->id));
	struct buffer *buffers = allocate(program->buffer_count, sizeof *buffers);
	if (!buffers)
		return -ENOMEM;
	for (unsigned b = 0; b < program->buffer_count; b++) {
		uint32_t slot = program->buffers[b].slot;
		size_t element_size = type_size(request->slots[slot].type);
		buffers[b] = (struct buffer){.data = starts[slot] - (uintptr_t)starts[slot] % SLOT_ALIGNMENT,
					     .element_size = element_size,
					     .layout = layout_packed(request->slots[slot].shape, element_size)};
	}
	struct execution execution = {.program = program,
				      .buffers = buffers,
				      .scalars = request->scalars,
				      .workspace = workspace ? workspace->data : NULL,
				      .workspace_bytes = workspace ? workspace->bytes : 0};
	int status = execute(worker, &execution);
	if (!status && program->may_fault)
		status = faults_check(worker, NULL, 0);
	free(buffers);
	return status;
}

/* args holds the pointer of each of the request's operands. */
static int run_request(struct raw_request *raw, const struct starspec_raw_arg *args,
		       const struct starspec_workspace *workspace)
{
	struct request *request = &raw->request;
	struct worker *worker;
	TRY(worker_current(&worker));
	struct extent *extents = allocate(request->operand_count, sizeof *extents + sizeof(char *));
	if (!extents)
		return -ENOMEM;
	char **starts = (char **)(extents + request->operand_count);
	struct program *program = NULL;
	size_t count = 0;
	int status = 0;
	for (unsigned i = 0; args && args[i].name && !status; i++)
		if (request->operands[i].array)
			status = measure(worker, &request->operands[i], &raw->views[i].view, args[i].data,
					 &extents[count++]);
	if (!status) {
		place(request, extents, count, starts);
		status = raw_program(request, &program);
	}
	if (!status)
		status = run_program(worker, program, request, starts, workspace);
	program_release(program);
	free(extents);
	return status;
}

static int finish_transform(struct raw_request *raw, int status, void *out, void *in,
			    const struct starspec_workspace *workspace)
{
	const struct starspec_raw_arg pointers[] = {{.name = "in", .data = in}, {.name = "out", .data = out}, {0}};
	if (!status)
		status = run_request(raw, pointers, workspace);
	raw_request_free(raw);
	return status;
}

int starspec_local_fft(enum starspec_direction direction, void *out, const struct starspec_layout *out_layout, void *in,
		       const struct starspec_layout *in_layout, const struct starspec_fft_spec *spec,
		       const struct starspec_workspace *workspace)
{
	struct raw_request raw;
	return finish_transform(&raw, raw_fft_request(&raw, direction, out_layout, in_layout, spec), out, in,
				workspace);
}

int starspec_local_r2r(enum starspec_direction direction, void *out, const struct starspec_layout *out_layout, void *in,
		       const struct starspec_layout *in_layout, const struct starspec_r2r_spec *spec,
		       const struct starspec_workspace *workspace)
{
	struct raw_request raw;
	return finish_transform(&raw, raw_r2r_request(&raw, direction, out_layout, in_layout, spec), out, in,
				workspace);
}

int starspec_local_assign(const char *statements, const struct starspec_raw_arg *args,
			  const struct starspec_workspace *workspace)
{
	struct raw_request raw;
	int status = raw_assign_request(&raw, statements, args);
	if (!status)
		status = run_request(&raw, args, workspace);
	raw_request_free(&raw);
	return status;
}
