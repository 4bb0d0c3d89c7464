#include "cuda/fused/batch.h"

#include <math.h>
#include <stdlib.h>

double line_access_traffic(const struct line_access *access, const struct line_batch *batch)
{
	double whole = (double)access->extent * batch->rows * (double)type_size(access->access->type);
	return fmin(whole, (double)access_bytes(access->access) / (double)batch->lines);
}

/* For each axis, the logarithm of its stride, averaged over the traffic. */
static void weigh_axes(const struct line_batch *batch, const struct line_graph *graph, double distance[DIMS])
{
	for (unsigned d = 0; d < DIMS; d++) {
		double sum = 0, weight = 0;
		for (unsigned i = 0; i < graph->access_count; i++) {
			ptrdiff_t stride = graph->accesses[i].access->layout.stride[d];
			double traffic = line_access_traffic(&graph->accesses[i], batch);
			if (stride) {
				sum += traffic * log2(fabs((double)stride));
				weight += traffic;
			}
		}
		distance[d] = weight > 0 ? sum / weight : INFINITY;
	}
}

static bool index_matters(const struct line_graph *graph, unsigned axis)
{
	for (unsigned i = 0; i < graph->access_count; i++)
		if (!map_is_identity(&graph->accesses[i].access->map[axis]))
			return true;
	for (unsigned v = 0; v < graph->value_count; v++)
		if (graph->values[v].node.op == NODE_INDEX && graph->values[v].node.axis == axis)
			return true;
	return false;
}

static bool follows_on(const struct line_graph *graph, unsigned inner, size_t extent, unsigned outer)
{
	for (unsigned i = 0; i < graph->access_count; i++) {
		const ptrdiff_t *stride = graph->accesses[i].access->layout.stride;
		if (stride[outer] != stride[inner] * (ptrdiff_t)extent)
			return false;
	}
	return !index_matters(graph, inner) && !index_matters(graph, outer);
}

static void add_axis(struct line_batch *batch, const struct line_graph *graph, unsigned axis)
{
	unsigned last = batch->count - 1;
	if (batch->count && follows_on(graph, batch->axis[last], batch->extent[last], axis)) {
		batch->extent[last] *= graph->step->shape[axis];
		return;
	}
	batch->axis[batch->count] = axis;
	batch->extent[batch->count++] = graph->step->shape[axis];
}

void line_batch_build(struct line_batch *batch, const struct line_graph *graph)
{
	const struct step *step = graph->step;
	double distance[DIMS];
	*batch = (struct line_batch){.lines = shape_count(step->shape) / graph->length / graph->rows,
				     .rows = graph->rows};
	weigh_axes(batch, graph, distance);

	unsigned left = 0;
	for (unsigned d = 0; d < DIMS; d++)
		left |= (unsigned)(!line_graph_spans(graph, d) && step->shape[d] > 1) << d;
	while (left) {
		unsigned nearest = (unsigned)__builtin_ctz(left);
		for (unsigned d = nearest; d < DIMS; d++)
			if (has_axis(left, d) && distance[d] < distance[nearest])
				nearest = d;
		add_axis(batch, graph, nearest);
		left &= ~(1U << nearest);
	}
	batch->strided = batch->count && distance[batch->axis[0]] < distance[step->axis];
	batch->transposed = line_graph_is_plane(graph) && distance[graph->outer] < distance[step->axis];
	batch->aligned = batch->strided;
	for (unsigned i = 0; i < graph->access_count; i++) {
		const ptrdiff_t *stride = graph->accesses[i].access->layout.stride;
		/* A table that is read at the sum of two indices is small, and stays in the cache. */
		if (stride[batch->axis[0]] && stride[batch->axis[0]] != stride[step->axis])
			batch->aligned &= stride[step->axis] % SECTOR == 0;
	}
}
