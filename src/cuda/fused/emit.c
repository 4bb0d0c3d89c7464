/* Writes the kernel's body: where each line lies, then the schedule's actions. */
#include "cuda/jit/emit.h"
#include "cuda/fused/loop.h"
#include "cuda/jit/embedded.h"

#include <string.h>

enum { ROLE_LINES, ROLE_EXTENT, ROLE_STRIDE = ROLE_EXTENT + DIMS, ROLE_ORIGIN = ROLE_STRIDE + DIMS };

/* Threads past the last line repeat it and store nothing, so that all reach every barrier. */
static void emit_line_numbers(struct emitter *e)
{
	const struct line_batch *batch = &e->kernel->batch;
	const struct line_plan *plan = &e->kernel->plan;
	unsigned strands = e->kernel->schedule.strand_count;
	text_printf(e->out, "\ttypedef %s number;\n", batch->lines > INT32_MAX ? "u64" : "u32");
	text_printf(e->out, "\tconst int t = threadIdx.x %c %u, place = threadIdx.x %c %u;\n",
		    batch->strided ? '/' : '%', batch->strided ? plan->lines : plan->threads,
		    batch->strided ? '%' : '/', batch->strided ? plan->lines : plan->threads);
	text_printf(e->out, "\t__builtin_assume(t >= 0 && t < THREADS);\n");
	text_printf(e->out, "\textern __shared__ Z shared[];\n\tZ *const line = shared + place * %u;\n",
		    plan->line_pitch);
	text_printf(e->out, "\tconst u32 strand = blockIdx.x %% %u;\n", strands);
	text_printf(e->out, "\tconst number mine = (number)(blockIdx.x / %u) * %u + place, last = %s;\n", strands,
		    plan->lines, parameter_integer(e->parameters, "number", ROLE_LINES, batch->lines - 1).text);
	text_printf(e->out, "\tconst bool valid = %s;\n\tnumber rest = valid ? mine : last;\n",
		    plan->lines > 1 ? "mine <= last" : "true");
	for (unsigned b = 0; b < batch->count; b++) {
		unsigned axis = batch->axis[b];
		if (b + 1 == batch->count) {
			text_printf(e->out, "\tconst number i%u = rest;\n", axis);
			break;
		}
		struct snippet extent =
			parameter_integer(e->parameters, "number", ROLE_EXTENT + axis, batch->extent[b]);
		text_printf(e->out, "\tconst number i%u = rest %% %s;\n\trest /= %s;\n", axis, extent.text,
			    extent.text);
	}
}

/* Defines a<n>, the address of the line in access n, and g<n>, false where the line is in a map's gap. */
static void emit_line_address(struct emitter *e, unsigned number)
{
	const struct line_batch *batch = &e->kernel->batch;
	const struct step *step = e->kernel->graph.step;
	const struct access *access = e->kernel->graph.accesses[number].access;
	ptrdiff_t offset = access->layout.offset;
	struct snippet index[DIMS];
	text_printf(e->out, "\tconst bool g%u = true", number);
	for (unsigned d = 0; d < DIMS; d++) {
		const struct axis_map *map = &access->map[d];
		index[d] = step->shape[d] > 1 ? snippet_of("(i64)i%u", d) : snippet_of("0");
		if (line_graph_spans(&e->kernel->graph, d) || map_is_identity(map))
			continue;
		text_printf(e->out, " && ");
		emit_map_reaches(e->out, map, index[d].text);
		if (step->shape[d] == 1)
			offset += (map->low ? map->low_shift : map->high_shift) * access->layout.stride[d];
	}
	text_printf(e->out, ";\n\tchar *const a%u = %s", number,
		    parameter_pointer(e->parameters, access->slot, offset).text);
	for (unsigned b = 0; b < batch->count; b++) {
		unsigned d = batch->axis[b];
		if (!access->layout.stride[d])
			continue;
		text_printf(e->out, " + ");
		emit_map_index(e->out, &access->map[d], index[d].text);
		text_printf(e->out, " * %s",
			    parameter_integer(e->parameters, "i64", ROLE_STRIDE + d, access->layout.stride[d]).text);
	}
	text_printf(e->out, ";\n");
}

/* Defines u<n> for a value that is the same along the line; for an index along it, its origin. */
static void emit_uniform(struct emitter *e, unsigned v)
{
	const struct step *step = e->kernel->graph.step;
	const struct line_value *value = &e->kernel->graph.values[v];
	const struct node *node = &value->node;
	if (node->op != NODE_SCALAR && node->op != NODE_INDEX)
		return;
	text_printf(e->out, "\tconst %s u%u = {", type_name(node->type), v);
	if (node->op == NODE_SCALAR) {
		for (unsigned part = 0; part <= type_is_complex(node->type); part++)
			text_printf(e->out, "%s,", parameter_scalar(e->parameters, 2 * node->item + part).text);
	} else {
		if (!line_graph_spans(&e->kernel->graph, node->axis) && step->shape[node->axis] > 1)
			text_printf(e->out, "(i64)i%u + ", node->axis);
		if (value->origin)
			text_printf(
				e->out, "%s",
				parameter_integer(e->parameters, "i64", ROLE_ORIGIN + node->axis, value->origin).text);
		else
			text_printf(e->out, "0");
	}
	text_printf(e->out, "};\n");
}

