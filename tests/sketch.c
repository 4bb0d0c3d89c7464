#include "tests/sketch.h"

#include "base/error.h"
#include "base/memory.h"
#include "program/build.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>

#undef fail
#include <cmocka.h>

static struct access *add_name(struct sketch *sketch, char letter)
{
	unsigned index = sketch->count++;
	assert_true(index < COUNT_OF(sketch->bindings));
	sketch->names[index][0] = letter;
	sketch->bindings[index] = (struct binding){.name = sketch->names[index], .is_array = true};
	return &sketch->bindings[index].view;
}

struct access *sketch_view(struct sketch *sketch, char letter)
{
	unsigned index = 0;
	while (index + 1 < sketch->count && sketch->names[index][0] != letter)
		index++;
	assert_int_equal(sketch->names[index][0], letter);
	return &sketch->bindings[index].view;
}

void sketch_arrays(struct sketch *sketch, const char *letters, enum starspec_type type, const size_t extents[DIMS])
{
	size_t shape[DIMS];
	for (unsigned d = 0; d < DIMS; d++)
		shape[d] = max_size(extents[d], 1);
	for (; *letters; letters++) {
		enum slot_kind kind = isupper(*letters) ? SLOT_TEMPORARY : SLOT_DATA;
		assert_int_equal(
			sequence_add_temporary(&sketch->sequence, kind, type, shape, add_name(sketch, *letters)), 0);
	}
}

void sketch_slice(struct sketch *sketch, char view, char base, unsigned axis, size_t start, size_t count)
{
	struct access slice = *sketch_view(sketch, base);
	layout_narrow(&slice.layout, axis, start, count);
	*add_name(sketch, view) = slice;
}

void sketch_assign(struct sketch *sketch, const char *statements)
{
	if (expr_lower(statements, sketch->bindings, sketch->count, &sketch->sequence))
		fail_msg("%s", error_message());
}

void sketch_transform(struct sketch *sketch, enum starspec_direction direction, char out, char in, unsigned axes,
		      double scale)
{
	const struct access *to = sketch_view(sketch, out);
	const struct access *from = sketch_view(sketch, in);
	struct transform transform = {.axes = axes, .direction = direction, .scale = scale};
	transform.halved = to->type == from->type ? 0 : 1U << lowest_axis(axes);
	assert_int_equal(add_transform(&sketch->sequence, to, from, &transform), 0);
}

void sketch_resize(struct sketch *sketch, char out, char in)
{
	struct access to = *sketch_view(sketch, out);
	struct access from = *sketch_view(sketch, in);
	struct access *small = access_bytes(&to) < access_bytes(&from) ? &to : &from;
	const size_t *large = small == &to ? from.layout.shape : to.layout.shape;
	size_t rows = small->layout.shape[1];
	small->map[0] = (struct axis_map){.low = small->layout.shape[0], .high = large[0]};
	small->map[1] = (struct axis_map){
		.low = rows / 2, .high = large[1] - rows / 2, .high_shift = (ptrdiff_t)rows - (ptrdiff_t)large[1]};
	assert_int_equal(add_copy(&sketch->sequence, &to, &from, large, 1), 0);
}

static void check_pass(const struct step *pass)
{
	for (unsigned i = 0; i < pass->node_count; i++) {
		const struct node *node = &pass->nodes[i];
		for (unsigned j = 0; j < node_arity(node->op); j++)
			assert_true(node->operand[j] < i && !node_writes(pass->nodes[node->operand[j]].op));
		if (node_has_access(node->op))
			assert_int_equal(pass->accesses[node->item].mode,
					 node_writes(node->op) ? ACCESS_WRITE : ACCESS_READ);
	}
	for (unsigned i = 0; i < pass->access_count; i++)
		for (unsigned j = 0; j < pass->access_count; j++) {
			const struct access *a = &pass->accesses[i];
			const struct access *b = &pass->accesses[j];
			if (i != j && a->mode == ACCESS_WRITE && access_overlap(a, b))
				assert_true(b->mode == ACCESS_READ && access_same(a, b));
		}
}

