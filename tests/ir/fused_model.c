#include "tests/ir/fused_model.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"

#include <stdio.h>
#include <string.h>

const double fused_model_scalars[4] = {0.375, 0, -0.5, 1.25};

static void must(int status)
{
	if (status) {
		(void)fprintf(stderr, "cannot build a model: %s\n", error_message());
		exit(EXIT_FAILURE);
	}
}

static void shape_with(const struct fused_model *g, size_t extent, size_t shape[DIMS])
{
	memcpy(shape, g->step.shape, sizeof g->step.shape);
	shape[g->step.axis] = extent;
}

static struct access array_of_shape(struct fused_model *g, enum starspec_type type, const size_t shape[DIMS])
{
	enum spacing spacing = g->recipe.spacing;
	struct access view = {.type = type};
	ptrdiff_t size = (ptrdiff_t)type_size(type), stride = spacing == GAPPED ? 2 * size : size;
	view.layout.offset = spacing == MISALIGNED ? (ptrdiff_t)type_size(type_real(type)) : 0;
	for (unsigned i = 0; i < DIMS; i++) {
		unsigned d = spacing == TRANSPOSED && g->sequence.slot_count % 2 ? DIMS - 1 - i : i;
		view.layout.shape[d] = shape[d];
		view.layout.stride[d] = spacing == REVERSED ? -stride : stride;
		view.layout.offset += spacing == REVERSED ? stride * (ptrdiff_t)(shape[d] - 1) : 0;
		stride = stride * (ptrdiff_t)shape[d] + (spacing == GAPPED ? size : 0);
	}
	layout_normalize(&view.layout);
	struct slot slot = {.kind = SLOT_DATA, .type = type, .shape = {stride / size + 1, 1, 1, 1, 1, 1, 1, 1}};
	must(sequence_add_slot(&g->sequence, &slot, &view.slot));
	return view;
}

static struct access array(struct fused_model *g, enum starspec_type type, size_t extent)
{
	size_t shape[DIMS];
	shape_with(g, extent, shape);
	return array_of_shape(g, type, shape);
}

/* An array along one axis, broadcast over the others. */
static struct access table(struct fused_model *g, enum starspec_type type, unsigned axis, size_t extent)
{
	size_t shape[DIMS] = {1, 1, 1, 1, 1, 1, 1, 1};
	shape[axis] = axis == g->step.axis ? extent : g->step.shape[axis];
	return array_of_shape(g, type, shape);
}

static struct access line(struct fused_model *g, enum starspec_type type, size_t extent)
{
	size_t shape[DIMS];
	struct access whole;
	shape_with(g, extent, shape);
	must(sequence_add_temporary(&g->sequence, SLOT_LINE, type, shape, &whole));
	return whole;
}

static struct access add_part(struct fused_model *g, struct access out, struct access in, const struct transform *spec)
{
	must(add_transform(&g->sequence, &out, &in, spec));
	must(step_add_part(&g->step, &g->sequence.steps[0]));
	sequence_truncate(&g->sequence, 0);
	return out;
}

static struct access transform(struct fused_model *g, struct access out, struct access in,
			       enum starspec_direction direction)
{
	const unsigned own = 1U << g->step.axis, outer = g->recipe.outer ? 1U << g->recipe.outer : 0;
	struct transform spec = transform_fourier(direction, own | outer, in.type == out.type ? 0 : own);
	spec.scale = direction == STARSPEC_BACKWARD ? 1 / (double)(g->n * g->rows) : 1;
	return add_part(g, out, in, &spec);
}

static struct access r2r(struct fused_model *g, struct access out, struct access in, enum starspec_r2r_kind kind)
{
	struct transform spec = {
		.kind = TRANSFORM_R2R, .axes = 1U << g->step.axis, .direction = STARSPEC_FORWARD, .scale = 0.75};
	spec.r2r[g->step.axis] = (uint8_t)kind;
	return add_part(g, out, in, &spec);
}

static uint32_t add(struct fused_model *g, struct node node)
{
	uint32_t index;
	must(step_add_node(&g->loop, &node, &index));
	return index;
}

