#include "column.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_CELLS = 4096 };

struct reader {
	const char *path, *name; /* name: of the column, until the header has shown its index */
	size_t index, line, count;
	char separator;
	bool chosen, past_header, has_number, seen_point, seen_comma;
	double *values;
};

/* Splits a line in place. Quotes may hold separators; a space as the separator stands for any run of blanks. */
static size_t split(char *line, char separator, char **cells)
{
	size_t count = 0;
	for (bool more = true; more && count < MAX_CELLS;) {
		line += strspn(line, separator == '\t' ? " " : " \t");
		if (separator == ' ' && !*line)
			break;
		char *end = cells[count++] = line;
		for (bool quoted = false; *line && (quoted || *line != separator); line++)
			if (*line == '"')
				quoted = !quoted;
			else
				*end++ = *line;
		more = *line++ != '\0';
		while (end > cells[count - 1] && (end[-1] == ' ' || end[-1] == '\t'))
			end--;
		*end = '\0';
	}
	return count;
}

/* The separator outside quotes in the last line, which unlike the first is no title. */
static char find_separator(const char *text, size_t length)
{
	while (length && strchr(" \t\r\n\x1a", text[length - 1]))
		length--;
	const char *candidates = "\t;|, ";
	const char *best = strchr(candidates, ' ');
	for (bool quoted = false; length && !strchr("\r\n", text[length - 1]); length--) {
		const char *found = strchr(candidates, text[length - 1]);
		quoted ^= text[length - 1] == '"';
		if (found && !quoted && found < best)
			best = found;
	}
	return *best;
}

static bool is_missing(const char *cell)
{
	return !*cell || !strcasecmp(cell, "NA") || !strcasecmp(cell, "N/A") || !strcasecmp(cell, "#N/A") ||
	       !strcasecmp(cell, "null");
}

/* Takes Fortran's 1d-3, and a decimal comma where semicolons separate. */
static bool parse_number(struct reader *reader, const char *cell, double *value)
{
	char digits[64];
	char *end;
	if (snprintf(digits, sizeof digits, "%s", cell) >= (int)sizeof digits || strpbrk(cell, "xX"))
		return false;
	for (char *c = digits; *c; c++)
		if (*c == 'd' || *c == 'D')
			*c = 'e';
		else if (*c == ',' && reader->separator == ';')
			*c = '.';
	double number = strtod(digits, &end);
	if (end == digits || *end)
		return false;
	*value = number;
	reader->seen_point |= strchr(cell, '.') != NULL;
	reader->seen_comma |= strchr(cell, ',') != NULL;
	return true;
}

static bool complain(const struct reader *reader, const char *problem, const char *cell)
{
	(void)fprintf(stderr, "%s:%zu: %s%.60s\n", reader->path, reader->line, problem, cell);
	return false;
}

static bool is_blank(char *const *cells, size_t count)
{
	while (count && (!*cells[count - 1] || *cells[count - 1] == '\x1a'))
		count--;
	/* A spreadsheet's errors, like #DIV/0!, are no comments. */
	return !count || (*cells[0] == '#' && !isupper((unsigned char)cells[0][1]));
}

static bool take_line(struct reader *reader, char **cells, size_t count)
{
	if (reader->name) {
		for (size_t i = 0; i < count && reader->name; i++)
			if (!strcasecmp(cells[i], reader->name)) {
				reader->index = i;
				reader->name = NULL;
				reader->past_header = true;
			}
		return true;
	}
	const char *cell = reader->index < count ? cells[reader->index] : NULL;
	double value = NAN;
	bool is_number = cell && parse_number(reader, cell, &value);
	if (!is_number && !(cell && is_missing(cell))) {
		/* What starts like a number is a damaged one, not a title. */
		if (reader->past_header || (cell && strchr("0123456789+-.", *cell)))
			return cell ? complain(reader, "not a number: ", cell)
				    : complain(reader, "the line ends before the column", "");
		(void)fprintf(stderr, "%s:%zu: taken as a header\n", reader->path, reader->line);
		reader->count = 0;
		return true;
	}
	while (count > reader->index + 1 && !*cells[count - 1])
		count--;
	if (is_number && count > 1 && !reader->chosen)
		return complain(
			reader,
			"there are several columns, or a decimal comma: choose one with --column, or use points", "");
	if (reader->seen_point && reader->seen_comma)
		return complain(reader, "the column has both decimal points and commas: ", cell);
	reader->past_header |= is_number;
	reader->has_number |= is_number;
	reader->values[reader->count++] = value;
	return true;
}

static bool take_text(struct reader *reader, char *text, size_t length)
{
	static char *cells[MAX_CELLS];
	reader->line = 1;
	if (strlen(text) != length)
		return complain(reader, "this is UTF-16 or binary: save it as UTF-8 text", "");
	reader->separator = find_separator(text, length);
	for (char *line = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3); *line; reader->line++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		size_t count = split(line, reader->separator, cells);
		if (!is_blank(cells, count) && !take_line(reader, cells, count))
			return false;
		line = next;
	}
	if (!reader->has_number)
		(void)fprintf(stderr, "%s: %s%s\n", reader->path,
			      reader->name ? "no column is named " : "the column holds no numbers",
			      reader->name ? reader->name : "");
	return reader->has_number;
}

static char *read_file(const char *path, size_t *length)
{
	char *text = NULL;
	char block[1 << 16];
	FILE *file = fopen(path, "rb");
	FILE *memory = file ? open_memstream(&text, length) : NULL;
	bool failed = !memory;
	for (size_t count; !failed && (count = fread(block, 1, sizeof block, file));)
		failed = fwrite(block, 1, count, memory) != count;
	failed = failed || ferror(file);
	failed |= memory && fclose(memory);
	if (failed) {
		(void)fprintf(stderr, "%s: %s\n", path, strerror(errno));
		free(text);
	}
	if (file)
		(void)fclose(file);
	return failed ? NULL : text;
}

double *read_column(const char *path, const char *column, size_t *count)
{
	struct reader reader = {.path = path, .chosen = column != NULL};
	char *end = NULL;
	size_t number = column ? strtoul(column, &end, 10) : 1;
	if (column && (*end || !number))
		reader.name = column;
	else
		reader.index = number - 1;
	size_t length;
	char *text = read_file(path, &length);
	/* A value takes at least a character and a line end. */
	reader.values = text ? malloc((length / 2 + 1) * sizeof(double)) : NULL;
	if (text && !reader.values)
		perror(path);
	if (reader.values && !take_text(&reader, text, length)) {
		free(reader.values);
		reader.values = NULL;
	}
	free(text);
	*count = reader.count;
	return reader.values;
}
