/* Writing the user's and the program's text so that it stays text. */
#ifndef TUNE_QUOTE_H
#define TUNE_QUOTE_H

#include <stdio.h>

/* With its quotation marks; `null` for NULL. Bytes that are not UTF-8 become U+FFFD here and in XML. */
void quote_json(FILE *out, const char *text);
/* At most `limit` characters, the last of them an ellipsis if there are more. */
void quote_xml(FILE *out, const char *text, size_t limit);
/* As one word for a POSIX shell. */
void quote_shell(FILE *out, const char *text);
/* Each line after `indent`, without control characters. */
void quote_lines(FILE *out, const char *text, const char *indent);

#endif
