/*
 * Since 2jk = j^2 + k^2 - (k - j)^2, a transform is a product with the chirp exp(+-pi i j^2 / n), a convolution with
 * the chirp's conjugate, and the same product again. A real line has half as many modes, so its convolution is shorter.
 */
#include "passes/primes/bluestein.h"

#include "base/error.h"
#include "base/length.h"
#include "base/memory.h"
#include "expr/expr.h"
#include "ir/build.h"
#include "passes/fusion/import.h"

#include <string.h>

/* Every back end is fastest on lengths with several twos. */
enum { LENGTH_UNIT = 16, LONGEST_POWER = 8192 };

struct convolution {
	struct sequence *sequence;
	const struct bound_transform *lines;
	unsigned axis;
	size_t n, length;
	enum starspec_type type;
	struct access chirp, filter, padded;
};

int bluestein_length(const struct transform *transform, const size_t shape[DIMS], unsigned axis, size_t *length)
{
	/* The chirp is even, so a complex line's two farthest distances can share a place. */
	const size_t n = shape[axis], distances = has_axis(transform->halved, axis) ? n + n / 2 : 2 * n - 2;
	TRY(next_fast_length(divide_up(distances, LENGTH_UNIT), length));
	*length *= LENGTH_UNIT;
	/* A power of two needs so much less arithmetic that it is worth a seventh more points. A long one might no
	 * longer fit a cache. */
	size_t power = LENGTH_UNIT;
	while (power < *length && power < LONGEST_POWER)
		power *= 2;
	if (power > *length && power - *length <= *length / 7)
		*length = power;
	return 0;
}

static size_t extent_of(const struct convolution *c, unsigned side)
{
	return c->lines->side[side].layout.shape[c->axis];
}

static int add_fourier(const struct convolution *c, enum starspec_direction direction, const struct access *lines)
{
	const struct transform transform = transform_fourier(direction, 1U << c->axis, 0);
	return add_transform(c->sequence, lines, lines, &transform);
}

