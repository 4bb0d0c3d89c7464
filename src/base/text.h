/* A growing string, or run of bytes. A failed allocation is remembered, so only text_status() needs checking. */
#ifndef STARSPEC_BASE_TEXT_H
#define STARSPEC_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed. data is NULL until something is added, and NUL-terminated from then on. */
struct text {
	char *data;
	size_t length, capacity;
	bool failed;
};

void text_append(struct text *text, const void *bytes, size_t count);
void text_printf(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* 0, or -ENOMEM with the message set. */
int text_status(const struct text *text);
void text_free(struct text *text);

#endif
