/* What the parser hands the back ends: passes that keep the rules of node.h and step.h, whatever the text. */
#include "tests/support.h"

#include "base/memory.h"
#include "expr/expr.h"

#include <string.h>

static const struct {
	const char *name;
	enum starspec_type type;
	size_t shape[2];
} arrays[] = {
	{"x", STARSPEC_F32, {5, 3}},  {"y", STARSPEC_F64, {5, 3}},    {"z", STARSPEC_C64, {5, 3}},
	{"w", STARSPEC_C128, {5, 1}}, {"k", STARSPEC_I32, {1, 3}},    {"j", STARSPEC_I64, {5, 3}},
	{"r", STARSPEC_F64, {1, 1}},  {"none", STARSPEC_F32, {0, 3}}, {"g", STARSPEC_F64, {7, 3}},
};

/* Binds the arrays above, the scalars a and c, and f: the interior of g. */
static int lower(const char *text, struct sequence *sequence)
{
	enum { COUNT = COUNT_OF(arrays) };
	struct binding bindings[COUNT + 3] = {[COUNT + 1] = {.name = "a"},
					      {.name = "c", .scalar = 1, .is_complex = true}};
	*sequence = (struct sequence){.scalar_count = 2};
	for (unsigned i = 0; i < COUNT; i++) {
		const size_t shape[DIMS] = {arrays[i].shape[0], arrays[i].shape[1], 1, 1, 1, 1, 1, 1};
		bindings[i] = (struct binding){.name = arrays[i].name, .is_array = true};
		assert_int_equal(sequence_add_temporary(sequence, SLOT_DATA, arrays[i].type, shape, &bindings[i].view),
				 0);
	}
	bindings[COUNT] =
		(struct binding){.name = "f", .is_array = true, .view = bindings[COUNT - 1].view, .room = {{1, 1}}};
	layout_narrow(&bindings[COUNT].view.layout, 0, 1, 5);
	return expr_lower(text, bindings, COUNT_OF(bindings), sequence);
}

static bool types_are_legal(const struct node *node, const struct node *nodes)
{
	const enum starspec_type type = node->type, a = nodes[node->operand[0]].type, b = nodes[node->operand[1]].type;
	const bool real = !type_is_complex(type), floating = !type_is_integer(type);
	switch (node->op) {
	case NODE_CONSTANT:
	case NODE_LOAD:
		return true;
	case NODE_SCALAR:
		return type == STARSPEC_F64 || type == STARSPEC_C128;
	case NODE_INDEX:
		return type == STARSPEC_I64;
	case NODE_GATHER:
		return a == STARSPEC_I64;
	case NODE_STORE:
	case NODE_SUM:
	case NODE_NEGATE:
		return a == type;
	case NODE_MIN:
	case NODE_MAX:
		return a == type && real;
	case NODE_CAST:
		return !real || !type_is_complex(a);
	case NODE_NOT:
		return a == type && type == STARSPEC_I32;
	case NODE_CONJ:
		return a == type && !real;
	case NODE_ABS:
		return type_real(a) == type;
	case NODE_ABS2 ... NODE_ARG:
		return type_is_complex(a) && type_real(a) == type;
	case NODE_SQRT ... NODE_TANH:
		return a == type && floating;
	case NODE_FLOOR:
		return a == type && floating && real;
	case NODE_MULTIPLY:
	case NODE_DIVIDE:
		return a == type && (b == type || b == type_real(type)) && (floating || node->op == NODE_MULTIPLY);
	case NODE_ATAN2 ... NODE_FMAX:
		return a == type && b == type && real && (floating || node->op != NODE_ATAN2);
	case NODE_COMPLEX:
		return !real && a == type_real(type) && b == a;
	case NODE_LESS ... NODE_NOT_EQUAL:
		return type == STARSPEC_I32 && a == b && (node->op >= NODE_EQUAL || !type_is_complex(a));
	case NODE_AND:
	case NODE_OR:
		return type == STARSPEC_I32 && a == type && b == type;
	case NODE_SELECT:
		return a == STARSPEC_I32 && b == type && nodes[node->operand[2]].type == type;
	default:
		return a == type && b == type;
	}
}