static uint32_t load(struct fused_model *g, struct access from)
{
	struct node node = {.op = NODE_LOAD, .type = from.type};
	from.mode = ACCESS_READ;
	must(step_add_access(&g->loop, &from, &node.item));
	return add(g, node);
}

static struct access store(struct fused_model *g, struct access to, uint32_t value)
{
	struct node node = {.op = NODE_STORE, .type = to.type, .operand = {value}};
	to.mode = ACCESS_WRITE;
	must(step_add_access(&g->loop, &to, &node.item));
	add(g, node);
	return to;
}

static uint32_t apply(struct fused_model *g, enum node_op op, uint32_t a, uint32_t b)
{
	return add(g, (struct node){.op = op, .type = g->loop.nodes[a].type, .operand = {a, b}});
}

static uint32_t cast(struct fused_model *g, enum starspec_type type, uint32_t value)
{
	return add(g, (struct node){.op = NODE_CAST, .type = type, .operand = {value}});
}

/* a*b - c*d */
static uint32_t determinant(struct fused_model *g, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
	uint32_t first = apply(g, NODE_MULTIPLY, a, b);
	return apply(g, NODE_SUBTRACT, first, apply(g, NODE_MULTIPLY, c, d));
}

static void end_loop(struct fused_model *g, size_t extent)
{
	shape_with(g, extent, g->loop.shape);
	must(step_add_part(&g->step, &g->loop));
}

static struct access copy(struct fused_model *g, struct access to, struct access from, size_t extent)
{
	store(g, to, load(g, from));
	end_loop(g, extent);
	return to;
}

static struct access spectrum_of(struct fused_model *g, struct access in)
{
	size_t extent = type_is_complex(in.type) ? g->n : g->modes;
	return transform(g, line(g, g->complex_type, extent), in, STARSPEC_FORWARD);
}

static struct access random_signal(struct fused_model *g)
{
	struct access in = array(g, g->complex_type, g->modes);
	return transform(g, line(g, g->real_type, g->n), in, STARSPEC_BACKWARD);
}

static void plain(struct fused_model *g, enum starspec_type from, enum starspec_type to,
		  enum starspec_direction direction)
{
	struct access in = array(g, from, type_is_complex(to) ? g->n : g->modes);
	transform(g, array(g, to, type_is_complex(from) ? g->n : g->modes), in, direction);
}

void forward(struct fused_model *g)
{
	plain(g, g->complex_type, g->complex_type, STARSPEC_FORWARD);
}

void real_forward(struct fused_model *g)
{
	plain(g, g->real_type, g->complex_type, STARSPEC_FORWARD);
}

void real_backward(struct fused_model *g)
{
	plain(g, g->complex_type, g->real_type, STARSPEC_BACKWARD);
}

void backward_in_place(struct fused_model *g)
{
	struct access data = array(g, g->complex_type, g->n);
	transform(g, data, data, STARSPEC_BACKWARD);
}

/* FFTW's padded layout: needs axis 0, packed. */
void real_in_place(struct fused_model *g)
{
	struct access spectrum = array(g, g->complex_type, g->modes), signal = spectrum;
	signal.type = g->real_type;
	signal.layout.shape[0] = g->n;
	signal.layout.stride[0] /= 2;
	transform(g, spectrum, signal, STARSPEC_FORWARD);
}

static void convolve(struct fused_model *g, enum starspec_type type, size_t modes)
{
	uint32_t spectrum = load(g, spectrum_of(g, array(g, type, g->n)));
	uint32_t value = apply(g, NODE_MULTIPLY, spectrum, load(g, table(g, g->complex_type, g->step.axis, modes)));
	struct access product = store(g, line(g, g->complex_type, modes), value);
	end_loop(g, modes);
	transform(g, array(g, type, g->n), product, STARSPEC_BACKWARD);
}

void convolution(struct fused_model *g)
{
	convolve(g, g->complex_type, g->n);
}

void real_convolution(struct fused_model *g)
{
	convolve(g, g->real_type, g->modes);
}

void bracket(struct fused_model *g)
{
	uint32_t field[4];
	for (unsigned i = 0; i < 4; i++)
		field[i] = load(g, random_signal(g));
	uint32_t value = determinant(g, field[0], field[1], field[2], field[3]);
	struct access product = store(g, line(g, g->real_type, g->n), value);
	end_loop(g, g->n);
	transform(g, array(g, g->complex_type, g->modes), product, STARSPEC_FORWARD);
}

