/* Real transforms as complex ones of full length. The inverse doubles the modes given and keeps the real part. */
typedef First Side0;
typedef Last Side1;

template <int FROM>
struct Way {
	typedef First In;
	typedef Last Out;
};

template <>
struct Way<1> {
	typedef Last In;
	typedef First Out;
};

template <int FROM, bool BACKWARD>
DEVICE void complex_transform(const Z *in, Z *out, real scale, Z *line, int t)
{
	Z v[Way<FROM>::In::SLOTS];
	UNROLL
	for (int i = 0; i < Way<FROM>::In::SLOTS; i++)
		v[i] = turn<BACKWARD>(in[i]);
	run_levels<FROM>(v, out, line, t);
	UNROLL
	for (int i = 0; i < Way<FROM>::Out::SLOTS; i++)
		out[i] = turn<BACKWARD>(out[i]) * scale;
}

/* Whether a slot's mode is its own mirror image, and so real. */
template <class S>
DEVICE bool is_real_mode(int t, int i)
{
	const int column = S::column(t, i), row = S::row(t, i);
	return (column == 0 || 2 * column == COLUMNS) && (row == 0 || 2 * row == ROWS);
}

template <int FROM>
DEVICE void real_forward(const real *in, Z *out, real scale, Z *line, int t)
{
	Z v[Way<FROM>::In::SLOTS];
	UNROLL
	for (int i = 0; i < Way<FROM>::In::SLOTS; i++)
		v[i] = {in[i], 0};
	complex_transform<FROM, false>(v, out, scale, line, t);
	UNROLL
	for (int i = 0; i < Way<FROM>::Out::SLOTS; i++)
		if (is_real_mode<typename Way<FROM>::Out>(t, i))
			out[i].y = 0;
}

template <int FROM>
DEVICE void real_backward(const Z *in, real *out, real scale, Z *line, int t)
{
	Z v[Way<FROM>::In::SLOTS], w[Way<FROM>::Out::SLOTS];
	UNROLL
	for (int i = 0; i < Way<FROM>::In::SLOTS; i++) {
		const int k = Way<FROM>::In::column(t, i);
		const Z mode = {in[i].x, is_real_mode<typename Way<FROM>::In>(t, i) ? 0 : in[i].y};
		v[i] = 2 * k > COLUMNS ? Z{} : k == 0 || 2 * k == COLUMNS ? mode : mode + mode;
	}
	complex_transform<FROM, true>(v, w, scale, line, t);
	UNROLL
	for (int i = 0; i < Way<FROM>::Out::SLOTS; i++)
		out[i] = w[i].x;
}

/* Takes a line to the other side, one part at a time if its elements are wider than Z. */
template <int FROM, class T>
DEVICE void change_side(const T *in, T *out, Z *line, int t)
{
	typedef typename Way<FROM>::In In;
	typedef typename Way<FROM>::Out Out;
	if constexpr (In::EVEN && Out::EVEN && In::IN_ORDER && Out::IN_ORDER) {
		UNROLL
		for (int i = 0; i < In::SLOTS; i++)
			out[i] = in[i];
	} else if constexpr (sizeof(T) > sizeof(Z)) {
		f64 x[In::SLOTS], y[In::SLOTS], moved_x[Out::SLOTS], moved_y[Out::SLOTS];
		UNROLL
		for (int i = 0; i < In::SLOTS; i++)
			x[i] = in[i].x, y[i] = in[i].y;
		change_side<FROM>(x, moved_x, line, t);
		change_side<FROM>(y, moved_y, line, t);
		UNROLL
		for (int i = 0; i < Out::SLOTS; i++)
			out[i] = {moved_x[i], moved_y[i]};
	} else {
		barrier();
		UNROLL
		for (int i = 0; i < In::SLOTS; i++)
			if (In::has(t, i))
				((T *)line)[In::index(t, i)] = in[i];
		barrier();
		UNROLL
		for (int i = 0; i < Out::SLOTS; i++)
			out[i] = Out::has(t, i) ? ((T *)line)[Out::index(t, i)] : T{};
	}
}
