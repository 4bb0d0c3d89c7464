#include "util.h"

#include "base/clock.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void complain(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fputs("starspec-tune: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
}

static _Noreturn void out_of_memory(void)
{
	complain("out of memory");
	exit(EXIT_NO_RESULT);
}

void *resize(void *memory, size_t count, size_t size)
{
	memory = reallocarray(memory, count ? count : 1, size);
	if (!memory)
		out_of_memory();
	return memory;
}

char *format_text(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		out_of_memory();
	return text;
}

double clock_seconds(void)
{
	return 1e-9 * (double)clock_nanoseconds();
}

bool parse_positive(const char *text, double *value)
{
	char *end;
	*value = strtod(text, &end);
	return *end == '\0' && isfinite(*value) && *value > 0;
}

bool parse_count(const char *text, int *value)
{
	if (!text || !isdigit((unsigned char)*text))
		return false;
	char *end;
	long long number = strtoll(text, &end, 10);
	if (*end != '\0' || number > INT_MAX)
		return false;
	*value = (int)number;
	return true;
}
