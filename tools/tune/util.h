/* Small helpers. The tuner is a program, so running out of memory simply ends it. */
#ifndef TUNE_UTIL_H
#define TUNE_UTIL_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum exit_status { EXIT_NO_RESULT = 1, EXIT_USAGE = 2, EXIT_SIGNAL_BASE = 128 };

/* Prints a line on standard error, after the program's name. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* realloc() of count elements that never returns NULL. */
void *resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
/* A new string, for the caller to free. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Seconds on a clock that only goes forward. */
double clock_seconds(void);
/* Whether the whole text is a finite number above zero. */
bool parse_positive(const char *text, double *value);
/* Whether the whole text is a decimal integer from 0 to INT_MAX. */
bool parse_count(const char *text, int *value);

#endif
