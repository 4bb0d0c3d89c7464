#include "oracle.h"

#include "base/memory.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <string.h>

typedef long double complex exact;

/* The state on one line. */
struct oracle {
	const struct group *group;
	char *const *before, *const *after;
	size_t index[DIMS];
	exact *lines; /* n values for each slot, then a transform's input and output */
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
	if (o->group->sequence.slots[access->slot].kind != SLOT_LINE)
		return NULL;
	return &o->lines[access->slot * o->group->n + o->index[o->group->step.axis]];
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

static exact evaluate(struct oracle *o, const struct step *pass, const struct node *node, exact a, exact b)
{
	switch (node->op) {
	case NODE_LOAD:
		return load(o, &pass->accesses[node->item]);
	case NODE_STORE:
		store(o, &pass->accesses[node->item], a);
		return 0;
	case NODE_SCALAR:
		return CMPLXL(group_scalars[2 * node->item], group_scalars[2 * node->item + 1]);
	case NODE_INDEX:
		return o->index[node->axis] + pass->origin[node->axis];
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

static void run_pass(struct oracle *o, const struct step *pass)
{
	exact values[128] = {0};
	size_t *k = &o->index[o->group->step.axis];
	for (*k = 0; *k < pass->shape[o->group->step.axis]; ++*k) {
		for (unsigned i = 0; i < pass->node_count && i < COUNT_OF(values); i++) {
			const struct node *node = &pass->nodes[i];
			values[i] = evaluate(o, pass, node, values[node->operand[0]], values[node->operand[1]]);
		}
	}
}

static void run_transform(struct oracle *o, const struct step *part)
{
	const struct access *from = &part->accesses[FFT_IN], *to = &part->accesses[FFT_OUT];
	size_t n = o->group->n, axis = o->group->step.axis, *k = &o->index[axis];
	exact *in = o->lines + o->group->sequence.slot_count * n, *out = in + n;
	bool to_real = !type_is_complex(to->type);
	for (*k = 0; *k < from->layout.shape[axis]; ++*k) {
		in[*k] = load(o, from);
		if (to_real && 2 * *k % n == 0)
			in[*k] = creall(in[*k]);
		else if (to_real)
			in[n - *k] = conjl(in[*k]);
	}
	fftwl_execute(o->plans[part->transform.direction == STARSPEC_BACKWARD]);
	for (*k = 0; *k < to->layout.shape[axis]; ++*k)
		store(o, to, (to_real ? creall(out[*k]) : out[*k]) * part->transform.scale);
}

static double line_error(struct oracle *o)
{
	const struct step *step = &o->group->step;
	double worst = 0;
	for (const struct step *part = step->parts; part < step->parts + step->part_count; part++)
		(part->kind == STEP_FFT ? run_transform : run_pass)(o, part);
	o->index[step->axis] = 0;
	for (unsigned s = 0; s < o->group->sequence.slot_count; s++) {
		struct tally tally = o->tallies[s];
		if (isfinite(tally.norm) && tally.error != 0)
			worst = fmax(worst, isnan(tally.error) ? INFINITY : (double)sqrtl(tally.error / tally.norm));
		o->tallies[s] = (struct tally){0};
	}
	return worst;
}

double oracle_error(const struct group *group, char *const *before, char *const *after)
{
	size_t n = group->n, slots = group->sequence.slot_count, batch[DIMS];
	struct oracle o = {.group = group, .before = before, .after = after};
	o.lines = allocate((slots + 2) * n, sizeof *o.lines);
	o.tallies = allocate(slots, sizeof *o.tallies);
	if (!o.lines || !o.tallies)
		abort();
	for (int backward = 0; backward < 2; backward++)
		o.plans[backward] = fftwl_plan_dft_1d((int)n, o.lines + slots * n, o.lines + (slots + 1) * n,
						      backward ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
	memcpy(batch, group->step.shape, sizeof batch);
	batch[group->step.axis] = 1;
	double worst = 0;
	do
		worst = fmax(worst, line_error(&o));
	while (shape_next(batch, o.index));
	for (unsigned s = 0; s < slots; s++)
		if (before[s] && memcmp(before[s], after[s], slot_bytes(&group->sequence.slots[s])) != 0)
			worst = INFINITY;
	fftwl_destroy_plan(o.plans[0]);
	fftwl_destroy_plan(o.plans[1]);
	free(o.lines);
	free(o.tallies);
	return worst;
}
