/* The node operations. Most are templates, which cost a kernel nothing unless it uses them. */

/* The compiler never contracts these intrinsics, with each other or with the operators round them. */
DEVICE f32 op_add(f32 a, f32 b)
{
	return __fadd_rn(a, b);
}

DEVICE f64 op_add(f64 a, f64 b)
{
	return __dadd_rn(a, b);
}

DEVICE f32 op_subtract(f32 a, f32 b)
{
	return __fsub_rn(a, b);
}

DEVICE f64 op_subtract(f64 a, f64 b)
{
	return __dsub_rn(a, b);
}

DEVICE f32 op_multiply(f32 a, f32 b)
{
	return __fmul_rn(a, b);
}

DEVICE f64 op_multiply(f64 a, f64 b)
{
	return __dmul_rn(a, b);
}

/* The instruction saturates by itself, which spares the branches of the general form. */
DEVICE i64 to_i64(f64 a)
{
	return a != a ? 0 : __double2ll_rz(a);
}

OP T op_quotient(T a, T b)
{
	return a / b;
}

OP T op_dot(T a, T b, T c, T d)
{
	return op_add(op_multiply(a, b), op_multiply(c, d));
}

OP cx<T> op_add(cx<T> a, cx<T> b)
{
	return {op_add(a.x, b.x), op_add(a.y, b.y)};
}

OP cx<T> op_subtract(cx<T> a, cx<T> b)
{
	return {op_subtract(a.x, b.x), op_subtract(a.y, b.y)};
}

OP cx<T> op_multiply(cx<T> a, T b)
{
	return {op_multiply(a.x, b), op_multiply(a.y, b)};
}

OP cx<T> op_multiply(cx<T> a, cx<T> b)
{
	return {op_dot(a.x, b.x, -a.y, b.y), op_dot(a.x, b.y, a.y, b.x)};
}

OP cx<T> op_quotient(cx<T> a, T b)
{
	return {a.x / b, a.y / b};
}

/* Here and in the complex functions, infinities and NaNs give what Annex G of the C standard asks for. */
OP bool op_is_finite(cx<T> a)
{
	return isfinite(a.x) && isfinite(a.y);
}

OP bool op_is_infinite(cx<T> a)
{
	return isinf(a.x) || isinf(a.y);
}

OP cx<T> op_direction(cx<T> a)
{
	return {copysign((T)isinf(a.x), a.x), copysign((T)isinf(a.y), a.y)};
}

/* A power of two that keeps the sum of two parts from overflowing, and their products from vanishing. */
OP T op_scale(cx<T> a)
{
	const T m = fmax(fabs(a.x), fabs(a.y)), edge = sizeof(T) == 4 ? (T)0x1p120 : (T)0x1p1000;
	return m > edge ? (T)0x1p-4 : m < 1 / edge ? (T)0x1p60 : (T)1;
}

/* Smith's method, on the direction of an infinite operand. */
OP cx<T> op_quotient(cx<T> a, cx<T> b)
{
	if (b.x == 0 && b.y == 0)
		return op_quotient(a, b.x);
	const T sa = op_scale(a), sb = op_scale(b);
	T factor = sb / sa;
	a = op_multiply(a, sa);
	b = op_multiply(b, sb);
	if (op_is_infinite(b) && op_is_finite(a)) {
		b = op_direction(b);
		factor = 0;
	} else if (op_is_infinite(a) && op_is_finite(b)) {
		return op_multiply(op_multiply(op_direction(a), conjugate(b)), fmax(fabs(a.x), fabs(a.y)));
	}
	if (fabs(b.x) < fabs(b.y)) {
		a = {a.y, -a.x};
		b = {b.y, -b.x};
	}
	const T r = b.y / b.x, d = fma(b.y, r, b.x);
	return op_multiply(op_quotient(cx<T>{fma(a.y, r, a.x), fma(-a.x, r, a.y)}, d), factor);
}

OP T op_abs(T a)
{
	return fabs(a);
}

DEVICE i32 op_abs(i32 a)
{
	return a < 0 ? (i32)(0 - (u32)a) : a;
}

DEVICE i64 op_abs(i64 a)
{
	return a < 0 ? (i64)(0 - (u64)a) : a;
}

OP T op_sqrt(T a)
{
	return sqrt(a);
}

