#include "base/text.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 1000 };

static bool make_room(struct text *text, size_t count)
{
	if (text->failed)
		return false;
	if (text->length + count < text->capacity)
		return true;
	size_t capacity = max_size(FIRST_CAPACITY, 2 * (text->length + count));
	char *data = realloc(text->data, capacity);
	if (!data) {
		text->failed = true;
		return false;
	}
	text->data = data;
	text->capacity = capacity;
	return true;
}

void text_append(struct text *text, const void *bytes, size_t count)
{
	if (!make_room(text, count))
		return;
	if (count)
		memcpy(text->data + text->length, bytes, count);
	text->length += count;
	text->data[text->length] = '\0';
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	int count = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	text->failed |= count < 0;
	if (!make_room(text, (size_t)count))
		return;
	va_start(arguments, format);
	text->failed |= vsnprintf(text->data + text->length, (size_t)count + 1, format, arguments) != count;
	va_end(arguments);
	text->length += (size_t)count;
}

int text_status(const struct text *text)
{
	return text->failed ? fail(ENOMEM, "out of host memory for more than %zu bytes of text", text->length) : 0;
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){0};
}
