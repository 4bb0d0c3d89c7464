/* Template: sums, minima and maxima. See all_types.h. */

KERNEL void NAME(reset_totals)(enum node_op op, void *totals, size_t count)
{
	const TOTAL neutral = op == NODE_SUM ? 0 : op == NODE_MIN ? HIGHEST : LOWEST;
	EACH (i, count)
		((TOTAL *)totals)[i] = neutral;
}

INLINE_KERNEL TOTAL NAME(fold_one)(enum node_op op, TOTAL total, TOTAL x)
{
	if (op == NODE_SUM)
		return (TOTAL)((WRAPPING)total + (WRAPPING)x);
	return ((op == NODE_MIN ? x < total : x > total) | IS_NAN(x)) ? x : total;
}

INLINE_KERNEL void NAME(fold_row)(enum node_op op, TOTAL *totals, const ELEMENT *x, size_t count)
{
	EACH (i, count)
		totals[i] = NAME(fold_one)(op, totals[i], x[i]);
}

/* Takes four rows at a time, to save loading and storing the totals. */
INLINE_KERNEL void NAME(fold_rows)(enum node_op op, TOTAL *totals, const ELEMENT *x, size_t width, size_t rows)
{
	for (; rows >= 4; rows -= 4, x += 4 * width)
		EACH (i, width) {
			TOTAL first = NAME(fold_one)(op, x[i], x[width + i]);
			TOTAL second = NAME(fold_one)(op, x[2 * width + i], x[3 * width + i]);
			totals[i] = NAME(fold_one)(op, totals[i], NAME(fold_one)(op, first, second));
		}
	for (; rows; rows--, x += width)
		NAME(fold_row)(op, totals, x, width);
}

/* Rows too narrow for vectors are laid side by side, folded as wide ones, and the result halved back to size. */
INLINE_KERNEL void NAME(fold_narrow_rows)(enum node_op op, TOTAL *totals, const ELEMENT *x, size_t width, size_t rows)
{
	enum { ABREAST = 16 };
	TOTAL lanes[ABREAST * ABREAST];
	size_t left_over = rows % ABREAST;
	NAME(reset_totals)(op, lanes, ABREAST * width);
	NAME(fold_rows)(op, lanes, x, ABREAST * width, rows / ABREAST);
	NAME(fold_row)(op, lanes, x + (rows - left_over) * width, left_over * width);
	for (size_t half = ABREAST / 2; half; half /= 2)
		TOTAL_NAME(fold_row)(op, lanes, lanes + half * width, half * width);
	TOTAL_NAME(fold_row)(op, totals, lanes, width);
}

INLINE_KERNEL void NAME(fold_box)(enum node_op op, const struct folding *folding)
{
	const size_t width = folding->inner, rows = folding->length;
	const ELEMENT *x = folding->in;
	TOTAL *totals = folding->totals;
	for (size_t k = 0; k < folding->outer; k++, totals += width, x += width * rows) {
		if (width < 16 && rows >= 64) {
			NAME(fold_narrow_rows)(op, totals, x, width, rows);
		} else if (width == 1) {
			TOTAL total = *totals;
			for (size_t i = 0; i < rows; i++)
				total = NAME(fold_one)(op, total, x[i]);
			*totals = total;
		} else {
			NAME(fold_rows)(op, totals, x, width, rows);
		}
	}
}

KERNEL void NAME(fold)(const struct folding *folding)
{
	if (folding->op == NODE_SUM)
		NAME(fold_box)(NODE_SUM, folding);
	else if (folding->op == NODE_MIN)
		NAME(fold_box)(NODE_MIN, folding);
	else
		NAME(fold_box)(NODE_MAX, folding);
}