OP T op_exp(T a)
{
	return exp(a);
}

OP T op_log(T a)
{
	return log(a);
}

OP T op_sin(T a)
{
	return sin(a);
}

OP T op_cos(T a)
{
	return cos(a);
}

OP T op_tan(T a)
{
	return tan(a);
}

OP T op_tanh(T a)
{
	return tanh(a);
}

/* CUDA's pow() can miss a whole power of two by its last bit. */
OP T op_pow(T a, T b)
{
	int exponent;
	if (fabs(frexp(a, &exponent)) != (T)0.5 || b != floor(b) || !(fabs(b) < 4096))
		return pow(a, b);
	return ldexp(a < 0 && ((int)b & 1) ? (T)-1 : (T)1, (exponent - 1) * (int)b);
}

OP T op_integer_pow(T a, T b)
{
	if (b < 0)
		return a == 1 ? 1 : a == -1 ? 1 - 2 * (b & 1) : 0;
	u64 power = 1;
	for (u64 square = (u64)a; b; b >>= 1, square *= square)
		if (b & 1)
			power *= square;
	return (T)power;
}

/* Whether a remainder has not the divisor's sign. */
OP bool op_overshoots(T rest, T b)
{
	return rest != 0 && (rest < 0) != (b < 0);
}

OP T op_integer_floor_div(T a, T b)
{
	return b == 0 || b == -1 ? (T)((u64)a * (u64)b) : a / b - op_overshoots(a % b, b);
}

OP T op_integer_modulo(T a, T b)
{
	return b == 0 || b == -1 ? 0 : a % b + (op_overshoots(a % b, b) ? b : 0);
}

/* The quotient comes from the exact remainder, since a / b may round up to a whole number. */
OP T op_floor_div(T a, T b)
{
	const T rest = fmod(a, b), near = (a - rest) / b - op_overshoots(rest, b), below = floor(near);
	return b == 0 ? a / b : near == 0 ? copysign((T)0, a / b) : below + (near - below > (T)0.5);
}

OP T op_modulo(T a, T b)
{
	const T rest = fmod(a, b);
	return op_overshoots(rest, b) ? rest + b : copysign(rest, b);
}

/* The last position at which a point of a loop has drawn, and its counter's bits for an even and an odd one. */
struct op_draw {
	bool is_known;
	u64 seed, step, position, even, odd;
};

OP op_draw op_philox(T seed, T step, T position)
{
	u32 a = (u32)(position >> 1), b = (u32)((u64)position >> 33), c = (u32)step, d = (u32)(step >> 32);
#pragma unroll
	for (u32 round = 0; round < 10; round++) {
		/* Written as one product of 64 bits, each of these would cost an addition more. */
		const u32 a_high = __umulhi(a, 0xD2511F53U), a_low = a * 0xD2511F53U;
		const u32 c_high = __umulhi(c, 0xCD9E8D57U), c_low = c * 0xCD9E8D57U;
		a = c_high ^ b ^ ((u32)seed + round * 0x9E3779B9U);
		c = a_high ^ d ^ ((u32)(seed >> 32) + round * 0xBB67AE85U);
		b = c_low;
		d = a_low;
	}
	return {true, (u64)seed, (u64)step, (u64)position, (u64)b << 32 | a, (u64)d << 32 | c};
}

/* As philox_uniform() on the host. Neighbours share a counter, so the second takes its bits from the first. */
OP f64 op_uniform(T seed, T step, T position, op_draw &last)
{
	u64 bits = last.odd;
	if (!last.is_known || last.seed != seed || last.step != step || last.position + 1 != position ||
	    last.position & 1) {
		last = op_philox(seed, step, position);
		bits = position & 1 ? last.odd : last.even;
	}
	return (f64)(bits & ~0ULL << 11) * 0x1p-64;
}

OP f64 op_uniform(T seed, T step, T position)
{
	op_draw none = {};
	return op_uniform(seed, step, position, none);
}

OP T op_abs(cx<T> a)
{
	return hypot(a.x, a.y);
}

OP T op_abs2(cx<T> a)
{
	return op_dot(a.x, a.x, a.y, a.y);
}

OP T op_arg(cx<T> a)
{
	return atan2(a.y, a.x);
}

