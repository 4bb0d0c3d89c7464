/* Builds the step that a route describes. */
#include "graph/fuse/route.h"

#include "base/error.h"
#include "graph/fuse/import.h"
#include "program/build.h"

#include <string.h>

struct weaving {
	struct route *route;
	struct sequence parts; /* only its steps are used */
	struct step pass;      /* the part being built */
	unsigned member;
};

static struct link *member_link(const struct weaving *weaving, unsigned access)
{
	return &weaving->route->links[weaving->route->first_link[weaving->member] + access];
}

static struct access line_access(const struct link *write)
{
	const struct access *view = write->access;
	return (struct access){.slot = write->line,
			       .type = view->type,
			       .layout = layout_packed(view->layout.shape, type_size(view->type))};
}

static int add_line(const struct weaving *weaving, struct link *write, struct access *line)
{
	TRY(sequence_add_temporary(weaving->route->clustering->sequence, SLOT_LINE, write->access->type,
				   write->access->layout.shape, line));
	write->line = line->slot;
	return 0;
}

static int take_value(const struct weaving *weaving, struct step *pass, const struct link *source, uint32_t *value)
{
	if (weaving->route->part[source->member] == weaving->route->part[weaving->member]) {
		*value = source->value;
		return 0;
	}
	struct access line = line_access(source);
	return add_access_node(pass, NODE_LOAD, &line, value);
}

static int reroute_node(void *context, struct step *pass, const struct node *node, uint32_t *value)
{
	const struct weaving *weaving = context;
	if (!node_has_access(node->op))
		return IMPORT_AS_IT_IS;
	struct link *link = member_link(weaving, node->item);
	if (link->source)
		return take_value(weaving, pass, link->source, value);
	link->value = node->operand[0];
	if (link->in_line) {
		struct access line;
		TRY(add_line(weaving, link, &line));
		TRY(add_access_node(pass, NODE_STORE, &line, &(uint32_t){link->value}));
	}
	return link->in_memory ? IMPORT_AS_IT_IS : 0;
}

static int weave_pass(struct weaving *weaving, const struct step *member)
{
	const struct route *route = weaving->route;
	struct step *pass = &weaving->pass;
	memcpy(pass->shape, member->shape, sizeof pass->shape);
	if (!step_has_op(pass, NODE_INDEX))
		memcpy(pass->origin, member->origin, sizeof pass->origin);
	pass->reduced |= member->reduced;
	TRY(import_nodes(pass, member, reroute_node, weaving));

	unsigned next = weaving->member + 1;
	if (next < route->cluster->count && route->part[next] == route->part[weaving->member])
		return 0;
	TRY(prune_pass(pass));
	if (pass->node_count)
		return sequence_add_step(&weaving->parts, pass);
	step_free(pass);
	return 0;
}

static int weave_transform(struct weaving *weaving, const struct step *member)
{
	const struct link *input = member_link(weaving, FFT_IN);
	struct link *output = member_link(weaving, FFT_OUT);
	struct access in = input->source ? line_access(input->source) : *input->access;
	struct access out = *output->access;
	in.mode = ACCESS_READ;
	if (output->in_line)
		TRY(add_line(weaving, output, &out));
	TRY(add_transform(&weaving->parts, &out, &in, &member->transform));
	if (output->in_line && output->in_memory)
		return add_copy(&weaving->parts, output->access, &out, out.layout.shape, 1);
	return 0;
}

static int weave_members(struct weaving *weaving)
{
	const struct route *route = weaving->route;
	for (; weaving->member < route->cluster->count; weaving->member++) {
		const struct step *member = cluster_step(route->clustering, route->cluster, weaving->member);
		TRY(member->kind == STEP_PASS ? weave_pass(weaving, member) : weave_transform(weaving, member));
	}
	return 0;
}

static void take_parts(struct weaving *weaving, struct step *step)
{
	const struct step *transform = weaving->route->cluster->transform;
	struct sequence *parts = &weaving->parts;
	if (transform) {
		*step = (struct step){.kind = STEP_LINES,
				      .axis = lowest_axis(transform->transform.axes),
				      .parts = parts->steps,
				      .part_count = parts->step_count};
		memcpy(step->shape, transform->shape, sizeof step->shape);
		*parts = (struct sequence){0};
	} else if (parts->step_count) {
		*step = parts->steps[--parts->step_count];
	}
}

int route_build(struct route *route, struct step *step)
{
	struct weaving weaving = {.route = route};
	*step = (struct step){0};
	int status = weave_members(&weaving);
	if (!status)
		take_parts(&weaving, step);
	for (unsigned m = 0; m < route->cluster->count && !step->name[0]; m++)
		memcpy(step->name, cluster_step(route->clustering, route->cluster, m)->name, sizeof step->name);
	step_free(&weaving.pass);
	sequence_free(&weaving.parts);
	return status;
}
