/*
 * Template: sums of products. A few vectors of the sum stay in registers while every term is added to them, so a
 * stencil or a cross product reads each operand once and writes once, as a loop written for it would. See all_types.h.
 */

#define VECTOR NAME(vector)
#define LANES (VECTOR_BYTES / sizeof(ELEMENT))
#define MOST_VECTORS 8
#define EACH_VECTOR(v, piece) _Pragma("GCC unroll 8") for (size_t v = 0; v < (piece).vectors; v++) // NOLINT

typedef ELEMENT VECTOR __attribute__((vector_size(VECTOR_BYTES)));
typedef LANE_INDEX NAME(lanes) __attribute__((vector_size(VECTOR_BYTES)));

/* A term with its operands looked up. Its runs move on as they are read. */
struct NAME(term) {
	enum term_kind kind;
	ELEMENT factor, imaginary; /* the sign, times the scalar if there is one */
	const ELEMENT *x, *y;
};

/* The next few vectors of every run. Only a lone vector may be partial, with `filled` lanes. */
struct NAME(piece) {
	size_t vectors, filled;
	bool partial;
	ptrdiff_t lookahead;
};

INLINE_KERNEL NAME(lanes) NAME(lane_numbers)(void)
{
	static const LANE_INDEX numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	NAME(lanes) lanes;
	memcpy(&lanes, numbers, sizeof lanes);
	return lanes;
}

INLINE_KERNEL VECTOR NAME(permute)(VECTOR x, NAME(lanes) from)
{
#ifdef __clang__
	VECTOR result = x;
	for (size_t i = 0; i < LANES; i++)
		result[i] = x[from[i]];
	return result;
#else
	return __builtin_shuffle(x, from);
#endif
}

/* Subtracting zero, unlike adding it, keeps the sign of a zero. */
INLINE_KERNEL VECTOR NAME(splat)(ELEMENT x)
{
	return x - (VECTOR){0};
}

INLINE_KERNEL VECTOR NAME(alternate)(ELEMENT even, ELEMENT odd)
{
	NAME(lanes) is_odd = -(NAME(lane_numbers)() & 1);
	return (VECTOR)(((NAME(lanes))NAME(splat)(even) & ~is_odd) | ((NAME(lanes))NAME(splat)(odd) & is_odd));
}

INLINE_KERNEL VECTOR NAME(load)(const ELEMENT *run, struct NAME(piece) piece, size_t v)
{
	if (piece.partial)
		return (VECTOR)load_bytes(run, piece.filled * sizeof *run);
	VECTOR x;
	memcpy(&x, run + v * LANES, sizeof x);
	return x;
}

/* Reals that go with a piece of a complex run, each in both lanes of its pair. */
INLINE_KERNEL VECTOR NAME(load_doubled)(const ELEMENT *run, struct NAME(piece) piece, size_t v)
{
	VECTOR half = (VECTOR)load_bytes(run + v * LANES / 2, piece.filled / 2 * sizeof *run);
	return NAME(permute)(half, NAME(lane_numbers)() >> 1);
}

/* x times a complex factor given as (real, real) and (-imaginary, imaginary). */
INLINE_KERNEL VECTOR NAME(rotate)(VECTOR x, VECTOR reals, VECTOR imaginaries)
{
	return x * reals + NAME(permute)(x, NAME(lane_numbers)() ^ 1) * imaginaries;
}

INLINE_KERNEL VECTOR NAME(complex_product)(VECTOR x, VECTOR y)
{
	NAME(lanes) lanes = NAME(lane_numbers)();
	return NAME(rotate)(x, NAME(permute)(y, lanes & ~1), NAME(permute)(y, lanes | 1) * NAME(alternate)(-1, 1));
}

/*
 * Gives the start of a run's piece, and moves the run past it. The processor's own prefetcher loses track of the runs,
 * because one instruction serves them all in turn.
 */
INLINE_KERNEL const ELEMENT *NAME(take)(const ELEMENT **run, struct NAME(piece) piece, size_t lanes_per_real)
{
	const ELEMENT *start = *run;
	*run += piece.vectors * piece.filled / lanes_per_real;
	if (piece.lookahead)
		prefetch_run(start, piece.lookahead, MOST_VECTORS * VECTOR_BYTES / lanes_per_real);
	return start;
}

