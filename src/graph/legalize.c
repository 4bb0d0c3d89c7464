#include "graph/legalize.h"

#include "base/error.h"
#include "program/build.h"

#include <string.h>

/* Below this, two copies cost less than compiling a transform of our own. */
enum { LINES_MIN_BYTES = 1 << 20, GATHERED_MAX_AXES = 3 };

struct legalizer {
	struct sequence *sequence;
	const struct backend *backend;
	bool fusion;
};

/* A transform that is yet to be placed. */
struct fft {
	struct access side[2];
	struct transform transform;
};

static bool is_real_inverse(const struct fft *fft)
{
	return !type_is_complex(fft->side[FFT_OUT].type);
}

/* A step that borrows the transform's sides. */
static struct step step_of(struct fft *fft)
{
	struct step step = {.kind = STEP_FFT, .access_count = 2, .accesses = fft->side, .transform = fft->transform};
	fft->side[FFT_IN].mode |= ACCESS_READ;
	fft->side[FFT_OUT].mode = ACCESS_WRITE;
	memcpy(step.shape, fft->side[is_real_inverse(fft) ? FFT_OUT : FFT_IN].layout.shape, sizeof step.shape);
	return step;
}

static bool accepts_unscaled(const struct legalizer *legalizer, struct fft fft)
{
	fft.transform.scale = 1;
	struct step step = step_of(&fft);
	return !backend_refusal(legalizer->backend, &step, legalizer->sequence->slots);
}

static int copy(const struct legalizer *legalizer, const struct access *to, const struct access *from, double scale)
{
	return add_copy(legalizer->sequence, to, from, to->layout.shape, scale);
}

static int emit(const struct legalizer *legalizer, struct fft fft)
{
	const struct access *out = &fft.side[FFT_OUT];
	struct step step = step_of(&fft);
	double scale = 1;
	if (backend_refusal(legalizer->backend, &step, legalizer->sequence->slots)) {
		scale = fft.transform.scale;
		fft.transform.scale = 1;
	}
	TRY(add_transform(legalizer->sequence, out, &fft.side[FFT_IN], &fft.transform));
	return scale == 1 ? 0 : copy(legalizer, out, out, scale);
}

/* A temporary for one side, with the halved axis fastest, then the other transformed ones, then the batches. */
static int add_gathered(const struct legalizer *legalizer, const struct fft *fft, unsigned side,
			struct access *gathered)
{
	const struct access *like = &fft->side[side];
	const struct transform *transform = &fft->transform;
	const unsigned ranks[] = {transform->halved, transform->axes & ~transform->halved, ~transform->axes};
	TRY(sequence_add_temporary(legalizer->sequence, SLOT_TEMPORARY, like->type, like->layout.shape, gathered));
	size_t stride = type_size(like->type);
	for (unsigned rank = 0; rank < 3; rank++)
		for (unsigned d = 0; d < DIMS; d++)
			if (has_axis(ranks[rank], d)) {
				gathered->layout.stride[d] = (ptrdiff_t)stride;
				stride *= like->layout.shape[d];
			}
	layout_normalize(&gathered->layout);
	if (side == FFT_IN && is_real_inverse(fft))
		gathered->mode = ACCESS_READ_WRITE;
	return 0;
}

/* The scale rides on one of the copies. */
static int emit_gathered(const struct legalizer *legalizer, const struct fft *fft, struct fft inner, bool gathers,
			 bool scatters)
{
	inner.transform.scale = 1;
	if (gathers)
		TRY(copy(legalizer, &inner.side[FFT_IN], &fft->side[FFT_IN], scatters ? 1 : fft->transform.scale));
	TRY(emit(legalizer, inner));
	return scatters ? copy(legalizer, &fft->side[FFT_OUT], &inner.side[FFT_OUT], fft->transform.scale) : 0;
}

static int place_gathered(const struct legalizer *legalizer, const struct fft *fft)
{
	struct access gathered[2];
	TRY(add_gathered(legalizer, fft, FFT_IN, &gathered[FFT_IN]));
	TRY(add_gathered(legalizer, fft, FFT_OUT, &gathered[FFT_OUT]));
	if (!fft->transform.halved)
		gathered[FFT_OUT] = gathered[FFT_IN];
	for (unsigned sides = 1; sides <= 3; sides++) {
		struct fft inner = *fft;
		for (unsigned side = 0; side < 2; side++)
			if (has_axis(sides, side))
				inner.side[side] = gathered[side];
		if (accepts_unscaled(legalizer, inner))
			return emit_gathered(legalizer, fft, inner, has_axis(sides, FFT_IN), has_axis(sides, FFT_OUT));
	}
	return fail(ENOTSUP, "the %s back end cannot transform axes 0x%x of %s", legalizer->backend->name,
		    fft->transform.axes, shape_name(fft->side[FFT_IN].layout.shape).text);
}

