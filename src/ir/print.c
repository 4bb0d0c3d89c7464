#include "ir/print.h"

#include <inttypes.h>

static const char *r2r_name(const struct transform *transform)
{
	unsigned kinds = 0;
	for (unsigned d = 0; d < DIMS; d++)
		kinds |= (unsigned)has_axis(transform->axes, d) << transform->r2r[d];
	return __builtin_popcount(kinds) == 1 && !(kinds & 1) ? r2r_traits[__builtin_ctz(kinds)].name
							      : "mixed r2r transform";
}

const char *transform_name(const struct transform *transform)
{
	const bool is_forward = transform->direction == STARSPEC_FORWARD;
	switch (transform->kind) {
	case TRANSFORM_REAL_FORWARD:
		return "real forward transform";
	case TRANSFORM_REAL_INVERSE:
		return "real backward transform";
	case TRANSFORM_R2R:
		return r2r_name(transform);
	case TRANSFORM_COMPLEX:
		break;
	}
	return is_forward ? "forward transform" : "backward transform";
}

const char *operator_name(const struct step *step)
{
	const enum node_op op = step_operator(step)->op;
	return op == NODE_SCAN ? "cumulative sum" : op == NODE_SCATTER ? "scatter" : "tridiagonal solve";
}

static void print_axes(const char *title, unsigned axes, struct text *text)
{
	for (unsigned d = 0, listed = 0; d < DIMS; d++)
		if (has_axis(axes, d))
			text_printf(text, "%s%u", listed++ ? "," : title, d);
}

static void print_access(const struct access *access, struct text *text)
{
	const struct layout *layout = &access->layout;
	text_printf(text, "%s%s s%u as %s %s at %td", access->mode & ACCESS_READ ? "r" : "",
		    access->mode & ACCESS_WRITE ? "w" : "", access->slot, type_name(access->type),
		    shape_name(layout->shape).text, layout->offset);
	unsigned count = DIMS;
	while (count > 1 && layout->shape[count - 1] == 1)
		count--;
	for (unsigned d = 0; d < count; d++)
		text_printf(text, "%s%td", d ? "," : " by ", layout->stride[d]);
	for (unsigned d = 0; d < DIMS; d++) {
		const struct axis_map *map = &access->map[d];
		if (!map_is_identity(map))
			text_printf(text, "; axis %u: below %zu %+td, from %zu %+td", d, map->low, map->low_shift,
				    map->high, map->high_shift);
	}
}

static void print_constant(const struct node *node, struct text *text)
{
	if (type_is_integer(node->type))
		text_printf(text, " %" PRId64, node->integer);
	else if (type_is_complex(node->type))
		text_printf(text, " %.17g%+.17gi", node->value[0], node->value[1]);
	else
		text_printf(text, " %.17g", node->value[0]);
}

static void print_node(const struct node *node, struct text *text)
{
	text_printf(text, "%s %s", node_traits[node->op].name, type_name(node->type));
	if (node_has_access(node->op))
		text_printf(text, " a%u", node->item);
	if (node->op == NODE_CONSTANT)
		print_constant(node, text);
	if (node->op == NODE_SCALAR)
		text_printf(text, " number %u", node->item);
	if (node->op == NODE_INDEX || node->op == NODE_GATHER || node_is_operator(node->op))
		text_printf(text, " axis %u", node->axis);
	if (node_is_operator(node->op))
		text_printf(text, "%s%s%s", node->integer & OPERATOR_PERIODIC ? " periodic" : "",
			    node->integer & OPERATOR_ADDS ? " adding" : "",
			    node->integer & OPERATOR_KEEPS ? " keeping" : "");
	for (unsigned i = 0; i < node_arity(node->op); i++)
		text_printf(text, " v%u", node->operand[i]);
}

static void print_transform(const struct transform *transform, struct text *text)
{
	text_printf(text, ", %s", transform_name(transform));
	print_axes(" on axes ", transform->axes, text);
	print_axes(", halving ", transform->halved, text);
	for (unsigned d = 0; d < DIMS; d++)
		if (transform->r2r[d] && transform->axes != 1U << d)
			text_printf(text, ", %s on %u", r2r_traits[transform->r2r[d]].name, d);
	if (transform->scale != 1)
		text_printf(text, ", times %.17g", transform->scale);
	if (transform->destroys_input)
		text_printf(text, ", destroying its input");
}

static void print_heading(const struct step *step, struct text *text)
{
	text_printf(text, "%s %s", step_traits[step->kind].name, shape_name(step->shape).text);
	switch (step->kind) {
	case STEP_LOOP:
	case STEP_OPERATOR:
		print_axes(", reducing axes ", step->reduced, text);
		break;
	case STEP_TRANSFORM:
		print_transform(&step->transform, text);
		break;
	case STEP_FUSED:
		print_axes(step_outer_axis(step) < DIMS ? ", on the planes of axes " : ", along axis ",
			   step_coupled_axes(step), text);
		break;
	case STEP_STACK:
		break;
	case STEP_CALL:
		text_printf(text, ", with %zu bytes of argument", step->call.argument_size);
		break;
	}
	for (unsigned d = 0; d < DIMS; d++)
		if (step->origin[d])
			text_printf(text, ", axis %u from %zu", d, step->origin[d]);
	text_printf(text, "%s%s\n", *step->name ? ", named " : "", step->name);
}

static void print_step(const struct step *step, int indent, struct text *text)
{
	print_heading(step, text);
	for (unsigned i = 0; i < step->access_count; i++) {
		text_printf(text, "%*sa%u: ", indent, "", i);
		print_access(&step->accesses[i], text);
		text_printf(text, "\n");
	}
	for (unsigned i = 0; i < step->node_count; i++) {
		text_printf(text, "%*sv%u: ", indent, "", i);
		print_node(&step->nodes[i], text);
		text_printf(text, "\n");
	}
	for (unsigned i = 0; i < step->part_count; i++) {
		text_printf(text, "%*spart %u: ", indent, "", i);
		print_step(&step->parts[i], indent + 2, text);
	}
}

void sequence_print(const struct sequence *sequence, struct text *text)
{
	static const char *const kinds[] = {[SLOT_DATA] = "data", [SLOT_TEMPORARY] = "temporary", [SLOT_LINE] = "line"};
	for (unsigned i = 0; i < sequence->slot_count; i++) {
		const struct slot *slot = &sequence->slots[i];
		text_printf(text, "s%u: %s %s %s\n", i, kinds[slot->kind], type_name(slot->type),
			    shape_name(slot->shape).text);
	}
	for (unsigned i = 0; i < sequence->step_count; i++) {
		text_printf(text, "step %u: ", i);
		print_step(&sequence->steps[i], 2, text);
	}
}
