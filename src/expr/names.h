/* What the names in an assignment stand for. */
#ifndef STARSPEC_EXPR_NAMES_H
#define STARSPEC_EXPR_NAMES_H

#include "base/lru.h"
#include "expr/term.h"

struct name {
	const struct binding *binding;
	struct term *local;
	const struct token *last_use;
};

/* Starts zeroed. */
struct names {
	struct lru table;
};

/* Checks the bindings, and enters them and every name among the tokens. */
int names_collect(struct names *names, const struct binding *bindings, unsigned count, const struct token *tokens);
void names_free(struct names *names);
struct name *names_find(struct names *names, const struct token *token);
/* A binding or a local, which hide the constants. */
struct term *names_value(struct names *names, struct term_graph *graph, const struct token *token);
/* The locals that the text from a token on may use. The caller frees items. */
struct term_list names_live_locals(const struct names *names, struct term_graph *graph, const struct token *from);

#endif
