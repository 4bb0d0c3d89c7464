/* The device functions behind the node operations. Most are templates, which cost a kernel nothing unless it uses them.
 */
#include "cuda/emit.h"

static const char types[] = "#define DEVICE __device__ __forceinline__\n"
			    "#define OP template <class T> DEVICE\n"
			    "typedef float f32; typedef double f64; typedef int i32; typedef long long i64;\n"
			    "typedef unsigned u32; typedef unsigned long long u64;\n"
			    "template <class T> struct alignas(2 * sizeof(T)) cx { T x, y; };\n"
			    "typedef cx<f32> c64; typedef cx<f64> c128;\n"
			    "OP f32 to_f32(T a) { return (f32)a; }\n"
			    "OP f64 to_f64(T a) { return (f64)a; }\n"
			    "OP i32 to_i32(T a) { return a != a ? 0 : a >= (T)2147483647 ? 2147483647\n"
			    "\t: a <= (T)(-2147483647 - 1) ? -2147483647 - 1 : (i32)a; }\n"
			    "OP i64 to_i64(T a) { return a != a ? 0 : a >= (T)0x1p63 ? 9223372036854775807LL\n"
			    "\t: a <= (T)-0x1p63 ? -9223372036854775807LL - 1 : (i64)a; }\n"
			    "DEVICE i64 to_i64(i32 a) { return a; }\n"
			    "DEVICE i64 to_i64(i64 a) { return a; }\n"
			    "OP c64 to_c64(T a) { return {(f32)a, 0}; }\n"
			    "OP c64 to_c64(cx<T> a) { return {(f32)a.x, (f32)a.y}; }\n"
			    "OP c128 to_c128(T a) { return {(f64)a, 0}; }\n"
			    "OP c128 to_c128(cx<T> a) { return {(f64)a.x, (f64)a.y}; }\n";

static const char complex_operators[] =
	"OP cx<T> operator-(cx<T> a) { return {-a.x, -a.y}; }\n"
	"OP cx<T> operator+(cx<T> a, cx<T> b) { return {a.x + b.x, a.y + b.y}; }\n"
	"OP cx<T> operator-(cx<T> a, cx<T> b) { return {a.x - b.x, a.y - b.y}; }\n"
	"OP cx<T> operator*(cx<T> a, cx<T> b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }\n"
	"OP cx<T> operator*(cx<T> a, T b) { return {a.x * b, a.y * b}; }\n"
	"OP bool operator==(cx<T> a, cx<T> b) { return a.x == b.x && a.y == b.y; }\n"
	"OP bool operator!=(cx<T> a, cx<T> b) { return !(a == b); }\n"
	"OP T conjugate(T a) { return a; }\n"
	"OP cx<T> conjugate(cx<T> a) { return {a.x, -a.y}; }\n";

/* The compiler never contracts these intrinsics, with each other or with the operators round them. */
static const char rounded_arithmetic[] =
	"DEVICE f32 op_add(f32 a, f32 b) { return __fadd_rn(a, b); }\n"
	"DEVICE f64 op_add(f64 a, f64 b) { return __dadd_rn(a, b); }\n"
	"DEVICE f32 op_subtract(f32 a, f32 b) { return __fsub_rn(a, b); }\n"
	"DEVICE f64 op_subtract(f64 a, f64 b) { return __dsub_rn(a, b); }\n"
	"DEVICE f32 op_multiply(f32 a, f32 b) { return __fmul_rn(a, b); }\n"
	"DEVICE f64 op_multiply(f64 a, f64 b) { return __dmul_rn(a, b); }\n"
	"OP T op_quotient(T a, T b) { return a / b; }\n"
	"OP T op_dot(T a, T b, T c, T d) { return op_add(op_multiply(a, b), op_multiply(c, d)); }\n"
	"OP cx<T> op_add(cx<T> a, cx<T> b) { return {op_add(a.x, b.x), op_add(a.y, b.y)}; }\n"
	"OP cx<T> op_subtract(cx<T> a, cx<T> b) { return {op_subtract(a.x, b.x), op_subtract(a.y, b.y)}; }\n"
	"OP cx<T> op_multiply(cx<T> a, T b) { return {op_multiply(a.x, b), op_multiply(a.y, b)}; }\n"
	"OP cx<T> op_multiply(cx<T> a, cx<T> b) {\n"
	"\treturn {op_dot(a.x, b.x, -a.y, b.y), op_dot(a.x, b.y, a.y, b.x)};\n"
	"}\n"
	"OP cx<T> op_quotient(cx<T> a, T b) { return {a.x / b, a.y / b}; }\n";

