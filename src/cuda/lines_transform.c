/* The device code that transforms a line held by several threads. */
#include "cuda/emit.h"
#include "cuda/lines_emit.h"

/* Once the loops are unrolled, every slot is a register and most limits are constants that fold away. */
static const char stages[] =
	"#define UNROLL _Pragma(\"unroll\")\n"
	"DEVICE bool below(int t, int limit) { return limit >= THREADS || (limit > 0 && t < limit); }\n"
	"template <int R> struct Stage {\n"
	"\tstatic constexpr int RADIX = R, COUNT = N / R, EACH = (COUNT + THREADS - 1) / THREADS, SLOTS = EACH * R;\n"
	"\tstatic constexpr bool EVEN = COUNT % THREADS == 0;\n"
	"\tstatic DEVICE int index(int t, int i) { return t + (i % EACH * THREADS + i / EACH * COUNT); }\n"
	"\tstatic DEVICE int slope(int) { return 1; }\n"
	"\tstatic DEVICE bool has(int t, int i) { return below(t, COUNT - i % EACH * THREADS); }\n"
	"};\n"
	"template <class S> DEVICE void put(Z *line, const Z *v, int t) {\n"
	"\tUNROLL for (int i = 0; i < S::SLOTS; i++)\n"
	"\t\tif (S::has(t, i)) line[S::address(S::index(t, i % S::EACH)) + i / S::EACH * S::PITCH] = v[i];\n"
	"}\n"
	"template <class S> DEVICE void get(const Z *line, Z *v, int t) {\n"
	"\tUNROLL for (int i = 0; i < S::SLOTS; i++)\n"
	"\t\tv[i] = S::has(t, i) ? line[S::address(S::index(t, i % S::EACH)) + i / S::EACH * S::PITCH] : Z{};\n"
	"}\n"
	/* Powers 1, 4 and 16 come from the table and the rest are products, which keeps loads and rounding low. */
	"template <class S> DEVICE void twiddle(Z *u, int butterfly) {\n"
	"\tconst Z *table = twiddles + S::TABLE + S::rest(butterfly);\n"
	"\tZ w[S::RADIX];\n"
	"\tUNROLL for (int r = 1; r < S::RADIX; r++) {\n"
	"\t\tconst int part = r < 4 ? 1 : r % 4 ? r % 4 : 4;\n"
	"\t\tw[r] = r == 1 || r == 4 || r == 16 ? table[(r + 4) / 8 * S::REST] : w[r - part] * w[part];\n"
	"\t\tu[r] = u[r] * w[r];\n"
	"\t}\n"
	"}\n"
	"template <class S, int FROM> DEVICE void butterflies(Z *v, int t) {\n"
	"\tUNROLL for (int b = 0; b < S::EACH; b++) {\n"
	"\t\tif (!S::has(t, b)) continue;\n"
	"\t\tZ u[S::RADIX];\n"
	"\t\tUNROLL for (int r = 0; r < S::RADIX; r++) u[r] = v[b + r * S::EACH];\n"
	"\t\tif (S::REST > 1 && FROM == 1) twiddle<S>(u, S::index(t, b));\n"
	"\t\tdft<S::RADIX>(u);\n"
	"\t\tif (S::REST > 1 && FROM == 0) twiddle<S>(u, S::index(t, b));\n"
	"\t\tUNROLL for (int r = 0; r < S::RADIX; r++) v[b + r * S::EACH] = u[r];\n"
	"\t}\n"
	"}\n"
	"template <class S, int FROM> DEVICE void inner_stage(Z *line, int t) {\n"
	"\tZ v[S::SLOTS];\n"
	"\tget<S>(line, v, t);\n"
	"\tbutterflies<S, FROM>(v, t);\n"
	"\tput<S>(line, v, t);\n"
	"\tbarrier();\n"
	"}\n"
	/* A backward transform is the forward one with real and imaginary parts swapped before and after. */
	"template <bool BACKWARD> DEVICE Z turn(Z a) { return BACKWARD ? Z{a.y, a.x} : a; }\n";

