#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_MESSAGE_SIZE];

void error_set(const char *format, ...)
{
	char fresh[ERROR_MESSAGE_SIZE];
	va_list arguments;
	va_start(arguments, format);
	if (vsnprintf(fresh, sizeof fresh, format, arguments) < 0)
		fresh[0] = '\0';
	va_end(arguments);
	memcpy(message, fresh, strlen(fresh) + 1);
}

const char *error_message(void)
{
	return message;
}

struct saved_error error_save(void)
{
	struct saved_error saved;
	memcpy(saved.text, message, sizeof message);
	return saved;
}

void error_clear(void)
{
	message[0] = '\0';
}

int error_of_function(int status, const char *function, const char *name)
{
	if (!status)
		return 0;
	return fail(status < 0 ? -status : EIO, "%s%s%s returned %d%s%s", function, *name ? " " : "", name, status,
		    *message ? ": " : "", message);
}
