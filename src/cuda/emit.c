#include "cuda/emit.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* In these patterns $0, $1 and $2 are the operands, $T is the node's type and $U the unsigned type of its size. */
static const char *const patterns[NODE_OP_COUNT] = {
	[NODE_CAST] = "to_$T($0)",
	[NODE_NEGATE] = "-$0",
	[NODE_NOT] = "(i32)!$0",
	[NODE_CONJ] = "conjugate($0)",
	[NODE_ABS] = "op_abs($0)",
	[NODE_ABS2] = "op_abs2($0)",
	[NODE_REAL] = "$0.x",
	[NODE_IMAG] = "$0.y",
	[NODE_ARG] = "op_arg($0)",
	[NODE_SQRT] = "op_sqrt($0)",
	[NODE_EXP] = "op_exp($0)",
	[NODE_LOG] = "op_log($0)",
	[NODE_SIN] = "op_sin($0)",
	[NODE_COS] = "op_cos($0)",
	[NODE_TAN] = "op_tan($0)",
	[NODE_TANH] = "op_tanh($0)",
	[NODE_FLOOR] = "floor($0)",
	[NODE_ADD] = "op_add($0, $1)",
	[NODE_SUBTRACT] = "op_subtract($0, $1)",
	[NODE_MULTIPLY] = "op_multiply($0, $1)",
	[NODE_DIVIDE] = "op_quotient($0, $1)",
	[NODE_POW] = "op_pow($0, $1)",
	[NODE_ATAN2] = "atan2($0, $1)",
	[NODE_FMIN] = "fmin($0, $1)",
	[NODE_FMAX] = "fmax($0, $1)",
	[NODE_COMPLEX] = "$T{$0, $1}",
	[NODE_LESS] = "(i32)($0 < $1)",
	[NODE_LESS_EQUAL] = "(i32)($0 <= $1)",
	[NODE_EQUAL] = "(i32)($0 == $1)",
	[NODE_NOT_EQUAL] = "(i32)($0 != $1)",
	[NODE_AND] = "($0 & $1)",
	[NODE_OR] = "($0 | $1)",
	[NODE_SELECT] = "($0 ? $1 : $2)",
	[NODE_FMA] = "fma($0, $1, $2)",
};

static const char *const integer_patterns[NODE_OP_COUNT] = {
	[NODE_NEGATE] = "($T)(0 - ($U)$0)",	   [NODE_ADD] = "($T)(($U)$0 + ($U)$1)",
	[NODE_SUBTRACT] = "($T)(($U)$0 - ($U)$1)", [NODE_MULTIPLY] = "($T)(($U)$0 * ($U)$1)",
	[NODE_POW] = "op_integer_pow($0, $1)",	   [NODE_FMIN] = "($0 < $1 ? $0 : $1)",
	[NODE_FMAX] = "($0 < $1 ? $1 : $0)",
};

static void emit_double(struct text *source, double value)
{
	if (!isfinite(value)) {
		uint64_t bits;
		memcpy(&bits, &value, sizeof bits);
		text_printf(source, "__longlong_as_double((i64)0x%" PRIx64 "ULL)", bits);
		return;
	}
	const char *sign = signbit(value) ? "-" : "";
	value = fabs(value);
	if (value < 1e15 && value == floor(value)) {
		text_printf(source, "%s%" PRIu64 ".0", sign, (uint64_t)value);
		return;
	}
	/* No conversion of printf's own, which would take the decimal point from the locale. */
	int exponent;
	uint64_t digits = (uint64_t)ldexp(frexp(value, &exponent), 53);
	int zeros = __builtin_ctzll(digits);
	text_printf(source, "%s0x%" PRIx64 "p%d", sign, digits >> zeros, exponent - 53 + zeros);
}

void emit_real(struct text *source, enum starspec_type type, double value)
{
	bool single = type_is_single(type);
	text_printf(source, single ? "((f32)" : "(");
	emit_double(source, single ? (float)value : value);
	text_printf(source, ")");
}

static void emit_constant(struct text *source, const struct node *node)
{
	if (type_is_integer(node->type)) {
		text_printf(source, "(%s)%" PRIu64 "ULL", type_name(node->type), (uint64_t)node->integer);
	} else if (type_is_complex(node->type)) {
		text_printf(source, "%s{", type_name(node->type));
		emit_real(source, node->type, node->value[0]);
		text_printf(source, ", ");
		emit_real(source, node->type, node->value[1]);
		text_printf(source, "}");
	} else {
		emit_real(source, node->type, node->value[0]);
	}
}

static const char *substitute(char letter, const struct node *node, const char *const operands[3])
{
	if (letter == 'T')
		return type_name(node->type);
	if (letter == 'U')
		return type_size(node->type) == 4 ? "u32" : "u64";
	return operands[letter - '0'];
}

void emit_value(struct text *source, const struct node *node, const char *const operands[3])
{
	if (node->op == NODE_CONSTANT) {
		emit_constant(source, node);
		return;
	}
	const char *pattern = patterns[node->op];
	if (type_is_integer(node->type) && integer_patterns[node->op])
		pattern = integer_patterns[node->op];
	for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2)
		text_printf(source, "%.*s%s", (int)(mark - pattern), pattern, substitute(mark[1], node, operands));
	text_printf(source, "%s", pattern);
}

static void emit_shifted(struct text *source, const char *index, ptrdiff_t shift)
{
	text_printf(source, "(%s) %c %td", index, shift < 0 ? '-' : '+', shift < 0 ? -shift : shift);
}

void emit_map_index(struct text *source, const struct axis_map *map, const char *index)
{
	text_printf(source, "(");
	if (map->low) {
		text_printf(source, "(%s) < %zu ? ", index, map->low);
		emit_shifted(source, index, map->low_shift);
		text_printf(source, " : ");
	}
	emit_shifted(source, index, map->high_shift);
	text_printf(source, ")");
}

void emit_map_reaches(struct text *source, const struct axis_map *map, const char *index)
{
	if (map->low == map->high)
		text_printf(source, "true");
	else if (!map->low)
		text_printf(source, "((%s) >= %zu)", index, map->high);
	else
		text_printf(source, "((%s) < %zu || (%s) >= %zu)", index, map->low, index, map->high);
}
