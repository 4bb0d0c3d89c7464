/* Writes the part of a line's transform that depends on the plan: its tables and the order of its levels. */
#include "cuda/fused/emit.h"
#include "cuda/jit/embedded.h"
#include "cuda/jit/emit.h"

static bool share_axis(const struct line_plan *plan, unsigned a, unsigned b)
{
	return line_level_is_outer(plan, a) == line_level_is_outer(plan, b);
}

/* The product of the radices after a level, on its axis. */
static unsigned level_rest(const struct line_plan *plan, unsigned level)
{
	unsigned rest = 1;
	for (unsigned s = level + 1; s < plan->level_count; s++)
		rest *= share_axis(plan, s, level) ? plan->radix[s] : 1;
	return rest;
}

/* Gives where each level's rows start, and after them the table of a packed transform. */
static void emit_twiddles(struct text *source, const struct line_kernel *kernel, unsigned *starts)
{
	const struct line_plan *plan = &kernel->plan;
	unsigned count = 0;
	/* Not const, or the compiler would keep one transform's twiddles in registers for the next, and spill. */
	text_printf(source, "__device__ Z twiddles[] = {");
	for (unsigned s = 0; s < plan->level_count; s++) {
		unsigned rest = level_rest(plan, s);
		starts[s] = count;
		for (unsigned r = 1; r < plan->radix[s] && rest > 1; r *= 4) {
			for (unsigned k = 0; k < rest; k++, count++) {
				emit_root(source, kernel->graph.type, r * k, rest * plan->radix[s]);
				text_printf(source, ",\n");
			}
		}
	}
	starts[plan->level_count] = count;
	for (unsigned k = 0; form_traits[kernel->graph.core.form].packs && 2 * k <= plan->length; k++) {
		emit_root(source, kernel->graph.type, 2 * k + plan->length, 4 * plan->length);
		text_printf(source, ",\n");
	}
	text_printf(source, "{}};\n");
}

