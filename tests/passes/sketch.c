#include "tests/passes/sketch.h"
#include "base/memory.h"
#include "base/settings.h"
#include "ir/build.h"
#include "ir/print.h"

#include <ctype.h>
#include <string.h>

struct sketch sketch;

static unsigned count_transforms(const struct step *lines)
{
	unsigned count = 0;
	for (unsigned i = 0; i < lines->part_count; i++)
		count += lines->parts[i].kind == STEP_TRANSFORM;
	return count;
}

static const char *refuse_fused(const struct step *step, const struct slot *slots)
{
	size_t rest = step->shape[step->axis];
	(void)slots;
	for (size_t factor = 2; factor <= 7; factor++)
		while (rest % factor == 0)
			rest /= factor;
	if (rest > 1)
		return "a large prime";
	return count_transforms(step) > sketch.transform_limit ? "no room" : NULL;
}

int sketch_start(void **state)
{
	static const struct step_runner anything, lines = {.refusal = refuse_fused};
	static const struct labels no_labels;
	(void)state;
	sketch = (struct sketch){
		.mock = {.name = "mock",
			 .runner = {[STEP_LOOP] = &anything, [STEP_TRANSFORM] = &anything, [STEP_FUSED] = &lines}},
		.transform_limit = UINT_MAX,
		.context = {.backend = &sketch.mock, .fusion = true, .notes = &sketch.notes},
		.notes = {.labels = &no_labels}};
	settings.verify = true;
	return 0;
}

int sketch_free(void **state)
{
	(void)state;
	sequence_free(&sketch.sequence);
	text_free(&sketch.notes.text);
	text_free(&sketch.summary);
	return 0;
}

static struct access *add_name(char letter)
{
	unsigned index = sketch.count++;
	assert_true(index < COUNT_OF(sketch.bindings));
	sketch.names[index][0] = letter;
	sketch.bindings[index] = (struct binding){.name = sketch.names[index], .is_array = true};
	return &sketch.bindings[index].view;
}

struct access *sketch_view(char letter)
{
	unsigned index = 0;
	while (index + 1 < sketch.count && sketch.names[index][0] != letter)
		index++;
	assert_int_equal(sketch.names[index][0], letter);
	return &sketch.bindings[index].view;
}

void sketch_arrays(const char *letters, enum starspec_type type, const size_t extents[DIMS])
{
	size_t shape[DIMS];
	for (unsigned d = 0; d < DIMS; d++)
		shape[d] = max_size(extents[d], 1);
	for (; *letters; letters++) {
		enum slot_kind kind = isupper(*letters) ? SLOT_TEMPORARY : SLOT_DATA;
		assert_int_equal(sequence_add_temporary(&sketch.sequence, kind, type, shape, add_name(*letters)), 0);
	}
}

void sketch_slice(char view, char base, unsigned axis, size_t start, size_t count)
{
	struct access slice = *sketch_view(base);
	layout_narrow(&slice.layout, axis, start, count);
	*add_name(view) = slice;
}

void assign(const char *statements)
{
	assert_ok(expr_lower(statements, sketch.bindings, sketch.count, &sketch.sequence));
}

void sketch_transform(enum starspec_direction direction, char out, char in, unsigned axes, double scale)
{
	const struct access *to = sketch_view(out);
	const struct access *from = sketch_view(in);
	struct transform transform =
		transform_fourier(direction, axes, to->type == from->type ? 0 : 1U << lowest_axis(axes));
	transform.scale = scale;
	assert_int_equal(add_transform(&sketch.sequence, to, from, &transform), 0);
}

void transform_each(enum starspec_direction direction, const char *outs, const char *ins, unsigned axes)
{
	for (; *outs; outs++, ins++)
		sketch_transform(direction, *outs, *ins, axes, 1);
}

void sketch_resize(char out, char in)
{
	struct access to = *sketch_view(out);
	struct access from = *sketch_view(in);
	struct access *small = access_bytes(&to) < access_bytes(&from) ? &to : &from;
	const size_t *large = small == &to ? from.layout.shape : to.layout.shape;
	size_t rows = small->layout.shape[1];
	small->map[0] = (struct axis_map){.low = small->layout.shape[0], .high = large[0]};
	small->map[1] = (struct axis_map){
		.low = rows / 2, .high = large[1] - rows / 2, .high_shift = (ptrdiff_t)rows - (ptrdiff_t)large[1]};
	assert_int_equal(add_copy(&sketch.sequence, &to, &from, large, 1), 0);
}

static int never_called(const struct starspec_tile *tiles, const void *arg, void *stream)
{
	(void)tiles, (void)arg, (void)stream;
	return -1;
}

