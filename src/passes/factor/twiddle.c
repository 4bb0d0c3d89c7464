/*
 * Since 2ab = (a + b)^2 - a^2 - b^2, each factor is the product of three values of the chirp exp(pi i m^2 / n). Its
 * table is as long as the two digits' extents together, and so stays in any cache. A short line has a table of the
 * factors themselves, which saves two products a point.
 */
#include "passes/factor/twiddle.h"

#include "base/error.h"
#include "base/memory.h"
#include "expr/expr.h"

enum { MOST_TABLED_FACTORS = 8192 };

static bool has_own_table(const struct digits *digits)
{
	return digits_length(digits) <= MOST_TABLED_FACTORS;
}

static int add_factors(struct sequence *sequence, const struct digits *digits, enum starspec_type type,
		       struct access *factors)
{
	const size_t shape[DIMS] = {digits->extent[INNER], digits->extent[OUTER], 2, 1, 1, 1, 1, 1};
	TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, type, shape, factors));
	const struct binding table = array_binding("t", *factors);
	struct text text = {0};
	text_printf(&text,
		    "n = %zu; m = index(0)*index(1); a = 2*pi*((2*m > n ? m - n : m)/n)\n"
		    "t = complex(cos(a), (2*index(2) - 1)*sin(a))",
		    digits_length(digits));
	return expr_lower_text(&text, &table, 1, sequence);
}

static int multiply_by_factors(struct sequence *sequence, const struct digits *digits, struct access factors,
			       enum starspec_direction direction, const struct access *to, const struct access *from)
{
	layout_narrow(&factors.layout, 2, direction == STARSPEC_BACKWARD, 1);
	const struct layout packed = factors.layout;
	for (enum digit digit = INNER; digit <= OUTER; digit++)
		layout_narrow(&factors.layout, digit, 0, 1);
	for (enum digit digit = INNER; digit <= OUTER; digit++) {
		factors.layout.shape[digits->axis[digit]] = packed.shape[digit];
		factors.layout.stride[digits->axis[digit]] = packed.stride[digit];
	}
	const struct binding bindings[] = {array_binding("y", *to), array_binding("x", *from),
					   array_binding("t", factors)};
	return expr_lower("y = x*t", bindings, COUNT_OF(bindings), sequence);
}

int add_chirps(struct sequence *sequence, const struct digits *digits, enum starspec_type type, struct access *chirps)
{
	if (has_own_table(digits))
		return add_factors(sequence, digits, type, chirps);
	const size_t shape[DIMS] = {digits->extent[INNER] + digits->extent[OUTER] - 1, 2, 1, 1, 1, 1, 1, 1};
	TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, type, shape, chirps));
	const struct binding table = array_binding("t", *chirps);
	struct text text = {0};
	/* Whole turns are taken off exactly, which leaves the angle within half a turn, where it rounds least. */
	text_printf(&text,
		    "n = %zu; m = index(0)*index(0); a = pi*((m - 2*n*floor(m/(2*n) + 0.5))/n)\n"
		    "t = complex(cos(a), (2*index(1) - 1)*sin(a))",
		    digits_length(digits));
	return expr_lower_text(&text, &table, 1, sequence);
}

/* The table at the sum of some of the digits. */
static struct access chirp_at(struct access table, const struct digits *digits, unsigned summed)
{
	const ptrdiff_t stride = table.layout.stride[0];
	layout_narrow(&table.layout, 0, 0, 1);
	for (enum digit digit = INNER; digit <= OUTER; digit++)
		if (summed >> digit & 1) {
			table.layout.shape[digits->axis[digit]] = digits->extent[digit];
			table.layout.stride[digits->axis[digit]] = stride;
		}
	return table;
}

int add_twiddles(struct sequence *sequence, const struct digits *digits, const struct access *chirps,
		 enum starspec_direction direction, const struct access *to, const struct access *from)
{
	if (has_own_table(digits))
		return multiply_by_factors(sequence, digits, *chirps, direction, to, from);
	struct access own = *chirps, opposite = *chirps;
	layout_narrow(&own.layout, 1, direction == STARSPEC_BACKWARD, 1);
	layout_narrow(&opposite.layout, 1, direction == STARSPEC_FORWARD, 1);
	const struct binding bindings[] = {array_binding("y", *to), array_binding("x", *from),
					   array_binding("both", chirp_at(own, digits, 1U << INNER | 1U << OUTER)),
					   array_binding("inner", chirp_at(opposite, digits, 1U << INNER)),
					   array_binding("outer", chirp_at(opposite, digits, 1U << OUTER))};
	return expr_lower("y = x*(both*(inner*outer))", bindings, COUNT_OF(bindings), sequence);
}