/* Here and in the complex functions, infinities and NaNs give what Annex G of the C standard asks for. */
static const char complex_division[] =
	"OP bool op_is_finite(cx<T> a) { return isfinite(a.x) && isfinite(a.y); }\n"
	"OP bool op_is_infinite(cx<T> a) { return isinf(a.x) || isinf(a.y); }\n"
	"OP cx<T> op_direction(cx<T> a) { return {copysign((T)isinf(a.x), a.x), copysign((T)isinf(a.y), a.y)}; }\n"
	/* A power of two that keeps the sum of two parts from overflowing, and their products from vanishing. */
	"OP T op_scale(cx<T> a) {\n"
	"\tconst T m = fmax(fabs(a.x), fabs(a.y)), edge = sizeof(T) == 4 ? (T)0x1p120 : (T)0x1p1000;\n"
	"\treturn m > edge ? (T)0x1p-4 : m < 1 / edge ? (T)0x1p60 : (T)1;\n"
	"}\n"
	/* Smith's method, on the direction of an infinite operand. */
	"OP cx<T> op_quotient(cx<T> a, cx<T> b) {\n"
	"\tif (b.x == 0 && b.y == 0) return op_quotient(a, b.x);\n"
	"\tconst T sa = op_scale(a), sb = op_scale(b);\n"
	"\tT factor = sb / sa;\n"
	"\ta = op_multiply(a, sa); b = op_multiply(b, sb);\n"
	"\tif (op_is_infinite(b) && op_is_finite(a)) { b = op_direction(b); factor = 0; }\n"
	"\telse if (op_is_infinite(a) && op_is_finite(b)) {\n"
	"\t\treturn op_multiply(op_multiply(op_direction(a), conjugate(b)), fmax(fabs(a.x), fabs(a.y)));\n"
	"\t}\n"
	"\tif (fabs(b.x) < fabs(b.y)) { a = {a.y, -a.x}; b = {b.y, -b.x}; }\n"
	"\tconst T r = b.y / b.x, d = fma(b.y, r, b.x);\n"
	"\treturn op_multiply(op_quotient(cx<T>{fma(a.y, r, a.x), fma(-a.x, r, a.y)}, d), factor);\n"
	"}\n";

static const char real_functions[] =
	"OP T op_abs(T a) { return fabs(a); }\n"
	"DEVICE i32 op_abs(i32 a) { return a < 0 ? (i32)(0 - (u32)a) : a; }\n"
	"DEVICE i64 op_abs(i64 a) { return a < 0 ? (i64)(0 - (u64)a) : a; }\n"
	"OP T op_sqrt(T a) { return sqrt(a); }\n"
	"OP T op_exp(T a) { return exp(a); }\n"
	"OP T op_log(T a) { return log(a); }\n"
	"OP T op_sin(T a) { return sin(a); }\n"
	"OP T op_cos(T a) { return cos(a); }\n"
	"OP T op_tan(T a) { return tan(a); }\n"
	"OP T op_tanh(T a) { return tanh(a); }\n"
	/* CUDA's pow() can miss a whole power of two by its last bit. */
	"OP T op_pow(T a, T b) {\n"
	"\tint exponent;\n"
	"\tif (fabs(frexp(a, &exponent)) != (T)0.5 || b != floor(b) || !(fabs(b) < 4096)) return pow(a, b);\n"
	"\treturn ldexp(a < 0 && ((int)b & 1) ? (T)-1 : (T)1, (exponent - 1) * (int)b);\n"
	"}\n"
	"OP T op_integer_pow(T a, T b) {\n"
	"\tif (b < 0) return a == 1 ? 1 : a == -1 ? 1 - 2 * (b & 1) : 0;\n"
	"\tu64 power = 1;\n"
	"\tfor (u64 square = (u64)a; b; b >>= 1, square *= square) if (b & 1) power *= square;\n"
	"\treturn (T)power;\n"
	"}\n";