/* Real transforms as complex ones of full length. The inverse doubles the modes given and keeps the real part. */
static const char full_transforms[] =
	"typedef First Side0;\n"
	"typedef Last Side1;\n"
	"template <int FROM> struct Way { typedef First In; typedef Last Out; };\n"
	"template <> struct Way<1> { typedef Last In; typedef First Out; };\n"
	"template <int FROM, bool BACKWARD>\n"
	"DEVICE void complex_transform(const Z *in, Z *out, real scale, Z *line, int t) {\n"
	"\tZ v[Way<FROM>::In::SLOTS];\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::In::SLOTS; i++) v[i] = turn<BACKWARD>(in[i]);\n"
	"\trun_stages<FROM>(v, out, line, t);\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::Out::SLOTS; i++) out[i] = turn<BACKWARD>(out[i]) * scale;\n"
	"}\n"
	"template <int FROM> DEVICE void real_forward(const real *in, Z *out, real scale, Z *line, int t) {\n"
	"\tZ v[Way<FROM>::In::SLOTS];\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::In::SLOTS; i++) v[i] = {in[i], 0};\n"
	"\tcomplex_transform<FROM, false>(v, out, scale, line, t);\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::Out::SLOTS; i++) {\n"
	"\t\tconst int k = Way<FROM>::Out::index(t, i);\n"
	"\t\tif (k == 0 || 2 * k == N) out[i].y = 0;\n"
	"\t}\n"
	"}\n"
	"template <int FROM> DEVICE void real_backward(const Z *in, real *out, real scale, Z *line, int t) {\n"
	"\tZ v[Way<FROM>::In::SLOTS], w[Way<FROM>::Out::SLOTS];\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::In::SLOTS; i++) {\n"
	"\t\tconst int k = Way<FROM>::In::index(t, i);\n"
	"\t\tv[i] = 2 * k > N ? Z{} : k == 0 || 2 * k == N ? Z{in[i].x, 0} : in[i] + in[i];\n"
	"\t}\n"
	"\tcomplex_transform<FROM, true>(v, w, scale, line, t);\n"
	"\tUNROLL for (int i = 0; i < Way<FROM>::Out::SLOTS; i++) out[i] = w[i].x;\n"
	"}\n"
	/* Takes a line to the other side, one part at a time if its elements are wider than Z. */
	"template <int FROM, class T> DEVICE void change_side(const T *in, T *out, Z *line, int t) {\n"
	"\ttypedef typename Way<FROM>::In In;\n"
	"\ttypedef typename Way<FROM>::Out Out;\n"
	"\tif constexpr (In::EVEN && Out::EVEN) {\n"
	"\t\tUNROLL for (int i = 0; i < In::SLOTS; i++) out[i] = in[i];\n"
	"\t} else if constexpr (sizeof(T) > sizeof(Z)) {\n"
	"\t\tf64 x[In::SLOTS], y[In::SLOTS], moved_x[Out::SLOTS], moved_y[Out::SLOTS];\n"
	"\t\tUNROLL for (int i = 0; i < In::SLOTS; i++) x[i] = in[i].x, y[i] = in[i].y;\n"
	"\t\tchange_side<FROM>(x, moved_x, line, t);\n"
	"\t\tchange_side<FROM>(y, moved_y, line, t);\n"
	"\t\tUNROLL for (int i = 0; i < Out::SLOTS; i++) out[i] = {moved_x[i], moved_y[i]};\n"
	"\t} else {\n"
	"\t\tbarrier();\n"
	"\t\tUNROLL for (int i = 0; i < In::SLOTS; i++) if (In::has(t, i)) ((T *)line)[In::index(t, i)] = in[i];\n"
	"\t\tbarrier();\n"
	"\t\tUNROLL for (int i = 0; i < Out::SLOTS; i++) out[i] = Out::has(t, i) ? ((T *)line)[Out::index(t, i)] : "
	"T{};\n"
	"\t}\n"
	"}\n";

/*
 * A real line of length 2N as N complex numbers. Modes k and N - k come from the same two of their transform, so one
 * thread holds both; only what it does not have already goes through shared memory.
 */
