#include "api/raw.h"

#include "base/memory.h"

#include <string.h>

static int bind_layout(struct request *request, const char *name, const struct starspec_layout *layout)
{
	struct access view;
	TRY(check_layout(layout, name, &view));
	request_bind_view(request, name, &view);
	return 0;
}

int raw_fft_request(struct request *request, struct fft_detail *detail, enum starspec_direction direction,
		    const struct starspec_layout *out, const struct starspec_layout *in,
		    const struct starspec_fft_spec *spec)
{
	*request = (struct request){.lower = lower_fft, .detail = detail, .detail_size = sizeof *detail};
	TRY(check_running());
	TRY(check_fft_spec(direction, spec, detail));
	TRY(request_reserve(request, 2));
	TRY(bind_layout(request, "in", in));
	return bind_layout(request, "out", out);
}

int raw_assign_request(struct request *request, const char *statements, const struct starspec_raw_arg *args)
{
	*request = (struct request){.lower = lower_assign, .detail = statements};
	TRY(check_running());
	TRY(check_text(statements));
	request->detail_size = strlen(statements) + 1;
	size_t count = 0;
	while (args && args[count].name)
		count++;
	TRY(request_reserve(request, count));
	for (size_t i = 0; i < count; i++) {
		const struct starspec_raw_arg *arg = &args[i];
		TRY(check_reserved(arg->reserved, sizeof arg->reserved, arg->name));
		TRY(arg->layout ? bind_layout(request, arg->name, arg->layout)
				: request_bind_scalar(request, arg->name, arg->value, arg->imag, arg->is_complex));
	}
	return 0;
}

void raw_extend_slot(struct request *request, uint32_t index, size_t bytes)
{
	struct slot *slot = &request->slots[index];
	if (index == request->slot_count) {
		request->slot_count++;
		*slot = (struct slot){.kind = SLOT_DATA, .type = STARSPEC_F32, .shape = {0, 1, 1, 1, 1, 1, 1, 1}};
	}
	slot->shape[0] = max_size(slot->shape[0], bytes / type_size(slot->type));
}

void raw_place_in_handles(struct request *request, bool shared)
{
	for (unsigned i = 0; i < request->binding_count; i++) {
		struct access *view = &request->bindings[i].view;
		ptrdiff_t first = 0;
		ptrdiff_t end = 0;
		if (!request->bindings[i].is_array)
			continue;
		if (shape_count(view->layout.shape))
			layout_span(&view->layout, type_size(view->type), &first, &end);
		view->slot = shared ? 0 : request->slot_count;
		view->layout.offset = -first;
		raw_extend_slot(request, view->slot, (size_t)(end - first));
	}
}

/* Sufficient, and met by whatever slicing and permuting can make: each axis steps over all the faster ones. */
static bool is_nested(const struct access *access)
{
	unsigned order[DIMS];
	unsigned count = layout_order(&access->layout, order);
	size_t span = type_size(access->type);
	for (unsigned i = 0; i < count; i++) {
		size_t stride = (size_t)labs(access->layout.stride[order[i]]);
		if (stride < span)
			return false;
		span += (access->layout.shape[order[i]] - 1) * stride;
	}
	return true;
}

static int check_writes(const struct sequence *sequence)
{
	const struct access *access;
	for (unsigned s = 0; s < sequence->step_count; s++)
		for (unsigned i = 0; (access = step_access(&sequence->steps[s], i)); i++)
			if ((access->mode & ACCESS_WRITE) && !is_nested(access))
				return fail(EINVAL,
					    "the strides of a written layout, of %s, make its elements overlap or "
					    "interleave",
					    shape_name(access->layout.shape).text);
	return 0;
}

int raw_program(const struct request *request, struct program **result)
{
	struct program *program;
	TRY(request_program(request, &program));
	int status = check_writes(&program->source);
	if (status)
		program_release(program);
	else
		*result = program;
	return status;
}
