#include "quote.h"

#include <stdbool.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define ELLIPSIS "\xe2\x80\xa6"

/* The length of the UTF-8 sequence that begins the text, or 0 if it is not one that XML allows. */
static int character_length(const char *text)
{
	static const unsigned lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	int length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	unsigned code = bytes[0] & (0x7fU >> length);
	for (int i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	bool excluded = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
	return code >= lowest[length] && code <= 0x10ffff && !excluded ? length : 0;
}

static bool is_control(char character)
{
	return (unsigned char)character < ' ' || character == 0x7f;
}

/* Writes one printable character, and returns the text after it. */
static const char *copy_character(FILE *out, const char *text)
{
	int length = is_control(*text) ? 0 : character_length(text);
	if (!length) {
		fputs(REPLACEMENT, out);
		return text + 1;
	}
	fwrite(text, 1, length, out);
	return text + length;
}

void quote_json(FILE *out, const char *text)
{
	if (!text) {
		fputs("null", out);
		return;
	}
	fputc('"', out);
	while (*text) {
		if (*text == '"' || *text == '\\')
			fprintf(out, "\\%c", *text++);
		else if (is_control(*text))
			fprintf(out, "\\u%04x", (unsigned)*text++);
		else
			text = copy_character(out, text);
	}
	fputc('"', out);
}

void quote_xml(FILE *out, const char *text, size_t limit)
{
	for (size_t count = 1; *text; count++) {
		if (count == limit && text[1]) {
			fputs(ELLIPSIS, out);
			return;
		}
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text++);
		else
			text = copy_character(out, text);
	}
}

void quote_shell(FILE *out, const char *text)
{
	static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./,";
	if (*text && !text[strspn(text, plain)]) {
		fputs(text, out);
		return;
	}
	fputc('\'', out);
	for (; *text; text++)
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fputc(*text, out);
	fputc('\'', out);
}

void quote_lines(FILE *out, const char *text, const char *indent)
{
	while (*(text += strspn(text, "\r\n"))) {
		fputs(indent, out);
		while (*text && *text != '\n' && *text != '\r')
			if (*text == '\t')
				fputc(*text++, out);
			else
				text = copy_character(out, text);
		fputc('\n', out);
	}
}
