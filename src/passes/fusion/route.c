#include "passes/fusion/route.h"

#include "ir/build.h"
#include "passes/fusion/import.h"

/* Beyond these a kernel runs out of registers, or takes long to compile, and gains little. */
enum { MAX_NODES = 2048, MAX_VIEWS = 48, MAX_REDUCTIONS = 8, MAX_TRANSFORMS = 12 };

static const struct step *member_step(const struct route *route, unsigned member)
{
	return cluster_step(route->clustering, route->cluster, member);
}

static unsigned link_count(const struct route *route)
{
	return route->first_link[route->cluster->count];
}

static const char *check_size(const struct route *route)
{
	unsigned nodes = 0, links = 0, scalars = 0, reductions = 0, transforms = 0;
	for (unsigned m = 0; m < route->cluster->count; m++) {
		const struct step *step = member_step(route, m);
		nodes += step->node_count;
		links += step->access_count;
		transforms += step->kind == STEP_TRANSFORM;
		for (unsigned i = 0; i < step->node_count; i++) {
			scalars += step->nodes[i].op == NODE_SCALAR;
			reductions += node_reduces(step->nodes[i].op);
		}
	}
	bool fits = nodes <= MAX_NODES && links <= MAX_LINKS && scalars <= LOOP_MAX_SCALARS &&
		    reductions <= MAX_REDUCTIONS && transforms <= MAX_TRANSFORMS;
	return fits ? NULL : "one kernel would hold too many operations";
}

static bool has_reduction(const struct step *step)
{
	return step_has_op(step, NODE_SUM) || step_has_op(step, NODE_MIN) || step_has_op(step, NODE_MAX);
}

static const char *check_loops(const struct route *route)
{
	const struct step *reducing = NULL;
	for (unsigned m = 0; m < route->cluster->count; m++) {
		const struct step *step = member_step(route, m);
		if (!shape_equal(step->shape, member_step(route, 0)->shape))
			return "the shapes differ";
		if (!has_reduction(step))
			continue;
		if (reducing && reducing->reduced != step->reduced)
			return "the reductions run over different axes";
		reducing = step;
	}
	return NULL;
}

static const char *check_lines(const struct route *route)
{
	const struct step *first = route->cluster->transform;
	unsigned axis = lowest_axis(first->transform.axes);
	size_t length = first->shape[axis];
	for (unsigned m = 0; m < route->cluster->count; m++) {
		const struct step *step = member_step(route, m);
		if (has_reduction(step))
			return "a reduction needs a loop of its own";
		if (step_has_op(step, NODE_GATHER))
			return "a gather needs a loop of its own";
		if (step_coupled_axes(step) & ~first->transform.axes)
			return "the transforms run along different axes";
		for (unsigned d = 0; d < DIMS; d++) {
			bool halved = d == axis && step->kind == STEP_LOOP && step->shape[d] == length / 2 + 1;
			if (step->shape[d] != first->shape[d] && !halved)
				return "the shapes differ";
		}
	}
	return NULL;
}

static void list_links(struct route *route)
{
	unsigned count = 0;
	for (unsigned m = 0; m < route->cluster->count; m++) {
		const struct step *step = member_step(route, m);
		const struct step *previous = m ? member_step(route, m - 1) : NULL;
		bool continues = previous && previous->kind == STEP_LOOP && step->kind == STEP_LOOP &&
				 shape_equal(previous->shape, step->shape);
		route->part[m] = m ? route->part[m - 1] + !continues : 0;
		route->first_link[m] = count;
		for (unsigned i = 0; i < step->access_count; i++) {
			bool writes = step->accesses[i].mode == ACCESS_WRITE;
			bool pointwise =
				!step_traits[step->kind].has_nodes ||
				(writes ? access_has_op(step, i, NODE_STORE) : !access_has_op(step, i, NODE_GATHER));
			route->links[count++] = (struct link){.access = &step->accesses[i],
							      .member = m,
							      .writes = writes,
							      .pointwise = pointwise,
							      .in_memory = true};
		}
	}
	route->first_link[route->cluster->count] = count;
}

