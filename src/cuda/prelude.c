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

static const char complex_arithmetic[] =
	"OP cx<T> operator-(cx<T> a) { return {-a.x, -a.y}; }\n"
	"OP cx<T> operator+(cx<T> a, cx<T> b) { return {a.x + b.x, a.y + b.y}; }\n"
	"OP cx<T> operator-(cx<T> a, cx<T> b) { return {a.x - b.x, a.y - b.y}; }\n"
	"OP cx<T> operator*(cx<T> a, cx<T> b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }\n"
	"OP cx<T> operator*(cx<T> a, T b) { return {a.x * b, a.y * b}; }\n"
	"OP cx<T> operator/(cx<T> a, T b) { return {a.x / b, a.y / b}; }\n"
	"OP bool operator==(cx<T> a, cx<T> b) { return a.x == b.x && a.y == b.y; }\n"
	"OP bool operator!=(cx<T> a, cx<T> b) { return !(a == b); }\n"
	"OP T conjugate(T a) { return a; }\n"
	"OP cx<T> conjugate(cx<T> a) { return {a.x, -a.y}; }\n"
	/* A power of two that keeps the sum of two parts from overflowing, and their products from vanishing. */
	"OP T op_scale(cx<T> a) {\n"
	"\tconst T m = fmax(fabs(a.x), fabs(a.y)), edge = sizeof(T) == 4 ? (T)0x1p120 : (T)0x1p1000;\n"
	"\treturn m > edge ? (T)0x1p-4 : m < 1 / edge ? (T)0x1p60 : (T)1;\n"
	"}\n"
	/* Smith's method. */
	"OP cx<T> operator/(cx<T> a, cx<T> b) {\n"
	"\tif (b.x == 0 && b.y == 0) return a / b.x;\n"
	"\tconst T sa = op_scale(a), sb = op_scale(b);\n"
	"\ta = a * sa; b = b * sb;\n"
	"\tif (fabs(b.x) < fabs(b.y)) { a = {a.y, -a.x}; b = {b.y, -b.x}; }\n"
	"\tconst T r = b.y / b.x, d = b.x + b.y * r;\n"
	"\treturn cx<T>{a.x + a.y * r, a.y - a.x * r} / d * (sb / sa);\n"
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
	"OP T op_pow(T a, T b) { return pow(a, b); }\n"
	"OP T op_integer_pow(T a, T b) {\n"
	"\tif (b < 0) return a == 1 ? 1 : a == -1 ? 1 - 2 * (b & 1) : 0;\n"
	"\tu64 power = 1;\n"
	"\tfor (u64 square = (u64)a; b; b >>= 1, square *= square) if (b & 1) power *= square;\n"
	"\treturn (T)power;\n"
	"}\n";

static const char complex_functions[] =
	"OP T op_abs(cx<T> a) { return hypot(a.x, a.y); }\n"
	"OP T op_abs2(cx<T> a) { return a.x * a.x + a.y * a.y; }\n"
	"OP T op_arg(cx<T> a) { return atan2(a.y, a.x); }\n"
	"OP cx<T> op_sqrt(cx<T> a) {\n"
	"\tif (a.x == 0 && a.y == 0) return {0, a.y};\n"
	"\tif (isinf(a.y)) return {fabs(a.y), a.y};\n"
	"\tconst T s = op_scale(a), t = sqrt((fabs(a.x * s) + op_abs(a * s)) / 2) / sqrt(s), u = a.y / (2 * t);\n"
	"\treturn a.x >= 0 ? cx<T>{t, u} : cx<T>{fabs(u), copysign(t, a.y)};\n"
	"}\n"
	/* In two halves where exp alone would overflow before the cosine or sine brings it back. */
	"OP cx<T> op_exp(cx<T> a) {\n"
	"\tconst bool large = a.x > (sizeof(T) == 4 ? 88 : 709);\n"
	"\tconst T e = exp(large ? a.x / 2 : a.x), again = large ? e : 1;\n"
	"\tif (a.y == 0) return {e * again, a.y};\n"
	"\tif (e == 0 && isinf(a.x)) return {0, 0};\n"
	"\treturn cx<T>{cos(a.y), sin(a.y)} * e * again;\n"
	"}\n"
	"OP cx<T> op_log(cx<T> a) {\n"
	"\tconst T s = op_scale(a), h = op_abs(a * s);\n"
	"\tconst T big = fmax(fabs(a.x), fabs(a.y)), small = fmin(fabs(a.x), fabs(a.y));\n"
	"\tif (h > (T)0.75 && h < (T)1.5) return {log1p((big - 1) * (big + 1) + small * small) / 2, op_arg(a)};\n"
	"\treturn {log(h) - log(s), op_arg(a)};\n"
	"}\n"
	/* An exact zero stays one beside a hyperbolic function that overflows. */
	"OP T op_times(T a, T b) { return a == 0 && isinf(b) ? a * copysign((T)1, b) : a * b; }\n"
	"OP cx<T> op_sin(cx<T> a) { return {op_times(sin(a.x), cosh(a.y)), cos(a.x) * sinh(a.y)}; }\n"
	"OP cx<T> op_cos(cx<T> a) { return {cos(a.x) * cosh(a.y), -op_times(sin(a.x), sinh(a.y))}; }\n"
	"OP cx<T> op_tanh(cx<T> a) {\n"
	"\tconst T s = sin(a.y), c = cos(a.y);\n"
	"\tif (fabs(a.x) > 20) return {copysign((T)1, a.x), 4 * s * c * exp(-2 * fabs(a.x))};\n"
	"\tconst T h = sinh(a.x);\n"
	"\treturn cx<T>{h * cosh(a.x), s * c} / (h * h + c * c);\n"
	"}\n"
	"OP cx<T> op_tan(cx<T> a) { a = op_tanh(cx<T>{-a.y, a.x}); return {a.y, -a.x}; }\n"
	"OP cx<T> op_pow(cx<T> a, cx<T> b) {\n"
	"\tif (b.x == 0 && b.y == 0) return {1, 0};\n"
	"\tif (a.x == 0 && a.y == 0 && b.x > 0) return {0, 0};\n"
	"\treturn op_exp(b * op_log(a));\n"
	"}\n";

void emit_prelude(struct text *source)
{
	text_printf(source, "%s%s%s%s", types, complex_arithmetic, real_functions, complex_functions);
}
