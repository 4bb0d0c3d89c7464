/* Short-hand for writing sequences over named arrays, and for reading what fusion made of them. */
#ifndef STARSPEC_TESTS_SKETCH_H
#define STARSPEC_TESTS_SKETCH_H

#include "expr/expr.h"
#include "graph/fuse.h"

#define EXTENTS(...) ((const size_t[DIMS]){__VA_ARGS__})

/* Starts zeroed. Names are single letters. */
struct sketch {
	struct sequence sequence;
	struct binding bindings[64];
	char names[64][2];
	unsigned count;
	bool on_cpu;
	struct text notes, summary;
};

/* One array for each letter: the user's for a lower-case one, a temporary for a capital. */
void sketch_arrays(struct sketch *sketch, const char *letters, enum starspec_type type, const size_t extents[DIMS]);
void sketch_slice(struct sketch *sketch, char view, char base, unsigned axis, size_t start, size_t count);
struct access *sketch_view(struct sketch *sketch, char letter);
void sketch_assign(struct sketch *sketch, const char *statements);
void sketch_transform(struct sketch *sketch, enum starspec_direction direction, char out, char in, unsigned axes,
		      double scale);
/* Pads or truncates a 2-D spectrum whose axis 0 is halved. */
void sketch_resize(struct sketch *sketch, char out, char in);

/*
 * Both check the result against step.h's rules, and name its steps: "P" a pass, "F" a whole transform, "C" a call, and
 * "3y" a group of three transforms along axis 1. The back end takes groups of up to `limit` transforms, on lengths
 * with no prime factor above 7.
 */
const char *sketch_fuse_passes(struct sketch *sketch);
const char *sketch_fuse(struct sketch *sketch, unsigned limit);
/* How many accesses with this mode still go to the memory of the letter's slot. */
unsigned sketch_uses(struct sketch *sketch, char letter, enum access_mode mode);
void sketch_free(struct sketch *sketch);

#endif