void sketch_call(char letter, enum access_mode mode)
{
	struct step call = {.kind = STEP_CALL, .call.cpu = never_called};
	struct access operand = *sketch_view(letter);
	operand.mode = mode;
	assert_ok(finish_step(&sketch.sequence, &call, operand.layout.shape, step_add_access(&call, &operand, NULL)));
}

static const char *summarize(void)
{
	static const char letters[STEP_KIND_COUNT] = {[STEP_LOOP] = 'P',
						      [STEP_OPERATOR] = 'O',
						      [STEP_TRANSFORM] = 'F',
						      [STEP_STACK] = 'S',
						      [STEP_CALL] = 'C'};
	text_free(&sketch.summary);
	text_printf(&sketch.summary, "%s", "");
	for (unsigned i = 0; i < sketch.sequence.step_count; i++) {
		const struct step *step = &sketch.sequence.steps[i];
		const char *gap = i ? " " : "";
		if (step->kind == STEP_FUSED) {
			text_printf(&sketch.summary, "%s%u%c", gap, count_transforms(step), "xyzw"[step->axis]);
			if (step_outer_axis(step) < DIMS)
				text_printf(&sketch.summary, "%c", "xyzw"[step_outer_axis(step)]);
		} else {
			text_printf(&sketch.summary, "%s%c", gap, letters[step->kind]);
		}
	}
	return sketch.summary.data;
}

const char *after(const char *pass)
{
	assert_ok(pipeline_run_pass(pass, &sketch.sequence, &sketch.context));
	return summarize();
}

const char *after_loop_passes(void)
{
	assert_ok(pipeline_run_on_loops(&sketch.sequence));
	return summarize();
}

const char *after_all_passes(void)
{
	assert_ok(pipeline_run(&sketch.sequence, &sketch.context));
	return summarize();
}

/* As text, so that a failure shows the difference. */
void assert_unchanged_by(const char *pass)
{
	struct text before = {0}, later = {0};
	assert_int_not_equal(sketch.sequence.step_count, 0);
	sequence_print(&sketch.sequence, &before);
	after(pass);
	sequence_print(&sketch.sequence, &later);
	assert_string_equal(later.data, before.data);
	text_free(&before);
	text_free(&later);
}

static void list_shapes(const struct step *steps, unsigned count, struct text *text)
{
	for (const struct step *step = steps; step < steps + count; step++) {
		list_shapes(step->parts, step->part_count, text);
		if (step->kind != STEP_TRANSFORM)
			continue;
		text_printf(text, "%s", text->length ? ", " : "");
		for (unsigned d = 0; d < 4; d++)
			text_printf(text, "%.*s", has_axis(step->transform.axes, d), &"xyzw"[d]);
		text_printf(text, " %s", shape_name(step->shape).text);
	}
}

void assert_transforms(const char *expected)
{
	struct text text = {0};
	list_shapes(sketch.sequence.steps, sketch.sequence.step_count, &text);
	assert_string_equal(text.data, expected);
	text_free(&text);
}

void assert_noted(const char *words)
{
	const char *notes = sketch.notes.text.data ? sketch.notes.text.data : "";
	if (!strstr(notes, words))
		fail_msg("\"%s\" is not among the notes:\n%s", words, notes);
}

struct step *step_at(unsigned index)
{
	assert_true(index < sketch.sequence.step_count);
	return &sketch.sequence.steps[index];
}

static const struct access *find_access(unsigned index, char letter, enum access_mode mode)
{
	const struct access *access;
	for (unsigned i = 0; (access = step_access(step_at(index), i)); i++)
		if (access->slot == sketch_view(letter)->slot && (access->mode & mode))
			break;
	return access;
}

const struct access *access_to(unsigned index, char letter)
{
	const struct access *access = find_access(index, letter, ACCESS_READ_WRITE);
	assert_non_null(access);
	return access;
}

unsigned step_of(char letter, enum access_mode mode)
{
	unsigned index = 0;
	while (!find_access(index, letter, mode))
		index++;
	return index;
}

unsigned sketch_uses(char letter, enum access_mode mode)
{
	uint32_t slot = sketch_view(letter)->slot;
	unsigned count = 0;
	const struct access *access;
	for (unsigned i = 0; i < sketch.sequence.step_count; i++)
		for (unsigned j = 0; (access = step_access(&sketch.sequence.steps[i], j)); j++)
			count += access->slot == slot && (access->mode & mode);
	return count;
}

void assert_never_in_memory(const char *letters)
{
	for (; *letters; letters++)
		assert_int_equal(sketch_uses(*letters, ACCESS_READ_WRITE), 0);
}