static bool access_is_legal(const struct node *node, const struct step *pass, const struct sequence *sequence)
{
	const struct access *access = &pass->accesses[node->item];
	bool legal = access->type == node->type && access->mode == (node_writes(node->op) ? ACCESS_WRITE : ACCESS_READ);
	for (unsigned d = 0; d < DIMS; d++) {
		const size_t extent = access->layout.shape[d];
		if (node_writes(node->op))
			legal &= extent == (node_reduces(node->op) && has_axis(pass->reduced, d) ? 1 : pass->shape[d]);
		else if (node->op == NODE_GATHER && d == node->axis)
			legal &= extent && map_is_identity(&access->map[d]);
		else
			legal &= extent == pass->shape[d] || (extent == 1 && map_is_identity(&access->map[d]));
	}
	ptrdiff_t first, end;
	layout_span(&access->layout, type_size(access->type), &first, &end);
	return legal && first >= 0 && (size_t)end <= slot_bytes(&sequence->slots[access->slot]);
}

static bool races(const struct node *read, const struct node *write, const struct step *pass)
{
	const struct access *source = &pass->accesses[read->item], *target = &pass->accesses[write->item];
	const bool in_place = read->op == NODE_LOAD && write->op == NODE_STORE && access_same(source, target);
	return !in_place && access_overlap(source, target);
}

static bool pass_is_legal(const struct step *pass, const struct sequence *sequence)
{
	const struct node *result = &pass->nodes[pass->node_count - 1];
	bool legal = shape_count(pass->shape) && pass->node_count <= PASS_MAX_NODES && node_writes(result->op) &&
		     !pass->reduced == !node_reduces(result->op);
	for (const struct node *node = pass->nodes; node <= result && legal; node++) {
		for (unsigned i = 0; i < node_arity(node->op); i++)
			legal &= node->operand[i] < node - pass->nodes;
		legal = legal && types_are_legal(node, pass->nodes);
		if (node_has_access(node->op))
			legal = legal && access_is_legal(node, pass, sequence) &&
				(node == result || !races(node, result, pass));
	}
	return legal;
}

/* True if the text is accepted. */
static bool check_text(const char *text)
{
	struct sequence sequence;
	const int status = lower(text, &sequence);
	if (status && ((status != -EINVAL && status != -E2BIG) || strncmp(starspec_last_error(), "line ", 5) != 0))
		fail_msg("%.300s: status %d, %s", text, status, starspec_last_error());
	for (unsigned i = 0; i < sequence.step_count; i++)
		if (!pass_is_legal(&sequence.steps[i], &sequence))
			fail_msg("%.300s: pass %u breaks the rules", text, i);
	sequence_free(&sequence);
	return !status;
}

#define ANY(random, list) ((list)[draw_below(random, COUNT_OF(list))])

/* Writes a form with a random expression for each @. Types and shapes are left to chance. */
static void expand(struct text *text, const char *form, unsigned depth, uint64_t *random)
{
	static const char *const leaves[] = {"x",	   "y",		 "z",
					     "w",	   "k",		 "j",
					     "r",	   "f",		 "t",
					     "u",	   "t",		 "u",
					     "a",	   "c",		 "I",
					     "pi",	   "0",		 "1",
					     "2",	   "3000000000", "1d-3",
					     "index(0)",   "index(1)",	 "extent(1)",
					     "freq(0, a)", "x[1]",	 "f[-1,2]",
					     "t[1]",	   "u[0,-1]",	 "ghost(f, 1)",
					     "sum(none)",  "sum(g)",	 "take(g, 0, j)"};
	static const char *const forms[] = {
		"@ + @",      "@ - @",	     "@*@",    "@*@",	     "@/@",	      "@**@",	      "@**-3",
		"-@",	      "!@",	     "(@)",    "(@ < @)",    "(@ >= @)",      "@ == @",	      "@ && @",
		"@ || @",     "(@ ? @ : @)", "abs(@)", "abs2(@)",    "real(@)",	      "imag(@)",      "conj(@)",
		"arg(@)",     "sqrt(@)",     "exp(@)", "floor(@)",   "complex(@, @)", "pow(@, @)",    "atan2(@, @)",
		"fmax(@, @)", "sum(@)",	     "min(@)", "freq(1, @)", "take(@, 0, @)", "take(@, 1, k)"};
	for (; *form; form++) {
		if (*form != '@')
			text_append(text, form, 1);
		else if (depth && draw_below(random, 3))
			expand(text, ANY(random, forms), depth - 1, random);
		else
			text_printf(text, "%s", ANY(random, leaves));
	}
}

static struct text random_text(uint64_t *random)
{
	static const char *const statements[] = {"t = @; ",  "u = @\n", "t += @;", "x = @;", "y -= @\r\n", "z = @;",
						 "z *= @\n", "w = @;",	"j /= @;", "r = @;", "f = @;",	   "none = @;"};
	struct text text = {0};
	text_printf(&text, "t = x; u = index(0)\n");
	for (size_t count = 1 + draw_below(random, 4); count; count--)
		expand(&text, ANY(random, statements), 3, random);
	assert_int_equal(text_status(&text), 0);
	return text;
}