static void check_lines(const struct step *lines, const struct slot *slots)
{
	for (unsigned i = 0; i < lines->part_count; i++)
		if (lines->parts[i].kind == STEP_PASS)
			check_pass(&lines->parts[i]);
		else
			assert_int_equal(lines->parts[i].transform.axes, 1U << lines->axis);
	const struct access *access;
	for (unsigned i = 0; (access = step_access(lines, i)); i++) {
		unsigned writers = 0;
		for (unsigned j = 0; j < i; j++)
			writers += step_access(lines, j)->mode == ACCESS_WRITE &&
				   access_overlap(step_access(lines, j), access);
		if (slots[access->slot].kind == SLOT_LINE)
			assert_int_equal(writers, access->mode == ACCESS_READ);
		else if (access->mode == ACCESS_WRITE)
			assert_int_equal(writers, 0);
	}
}

static unsigned count_transforms(const struct step *lines)
{
	unsigned count = 0;
	for (unsigned i = 0; i < lines->part_count; i++)
		count += lines->parts[i].kind == STEP_FFT;
	return count;
}

static const char *summarize(struct sketch *sketch)
{
	text_printf(&sketch->summary, "%s", "");
	for (unsigned i = 0; i < sketch->sequence.step_count; i++) {
		const struct step *step = &sketch->sequence.steps[i];
		const char *gap = i ? " " : "";
		if (step->kind == STEP_PASS)
			check_pass(step);
		if (step->kind == STEP_LINES) {
			check_lines(step, sketch->sequence.slots);
			text_printf(&sketch->summary, "%s%u%c", gap, count_transforms(step), "xyzw"[step->axis]);
		} else {
			text_printf(&sketch->summary, "%s%c", gap, "PFLSC"[step->kind]);
		}
	}
	return sketch->summary.data;
}

const char *sketch_fuse_passes(struct sketch *sketch)
{
	assert_int_equal(fuse_passes(&sketch->sequence), 0);
	return summarize(sketch);
}

static unsigned transform_limit;

static const char *refuse_lines(const struct step *step, const struct slot *slots)
{
	size_t rest = step->shape[step->axis];
	check_lines(step, slots);
	for (size_t factor = 2; factor <= 7; factor++)
		while (rest % factor == 0)
			rest /= factor;
	if (rest > 1)
		return "a large prime";
	return count_transforms(step) > transform_limit ? "no room" : NULL;
}

const char *sketch_fuse(struct sketch *sketch, unsigned limit)
{
	static const struct step_runner anything;
	static const struct step_runner lines = {.refusal = refuse_lines};
	const struct backend backend = {
		.id = sketch->on_cpu ? BACKEND_CPU : BACKEND_CUDA,
		.name = "mock",
		.runner = {[STEP_PASS] = &anything, [STEP_FFT] = &anything, [STEP_LINES] = &lines}};
	transform_limit = limit;
	assert_int_equal(fuse(&sketch->sequence, &backend, &sketch->notes), 0);
	return summarize(sketch);
}

unsigned sketch_uses(struct sketch *sketch, char letter, enum access_mode mode)
{
	uint32_t slot = sketch_view(sketch, letter)->slot;
	unsigned count = 0;
	const struct access *access;
	for (unsigned i = 0; i < sketch->sequence.step_count; i++)
		for (unsigned j = 0; (access = step_access(&sketch->sequence.steps[i], j)); j++)
			count += access->slot == slot && (access->mode & mode);
	return count;
}

void sketch_free(struct sketch *sketch)
{
	sequence_free(&sketch->sequence);
	text_free(&sketch->notes);
	text_free(&sketch->summary);
	*sketch = (struct sketch){0};
}