/* About two thirds of each axis, from its two ends. */
static struct access low_modes(struct fused_model *g)
{
	size_t shape[DIMS];
	struct axis_map maps[DIMS] = {{0}};
	for (unsigned d = 0; d < DIMS; d++) {
		size_t gap = g->step.shape[d] / 3, low = (g->step.shape[d] - gap + 1) / 2;
		shape[d] = g->step.shape[d] - gap;
		if (gap)
			maps[d] = (struct axis_map){.low = low, .high = low + gap, .high_shift = -(ptrdiff_t)gap};
	}
	struct access view = array_of_shape(g, g->complex_type, shape);
	memcpy(view.map, maps, sizeof maps);
	return view;
}

void padded_backward(struct fused_model *g)
{
	struct access small = low_modes(g), padded = copy(g, line(g, g->complex_type, g->n), small, g->n);
	transform(g, array(g, g->complex_type, g->n), padded, STARSPEC_BACKWARD);
}

void truncated_forward(struct fused_model *g)
{
	struct access spectrum = spectrum_of(g, array(g, g->complex_type, g->n));
	copy(g, low_modes(g), spectrum, g->n);
}

/* The last loop loads what its own neighbours overwrite. */
void shifted_in_place(struct fused_model *g)
{
	struct access data = array(g, g->complex_type, g->n), shifted = data;
	shifted.map[g->step.axis] = map_periodic(g->n, 1);
	struct access moved = copy(g, line(g, g->complex_type, g->n), shifted, g->n);
	uint32_t spectrum = load(g, spectrum_of(g, data));
	store(g, data, apply(g, NODE_ADD, spectrum, load(g, moved)));
	end_loop(g, g->n);
}

static void load_wave_numbers(struct fused_model *g, uint32_t k[3])
{
	for (unsigned d = 0; d < 3; d++)
		k[d] = load(g, table(g, g->real_type, d, g->n));
}

static void invert_with_curl(struct fused_model *g, bool in_place)
{
	struct access fields[6];
	uint32_t u[3], k[3];
	load_wave_numbers(g, k);
	for (unsigned d = 0; d < 3; d++)
		u[d] = load(g, fields[d] = array(g, g->complex_type, g->n));
	for (unsigned d = 0; d < 3; d++) {
		uint32_t value = determinant(g, u[(d + 2) % 3], k[(d + 1) % 3], u[(d + 1) % 3], k[(d + 2) % 3]);
		fields[3 + d] = store(g, line(g, g->complex_type, g->n), value);
	}
	end_loop(g, g->n);
	for (unsigned i = 0; i < 6; i++)
		transform(g, in_place && i < 3 ? fields[i] : array(g, g->complex_type, g->n), fields[i],
			  STARSPEC_BACKWARD);
}

void curl(struct fused_model *g)
{
	invert_with_curl(g, false);
}

void curl_in_place(struct fused_model *g)
{
	invert_with_curl(g, true);
}

void cross_product(struct fused_model *g)
{
	struct access product[3];
	uint32_t f[6];
	for (unsigned i = 0; i < 6; i++)
		f[i] = load(g, random_signal(g));
	for (unsigned d = 0; d < 3; d++) {
		uint32_t value = determinant(g, f[(d + 1) % 3], f[3 + (d + 2) % 3], f[(d + 2) % 3], f[3 + (d + 1) % 3]);
		product[d] = store(g, line(g, g->real_type, g->n), value);
	}
	end_loop(g, g->n);
	for (unsigned d = 0; d < 3; d++)
		transform(g, array(g, g->complex_type, g->modes), product[d], STARSPEC_FORWARD);
}

