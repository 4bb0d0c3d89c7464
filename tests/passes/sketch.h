/* Short-hand for writing a sequence over named arrays, running passes on it, and reading what they made of it. */
#ifndef STARSPEC_TESTS_PASSES_SKETCH_H
#define STARSPEC_TESTS_PASSES_SKETCH_H

#include "base/error.h"
#include "expr/expr.h"
#include "passes/pipeline.h"

#undef fail
#include "tests/support.h"

#define EXTENTS(...) ((const size_t[DIMS]){__VA_ARGS__})
#define CASE(name) static void name(void **state __attribute__((unused)))
#define ENTRY(name) cmocka_unit_test_setup_teardown(name, sketch_start, sketch_free)

enum { X = 1, Y = 2, XY = 3, Z = 4, XYZ = 7 };

/* Each case starts with an empty one, whose context has fusion on and the mock back end. Names are single letters. */
extern struct sketch {
	struct sequence sequence;
	struct binding bindings[64];
	char names[64][2];
	unsigned count;
	/* It takes any loop or transform, and groups of up to the limit on lengths with no prime factor above 7. */
	struct backend mock;
	unsigned transform_limit;
	struct pass_context context;
	struct notes notes;
	struct text summary;
} sketch;

int sketch_start(void **state);
int sketch_free(void **state);

/* One array for each letter: the user's for a lower-case one, a temporary for a capital. */
void sketch_arrays(const char *letters, enum starspec_type type, const size_t extents[DIMS]);
#define reals(letters, extents) sketch_arrays(letters, STARSPEC_F64, extents)
#define complexes(letters, extents) sketch_arrays(letters, STARSPEC_C128, extents)
void sketch_slice(char view, char base, unsigned axis, size_t start, size_t count);
struct access *sketch_view(char letter);

void assign(const char *statements);
void sketch_transform(enum starspec_direction direction, char out, char in, unsigned axes, double scale);
/* One unscaled transform for each pair of letters. */
void transform_each(enum starspec_direction direction, const char *outs, const char *ins, unsigned axes);
#define forward(outs, ins, axes) transform_each(STARSPEC_FORWARD, outs, ins, axes)
#define backward(outs, ins, axes) transform_each(STARSPEC_BACKWARD, outs, ins, axes)
/* Pads or truncates a 2-D spectrum whose axis 0 is halved. */
void sketch_resize(char out, char in);
void sketch_call(char letter, enum access_mode mode);

/*
 * These verify the result, and name its steps: "P" a loop, "O" an operator, "F" a whole transform, "S" a stack, "C" a
 * call, "3y" a group of three transforms along axis 1, and "2xy" one of two on planes.
 */
const char *after(const char *pass);
const char *after_loop_passes(void);
const char *after_all_passes(void);
void assert_unchanged_by(const char *pass);
/* Lists each transform, inside fused steps too, by its axes and shape: "y 6x20, x 16x20". */
void assert_transforms(const char *expected);
void assert_noted(const char *words);

/* These three fail the case where there is none. step_of() gives the first step with such an access. */
struct step *step_at(unsigned index);
const struct access *access_to(unsigned index, char letter);
unsigned step_of(char letter, enum access_mode mode);
/* How many accesses with this mode still go to the memory of the letter's slot. */
unsigned sketch_uses(char letter, enum access_mode mode);
void assert_never_in_memory(const char *letters);

#endif