OP cx<T> op_sqrt(cx<T> a)
{
	if (a.x == 0 && a.y == 0)
		return {0, a.y};
	if (isinf(a.y))
		return {fabs(a.y), a.y};
	const T s = op_scale(a), sum = op_add(fabs(a.x * s), op_abs(a * s));
	const T t = sqrt(sum / 2) / sqrt(s), u = a.y / (2 * t);
	return a.x >= 0 ? cx<T>{t, u} : cx<T>{fabs(u), copysign(t, a.y)};
}

OP cx<T> op_log(cx<T> a)
{
	const T s = op_scale(a), h = op_abs(a * s);
	const T big = fmax(fabs(a.x), fabs(a.y)), small = fmin(fabs(a.x), fabs(a.y));
	if (h > (T)0.75 && h < (T)1.5)
		return {log1p(op_dot(big - 1, big + 1, small, small)) / 2, op_arg(a)};
	return {op_subtract(log(h), log(s)), op_arg(a)};
}

/* An exact zero stays one beside a factor that is infinite or NaN. */
OP T op_times(T a, T b)
{
	return a == 0 ? a * copysign((T)1, b) : b == 0 ? copysign((T)1, a) * b : a * b;
}

/* weight * exp(x) * unit, in steps where exp alone would overflow before a small part brings it back. */
OP cx<T> op_grow(cx<T> unit, T x, T weight)
{
	const T step = sizeof(T) == 4 ? 88 : 709;
	const T whole_step = sizeof(T) == 4 ? (T)1.6516362549940018e38 : (T)8.218407461554972e307;
	if (isinf(x) && x > 0 && unit.x != unit.x)
		return {x, unit.y};
	for (int k = 0; k < 2 && x > step; k++) {
		unit = unit * whole_step;
		x = op_subtract(x, step);
	}
	const T e = weight * exp(x);
	return {op_times(unit.x, e), op_times(unit.y, e)};
}

OP cx<T> op_exp(cx<T> a)
{
	if (isinf(a.x) && a.x < 0 && !isfinite(a.y))
		return {0, 0};
	if (!isfinite(a.y) && isfinite(a.x))
		return {a.y - a.y, a.y - a.y};
	cx<T> phase;
	sincos(a.y, &phase.y, &phase.x);
	/* Split steps turn a phase at every point. */
	return a.x == 0 ? phase : op_grow(phase, a.x, (T)1);
}

/* {u cosh(x), v sinh(x)}. Beyond 20, both functions are half of exp to the last bit. */
OP cx<T> op_hyperbolic(T u, T v, T x)
{
	if (fabs(x) > 20)
		return op_grow(cx<T>{u, x < 0 ? -v : v}, fabs(x), (T)0.5);
	return {op_times(u, cosh(x)), op_times(v, sinh(x))};
}

OP cx<T> op_sin(cx<T> a)
{
	const cx<T> z = op_hyperbolic(sin(a.x), cos(a.x), a.y);
	return isfinite(a.x) || !isinf(a.y) ? z : cx<T>{z.y, z.x};
}

OP cx<T> op_cos(cx<T> a)
{
	return op_hyperbolic(cos(a.x), -sin(a.x), a.y);
}

OP cx<T> op_tanh(cx<T> a)
{
	const T s = sin(a.y), c = cos(a.y);
	if (isinf(a.x) && !isfinite(a.y))
		return {copysign((T)1, a.x), 0};
	if (fabs(a.x) > 20 && isfinite(a.y))
		return {copysign((T)1, a.x), 4 * s * c * exp(-2 * fabs(a.x))};
	const T h = sinh(a.x), d = op_dot(h, h, c, c);
	return {a.x == 0 ? a.x : h * cosh(a.x) / d, a.y == 0 ? a.y : s * c / d};
}

OP cx<T> op_tan(cx<T> a)
{
	a = op_tanh(cx<T>{-a.y, a.x});
	return {a.y, -a.x};
}

OP cx<T> op_pow(cx<T> a, cx<T> b)
{
	if (b.x == 0 && b.y == 0)
		return {1, 0};
	a = op_log(a);
	const cx<T> product = op_multiply(b, a);
	if (product.x == product.x || product.y == product.y || !isinf(a.x))
		return op_exp(product);
	return op_exp(op_multiply(b, a.x));
}