static const char complex_functions[] =
	"OP T op_abs(cx<T> a) { return hypot(a.x, a.y); }\n"
	"OP T op_abs2(cx<T> a) { return op_dot(a.x, a.x, a.y, a.y); }\n"
	"OP T op_arg(cx<T> a) { return atan2(a.y, a.x); }\n"
	"OP cx<T> op_sqrt(cx<T> a) {\n"
	"\tif (a.x == 0 && a.y == 0) return {0, a.y};\n"
	"\tif (isinf(a.y)) return {fabs(a.y), a.y};\n"
	"\tconst T s = op_scale(a), sum = op_add(fabs(a.x * s), op_abs(a * s));\n"
	"\tconst T t = sqrt(sum / 2) / sqrt(s), u = a.y / (2 * t);\n"
	"\treturn a.x >= 0 ? cx<T>{t, u} : cx<T>{fabs(u), copysign(t, a.y)};\n"
	"}\n"
	"OP cx<T> op_log(cx<T> a) {\n"
	"\tconst T s = op_scale(a), h = op_abs(a * s);\n"
	"\tconst T big = fmax(fabs(a.x), fabs(a.y)), small = fmin(fabs(a.x), fabs(a.y));\n"
	"\tif (h > (T)0.75 && h < (T)1.5) return {log1p(op_dot(big - 1, big + 1, small, small)) / 2, op_arg(a)};\n"
	"\treturn {op_subtract(log(h), log(s)), op_arg(a)};\n"
	"}\n"
	/* An exact zero stays one beside a factor that is infinite or NaN. */
	"OP T op_times(T a, T b) { return a == 0 ? a * copysign((T)1, b) : b == 0 ? copysign((T)1, a) * b : a * b; }\n"
	/* weight * exp(x) * unit, in steps where exp alone would overflow before a small part brings it back. */
	"OP cx<T> op_grow(cx<T> unit, T x, T weight) {\n"
	"\tconst T step = sizeof(T) == 4 ? 88 : 709;\n"
	"\tconst T whole_step = sizeof(T) == 4 ? (T)1.6516362549940018e38 : (T)8.218407461554972e307;\n"
	"\tif (isinf(x) && x > 0 && unit.x != unit.x) return {x, unit.y};\n"
	"\tfor (int k = 0; k < 2 && x > step; k++) { unit = unit * whole_step; x = op_subtract(x, step); }\n"
	"\tconst T e = weight * exp(x);\n"
	"\treturn {op_times(unit.x, e), op_times(unit.y, e)};\n"
	"}\n"
	"OP cx<T> op_exp(cx<T> a) {\n"
	"\tif (isinf(a.x) && a.x < 0 && !isfinite(a.y)) return {0, 0};\n"
	"\tif (!isfinite(a.y) && isfinite(a.x)) return {a.y - a.y, a.y - a.y};\n"
	"\treturn op_grow(cx<T>{cos(a.y), sin(a.y)}, a.x, (T)1);\n"
	"}\n"
	/* {u cosh(x), v sinh(x)}. Beyond 20, both functions are half of exp to the last bit. */
	"OP cx<T> op_hyperbolic(T u, T v, T x) {\n"
	"\tif (fabs(x) > 20) return op_grow(cx<T>{u, x < 0 ? -v : v}, fabs(x), (T)0.5);\n"
	"\treturn {op_times(u, cosh(x)), op_times(v, sinh(x))};\n"
	"}\n"
	"OP cx<T> op_sin(cx<T> a) {\n"
	"\tconst cx<T> z = op_hyperbolic(sin(a.x), cos(a.x), a.y);\n"
	"\treturn isfinite(a.x) || !isinf(a.y) ? z : cx<T>{z.y, z.x};\n"
	"}\n"
	"OP cx<T> op_cos(cx<T> a) { return op_hyperbolic(cos(a.x), -sin(a.x), a.y); }\n"
	"OP cx<T> op_tanh(cx<T> a) {\n"
	"\tconst T s = sin(a.y), c = cos(a.y);\n"
	"\tif (isinf(a.x) && !isfinite(a.y)) return {copysign((T)1, a.x), 0};\n"
	"\tif (fabs(a.x) > 20 && isfinite(a.y)) return {copysign((T)1, a.x), 4 * s * c * exp(-2 * fabs(a.x))};\n"
	"\tconst T h = sinh(a.x), d = op_dot(h, h, c, c);\n"
	"\treturn {a.x == 0 ? a.x : h * cosh(a.x) / d, a.y == 0 ? a.y : s * c / d};\n"
	"}\n"
	"OP cx<T> op_tan(cx<T> a) { a = op_tanh(cx<T>{-a.y, a.x}); return {a.y, -a.x}; }\n"
	"OP cx<T> op_pow(cx<T> a, cx<T> b) {\n"
	"\tif (b.x == 0 && b.y == 0) return {1, 0};\n"
	"\ta = op_log(a);\n"
	"\tconst cx<T> product = op_multiply(b, a);\n"
	"\tif (product.x == product.x || product.y == product.y || !isinf(a.x)) return op_exp(product);\n"
	"\treturn op_exp(op_multiply(b, a.x));\n"
	"}\n";

void emit_prelude(struct text *source)
{
	text_printf(source, "%s%s%s%s%s%s", types, complex_operators, rounded_arithmetic, complex_division,
		    real_functions, complex_functions);
}