/* A function of a butterfly's number: the sum of its digits, each times its weight. */
static void emit_digit_sum(struct text *source, const char *name, const struct line_plan *plan, unsigned level,
			   const unsigned *weights)
{
	unsigned digits[LINES_MAX_LEVELS], divisor = 1;
	unsigned count = line_level_digits(plan, level, digits);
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

static void emit_level(struct text *source, const struct line_plan *plan, unsigned level, unsigned table)
{
	unsigned weights[LINES_MAX_LEVELS] = {0};
	for (unsigned s = level + 1; s < plan->level_count; s++)
		weights[s] = share_axis(plan, s, level) ? level_rest(plan, s) : 0;
	text_printf(source,
		    "struct Level%u : Level<%u, %s> {\n\tstatic constexpr int PITCH = %u, REST = %u, TABLE = %u;\n",
		    level, plan->radix[level], line_level_is_outer(plan, level) ? "true" : "false", plan->pitch[level],
		    level_rest(plan, level), table);
	emit_digit_sum(source, "address", plan, level, plan->pitch);
	if (level || plan->outer_levels)
		emit_digit_sum(source, "rest", plan, level, weights);
	else
		text_printf(source, "\tstatic DEVICE int rest(int j) { return j; }\n");
	text_printf(source, "};\n");
}

/* The first barrier lets the line's last readers finish. */
static void emit_level_order(struct text *source, const struct line_plan *plan, unsigned from)
{
	const char *in = from ? "Last" : "First", *out = from ? "First" : "Last";
	text_printf(source, "\tif constexpr (FROM == %u) {\n\t\tbutterflies<%s, FROM>(in, t);\n", from, in);
	if (plan->level_count == 1) {
		text_printf(source, "\t\tUNROLL for (int i = 0; i < N; i++) out[i] = in[i];\n\t}\n");
		return;
	}
	text_printf(source, "\t\tbarrier();\n\t\tput<%s>(line, in, t);\n\t\tbarrier();\n", in);
	for (unsigned s = 1; s + 1 < plan->level_count; s++)
		text_printf(source, "\t\tinner_level<Level%u, FROM>(line, t);\n", from ? plan->level_count - 1 - s : s);
	text_printf(source, "\t\tget<%s>(line, out, t);\n\t\tbutterflies<%s, FROM>(out, t);\n\t}\n", out, out);
}

static const char *barrier_call(const struct line_kernel *kernel)
{
	if (kernel->plan.threads == 1)
		return "";
	return lines_stay_in_warps(&kernel->batch, &kernel->plan) ? "__syncwarp();" : "__syncthreads();";
}

/* exp(-i pi (slope k + start) / (8 n)) for k < count, where n is the line's length. */
static void emit_shifts(struct text *source, const struct line_graph *graph, const char *declaration, unsigned count,
			unsigned slope, unsigned start)
{
	text_printf(source, "__device__ %s[] = {", declaration);
	for (unsigned k = 0; k < count; k++) {
		emit_root(source, graph->type, slope * k + start, 16 * graph->length);
		text_printf(source, ",\n");
	}
	text_printf(source, "{}};\n");
}

static void emit_form(struct text *source, const struct line_graph *graph, unsigned threads)
{
	const struct line_core *core = &graph->core;
	const unsigned steps = core->length / 2 / threads + 1;
	/* A table that no transform of the kernel uses is left empty. */
	const unsigned for_2_and_3 = core->r2r_types & (1 << 2 | 1 << 3) ? core->length : 0;
	const unsigned for_4 = core->r2r_types & 1 << 4 ? core->length : 0;
	if (line_graph_is_r2r(graph))
		text_printf(source, "constexpr int LENGTH = %u;\nconstexpr bool FAVOURS_SINES = %d;\n%s", graph->length,
			    core->favours_sines, r2r_cuh);
	switch (core->form) {
	case FORM_COMPLEX:
		text_printf(source, "%s", fourier_cuh);
		break;
	case FORM_PACKED:
		text_printf(source, "%s", fourier_packed_cuh);
		break;
	case FORM_R2R_WHOLE:
		emit_shifts(source, graph, "Z shifts", for_2_and_3, 4, 0);
		emit_shifts(source, graph, "Z point_shifts", for_4, 8, 0);
		emit_shifts(source, graph, "Z mode_shifts", for_4, 4, 2);
		text_printf(source, "%s%s", r2r_whole_cuh, r2r_folded_cuh);
		break;
	case FORM_R2R_HALF:
		emit_shifts(source, graph, "Z shifts", threads, 4, 0);
		emit_shifts(source, graph, "const Z shift_steps", steps, 4 * threads, 0);
		emit_shifts(source, graph, "const Z mirror_steps", steps, 16 * threads, 0);
		emit_shifts(source, graph, "Z pair_shifts", for_4, 8, 1);
		text_printf(source, "%s%s%s", fourier_packed_cuh, r2r_half_cuh, r2r_folded_cuh);
		break;
	case FORM_R2R_EXTENDED:
		text_printf(source, "%s%s", fourier_packed_cuh, r2r_extended_cuh);
		break;
	}
}

void emit_line_transforms(struct text *source, const struct line_kernel *kernel)
{
	const struct line_plan *plan = &kernel->plan;
	unsigned tables[LINES_MAX_LEVELS + 1];
	text_printf(source, "typedef %s real;\ntypedef cx<real> Z;\n", type_name(type_real(kernel->graph.type)));
	text_printf(source, "DEVICE void barrier() { %s }\n", barrier_call(kernel));
	emit_butterflies(source, kernel->graph.type, plan);
	emit_twiddles(source, kernel, tables);
	text_printf(source, "constexpr int N = %u, ROWS = %u, THREADS = %u, MIRROR_TABLE = %u;\n%s", plan->length,
		    kernel->graph.rows, plan->threads, tables[plan->level_count], levels_cuh);
	for (unsigned s = 0; s < plan->level_count; s++)
		emit_level(source, plan, s, tables[s]);
	text_printf(source, "typedef Level0 First;\ntypedef Level%u Last;\n", plan->level_count - 1);
	text_printf(source, "template <int FROM> DEVICE void run_levels(Z *in, Z *out, Z *line, int t) {\n");
	for (unsigned from = 0; from < SIDES; from++)
		emit_level_order(source, plan, from);
	text_printf(source, "}\n");
	emit_form(source, &kernel->graph, plan->threads);
}