static const char packed_transforms[] =
	"struct Side0 {\n"
	"\tstatic constexpr int SLOTS = 2 * First::SLOTS;\n"
	"\tstatic DEVICE int index(int t, int i) { return 2 * First::index(t, i / 2) + i % 2; }\n"
	"\tstatic DEVICE int slope(int) { return 2; }\n"
	"\tstatic DEVICE bool has(int t, int i) { return First::has(t, i / 2); }\n"
	"};\n"
	"struct Side1 {\n"
	"\tstatic constexpr int SLOTS = 2 * (N / 2 / THREADS + 1);\n"
	"\tstatic DEVICE int index(int t, int i) { return i % 2 ? N - i / 2 * THREADS - t : t + i / 2 * THREADS; }\n"
	"\tstatic DEVICE int slope(int i) { return i % 2 ? -1 : 1; }\n"
	"\tstatic DEVICE bool has(int t, int i) { return below(t, (N + 2 - i % 2) / 2 - i / 2 * THREADS); }\n"
	"};\n"
	"template <int FROM> DEVICE void real_forward(const real *in, Z *out, real scale, Z *line, int t) {\n"
	"\tZ v[First::SLOTS], z[Last::SLOTS];\n"
	"\tUNROLL for (int i = 0; i < First::SLOTS; i++) v[i] = {in[2 * i], in[2 * i + 1]};\n"
	"\trun_stages<0>(v, z, line, t);\n"
	"\tbarrier();\n"
	"\tUNROLL for (int i = 0; i < Last::SLOTS; i++)\n"
	"\t\tif (Last::has(t, i) && (!Last::EVEN || 2 * (i + 1) * THREADS > N)) line[Last::index(t, i)] = z[i];\n"
	"\tbarrier();\n"
	"\tUNROLL for (int i = 0; i < Side1::SLOTS; i += 2) {\n"
	"\t\tout[i] = out[i + 1] = Z{};\n"
	"\t\tif (!Side1::has(t, i)) continue;\n"
	"\t\tconst int k = Side1::index(t, i);\n"
	"\t\tconst Z a = Last::EVEN ? z[i / 2] : line[k], b = conjugate(i || t ? line[N - k] : a);\n"
	"\t\tconst Z even = a + b, odd = (a - b) * twiddles[MIRROR_TABLE + k];\n"
	"\t\tout[i] = (even + odd) * (scale / 2);\n"
	"\t\tout[i + 1] = conjugate(even - odd) * (scale / 2);\n"
	"\t}\n"
	"}\n"
	"DEVICE bool stays(int i) { return Last::EVEN && 2 * ((i + 1) * THREADS - 1) <= N; }\n"
	"template <int FROM> DEVICE void real_backward(const Z *in, real *out, real scale, Z *line, int t) {\n"
	"\tZ z[Last::SLOTS], v[First::SLOTS];\n"
	"\tbarrier();\n"
	"\tUNROLL for (int i = 0; i < Side1::SLOTS; i += 2) {\n"
	"\t\tif (!Side1::has(t, i)) continue;\n"
	"\t\tconst int k = Side1::index(t, i);\n"
	"\t\tZ a = in[i], b = conjugate(Side1::has(t, i + 1) ? in[i + 1] : a);\n"
	"\t\tif (!i && !t) a.y = b.y = 0;\n"
	"\t\tconst Z even = a + b, odd = (a - b) * conjugate(twiddles[MIRROR_TABLE + k]);\n"
	"\t\tif (stays(i / 2)) z[i / 2] = turn<true>(even + odd);\n"
	"\t\telse line[k] = turn<true>(even + odd);\n"
	"\t\tif ((i || t) && Side1::has(t, i + 1)) line[N - k] = turn<true>(conjugate(even - odd));\n"
	"\t}\n"
	"\tbarrier();\n"
	"\tUNROLL for (int i = 0; i < Last::SLOTS; i++)\n"
	"\t\tif (!stays(i)) z[i] = Last::has(t, i) ? line[Last::index(t, i)] : Z{};\n"
	"\trun_stages<1>(z, v, line, t);\n"
	"\tUNROLL for (int i = 0; i < First::SLOTS; i++) out[2 * i] = v[i].y * scale, out[2 * i + 1] = v[i].x * "
	"scale;\n"
	"}\n";

/* The product of the radices after a stage. */
static unsigned stage_rest(const struct line_plan *plan, unsigned stage)
{
	unsigned rest = 1;
	for (unsigned s = stage + 1; s < plan->stage_count; s++)
		rest *= plan->radix[s];
	return rest;
}

/* Gives where each stage's rows start, and after them the table of a packed transform. */
static void emit_twiddles(struct text *source, const struct line_kernel *kernel, unsigned *starts)
{
	const struct line_plan *plan = &kernel->plan;
	unsigned count = 0;
	/* Not const, or the compiler would keep one transform's twiddles in registers for the next, and spill. */
	text_printf(source, "__device__ Z twiddles[] = {");
	for (unsigned s = 0; s < plan->stage_count; s++) {
		unsigned rest = stage_rest(plan, s);
		starts[s] = count;
		for (unsigned r = 1; r < plan->radix[s] && rest > 1; r *= 4) {
			for (unsigned k = 0; k < rest; k++, count++) {
				emit_root(source, kernel->graph.type, r * k, rest * plan->radix[s]);
				text_printf(source, ",\n");
			}
		}
	}
	starts[plan->stage_count] = count;
	for (unsigned k = 0; kernel->graph.packed && 2 * k <= plan->length; k++) {
		emit_root(source, kernel->graph.type, 2 * k + plan->length, 4 * plan->length);
		text_printf(source, ",\n");
	}
	text_printf(source, "{}};\n");
}

