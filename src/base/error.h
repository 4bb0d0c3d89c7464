/* The calling thread's last error message. */
#ifndef STARSPEC_BASE_ERROR_H
#define STARSPEC_BASE_ERROR_H

#include <errno.h>

enum { ERROR_MESSAGE_SIZE = 512 };

/* The arguments may include error_message() itself, to add context. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_message(void);
/* Around a call of the application's function: its status, with any message that it left, becomes our failure. */
void error_clear(void);
int error_of_function(int status, const char *function, const char *name);
/* A copy of the message, to outlast a clean-up that may set another. */
struct saved_error {
	char text[ERROR_MESSAGE_SIZE];
};
struct saved_error error_save(void);

/* Sets the message and gives -code: `return fail(EINVAL, "axis %u ...", axis);`. */
#define fail(code, ...) (error_set(__VA_ARGS__), -(code))

/* Returns a nonzero status from the enclosing function. Only where nothing is left to release. */
#define TRY(call)                     \
	do {                          \
		int tried = (call);   \
		if (tried)            \
			return tried; \
	} while (0)

#endif