INLINE_KERNEL void NAME(add_term)(VECTOR *sum, struct NAME(piece) piece, enum term_kind kind, struct NAME(term) * term)
{
	const ELEMENT factor = term->factor;
	if (kind == TERM_SCALAR) {
		EACH_VECTOR (v, piece)
			sum[v] += NAME(alternate)(factor, term->imaginary);
		return;
	}
	const ELEMENT *x = NAME(take)(&term->x, piece, 1);
	if (kind == TERM_SCALED) {
		EACH_VECTOR (v, piece)
			sum[v] += factor * NAME(load)(x, piece, v);
	} else if (kind == TERM_COMPLEX_SCALED) {
		VECTOR imaginaries = NAME(alternate)(-term->imaginary, term->imaginary);
		EACH_VECTOR (v, piece)
			sum[v] += NAME(rotate)(NAME(load)(x, piece, v), NAME(splat)(factor), imaginaries);
	} else if (kind == TERM_MIXED_PRODUCT) {
		const ELEMENT *y = NAME(take)(&term->y, piece, 2);
		EACH_VECTOR (v, piece)
			sum[v] += factor * NAME(load)(x, piece, v) * NAME(load_doubled)(y, piece, v);
	} else if (kind == TERM_PRODUCT) {
		const ELEMENT *y = NAME(take)(&term->y, piece, 1);
		EACH_VECTOR (v, piece)
			sum[v] += factor * NAME(load)(x, piece, v) * NAME(load)(y, piece, v);
	} else {
		const ELEMENT *y = NAME(take)(&term->y, piece, 1);
		EACH_VECTOR (v, piece)
			sum[v] += factor * NAME(complex_product)(NAME(load)(x, piece, v), NAME(load)(y, piece, v));
	}
}

/* What is left of a combination. */
struct NAME(sweep) {
	struct NAME(term) * terms, *terms_end;
	ELEMENT *out;
	size_t reals;
	ELEMENT scale;
};

/* Takes as many pieces as there are reals for. With all_scaled, every term is known to be a TERM_SCALED. */
INLINE_KERNEL void NAME(add_pieces)(struct NAME(sweep) * sweep, struct NAME(piece) piece, bool all_scaled)
{
	const size_t length = piece.vectors * piece.filled;
	for (; sweep->reals >= length; sweep->reals -= length, sweep->out += length) {
		VECTOR sum[MOST_VECTORS];
		if (piece.lookahead)
			prefetch_run(sweep->out, piece.lookahead, MOST_VECTORS * VECTOR_BYTES);
		/* Adding to a negative zero changes nothing, not even another zero. */
		EACH_VECTOR (v, piece)
			sum[v] = NAME(splat)((ELEMENT)-0.0);
		for (struct NAME(term) *term = sweep->terms; term < sweep->terms_end; term++)
			NAME(add_term)(sum, piece, all_scaled ? TERM_SCALED : term->kind, term);
		EACH_VECTOR (v, piece) {
			VECTOR result = sum[v] * sweep->scale;
			if (piece.partial)
				store_bytes(sweep->out, (raw_vector)result, piece.filled * sizeof(ELEMENT));
			else
				memcpy(sweep->out + v * LANES, &result, sizeof result);
		}
	}
}

INLINE_KERNEL struct NAME(term) NAME(look_up)(const struct term *term, const struct combination *combination)
{
	const ELEMENT *x = combination->values[term->x], *y = combination->values[term->y];
	const ELEMENT sign = term->sign;
	if (term->kind == TERM_SCALAR || term->kind == TERM_COMPLEX_SCALED)
		return (struct NAME(term)){term->kind, sign * y[0], sign * y[combination->parts - 1], x, y};
	if (term->kind == TERM_SCALED)
		return (struct NAME(term)){TERM_SCALED, sign * *y, 0, x, y};
	return (struct NAME(term)){term->kind == TERM_PLAIN ? TERM_SCALED : term->kind, sign, 0, x, y};
}

KERNEL void NAME(combine)(const struct combination *combination)
{
	struct NAME(term) terms[MAX_TERMS];
	struct NAME(sweep) sweep = {terms, terms + combination->term_count, combination->out,
				    combination->count * combination->parts,
				    combination->scale ? *(const ELEMENT *)combination->scale : 1};
	bool all_scaled = true;
	for (unsigned t = 0; t < combination->term_count; t++) {
		terms[t] = NAME(look_up)(&combination->terms[t], combination);
		all_scaled &= terms[t].kind == TERM_SCALED;
	}
	const struct NAME(piece) wide = {MOST_VECTORS, LANES, false, combination->lookahead};
	if (all_scaled)
		NAME(add_pieces)(&sweep, wide, true);
	else
		NAME(add_pieces)(&sweep, wide, false);
	NAME(add_pieces)(&sweep, (struct NAME(piece)){3, LANES, false, 0}, false);
	while (sweep.reals)
		NAME(add_pieces)(&sweep, (struct NAME(piece)){1, min_size(LANES, sweep.reals), true, 0}, false);
}

#undef VECTOR
#undef LANES
#undef MOST_VECTORS
#undef EACH_VECTOR
