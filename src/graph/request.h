/* One call, with its operands bound to slots and scalars, and the cached program that it lowers to. */
#ifndef STARSPEC_GRAPH_REQUEST_H
#define STARSPEC_GRAPH_REQUEST_H

#include "array/array.h"
#include "expr/expr.h"
#include "program/program.h"

struct request;

/* Appends the call's steps. It may depend only on the request's detail, bindings and slots, which key the cache. */
typedef int (*lowering)(const struct request *request, struct sequence *sequence);

/* It borrows the names, the detail and the storages. */
struct request {
	lowering lower;
	const void *detail; /* compared as bytes */
	size_t detail_size;
	const char *name; /* for its kernels; may be NULL */

	struct binding *bindings;
	struct slot *slots; /* owners are storages, or NULL for raw memory */
	double *scalars;
	unsigned binding_count, slot_count, scalar_count;
};

/* Makes room for capacity operands in a request whose first fields are set. */
int request_reserve(struct request *request, size_t capacity);
void request_free(struct request *request);
void request_bind_array(struct request *request, const char *name, const struct starspec_array *array);
void request_bind_view(struct request *request, const char *name, const struct access *view);
int request_bind_scalar(struct request *request, const char *name, double value, double imag, bool is_complex);

/* A new reference. The program's first slots are the request's, and are all SLOT_DATA. */
int request_program(const struct request *request, struct program **program);
/* The same for a sequence made elsewhere, which it takes over, also on failure. */
int sequence_program(struct sequence *sequence, struct program **program);
void programs_forget(void);

#endif
