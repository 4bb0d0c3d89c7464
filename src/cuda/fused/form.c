#include "cuda/fused/form.h"

#include "base/length.h"

enum { MAX_LENGTH = 16384 };

static enum line_form best_form(const struct step *part, unsigned axis)
{
	const bool halves = part->shape[axis] % 2 == 0 && part->shape[axis] > 2;
	switch (part->transform.kind) {
	case TRANSFORM_REAL_FORWARD:
	case TRANSFORM_REAL_INVERSE:
		return halves ? FORM_PACKED : FORM_COMPLEX;
	case TRANSFORM_R2R:
		if (r2r_traits[part->transform.r2r[axis]].type == 1)
			return FORM_R2R_EXTENDED;
		return halves ? FORM_R2R_HALF : FORM_R2R_WHOLE;
	case TRANSFORM_COMPLEX:
		break;
	}
	return FORM_COMPLEX;
}

static const char *add_part(struct line_core *core, const struct step *part, unsigned axis)
{
	const bool is_plane = part->transform.axes != 1U << axis;
	if (is_plane && part->transform.kind == TRANSFORM_R2R)
		return "a kernel has cosine and sine transforms along one axis only";
	const enum line_form form = is_plane ? FORM_COMPLEX : best_form(part, axis);
	const struct r2r_traits *kind = &r2r_traits[part->transform.r2r[axis]];
	const enum starspec_type type = part->accesses[SIDE_IN].type;
	const bool is_r2r = form_traits[form].is_r2r;
	if (!core->runs) {
		core->form = form;
		core->favours_sines = kind->is_sine;
		core->element_bytes = (unsigned)type_size(is_r2r ? type : type_complex(type));
	}
	if (is_r2r != form_traits[core->form].is_r2r)
		return "Fourier transforms share no kernel with cosine or sine transforms";
	if (is_r2r && (form != core->form || (form == FORM_R2R_EXTENDED && kind->is_sine != core->favours_sines)))
		return "a transform of type 1 shares a kernel only with its own kind";
	if (form != core->form)
		core->form = FORM_COMPLEX;
	core->r2r_types |= (unsigned)is_r2r << kind->type;
	core->has_complex_r2r |= is_r2r && type_is_complex(type);
	core->runs += is_r2r && type_is_complex(type) ? 2 : 1;
	return NULL;
}

static const char *refuse_length(const struct line_core *core)
{
	if (core->form != FORM_R2R_EXTENDED)
		return "the length has a prime factor above 31";
	return core->favours_sines ? "the length plus 1 has a prime factor above 31"
				   : "the length less 1 has a prime factor above 31";
}

const char *line_core_choose(struct line_core *core, const struct step *step)
{
	size_t length = step->shape[step->axis];
	*core = (struct line_core){0};
	for (const struct step *part = step->parts; part < step->parts + step->part_count; part++) {
		const char *refusal = part->kind == STEP_TRANSFORM ? add_part(core, part, step->axis) : NULL;
		if (refusal)
			return refusal;
	}
	if (!core->runs)
		return "the fused step has no transform";
	const unsigned outer = step_outer_axis(step);
	if (outer < DIMS && (length < 2 || step->shape[outer] < 2))
		return "the plane is too narrow for a kernel";
	length *= outer < DIMS ? step->shape[outer] : 1;
	if (core->form == FORM_R2R_EXTENDED)
		length = r2r_logical_length(core->favours_sines ? STARSPEC_DST1 : STARSPEC_DCT1, length);
	const size_t core_length = length >> form_traits[core->form].packs;
	if (core_length < 2)
		return "the line is too short for a kernel";
	if (!length_is_smooth(core_length, LINES_MAX_RADIX))
		return refuse_length(core);
	if (length > MAX_LENGTH)
		return "a line does not fit on chip";
	core->length = (unsigned)core_length;
	return NULL;
}