/* Three spectra lose their part along k, and a step of them is added to two sets of fields in place. */
void projection(struct fused_model *g)
{
	uint32_t f[3], k[3], along = 0;
	load_wave_numbers(g, k);
	for (unsigned d = 0; d < 3; d++) {
		f[d] = load(g, spectrum_of(g, array(g, g->complex_type, g->n)));
		uint32_t term = apply(g, NODE_MULTIPLY, f[d], k[d]);
		along = d ? apply(g, NODE_ADD, along, term) : term;
	}
	uint32_t step = cast(g, g->real_type, add(g, (struct node){.op = NODE_SCALAR, .type = STARSPEC_F64}));
	for (unsigned i = 0; i < 6; i++) {
		struct access field = array(g, g->complex_type, g->n);
		uint32_t change = determinant(g, f[i / 2], step, along, k[i / 2]);
		store(g, field, apply(g, NODE_ADD, change, load(g, field)));
	}
	end_loop(g, g->n);
}

/* A spectrum meets, in double precision, the result of transforming it again. */
void both_sides(struct fused_model *g)
{
	struct access once = spectrum_of(g, array(g, g->complex_type, g->n));
	struct access twice = spectrum_of(g, once);
	uint32_t wide = cast(g, STARSPEC_C128, load(g, once));
	uint32_t value = apply(g, NODE_MULTIPLY, wide, cast(g, STARSPEC_C128, load(g, twice)));
	store(g, array(g, g->complex_type, g->n), cast(g, g->complex_type, value));
	end_loop(g, g->n);
}

void real_and_complex(struct fused_model *g)
{
	struct access signal = random_signal(g);
	uint32_t value = apply(g, NODE_MULTIPLY, load(g, array(g, g->complex_type, g->n)), load(g, signal));
	struct access product = store(g, line(g, g->complex_type, g->n), value);
	end_loop(g, g->n);
	transform(g, array(g, g->complex_type, g->n), product, STARSPEC_FORWARD);
	transform(g, array(g, g->complex_type, g->modes), signal, STARSPEC_FORWARD);
}

/* Integers in and out, indices with origins, and a complex scalar. */
void mixed_types(struct fused_model *g)
{
	uint32_t sum = cast(g, STARSPEC_I64, load(g, array(g, STARSPEC_I32, g->n)));
	for (unsigned d = 0; d < 4; d++) {
		g->loop.origin[d] = 2 * d + 1;
		uint32_t index = add(g, (struct node){.op = NODE_INDEX, .type = STARSPEC_I64, .axis = d});
		sum = apply(g, NODE_SUBTRACT, index, sum);
	}
	store(g, array(g, STARSPEC_I64, g->n), sum);
	struct access signal = store(g, line(g, g->real_type, g->n), cast(g, g->real_type, sum));
	end_loop(g, g->n);

	uint32_t scalar = add(g, (struct node){.op = NODE_SCALAR, .type = STARSPEC_C128, .item = 1});
	uint32_t value = apply(g, NODE_MULTIPLY, scalar, cast(g, STARSPEC_C128, load(g, spectrum_of(g, signal))));
	uint32_t mode = add(g, (struct node){.op = NODE_INDEX, .type = STARSPEC_I64, .axis = g->step.axis});
	store(g, array(g, STARSPEC_C128, g->modes), apply(g, NODE_ADD, value, cast(g, STARSPEC_C128, mode)));
	end_loop(g, g->modes);
}

void r2r_in_place(struct fused_model *g)
{
	struct access data = array(g, g->complex_type, g->n);
	r2r(g, data, data, g->recipe.r2r[0]);
}

void r2r_filter(struct fused_model *g)
{
	struct access in = array(g, g->real_type, g->n);
	in.map[g->step.axis] = map_periodic(g->n, 1);
	in = copy(g, line(g, g->real_type, g->n), in, g->n);
	uint32_t modes = load(g, r2r(g, line(g, g->real_type, g->n), in, g->recipe.r2r[0]));
	uint32_t product = apply(g, NODE_MULTIPLY, modes, load(g, table(g, g->real_type, g->step.axis, g->n)));
	struct access filtered = store(g, line(g, g->real_type, g->n), product);
	end_loop(g, g->n);
	r2r(g, array(g, g->real_type, g->n), filtered, g->recipe.r2r[1]);
}

