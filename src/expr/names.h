/* What the names in an assignment stand for. */
#ifndef STARSPEC_EXPR_NAMES_H
#define STARSPEC_EXPR_NAMES_H

#include "base/lru.h"
#include "expr/term.h"

/* See sources.h. first and last are its uses in the last statement that had any. */
struct source {
	const struct access *view;
	const struct token *first, *last;
};

/* Numbers among the names' sources. */
struct source_list {
	size_t *items;
	size_t count;
};

struct name {
	const struct binding *binding;
	struct term *local;
	const struct token *last_use;
	struct source_list sources;
};

/* Starts zeroed. */
struct names {
	struct lru table;
	struct source *sources;
	size_t source_count;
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
