/* Copies, shifts, zero-padding and truncation: each is one pass, with maps on its load or its store. */
#include "graph/lower.h"
#include "program/build.h"

struct rearranging {
	struct access in, out;
	const size_t *shape;  /* of the pass */
	size_t nyquist[DIMS]; /* truncation: the index whose store is 0 */
	unsigned nyquist_axes;
};

static int mismatch(const struct rearranging *work, const char *rule)
{
	return fail(EINVAL, "in has shape %s and out has shape %s: %s", shape_name(work->in.layout.shape).text,
		    shape_name(work->out.layout.shape).text, rule);
}

static int plan_copy(const struct rearranging *work)
{
	for (unsigned d = 0; d < DIMS; d++)
		if (work->in.layout.shape[d] != 1 && work->in.layout.shape[d] != work->out.layout.shape[d])
			return mismatch(work, "each extent of in must be that of out, or 1");
	return 0;
}

static int plan_shift(struct rearranging *work, const struct rearrange_detail *detail)
{
	if (!shape_equal(work->in.layout.shape, work->out.layout.shape))
		return mismatch(work, "they must be equal");
	for (unsigned d = 0; d < DIMS; d++) {
		ptrdiff_t half = (ptrdiff_t)work->shape[d] / 2;
		if (!detail->axes || has_axis(detail->axes, d))
			work->in.map[d] = map_periodic(work->shape[d], detail->kind == REARRANGE_SHIFT ? -half : half);
	}
	return 0;
}

static int plan_resize(struct rearranging *work, const struct rearrange_detail *detail)
{
	bool pads = detail->kind == REARRANGE_PAD;
	struct access *small = pads ? &work->in : &work->out;
	work->shape = (pads ? &work->out : &work->in)->layout.shape;
	if (detail->axes & (detail->axes - 1))
		return fail(EINVAL, "spec.halved is 0x%x, which is more than one bit", detail->axes);
	for (unsigned d = 0; d < DIMS; d++) {
		size_t n = work->shape[d];
		size_t m = small->layout.shape[d];
		if (m > n || (m < n && !m))
			return mismatch(work, pads ? "padding needs 0 < in <= out on each axis"
						   : "truncation needs 0 < out <= in on each axis");
		if (m == n)
			continue;
		bool halved = has_axis(detail->axes, d);
		bool has_nyquist = halved ? !detail->odd && m > 1 : m % 2 == 0;
		size_t nonnegative = halved ? m - has_nyquist : (m + 1) / 2;
		size_t negative = m - nonnegative - has_nyquist;
		small->map[d] = (struct axis_map){.low = nonnegative + (has_nyquist && !pads),
						  .high = n - negative,
						  .high_shift = negative ? (ptrdiff_t)m - (ptrdiff_t)n : 0};
		work->nyquist[d] = nonnegative;
		work->nyquist_axes |= (unsigned)(has_nyquist && !pads) << d;
	}
	return 0;
}

static int zero_at(struct step *pass, enum starspec_type type, unsigned axis, size_t index, uint32_t *value)
{
	struct node test = {.op = NODE_EQUAL, .type = STARSPEC_I32};
	struct node choice = {.op = NODE_SELECT, .type = type, .operand = {0, 0, *value}};
	TRY(step_add_node(pass, &(struct node){.op = NODE_INDEX, .type = STARSPEC_I64, .axis = axis},
			  &test.operand[0]));
	TRY(step_add_node(pass, &(struct node){.op = NODE_CONSTANT, .type = STARSPEC_I64, .integer = (int64_t)index},
			  &test.operand[1]));
	TRY(step_add_node(pass, &test, &choice.operand[0]));
	TRY(step_add_node(pass, &(struct node){.op = NODE_CONSTANT, .type = type}, &choice.operand[1]));
	return step_add_node(pass, &choice, value);
}

static int fill_pass(struct step *pass, const struct rearranging *work)
{
	uint32_t value;
	TRY(add_converting_load(pass, &work->in, work->out.type, &value));
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(work->nyquist_axes, d))
			TRY(zero_at(pass, work->out.type, d, work->nyquist[d], &value));
	return add_access_node(pass, NODE_STORE, &work->out, &value);
}

int lower_rearrange(const struct request *request, struct sequence *sequence)
{
	const struct rearrange_detail *detail = request->detail;
	struct rearranging work = {.in = request->bindings[0].view, .out = request->bindings[1].view};
	unsigned ndim = work.in.ndim > work.out.ndim ? work.in.ndim : work.out.ndim;
	work.shape = work.out.layout.shape;
	if (type_is_complex(work.in.type) && !type_is_complex(work.out.type))
		return fail(EINVAL, "in is %s and out is %s: complex into real would lose the imaginary part",
			    type_name(work.in.type), type_name(work.out.type));
	if (detail->axes >> ndim)
		return fail(EINVAL, "the axes are 0x%x, but the arrays have %u dimensions", detail->axes, ndim);
	if (detail->kind == REARRANGE_COPY)
		TRY(plan_copy(&work));
	else
		TRY(detail->kind < REARRANGE_PAD ? plan_shift(&work, detail) : plan_resize(&work, detail));
	if (!shape_count(work.shape))
		return 0;
	if (access_overlap(&work.in, &work.out) && !access_same(&work.in, &work.out)) {
		struct access source = request->bindings[0].view;
		TRY(add_snapshot(sequence, &source));
		work.in.slot = source.slot;
		work.in.layout = source.layout;
	}
	struct step pass = {.kind = STEP_PASS};
	return finish_step(sequence, &pass, work.shape, fill_pass(&pass, &work));
}