/* Points and modes meet in one loop, and then a transform starts from either side. */
void r2r_sides(struct fused_model *g)
{
	struct access results[2];
	for (unsigned i = 0; i < 2; i++)
		results[i] = r2r(g, line(g, g->complex_type, g->n), array(g, g->complex_type, g->n), g->recipe.r2r[i]);
	const uint32_t first = load(g, results[0]);
	struct access sum = store(g, line(g, g->complex_type, g->n), apply(g, NODE_ADD, first, load(g, results[1])));
	end_loop(g, g->n);
	r2r(g, array(g, g->complex_type, g->n), sum, g->recipe.r2r[1]);
	r2r(g, array(g, g->complex_type, g->n), results[0], g->recipe.r2r[0]);
}

/* What a random model may still read. */
struct pool {
	struct fused_model *g;
	unsigned short state[3];
	unsigned count;
	struct access items[24];
};

static unsigned draw(struct pool *pool, unsigned choices)
{
	return (unsigned)nrand48(pool->state) % choices;
}

static bool is_line(const struct fused_model *g, struct access access)
{
	return g->sequence.slots[access.slot].kind == SLOT_LINE;
}

static size_t extent_of(const struct fused_model *g, struct access access)
{
	return access.layout.shape[g->step.axis];
}

/* An item of the pool with this type and extent, or a new array. With `overwrite`, an array that leaves the pool. */
static struct access pick(struct pool *pool, enum starspec_type type, size_t extent, bool overwrite)
{
	for (unsigned tries = 0; tries < 4 && pool->count; tries++) {
		struct access *item = &pool->items[draw(pool, pool->count)], found = *item;
		if (found.type != type || extent_of(pool->g, found) != extent || (overwrite && is_line(pool->g, found)))
			continue;
		if (overwrite)
			*item = pool->items[--pool->count];
		return found;
	}
	struct access fresh = array(pool->g, type, extent);
	if (!overwrite)
		pool->items[pool->count++] = fresh;
	return fresh;
}

static struct access random_part(struct pool *pool, struct access in)
{
	struct fused_model *g = pool->g;
	size_t extent = extent_of(g, in);
	if (draw(pool, 2)) {
		if (!type_is_complex(in.type) || (extent == g->n && draw(pool, 2)))
			return spectrum_of(g, in);
		return transform(g, line(g, extent == g->n ? in.type : g->real_type, g->n), in, STARSPEC_BACKWARD);
	}
	struct access other = pick(pool, in.type, extent, false);
	if (!is_line(g, other))
		other.map[g->step.axis] = map_periodic(extent, draw(pool, 2));
	uint32_t first = load(g, in), second = load(g, other);
	uint32_t value = apply(g, draw(pool, 2) ? NODE_ADD : NODE_MULTIPLY, first, second);
	struct access result = store(g, line(g, in.type, extent), value);
	end_loop(g, extent);
	return result;
}

/* Loops and transforms that share their operands, and store over arrays that earlier parts read. */
void random_parts(struct fused_model *g)
{
	struct pool pool = {.g = g, .state = {g->recipe.seed, 3, 4}};
	struct access first = pick(&pool, draw(&pool, 2) ? g->real_type : g->complex_type, g->n, false);
	struct access result = spectrum_of(g, first);
	for (unsigned left = 9; left--;) {
		size_t extent = extent_of(g, result);
		pool.items[pool.count++] = result;
		if (!left || !draw(&pool, 3))
			copy(g, pick(&pool, result.type, extent, true), result, extent);
		if (left)
			result = random_part(&pool, pool.items[draw(&pool, pool.count)]);
	}
}

void fused_model_build(struct fused_model *model, const struct recipe *recipe)
{
	*model = (struct fused_model){.recipe = *recipe,
				      .step = {.kind = STEP_FUSED, .axis = recipe->axis},
				      .n = recipe->shape[recipe->axis],
				      .modes = recipe->shape[recipe->axis] / 2 + 1,
				      .rows = recipe->outer ? recipe->shape[recipe->outer] : 1,
				      .complex_type = recipe->type,
				      .real_type = type_real(recipe->type)};
	for (unsigned d = 0; d < DIMS; d++)
		model->step.shape[d] = d < 3 && recipe->shape[d] ? recipe->shape[d] : 1;
	recipe->build(model);
}

void fused_model_free(struct fused_model *model)
{
	step_free(&model->step);
	sequence_free(&model->sequence);
}