/* A function of a butterfly's number: the sum of its digits, each times its weight. */
static void emit_digit_sum(struct text *source, const char *name, const struct line_plan *plan, unsigned stage,
			   const unsigned *weights)
{
	unsigned digits[LINES_MAX_STAGES], divisor = 1;
	unsigned count = line_stage_digits(plan, stage, digits);
	text_printf(source, "\tstatic DEVICE int %s(u32 j) { return 0", name);
	for (unsigned i = 0; i < count; i++) {
		text_printf(source, " + j / %u", divisor);
		if (i + 1 < count)
			text_printf(source, " %% %u", plan->radix[digits[i]]);
		text_printf(source, " * %u", weights[digits[i]]);
		divisor *= plan->radix[digits[i]];
	}
	text_printf(source, "; }\n");
}

static void emit_stage(struct text *source, const struct line_plan *plan, unsigned stage, unsigned table)
{
	unsigned weights[LINES_MAX_STAGES] = {0};
	for (unsigned s = stage + 1; s < plan->stage_count; s++)
		weights[s] = stage_rest(plan, s);
	text_printf(source, "struct Stage%u : Stage<%u> {\n\tstatic constexpr int PITCH = %u, REST = %u, TABLE = %u;\n",
		    stage, plan->radix[stage], plan->pitch[stage], stage_rest(plan, stage), table);
	emit_digit_sum(source, "address", plan, stage, plan->pitch);
	if (stage)
		emit_digit_sum(source, "rest", plan, stage, weights);
	else
		text_printf(source, "\tstatic DEVICE int rest(int j) { return j; }\n");
	text_printf(source, "};\n");
}

/* The first barrier lets the line's last readers finish. */
static void emit_stage_order(struct text *source, const struct line_plan *plan, unsigned from)
{
	const char *in = from ? "Last" : "First", *out = from ? "First" : "Last";
	text_printf(source, "\tif constexpr (FROM == %u) {\n\t\tbutterflies<%s, FROM>(in, t);\n", from, in);
	if (plan->stage_count == 1) {
		text_printf(source, "\t\tUNROLL for (int i = 0; i < N; i++) out[i] = in[i];\n\t}\n");
		return;
	}
	text_printf(source, "\t\tbarrier();\n\t\tput<%s>(line, in, t);\n\t\tbarrier();\n", in);
	for (unsigned s = 1; s + 1 < plan->stage_count; s++)
		text_printf(source, "\t\tinner_stage<Stage%u, FROM>(line, t);\n", from ? plan->stage_count - 1 - s : s);
	text_printf(source, "\t\tget<%s>(line, out, t);\n\t\tbutterflies<%s, FROM>(out, t);\n\t}\n", out, out);
}

static const char *barrier_call(const struct line_kernel *kernel)
{
	if (kernel->plan.threads == 1)
		return "";
	return lines_stay_in_warps(&kernel->batch, &kernel->plan) ? "__syncwarp();" : "__syncthreads();";
}

void emit_line_transforms(struct text *source, const struct line_kernel *kernel)
{
	const struct line_plan *plan = &kernel->plan;
	unsigned tables[LINES_MAX_STAGES + 1];
	text_printf(source, "typedef %s real;\ntypedef cx<real> Z;\n", type_name(type_real(kernel->graph.type)));
	text_printf(source, "DEVICE void barrier() { %s }\n", barrier_call(kernel));
	emit_butterflies(source, kernel->graph.type, plan);
	emit_twiddles(source, kernel, tables);
	text_printf(source, "constexpr int N = %u, THREADS = %u, MIRROR_TABLE = %u;\n%s", plan->length, plan->threads,
		    tables[plan->stage_count], stages);
	for (unsigned s = 0; s < plan->stage_count; s++)
		emit_stage(source, plan, s, tables[s]);
	text_printf(source, "typedef Stage0 First;\ntypedef Stage%u Last;\n", plan->stage_count - 1);
	text_printf(source, "template <int FROM> DEVICE void run_stages(Z *in, Z *out, Z *line, int t) {\n");
	for (unsigned from = 0; from < SIDES; from++)
		emit_stage_order(source, plan, from);
	text_printf(source, "}\n%s", kernel->graph.packed ? packed_transforms : full_transforms);
}