static void fuzz(uint64_t random, unsigned mutations)
{
	enum { TEXTS = 10000 };
	static const char likely[] = " \n\r#;,.()[]=+-*/<>!&|?:019edxt";
	unsigned accepted = 0;
	for (unsigned i = 0; i < TEXTS; i++) {
		struct text text = random_text(&random);
		for (unsigned j = 0; j < mutations; j++)
			text.data[draw_below(&random, text.length)] =
				(char)(draw_below(&random, 8) ? ANY(&random, likely) : (int)draw_below(&random, 256));
		accepted += check_text(text.data);
		text_free(&text);
	}
	assert_in_range(accepted, TEXTS / 200, TEXTS - TEXTS / 200);
}

static void random_statements_give_legal_passes_or_an_error(void **state)
{
	(void)state;
	fuzz(1, 0);
}

static void damaged_statements_give_legal_passes_or_an_error(void **state)
{
	(void)state;
	fuzz(2, 1);
	fuzz(3, 2);
}

static bool accepts_repeated(const char *head, const char *before, const char *middle, const char *after,
			     unsigned count)
{
	struct text text = {0};
	text_printf(&text, "%s", head);
	for (unsigned i = 0; i < count; i++)
		text_printf(&text, "%s", before);
	text_printf(&text, "%s", middle);
	for (unsigned i = 0; i < count; i++)
		text_printf(&text, "%s", after);
	const bool accepted = check_text(text.data);
	text_free(&text);
	return accepted;
}

static void every_kind_of_nesting_stops_at_the_limit(void **state)
{
	(void)state;
	static const char *const kinds[][2] = {{"(", ")"},    {"-", ""},    {"x**", ""},
					       {"sin(", ")"}, {"a?x:", ""}, {"a?", ":x"}};
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		assert_true(accepts_repeated("y=", kinds[i][0], "x", kinds[i][1], EXPR_MAX_DEPTH));
		assert_false(accepts_repeated("y=", kinds[i][0], "x", kinds[i][1], EXPR_MAX_DEPTH + 1));
		assert_non_null(strstr(starspec_last_error(), "nested more than 200 deep"));
	}
	assert_false(accepts_repeated("y=", "(", "", "", EXPR_MAX_TEXT - 2));
}

static void long_chains_and_doubling_locals_stay_small(void **state)
{
	(void)state;
	assert_true(accepts_repeated("y=", "x+", "x", "", EXPR_MAX_TEXT / 2 - 2));
	assert_true(accepts_repeated("t=x;", "t=t*t+t;", "y=t", "", 2000));
	assert_true(accepts_repeated("t=index(0);", "t=t[1]+t[-1];", "y=t", "", 1000));
}

/* How many nodes of the text's only pass have this operation and type. */
static unsigned count_nodes(const char *text, enum node_op op, enum starspec_type type)
{
	struct sequence sequence;
	unsigned count = 0;
	assert_int_equal(lower(text, &sequence), 0);
	assert_int_equal(sequence.step_count, 1);
	const struct step *pass = &sequence.steps[0];
	for (const struct node *node = pass->nodes; node < pass->nodes + pass->node_count; node++)
		count += node->op == op && node->type == type &&
			 (node_arity(op) != 2 || pass->nodes[node->operand[1]].type == type);
	sequence_free(&sequence);
	return count;
}

static void common_forms_are_cheap(void **state)
{
	(void)state;
	assert_int_equal(count_nodes("z = z*z", NODE_MULTIPLY, STARSPEC_C64), 1);
	assert_int_equal(count_nodes("z = -2*I*freq(0, a)*z/a*x", NODE_MULTIPLY, STARSPEC_C64), 0);
	assert_int_equal(count_nodes("x = x**8", NODE_MULTIPLY, STARSPEC_F32), 3);
	assert_int_equal(count_nodes("x = x**-2.0", NODE_POW, STARSPEC_F32), 0);
	assert_int_equal(count_nodes("t = a*a/3; x = t*x", NODE_CAST, STARSPEC_F32), 1);
	assert_int_equal(count_nodes("t = y*y; u = t + x; y = u*t", NODE_STORE, STARSPEC_F64), 1);
	assert_int_equal(count_nodes("r = sum(x)", NODE_SUM, STARSPEC_F64), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_statements_give_legal_passes_or_an_error),
		cmocka_unit_test(damaged_statements_give_legal_passes_or_an_error),
		cmocka_unit_test(every_kind_of_nesting_stops_at_the_limit),
		cmocka_unit_test(long_chains_and_doubling_locals_stay_small),
		cmocka_unit_test(common_forms_are_cheap),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