static void emit_transform(struct emitter *e, unsigned number)
{
	const struct line_action *action = &e->kernel->schedule.actions[number];
	const struct line_value *value = &e->kernel->graph.values[action->value];
	bool backward = value->transform->direction == STARSPEC_BACKWARD;
	const struct r2r_traits *kind = &r2r_traits[value->transform->r2r[e->kernel->graph.step->axis]];
	emit_line_declaration(e, "h", number, action->side);
	switch (value->transform->kind) {
	case TRANSFORM_COMPLEX:
		text_printf(e->out, "\tcomplex_transform<%u, %s>", !action->side, backward ? "true" : "false");
		break;
	case TRANSFORM_REAL_FORWARD:
		text_printf(e->out, "\treal_forward<%u>", !action->side);
		break;
	case TRANSFORM_REAL_INVERSE:
		text_printf(e->out, "\treal_backward<%u>", !action->side);
		break;
	case TRANSFORM_R2R:
		text_printf(e->out, "\tr2r<%u, %s, %u>", kind->type, kind->is_sine ? "true" : "false",
			    e->kernel->schedule.actions[e->holder[value->node.operand[0]]].side);
		break;
	}
	text_printf(e->out, "(h%u, h%u, ", e->holder[value->node.operand[0]], number);
	emit_real(e->out, value->node.type, value->transform->scale);
	text_printf(e->out, ", line, t);\n");
}

/* Has a later block's inputs brought into the cache, for kernels with too few blocks to overlap loads and arithmetic.
 */
static void emit_prefetches(struct emitter *e)
{
	const struct line_kernel *kernel = e->kernel;
	text_printf(e->out, "#ifdef __CUDA_ARCH__\n\tif (strand == 0 && mine + %u <= last) {\n",
		    kernel->plan.lookahead);
	for (unsigned n = 0; n < kernel->graph.access_count; n++) {
		const struct line_access *line = &kernel->graph.accesses[n];
		const struct layout *layout = &line->access->layout;
		size_t size = type_size(line->access->type);
		ptrdiff_t next = layout->stride[kernel->batch.axis[0]];
		if (line->written || !next || access_mapped_axes(line->access) ||
		    layout->stride[kernel->graph.step->axis] != (ptrdiff_t)size ||
		    (line_graph_is_plane(&kernel->graph) &&
		     layout->stride[kernel->graph.outer] != (ptrdiff_t)(line->extent * size)))
			continue;
		text_printf(e->out,
			    "\t\tfor (int byte = 128 * t; byte < %zu; byte += 128 * THREADS)\n"
			    "\t\t\tasm volatile(\"prefetch.global.L2 [%%0];\" :: \"l\"(a%u + %td + byte));\n",
			    line->extent * size * kernel->graph.rows, n, next * (ptrdiff_t)kernel->plan.lookahead);
	}
	text_printf(e->out, "\t}\n#endif\n");
}

static void emit_actions(struct emitter *e)
{
	const struct line_schedule *schedule = &e->kernel->schedule;
	for (unsigned first = 0, end; first < schedule->action_count; first = end) {
		const struct line_action *action = &schedule->actions[first];
		bool opens = !first || action->strand != action[-1].strand;
		for (end = first + 1; end < schedule->action_count && schedule->actions[end].joined;)
			end++;
		if (opens) {
			text_printf(e->out, "%sif (strand == %u) {\n", first ? "\t} else " : "\t", action->strand);
			memset(e->held, 0, sizeof e->held);
		}
		if (action->kind == ACTION_TRANSFORM)
			emit_transform(e, first);
		else if (action->kind != ACTION_FORGET)
			emit_joined(e, first, end - first);
		if (!first && e->kernel->plan.lookahead)
			emit_prefetches(e);
		for (unsigned a = first; a < end; a++) {
			e->held[schedule->actions[a].value] =
				action->kind == ACTION_HOLD || action->kind == ACTION_TRANSFORM;
			e->holder[schedule->actions[a].value] = a;
		}
	}
	text_printf(e->out, "\t}\n");
}

void line_kernel_emit(struct text *source, const struct line_kernel *kernel, struct parameters *parameters)
{
	struct text body = {0};
	struct emitter e = {.out = &body, .kernel = kernel, .parameters = parameters};
	parameters->spare = MAX_PARAMETERS - LINES_MAX_ACCESSES - 2 * LOOP_MAX_SCALARS;
	emit_line_numbers(&e);
	for (unsigned i = 0; i < kernel->graph.access_count; i++)
		emit_line_address(&e, i);
	for (unsigned v = 0; v < kernel->graph.value_count; v++)
		emit_uniform(&e, v);
	emit_actions(&e);

	text_printf(source, "%s%s%s", types_cuh, nodes_cuh, fused_access_cuh);
	emit_line_transforms(source, kernel);
	parameters_declare(parameters, source);
	text_printf(source,
		    "extern \"C\" __global__ void __launch_bounds__(%u, %u) " KERNEL_ENTRY "(op_parameters p) {\n",
		    kernel->plan.threads * kernel->plan.lines, kernel->plan.blocks);
	text_append(source, body.data, body.length);
	text_printf(source, "}\n");
	source->failed |= body.failed;
	text_free(&body);
}