/* The chirp at the distances from 0 up, from the table's start, and at the negative ones, from its end. */
static int add_chirp(const struct convolution *c, size_t extent, size_t from_start, size_t from_end, int sign,
		     struct access *table)
{
	size_t shape[DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
	shape[c->axis] = extent;
	TRY(sequence_add_temporary(c->sequence, SLOT_TEMPORARY, c->type, shape, table));
	const struct binding binding = array_binding("t", *table);
	struct text text = {0};
	/* Whole turns are taken off exactly, which leaves the angle within half a turn, where it rounds least. */
	text_printf(
		&text,
		"n = %zu; i = index(%u); low = i < %zu; d = low ? i : %zu - i\n"
		"a = %d*pi*((d*d - 2*n*floor(d*d/(2*n) + 0.5))/n); t = low || d <= %zu ? complex(cos(a), sin(a)) : 0",
		c->n, c->axis, from_start, extent, sign, from_end);
	return expr_lower_text(&text, &binding, 1, c->sequence);
}

/* The filter carries all the scaling. */
static int add_tables(struct convolution *c)
{
	const struct transform *transform = &c->lines->transform;
	struct transform spectrum = transform_fourier(STARSPEC_FORWARD, 1U << c->axis, 0);
	spectrum.scale = (transform->kind == TRANSFORM_REAL_INVERSE ? 2 : 1) * transform->scale / (double)c->length;
	TRY(add_chirp(c, c->n, c->n, 0, transform->direction, &c->chirp));
	TRY(add_chirp(c, c->length, extent_of(c, SIDE_OUT), extent_of(c, SIDE_IN) - 1, -transform->direction,
		      &c->filter));
	return add_transform(c->sequence, &c->filter, &c->filter, &spectrum);
}

/* The first indices of a view, as many as one side has, for a loop of the convolution's length. */
static struct access padded_view(const struct convolution *c, struct access view, unsigned side)
{
	layout_narrow(&view.layout, c->axis, 0, extent_of(c, side));
	view.map[c->axis] = (struct axis_map){.low = extent_of(c, side), .high = c->length};
	return view;
}

static int add_unary(struct step *loop, enum node_op op, enum starspec_type type, uint32_t *value)
{
	return step_add_node(loop, &(struct node){.op = op, .type = type, .operand = {*value}}, value);
}

/* The value may be real. */
static int multiply_by(struct step *loop, const struct access *table, uint32_t *value)
{
	struct node product = {.op = NODE_MULTIPLY, .type = table->type, .operand = {0, *value}};
	TRY(add_access_node(loop, NODE_LOAD, table, &product.operand[0]));
	return step_add_node(loop, &product, value);
}

/* Mode 0 and the Nyquist mode of a real line are real. Unlike the others, they stand for no second mode. */
static int make_ends_real(const struct convolution *c, struct step *loop, double weight, uint32_t *value)
{
	const enum starspec_type real = type_real(c->type);
	struct node product = {.op = NODE_MULTIPLY, .type = real, .operand = {*value}};
	uint32_t end, is_end;
	TRY(add_unary(loop, NODE_REAL, real, &product.operand[0]));
	TRY(step_add_node(loop, &(struct node){.op = NODE_CONSTANT, .type = real, .value = {weight}},
			  &product.operand[1]));
	TRY(step_add_node(loop, &product, &end));
	TRY(add_unary(loop, NODE_CAST, c->type, &end));
	for (size_t nyquist = 0; nyquist <= (c->n % 2 == 0); nyquist++) {
		TRY(add_index_test(loop, c->axis, nyquist * c->n / 2, &is_end));
		TRY(add_select_node(loop, c->type, is_end, end, *value, value));
	}
	return 0;
}

static int fill_first_product(const struct convolution *c, struct step *loop)
{
	const struct access in = padded_view(c, c->lines->side[SIDE_IN], SIDE_IN),
			    chirp = padded_view(c, c->chirp, SIDE_IN);
	uint32_t value;
	TRY(add_access_node(loop, NODE_LOAD, &in, &value));
	if (c->lines->transform.kind == TRANSFORM_REAL_INVERSE)
		TRY(make_ends_real(c, loop, 0.5, &value));
	TRY(multiply_by(loop, &chirp, &value));
	return add_access_node(loop, NODE_STORE, &c->padded, &value);
}

static int fill_filtering(const struct convolution *c, struct step *loop)
{
	uint32_t value;
	TRY(add_access_node(loop, NODE_LOAD, &c->padded, &value));
	TRY(multiply_by(loop, &c->filter, &value));
	return add_access_node(loop, NODE_STORE, &c->padded, &value);
}

static int fill_last_product(const struct convolution *c, struct step *loop)
{
	const struct access out = padded_view(c, c->lines->side[SIDE_OUT], SIDE_OUT),
			    chirp = padded_view(c, c->chirp, SIDE_OUT);
	uint32_t value;
	TRY(add_access_node(loop, NODE_LOAD, &c->padded, &value));
	TRY(multiply_by(loop, &chirp, &value));
	if (c->lines->transform.kind == TRANSFORM_REAL_FORWARD)
		TRY(make_ends_real(c, loop, 1, &value));
	if (c->lines->transform.kind == TRANSFORM_REAL_INVERSE)
		TRY(add_unary(loop, NODE_REAL, out.type, &value));
	return add_access_node(loop, NODE_STORE, &out, &value);
}

static int add_loop(const struct convolution *c, int (*fill)(const struct convolution *c, struct step *loop))
{
	struct step loop = {.kind = STEP_LOOP};
	return finish_step(c->sequence, &loop, c->padded.layout.shape, fill(c, &loop));
}

int add_bluestein(struct sequence *sequence, const struct bound_transform *lines, uint32_t *padded)
{
	const struct access *signal = &lines->side[transform_signal_side(&lines->transform)];
	const unsigned axis = lowest_axis(lines->transform.axes);
	struct convolution c = {.sequence = sequence,
				.lines = lines,
				.axis = axis,
				.n = signal->layout.shape[axis],
				.type = type_complex(signal->type)};
	size_t shape[DIMS];
	memcpy(shape, signal->layout.shape, sizeof shape);
	TRY(bluestein_length(&lines->transform, shape, axis, &c.length));
	shape[axis] = c.length;
	TRY(sequence_add_temporary(sequence, SLOT_TEMPORARY, c.type, shape, &c.padded));
	*padded = c.padded.slot;
	TRY(add_tables(&c));
	TRY(add_loop(&c, fill_first_product));
	TRY(add_fourier(&c, STARSPEC_FORWARD, &c.padded));
	TRY(add_loop(&c, fill_filtering));
	TRY(add_fourier(&c, STARSPEC_BACKWARD, &c.padded));
	return add_loop(&c, fill_last_product);
}