static const char *find_source(struct route *route, struct link *read)
{
	for (unsigned i = route->first_link[read->member]; i--;) {
		struct link *write = &route->links[i];
		if (!write->writes || !access_overlap(write->access, read->access))
			continue;
		if (!write->pointwise)
			return "a reduction must end before its result is read";
		if (!read->pointwise || !access_same(write->access, read->access) || access_mapped_axes(read->access))
			return "a result is read at other positions than it is written";
		read->source = write;
		read->in_memory = false;
		write->takers++;
		write->in_line |= route->part[write->member] != route->part[read->member];
		break;
	}
	return NULL;
}

static void decide_store(const struct route *route, unsigned index, struct link *write)
{
	const struct clustering *clustering = route->clustering;
	const struct step *step = member_step(route, write->member);
	unsigned use = clustering->uses.first[route->cluster->members[write->member]] + index -
		       route->first_link[write->member];
	struct liveness liveness = clustering->liveness[use];
	bool must_run = !step_traits[step->kind].has_nodes || step_has_op(step, NODE_GATHER);
	write->in_memory = liveness.escapes || liveness.readers > write->takers || (must_run && !write->takers);
}

/* Whether a write may land on what an earlier member reads. */
static bool may_overwrite(const struct route *route, const struct link *write, const struct link *read)
{
	if (!write->pointwise || !read->pointwise)
		return false;
	if (access_same(write->access, read->access))
		return true;
	const struct step *transform = route->cluster->transform;
	return transform && route->part[write->member] != route->part[read->member] &&
	       !access_mapped_axes(write->access) && !access_mapped_axes(read->access) &&
	       type_is_complex(write->access->type) != type_is_complex(read->access->type) &&
	       transform_is_in_place(write->access, read->access, 1U << lowest_axis(transform->transform.axes));
}

static const char *check_store(const struct route *route, const struct link *write)
{
	for (unsigned i = 0; i < route->first_link[write->member]; i++) {
		const struct link *earlier = &route->links[i];
		if (!earlier->in_memory || !access_overlap(earlier->access, write->access))
			continue;
		if (earlier->writes)
			return "two results overlap in part";
		if (!may_overwrite(route, write, earlier))
			return "a result overwrites an input at other positions";
	}
	return NULL;
}

static unsigned count_views(const struct route *route)
{
	unsigned views = 0;
	for (unsigned i = 0; i < link_count(route); i++) {
		const struct link *link = &route->links[i];
		bool is_new = link->in_memory;
		for (unsigned j = 0; j < i && is_new; j++)
			is_new = !route->links[j].in_memory || !access_same(route->links[j].access, link->access);
		views += is_new;
	}
	return views;
}

static const char *connect_links(struct route *route)
{
	const char *refusal = NULL;
	struct link *links = route->links;
	for (unsigned i = 0; i < link_count(route) && !refusal; i++)
		if (!links[i].writes)
			refusal = find_source(route, &links[i]);
	if (refusal)
		return refusal;
	for (unsigned i = 0; i < link_count(route); i++)
		if (links[i].writes)
			decide_store(route, i, &links[i]);
	/* Counting costs far less than looking for overlaps. */
	if (route->cluster->count > 1 && count_views(route) > MAX_VIEWS)
		return "one kernel would touch too many arrays";
	for (unsigned i = 0; i < link_count(route) && !refusal; i++)
		if (links[i].writes && links[i].in_memory)
			refusal = check_store(route, &links[i]);
	return refusal;
}

const char *route_find(struct route *route, const struct clustering *clustering, const struct cluster *cluster)
{
	route->clustering = clustering;
	route->cluster = cluster;
	const char *refusal = cluster->transform ? check_lines(route) : check_loops(route);
	if (!refusal && cluster->count > 1)
		refusal = check_size(route);
	if (refusal)
		return refusal;
	list_links(route);
	return connect_links(route);
}
