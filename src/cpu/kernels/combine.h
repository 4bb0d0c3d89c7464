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

/* Some vectors of a run, from real number `first` on. Only a lone vector may be partial, with `filled` lanes. */
struct NAME(piece) {
	size_t first, vectors, filled;
	bool partial;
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
		return (VECTOR)load_bytes(run + piece.first, piece.filled * sizeof *run);
	VECTOR x;
	memcpy(&x, run + piece.first + v * LANES, sizeof x);
	return x;
}

/* Reals that go with a piece of a complex run, each in both lanes of its pair. */
INLINE_KERNEL VECTOR NAME(load_doubled)(const ELEMENT *run, struct NAME(piece) piece, size_t v)
{
	size_t lanes = piece.partial ? piece.filled : LANES;
	VECTOR half = (VECTOR)load_bytes(run + piece.first / 2 + v * LANES / 2, lanes / 2 * sizeof *run);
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

INLINE_KERNEL void NAME(add_term)(VECTOR *sum, struct NAME(piece) piece, const struct term *term,
				  const struct combination *combination)
{
	const ELEMENT *x = combination->values[term->x], *y = combination->values[term->y];
	const ELEMENT sign = term->sign;
	if (term->kind == TERM_SCALED || term->kind == TERM_PLAIN) {
		ELEMENT scale = term->kind == TERM_SCALED ? sign * *y : sign;
		EACH_VECTOR (v, piece)
			sum[v] += scale * NAME(load)(x, piece, v);
	} else if (term->kind == TERM_PRODUCT) {
		EACH_VECTOR (v, piece)
			sum[v] += sign * NAME(load)(x, piece, v) * NAME(load)(y, piece, v);
	} else if (term->kind == TERM_COMPLEX_PRODUCT) {
		EACH_VECTOR (v, piece)
			sum[v] += sign * NAME(complex_product)(NAME(load)(x, piece, v), NAME(load)(y, piece, v));
	} else if (term->kind == TERM_MIXED_PRODUCT) {
		EACH_VECTOR (v, piece)
			sum[v] += sign * NAME(load)(x, piece, v) * NAME(load_doubled)(y, piece, v);
	} else if (term->kind == TERM_COMPLEX_SCALED) {
		VECTOR reals = NAME(splat)(y[0]), imaginaries = NAME(alternate)(-y[1], y[1]);
		EACH_VECTOR (v, piece)
			sum[v] += sign * NAME(rotate)(NAME(load)(x, piece, v), reals, imaginaries);
	} else {
		VECTOR scalar = sign * NAME(alternate)(x[0], x[combination->parts - 1]);
		EACH_VECTOR (v, piece)
			sum[v] += scalar;
	}
}

INLINE_KERNEL void NAME(combine_piece)(const struct combination *combination, struct NAME(piece) piece)
{
	VECTOR sum[MOST_VECTORS];
	ELEMENT *out = (ELEMENT *)combination->out + piece.first;
	/* Adding to a negative zero changes nothing, not even another zero. */
	EACH_VECTOR (v, piece)
		sum[v] = NAME(splat)((ELEMENT)-0.0);
	for (unsigned t = 0; t < combination->term_count; t++)
		NAME(add_term)(sum, piece, &combination->terms[t], combination);
	if (piece.partial) {
		store_bytes(out, (raw_vector)sum[0], piece.filled * sizeof *out);
		return;
	}
	EACH_VECTOR (v, piece) {
		VECTOR result = sum[v];
		memcpy(out + v * LANES, &result, sizeof result);
	}
}

KERNEL void NAME(combine)(const struct combination *given)
{
	const struct combination combination = *given;
	const size_t end = combination.count * combination.parts;
	size_t first = 0;
	for (; first + MOST_VECTORS * LANES <= end; first += MOST_VECTORS * LANES)
		NAME(combine_piece)(&combination, (struct NAME(piece)){first, MOST_VECTORS, 0, false});
	for (; first + 2 * LANES <= end; first += 2 * LANES)
		NAME(combine_piece)(&combination, (struct NAME(piece)){first, 2, 0, false});
	for (; first < end; first += LANES)
		NAME(combine_piece)(&combination, (struct NAME(piece)){first, 1, min_size(LANES, end - first), true});
}

#undef VECTOR
#undef LANES
#undef MOST_VECTORS
#undef EACH_VECTOR
