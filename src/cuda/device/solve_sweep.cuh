/* The arithmetic of a tridiagonal solve. */

/* Good to the last bit or so, for a number far from the ends of its type's range. */
DEVICE f32 op_reciprocal(f32 a)
{
	f32 r;
#ifdef __CUDA_ARCH__
	asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(a));
#else
	r = 1 / a;
#endif
	return fmaf(fmaf(-a, r, 1), r, r);
}

DEVICE f64 op_reciprocal(f64 a)
{
	f64 r;
#ifdef __CUDA_ARCH__
	asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(a));
#else
	r = 1 / a;
#endif
	const f64 error = fma(-a, r, 1.0);
	return fma(fma(error, error, error), r, r);
}

/*
 * Divides several numbers by one, without the branches of CUDA's division, which keep rows from overlapping. Each
 * quotient is corrected by its remainder, so an exact one stays exact and a singular system still meets a pivot of 0.
 */
template <class T>
struct op_divisor {
	T scale, scaled, reciprocal;

	DEVICE op_divisor(T b)
	{
		const T edge = sizeof(T) == 4 ? (T)0x1p60 : (T)0x1p500;
		scale = fabs(b) < 1 / edge ? edge : fabs(b) > edge ? 1 / edge : 1;
		scaled = isinf(b) ? 1 : op_multiply(b, scale);
		scale = isinf(b) ? 0 : scale;
		reciprocal = op_reciprocal(scaled);
	}

	DEVICE T divide(T a) const
	{
		a = op_multiply(a, scale);
		const T near = op_multiply(a, reciprocal);
		return fma(fma(-scaled, near, a), reciprocal, near);
	}

	DEVICE cx<T> divide(cx<T> a) const
	{
		return {divide(a.x), divide(a.y)};
	}
};

template <class T>
struct op_divisor<cx<T>> {
	cx<T> b;

	DEVICE cx<T> divide(cx<T> a) const
	{
		return op_quotient(a, b);
	}
};

/* Gaussian elimination on one line, as struct sweep describes it on the host. M is the matrix's type, and X the
 * solution's. */
template <class M, class X, bool PERIODIC>
struct op_sweep {
	typedef M coefficient;
	typedef X unknown;
	static constexpr bool periodic = PERIODIC;

	struct equation {
		X right;
		M lower, diagonal, upper;
	};

	struct eliminated {
		X value;
		M ratio, fill;
	};

	eliminated row = {X{}, M{}, M{-1}}, first = {X{}, M{1}, M{}};
	X last = {};
	bool failed = false;

	/* The first lower coefficient may be anything, and so may a whole equation whose pivot is not checked. */
	DEVICE void eliminate(equation e, bool is_first, bool checks)
	{
		const M lower = PERIODIC || !is_first ? e.lower : M{};
		const M pivot = op_subtract(e.diagonal, op_multiply(row.ratio, lower));
		const op_divisor<M> by{pivot};
		failed |= checks & (pivot == M{});
		row = {by.divide(op_subtract(e.right, op_multiply(row.value, lower))), by.divide(e.upper),
		       PERIODIC ? -by.divide(op_multiply(row.fill, lower)) : M{}};
	}

	/* A row of the way down, on which a periodic system also follows its first unknown. */
	DEVICE void advance(equation e, bool is_first)
	{
		eliminate(e, is_first, false);
		if (!PERIODIC)
			return;
		first.fill = op_subtract(first.fill, op_multiply(row.fill, first.ratio));
		first.value = op_add(first.value, op_multiply(row.value, first.ratio));
		first.ratio = -op_multiply(row.ratio, first.ratio);
	}

	/* A periodic system's last row gives the last unknown. */
	DEVICE void close(equation e)
	{
		M pivot = op_subtract(e.diagonal, op_multiply(op_add(row.ratio, row.fill), e.lower));
		X right = op_subtract(e.right, op_multiply(row.value, e.lower));
		pivot = op_add(pivot, op_multiply(op_add(first.ratio, first.fill), e.upper));
		right = op_subtract(right, op_multiply(first.value, e.upper));
		failed |= pivot == M{};
		last = op_quotient(right, pivot);
	}

	DEVICE X substitute(eliminated here, X next, bool has_next) const
	{
		const X x = op_subtract(here.value, op_multiply(next, here.ratio));
		if (PERIODIC)
			return has_next ? op_subtract(x, op_multiply(last, here.fill)) : last;
		return has_next ? x : here.value;
	}
};
