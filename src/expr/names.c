#include "expr/names.h"

#include "base/memory.h"
#include "expr/functions.h"
#include "expr/operators.h"

#include <math.h>
#include <string.h>

/* NULL if memory runs out. */
static struct name *enter(struct names *names, const char *text, size_t length)
{
	const struct lru_entry *entry = lru_find(&names->table, text, length);
	if (entry)
		return entry->value;
	struct name *name = allocate(1, sizeof *name);
	if (name && !lru_insert(&names->table, text, length, name))
		return name;
	free(name);
	return NULL;
}

static int enter_binding(struct names *names, const struct binding *binding)
{
	if (!is_identifier(binding->name))
		return fail(EINVAL, "'%.64s' cannot be a name: use letters, digits and _, and start with no digit",
			    binding->name);
	struct name *name = enter(names, binding->name, strlen(binding->name));
	if (!name)
		return -ENOMEM;
	if (name->binding)
		return fail(EINVAL, "the name '%.64s' is bound twice", binding->name);
	name->binding = binding;
	return 0;
}

int names_collect(struct names *names, const struct binding *bindings, unsigned count, const struct token *tokens)
{
	for (unsigned i = 0; i < count; i++)
		TRY(enter_binding(names, &bindings[i]));
	for (const struct token *token = tokens; token->kind != TOKEN_END; token++) {
		if (token->kind != TOKEN_NAME)
			continue;
		struct name *name = enter(names, token->text, token->length);
		if (!name)
			return -ENOMEM;
		name->last_use = token;
	}
	return 0;
}

void names_free(struct names *names)
{
	while (names->table.oldest) {
		struct name *name = lru_remove(&names->table, names->table.oldest);
		free(name->sources.items);
		free(name);
	}
	free(names->sources);
}

struct name *names_find(struct names *names, const struct token *token)
{
	return lru_find(&names->table, token->text, token->length)->value;
}

static struct term *bound_value(struct term_graph *graph, const struct binding *binding)
{
	if (binding->is_array) {
		struct term *load = term_load(graph, &binding->view);
		load->binding = binding;
		return load;
	}
	struct term model = term_model(NODE_SCALAR, binding->is_complex ? STARSPEC_C128 : STARSPEC_F64);
	model.node.item = binding->scalar;
	model.weak = true;
	return term_make(graph, &model);
}

struct term *names_value(struct names *names, struct term_graph *graph, const struct token *token)
{
	const struct name *name = names_find(names, token);
	graph->place = token;
	if (name->binding)
		return bound_value(graph, name->binding);
	if (name->local)
		return name->local;
	if (token_is(token, "pi"))
		return term_real(graph, M_PI);
	if (token_is(token, "I"))
		return term_imaginary(graph, term_real(graph, 1));
	return refuse(graph, "unknown name %s%s", token_name(token).text,
		      function_find(token) ? "; the function needs arguments in parentheses" : "");
}

struct term_list names_live_locals(const struct names *names, struct term_graph *graph, const struct token *from)
{
	struct term_list live = {0};
	for (const struct lru_entry *entry = names->table.oldest; entry; entry = entry->newer) {
		const struct name *name = entry->value;
		if (!name->local || name->last_use < from)
			continue;
		term_list_add(graph, &live, name->local);
		if (name->local->unwrapped)
			term_list_add(graph, &live, name->local->unwrapped);
	}
	return live;
}
