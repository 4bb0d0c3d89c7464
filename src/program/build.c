#include "program/build.h"

#include "base/error.h"

#include <string.h>

int add_access_node(struct step *pass, enum node_op op, const struct access *access, uint32_t *value)
{
	struct access used = *access;
	struct node node = {.op = op, .type = access->type, .operand = {op == NODE_STORE ? *value : 0}};
	used.mode = op == NODE_STORE ? ACCESS_WRITE : ACCESS_READ;
	TRY(step_add_access(pass, &used, &node.item));
	return step_add_node(pass, &node, value);
}

int add_converting_load(struct step *pass, const struct access *from, enum starspec_type type, uint32_t *value)
{
	TRY(add_access_node(pass, NODE_LOAD, from, value));
	if (type == from->type)
		return 0;
	return step_add_node(pass, &(struct node){.op = NODE_CAST, .type = type, .operand = {*value}}, value);
}

int add_index_test(struct step *pass, unsigned axis, size_t index, uint32_t *truth)
{
	struct node test = {.op = NODE_EQUAL, .type = STARSPEC_I32};
	TRY(step_add_node(pass, &(struct node){.op = NODE_INDEX, .type = STARSPEC_I64, .axis = axis},
			  &test.operand[0]));
	TRY(step_add_node(pass, &(struct node){.op = NODE_CONSTANT, .type = STARSPEC_I64, .integer = (int64_t)index},
			  &test.operand[1]));
	return step_add_node(pass, &test, truth);
}

static int fill_copy(struct step *pass, const struct access *to, const struct access *from, double scale)
{
	uint32_t value;
	TRY(add_converting_load(pass, from, to->type, &value));
	if (scale != 1) {
		struct node factor = {.op = NODE_CONSTANT, .type = type_real(to->type), .value = {scale}};
		struct node product = {.op = NODE_MULTIPLY, .type = to->type, .operand = {value}};
		TRY(step_add_node(pass, &factor, &product.operand[1]));
		TRY(step_add_node(pass, &product, &value));
	}
	return add_access_node(pass, NODE_STORE, to, &value);
}

int finish_step(struct sequence *sequence, struct step *step, const size_t shape[DIMS], int status)
{
	if (status) {
		step_free(step);
		return status;
	}
	memcpy(step->shape, shape, sizeof step->shape);
	return sequence_add_step(sequence, step);
}

int add_copy(struct sequence *sequence, const struct access *to, const struct access *from, const size_t shape[DIMS],
	     double scale)
{
	struct step pass = {.kind = STEP_PASS};
	return finish_step(sequence, &pass, shape, fill_copy(&pass, to, from, scale));
}

int add_snapshot(struct sequence *sequence, struct access *view)
{
	struct access copy;
	TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, view->type, view->layout.shape, &copy));
	TRY(add_copy(sequence, &copy, view, view->layout.shape, 1));
	view->slot = copy.slot;
	view->layout = copy.layout;
	return 0;
}

int add_zero_fill(struct sequence *sequence, const struct access *to)
{
	struct step pass = {.kind = STEP_PASS};
	uint32_t zero;
	int status = step_add_node(&pass, &(struct node){.op = NODE_CONSTANT, .type = to->type}, &zero);
	if (!status)
		status = add_access_node(&pass, NODE_STORE, to, &zero);
	return finish_step(sequence, &pass, to->layout.shape, status);
}

int add_transform(struct sequence *sequence, const struct access *out, const struct access *in,
		  const struct transform *transform)
{
	struct step step = {.kind = STEP_FFT, .transform = *transform};
	struct access source = *in;
	struct access target = *out;
	source.mode |= ACCESS_READ;
	target.mode = ACCESS_WRITE;
	int status = step_add_access(&step, &source, NULL);
	if (!status)
		status = step_add_access(&step, &target, NULL);
	return finish_step(sequence, &step, type_is_complex(in->type) ? target.layout.shape : source.layout.shape,
			   status);
}

bool transform_is_in_place(const struct access *out, const struct access *in, unsigned halved)
{
	if (!halved)
		return access_same(out, in);
	if (out->slot != in->slot || out->layout.offset != in->layout.offset)
		return false;
	for (unsigned d = 0; d < DIMS; d++) {
		bool contiguous = out->layout.stride[d] == (ptrdiff_t)type_size(out->type) &&
				  in->layout.stride[d] == (ptrdiff_t)type_size(in->type);
		if (has_axis(halved, d) ? !contiguous : out->layout.stride[d] != in->layout.stride[d])
			return false;
	}
	return true;
}

int join_as_lines(struct sequence *sequence, unsigned first, unsigned axis)
{
	struct step lines = {.kind = STEP_LINES, .axis = axis};
	size_t shape[DIMS];
	int status = 0;
	memcpy(shape, sequence->steps[first].shape, sizeof shape);
	for (unsigned i = first; i < sequence->step_count && !status; i++)
		status = step_add_part(&lines, &sequence->steps[i]);
	sequence_truncate(sequence, first);
	return finish_step(sequence, &lines, shape, status);
}
