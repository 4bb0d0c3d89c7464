/* The pointwise loops of a lines kernel, which hold and store values. */
#ifndef STARSPEC_CUDA_LINES_LOOP_H
#define STARSPEC_CUDA_LINES_LOOP_H

#include "cuda/lines_emit.h"

/*
 * The state while a kernel's body is written. In the source, h<n> is the line that action n holds; a<n> and g<n> say
 * where access n has the line, and whether it has it at all; u<n>, v<n> and m<n> are value n's uniform part, its
 * element at one index, and its chunk of memory.
 */
struct emitter {
	struct text *out;
	const struct line_kernel *kernel;
	struct parameters *parameters;
	bool held[LINES_MAX_VALUES];
	unsigned holder[LINES_MAX_VALUES];
};

/* The device functions that the loops call. */
void emit_line_memory_functions(struct text *source);
/* Declares registers, named prefix<action>, for the action's value on a side. */
void emit_line_declaration(struct emitter *e, const char *prefix, unsigned action, unsigned side);
/* Writes count joined actions as one loop. */
void emit_line_loop(struct emitter *e, unsigned first, unsigned count);

#endif
