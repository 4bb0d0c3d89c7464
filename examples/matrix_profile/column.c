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

/* The lines of one kind. */
struct tally {
	size_t count, first_line;
};

struct reader {
	const char *path, *name; /* name: of the column, until the header has shown its index */
	size_t index, line, count;
	struct tally blank, comments, totals;
	bool ends_in_total;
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
	return !count;
}

/* A spreadsheet's errors, like #DIV/0!, are no comments. */
static bool is_comment(const char *cell)
{
	return *cell == '#' && !isupper((unsigned char)cell[1]) && !is_missing(cell);
}

static bool is_total(const char *label)
{
	return !strcasecmp(label, "total") || !strcasecmp(label, "grand total") || !strcasecmp(label, "sum");
}

/* Such as 1o, <5, (2) or #DIV/0!, which are no titles. */
static bool is_damaged_number(const char *cell)
{
	const char *minus_sign = "\xe2\x88\x92";
	if (strchr("0123456789+-.#", *cell) || !strncmp(cell, minus_sign, strlen(minus_sign)))
		return true;
	while (ispunct((unsigned char)*cell) || *cell == ' ')
		cell++;
	return isdigit((unsigned char)*cell);
}

static void count_line(struct tally *tally, size_t line)
{
	if (!tally->count++)
		tally->first_line = line;
}

/* A skipped line shifts every later window if it was meant as a missing value. */
static void mention_skipped(const char *path, struct tally lines, const char *kind, const char *advice)
{
	if (lines.count == 1)
		(void)fprintf(stderr, "%s:%zu: skipped a %s line%s\n", path, lines.first_line, kind, advice);
	else if (lines.count)
		(void)fprintf(stderr, "%s:%zu: skipped this %s line and %zu more%s\n", path, lines.first_line, kind,
			      lines.count - 1, advice);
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
		if (reader->past_header || (cell && is_damaged_number(cell)))
			return cell ? complain(reader, "not a number: ", cell)
				    : complain(reader, "the line ends before the column", "");
		(void)fprintf(stderr, "%s:%zu: taken as a header: %.60s\n", reader->path, reader->line,
			      cell ? cell : cells[0]);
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
	reader->ends_in_total = is_total(cells[0]);
	if (reader->ends_in_total)
		count_line(&reader->totals, reader->line);
	reader->past_header |= is_number;
	reader->has_number |= is_number;
	reader->values[reader->count++] = value;
	return true;
}

/* The end of the row, which a quoted cell may carry over several lines. Counts those. */
static char *find_row_end(char *row, char separator, size_t *line_breaks)
{
	char *end = row;
	for (; *end && *end != '\r' && *end != '\n'; end++) {
		bool opens = *end == '"' && *row != '#' && (end == row || end[-1] == separator || end[-1] == '"');
		char *closing = opens ? strchr(end + 1, '"') : NULL;
		/* Any other quote is a stray one, such as a ditto mark. */
		if (closing && (closing[1] == separator || strchr("\"\r\n", closing[1])))
			for (; end < closing; end++)
				*line_breaks += *end == '\n';
	}
	return end;
}

static bool take_text(struct reader *reader, char *text, size_t length)
{
	static char *cells[MAX_CELLS];
	reader->line = 1;
	if (strlen(text) != length)
		return complain(reader, "this is UTF-16 or binary: save it as UTF-8 text", "");
	reader->separator = find_separator(text, length);
	for (char *line = text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3); *line; reader->line++) {
		size_t line_breaks = 0;
		char *end = find_row_end(line, reader->separator, &line_breaks);
		char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
		*end = '\0';
		bool has_quotes = strchr(line, '"');
		size_t count = split(line, reader->separator, cells);
		/* A file of one column holds a missing value as "". */
		if (is_blank(cells, count) && !(has_quotes && (count == 1 || !reader->chosen)))
			count_line(&reader->blank, reader->line);
		else if (is_comment(cells[0]))
			count_line(&reader->comments, reader->line);
		else if (!take_line(reader, cells, count))
			return false;
		line = next;
		reader->line += line_breaks;
	}
	if (reader->ends_in_total && reader->totals.count == 1) {
		reader->line = reader->totals.first_line;
		return complain(reader, "the last row is labelled as a total: remove it, or change the label", "");
	}
	mention_skipped(reader->path, reader->blank, "blank", "; write NA for a missing value");
	mention_skipped(reader->path, reader->comments, "comment", "");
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
