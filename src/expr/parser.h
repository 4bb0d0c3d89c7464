/* From tokens to terms. Only nesting recurses, so the limit on depth bounds the stack. */
#ifndef STARSPEC_EXPR_PARSER_H
#define STARSPEC_EXPR_PARSER_H

#include "expr/functions.h"
#include "expr/names.h"

struct parser {
	const struct token *next;
	unsigned depth;
	struct term_graph *graph;
	struct names *names;
	struct statement statement;
	struct pending *pending; /* the caller frees it */
	size_t pending_count;
};

/* Takes the next token if it is this symbol. Never after a failure, which ends every loop. */
bool parser_accept(struct parser *parser, const char *symbol);
/* Fails at the next token, which is not what the grammar wants. */
struct term *parser_expected(struct parser *parser, const char *wanted);
struct term *parse_expression(struct parser *parser);

#endif