static int place_one_axis(const struct legalizer *legalizer, struct fft fft)
{
	struct step part = step_of(&fft);
	struct step lines = {
		.kind = STEP_LINES, .axis = lowest_axis(fft.transform.axes), .part_count = 1, .parts = &part};
	memcpy(lines.shape, part.shape, sizeof lines.shape);
	if (!legalizer->fusion || access_bytes(&fft.side[FFT_IN]) < LINES_MIN_BYTES ||
	    backend_refusal(legalizer->backend, &lines, legalizer->sequence->slots))
		return place_gathered(legalizer, &fft);
	struct step owned;
	TRY(step_copy(&owned, &lines));
	return sequence_add_step(legalizer->sequence, &owned);
}

static int place(const struct legalizer *legalizer, struct fft fft);

/* The complex axes go first, which is also what FFTW does with an input that is not Hermitian. */
static int place_real_inverse(const struct legalizer *legalizer, struct fft fft)
{
	struct fft others = {.side = {fft.side[FFT_IN], fft.side[FFT_IN]}, .transform = fft.transform};
	others.transform.axes &= ~fft.transform.halved;
	others.transform.halved = 0;
	others.transform.scale = 1;
	if (!(fft.side[FFT_IN].mode & ACCESS_WRITE))
		TRY(sequence_add_temporary(legalizer->sequence, SLOT_TEMPORARY, fft.side[FFT_IN].type,
					   fft.side[FFT_IN].layout.shape, &others.side[FFT_OUT]));
	TRY(place(legalizer, others));
	fft.side[FFT_IN] = others.side[FFT_OUT];
	fft.side[FFT_IN].mode = ACCESS_READ_WRITE;
	fft.transform.axes = fft.transform.halved;
	return place(legalizer, fft);
}

/* The most axes that can go straight from input to output; 0 if none can. */
static unsigned widest_accepted(const struct legalizer *legalizer, struct fft fft)
{
	unsigned all = fft.transform.axes;
	unsigned best = 0;
	for (unsigned axes = all; axes; axes = (axes - 1) & all) {
		fft.transform.axes = axes;
		if ((axes & fft.transform.halved) == fft.transform.halved &&
		    __builtin_popcount(axes) >= __builtin_popcount(best) && accepts_unscaled(legalizer, fft))
			best = axes;
	}
	return best;
}

static int place_several_axes(const struct legalizer *legalizer, struct fft fft)
{
	unsigned all = fft.transform.axes;
	unsigned first = widest_accepted(legalizer, fft);
	if (!first && __builtin_popcount(all) <= GATHERED_MAX_AXES)
		return place_gathered(legalizer, &fft);
	if (!first)
		first = fft.transform.halved ? fft.transform.halved : 1U << lowest_axis(all);
	struct fft rest = {.side = {fft.side[FFT_OUT], fft.side[FFT_OUT]}, .transform = fft.transform};
	rest.side[FFT_IN].mode = ACCESS_READ;
	rest.transform.axes &= ~first;
	rest.transform.halved = 0;
	fft.transform.axes = first;
	fft.transform.scale = 1;
	TRY(place(legalizer, fft));
	return place(legalizer, rest);
}

static int place(const struct legalizer *legalizer, struct fft fft)
{
	if (accepts_unscaled(legalizer, fft))
		return emit(legalizer, fft);
	if (__builtin_popcount(fft.transform.axes) == 1)
		return place_one_axis(legalizer, fft);
	return is_real_inverse(&fft) ? place_real_inverse(legalizer, fft) : place_several_axes(legalizer, fft);
}

static int legalize_step(const struct legalizer *legalizer, struct step *step, struct text *notes)
{
	struct sequence *sequence = legalizer->sequence;
	const char *refusal = backend_refusal(legalizer->backend, step, sequence->slots);
	if (!refusal)
		return sequence_add_step(sequence, step);
	if (step->kind != STEP_FFT)
		return fail(ENOTSUP, "the %s back end refuses a step: %s", legalizer->backend->name, refusal);
	unsigned first = sequence->step_count;
	TRY(place(legalizer, (struct fft){.side = {step->accesses[FFT_IN], step->accesses[FFT_OUT]},
					  .transform = step->transform}));
	for (unsigned i = first; i < sequence->step_count; i++)
		step_set_name(&sequence->steps[i], step->name);
	if (sequence->step_count > first + 1)
		text_printf(notes, "a transform of %s takes %u steps: %s\n", shape_name(step->shape).text,
			    sequence->step_count - first, refusal);
	return 0;
}

int legalize(struct sequence *sequence, const struct backend *backend, bool fusion, struct text *notes)
{
	const struct legalizer legalizer = {.sequence = sequence, .backend = backend, .fusion = fusion};
	struct sequence old = sequence_take_steps(sequence);
	int status = 0;
	for (unsigned i = 0; i < old.step_count && !status; i++)
		status = legalize_step(&legalizer, &old.steps[i], notes);
	sequence_free(&old);
	return status;
}
