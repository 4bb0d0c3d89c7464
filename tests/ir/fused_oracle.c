#include "tests/ir/fused_oracle.h"

#include "base/memory.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <string.h>

typedef long double complex exact;

/* The state on one line, or one plane. */
struct oracle {
	const struct fused_model *model;
	char *const *before, *const *after;
	size_t index[DIMS];
	size_t points, *row; /* the row is an element of index, and stays 0 on a line */
	exact *lines;	     /* so many points for each slot, then a transform's input and output */
	fftwl_plan plans[2];
	struct tally {
		long double error, norm;
	} * tallies; /* by slot */
};

void oracle_write(char *place, enum starspec_type type, double real, double imaginary)
{
	const void *forms[TYPE_COUNT] = {[STARSPEC_F32] = (float[]){(float)real},
					 [STARSPEC_F64] = &real,
					 [STARSPEC_C64] = (float[]){(float)real, (float)imaginary},
					 [STARSPEC_C128] = (double[]){real, imaginary}};
	int64_t integer = type_is_integer(type) ? (int64_t)(100 * real) : 0;
	memcpy(place, forms[type] ? forms[type] : &integer, type_size(type));
}

void oracle_fill(char *data, const struct slot *slot, unsigned seed)
{
	unsigned short state[3] = {seed, 1, 2};
	for (size_t at = 0; at < slot_bytes(slot); at += type_size(slot->type)) {
		double real = erand48(state) - 0.5;
		oracle_write(data + at, slot->type, real, erand48(state) - 0.5);
	}
}

static exact read_element(const char *place, enum starspec_type type)
{
	union {
		float single[2];
		double wide[2];
		int32_t i32;
		int64_t i64;
	} element = {.wide = {0, 0}};
	memcpy(&element, place, type_size(type));
	if (type_is_integer(type))
		return type == STARSPEC_I32 ? element.i32 : element.i64;
	return type_is_single(type) ? CMPLXL(element.single[0], element.single[1])
				    : CMPLXL(element.wide[0], element.wide[1]);
}

/* The element's place in its slot, or -1 in a gap. */
static ptrdiff_t locate(const struct oracle *o, const struct access *access)
{
	ptrdiff_t position = access->layout.offset;
	for (unsigned d = 0; d < DIMS; d++) {
		const struct axis_map *map = &access->map[d];
		size_t i = o->index[d];
		if (i >= map->low && i < map->high)
			return -1;
		position +=
			((ptrdiff_t)i + (i < map->low ? map->low_shift : map->high_shift)) * access->layout.stride[d];
	}
	return position;
}

static exact *line_element(const struct oracle *o, const struct access *access)
{
	if (o->model->sequence.slots[access->slot].kind != SLOT_LINE)
		return NULL;
	return &o->lines[access->slot * o->points + *o->row * o->model->n + o->index[o->model->step.axis]];
}

static exact load(const struct oracle *o, const struct access *access)
{
	if (line_element(o, access))
		return *line_element(o, access);
	ptrdiff_t position = locate(o, access);
	return position < 0 ? 0 : read_element(o->before[access->slot] + position, access->type);
}

/* Compares the element, then puts back its old bytes, so that any difference left at the end is a stray write. */
static void store(struct oracle *o, const struct access *access, exact value)
{
	ptrdiff_t position = locate(o, access);
	if (line_element(o, access)) {
		*line_element(o, access) = value;
	} else if (position >= 0) {
		exact error = read_element(o->after[access->slot] + position, access->type) - value;
		o->tallies[access->slot].error += creall(error) * creall(error) + cimagl(error) * cimagl(error);
		o->tallies[access->slot].norm += creall(value) * creall(value) + cimagl(value) * cimagl(value);
		memcpy(o->after[access->slot] + position, o->before[access->slot] + position, type_size(access->type));
	}
}

static exact evaluate(struct oracle *o, const struct step *loop, const struct node *node, exact a, exact b)
{
	switch (node->op) {
	case NODE_LOAD:
		return load(o, &loop->accesses[node->item]);
	case NODE_STORE:
		store(o, &loop->accesses[node->item], a);
		return 0;
	case NODE_SCALAR:
		return CMPLXL(fused_model_scalars[2 * node->item], fused_model_scalars[2 * node->item + 1]);
	case NODE_INDEX:
		return o->index[node->axis] + loop->origin[node->axis];
	case NODE_CAST:
		return a;
	case NODE_ADD:
		return a + b;
	case NODE_SUBTRACT:
		return a - b;
	case NODE_MULTIPLY:
		return a * b;
	default:
		abort();
	}
}

/* Moves on to the next point of a line or plane whose rows have that extent. After the last, it is at the first. */
static bool next_point(struct oracle *o, size_t extent)
{
	size_t *k = &o->index[o->model->step.axis];
	*k = (*k + 1) % extent;
	if (!*k)
		*o->row = (*o->row + 1) % o->model->rows;
	return *k || *o->row;
}

