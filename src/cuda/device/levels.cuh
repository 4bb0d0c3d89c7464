/*
 * The levels of a complex transform of length N, which THREADS threads hold: thread t has index(t, i) in its slot i
 * where has(t, i). The generator defines Z, barrier(), the butterflies and the twiddles before this file, and after it
 * each level's addresses, First, Last and run_levels(). Where ROWS is not 1, the N points are a plane of so many rows.
 */

/* Once the loops are unrolled, every slot is a register and most limits are constants that fold away. */
#define UNROLL _Pragma("unroll")

DEVICE bool below(int t, int limit)
{
	return limit >= THREADS || (limit > 0 && t < limit);
}

constexpr int COLUMNS = N / ROWS;

template <int R, bool OUTER>
struct Level {
	static constexpr int RADIX = R, COUNT = N / R, EACH = (COUNT + THREADS - 1) / THREADS, SLOTS = EACH * R;
	static constexpr bool EVEN = COUNT % THREADS == 0;

	/* A level on a plane's inner axis has its butterflies within the rows. */
	static constexpr bool IN_ORDER = OUTER || ROWS == 1;
	static constexpr int WIDTH = OUTER ? COLUMNS : COLUMNS / R;

	static DEVICE int butterfly(int t, int i)
	{
		return t + i % EACH * THREADS;
	}

	static DEVICE int column(int t, int i)
	{
		return ROWS == 1 ? index(t, i) : (u32)butterfly(t, i) % WIDTH + (OUTER ? 0 : i / EACH * WIDTH);
	}

	static DEVICE int row(int t, int i)
	{
		return ROWS == 1 ? 0 : (u32)butterfly(t, i) / WIDTH + (OUTER ? i / EACH * (ROWS / R) : 0);
	}

	static DEVICE int index(int t, int i)
	{
		if constexpr (IN_ORDER)
			return t + (i % EACH * THREADS + i / EACH * COUNT);
		else
			return column(t, i) + row(t, i) * COLUMNS;
	}

	static DEVICE int slope(int)
	{
		return 1;
	}

	static DEVICE bool has(int t, int i)
	{
		return below(t, COUNT - i % EACH * THREADS);
	}
};

template <class S>
DEVICE void put(Z *line, const Z *v, int t)
{
	UNROLL
	for (int i = 0; i < S::SLOTS; i++)
		if (S::has(t, i))
			line[S::address(S::butterfly(t, i)) + i / S::EACH * S::PITCH] = v[i];
}

template <class S>
DEVICE void get(const Z *line, Z *v, int t)
{
	UNROLL
	for (int i = 0; i < S::SLOTS; i++)
		v[i] = S::has(t, i) ? line[S::address(S::butterfly(t, i)) + i / S::EACH * S::PITCH] : Z{};
}

/* Powers 1, 4 and 16 come from the table and the rest are products, which keeps loads and rounding low. */
template <class S>
DEVICE void twiddle(Z *u, int butterfly)
{
	const Z *table = twiddles + S::TABLE + S::rest(butterfly);
	Z w[S::RADIX];
	UNROLL
	for (int r = 1; r < S::RADIX; r++) {
		const int part = r < 4 ? 1 : r % 4 ? r % 4 : 4;
		w[r] = r == 1 || r == 4 || r == 16 ? table[(r + 4) / 8 * S::REST] : w[r - part] * w[part];
		u[r] = u[r] * w[r];
	}
}

template <class S, int FROM>
DEVICE void butterflies(Z *v, int t)
{
	UNROLL
	for (int b = 0; b < S::EACH; b++) {
		if (!S::has(t, b))
			continue;
		Z u[S::RADIX];
		UNROLL
		for (int r = 0; r < S::RADIX; r++)
			u[r] = v[b + r * S::EACH];
		if (S::REST > 1 && FROM == 1)
			twiddle<S>(u, S::butterfly(t, b));
		dft<S::RADIX>(u);
		if (S::REST > 1 && FROM == 0)
			twiddle<S>(u, S::butterfly(t, b));
		UNROLL
		for (int r = 0; r < S::RADIX; r++)
			v[b + r * S::EACH] = u[r];
	}
}

template <class S, int FROM>
DEVICE void inner_level(Z *line, int t)
{
	Z v[S::SLOTS];
	get<S>(line, v, t);
	butterflies<S, FROM>(v, t);
	put<S>(line, v, t);
	barrier();
}

/* A backward transform is the forward one with real and imaginary parts swapped before and after. */
template <bool BACKWARD>
DEVICE Z turn(Z a)
{
	return BACKWARD ? Z{a.y, a.x} : a;
}