static void run_loop(struct oracle *o, const struct step *loop)
{
	exact values[128] = {0};
	do {
		for (unsigned i = 0; i < loop->node_count && i < COUNT_OF(values); i++) {
			const struct node *node = &loop->nodes[i];
			values[i] = evaluate(o, loop, node, values[node->operand[0]], values[node->operand[1]]);
		}
	} while (next_point(o, loop->shape[o->model->step.axis]));
}

/* By the definition. The angle is reduced in integers, in units of pi / (4 half_period). */
static exact r2r_mode(const exact *in, size_t n, size_t k, enum starspec_r2r_kind kind)
{
	const bool is_sine = kind >= STARSPEC_DST1;
	const unsigned type = (kind - STARSPEC_DCT1) % 4 + 1;
	const size_t half_period = type > 1 ? n : is_sine ? n + 1 : n - 1;
	const size_t twice_k = 2 * k + (type >= 3 ? 1 : 2 * is_sine);
	exact sum = 0;
	for (size_t j = 0; j < n; j++) {
		const size_t twice_j = 2 * j + (type % 2 == 0 ? 1 : 2 * is_sine);
		const long double angle = M_PIl * (twice_j * twice_k % (8 * half_period)) / (4 * half_period);
		sum += (twice_j % (2 * half_period) ? 2 : 1) * in[j] * (is_sine ? sinl(angle) : cosl(angle));
	}
	return sum;
}

static void run_transform(struct oracle *o, const struct step *part)
{
	const struct access *from = &part->accesses[SIDE_IN], *to = &part->accesses[SIDE_OUT];
	const size_t n = o->model->n, rows = o->model->rows, axis = o->model->step.axis, *k = &o->index[axis];
	exact *in = o->lines + o->model->sequence.slot_count * o->points, *out = in + o->points;
	bool to_real = part->transform.kind == TRANSFORM_REAL_INVERSE;
	do {
		exact *own = &in[*o->row * n + *k], *mirror = &in[(rows - *o->row) % rows * n + (n - *k) % n];
		*own = load(o, from);
		if (to_real && own == mirror)
			*own = creall(*own);
		else if (to_real && 2 * *k % n)
			*mirror = conjl(*own);
	} while (next_point(o, from->layout.shape[axis]));
	if (part->transform.kind == TRANSFORM_R2R)
		for (size_t mode = 0; mode < n; mode++)
			out[mode] = r2r_mode(in, n, mode, part->transform.r2r[axis]);
	else
		fftwl_execute(o->plans[part->transform.direction == STARSPEC_BACKWARD]);
	do {
		const exact value = out[*o->row * n + *k];
		store(o, to, (to_real ? creall(value) : value) * part->transform.scale);
	} while (next_point(o, to->layout.shape[axis]));
}

static double line_error(struct oracle *o)
{
	const struct step *step = &o->model->step;
	double worst = 0;
	for (const struct step *part = step->parts; part < step->parts + step->part_count; part++)
		(part->kind == STEP_TRANSFORM ? run_transform : run_loop)(o, part);
	for (unsigned s = 0; s < o->model->sequence.slot_count; s++) {
		struct tally tally = o->tallies[s];
		if (isfinite(tally.norm) && tally.error != 0)
			worst = fmax(worst, isnan(tally.error) ? INFINITY : (double)sqrtl(tally.error / tally.norm));
		o->tallies[s] = (struct tally){0};
	}
	return worst;
}

double oracle_error(const struct fused_model *model, char *const *before, char *const *after)
{
	const unsigned outer = model->recipe.outer ? model->recipe.outer : DIMS - 1;
	size_t n = model->n * model->rows, slots = model->sequence.slot_count, batch[DIMS];
	struct oracle o = {.model = model, .before = before, .after = after, .points = n};
	o.row = &o.index[outer];
	o.lines = allocate((slots + 2) * n, sizeof *o.lines);
	o.tallies = allocate(slots, sizeof *o.tallies);
	if (!o.lines || !o.tallies)
		abort();
	for (int backward = 0; backward < 2; backward++)
		o.plans[backward] = fftwl_plan_dft_2d((int)model->rows, (int)model->n, o.lines + slots * n,
						      o.lines + (slots + 1) * n,
						      backward ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
	memcpy(batch, model->step.shape, sizeof batch);
	batch[model->step.axis] = batch[outer] = 1;
	double worst = 0;
	do
		worst = fmax(worst, line_error(&o));
	while (shape_next(batch, o.index));
	for (unsigned s = 0; s < slots; s++)
		if (before[s] && memcmp(before[s], after[s], slot_bytes(&model->sequence.slots[s])) != 0)
			worst = INFINITY;
	fftwl_destroy_plan(o.plans[0]);
	fftwl_destroy_plan(o.plans[1]);
	free(o.lines);
	free(o.tallies);
	return worst;
}
