#include "passes/trial.h"

#include "base/error.h"
#include "ir/build.h"
#include "ir/cost.h"

#include <math.h>

struct bound_transform transform_along(const struct step *step, unsigned axes)
{
	struct bound_transform piece = step_bound_transform(step);
	piece.transform = transform_fourier(step->transform.direction, axes, step->transform.halved & axes);
	if (!piece.transform.halved)
		piece.side[SIDE_IN] = piece.side[SIDE_OUT] = step->accesses[transform_spectrum_side(&step->transform)];
	piece.side[SIDE_IN].mode = ACCESS_READ;
	return piece;
}

static int build_trial(struct sequence *trial, const struct bound_transform *transform)
{
	TRY(add_bound_transform(trial, transform));
	return join_as_fused(trial, 0, lowest_axis(transform->transform.axes));
}

int try_fusing(const struct backend *backend, const struct bound_transform *transform, const struct slot *slots,
	       bool *fuses)
{
	struct sequence trial = {0};
	const int status = build_trial(&trial, transform);
	*fuses = !status && !backend_refusal(backend, trial.steps, slots);
	sequence_free(&trial);
	return status;
}

int time_fusing(const struct backend *backend, const struct bound_transform *transform, const struct slot *slots,
		double *seconds)
{
	struct sequence trial = {0};
	const int status = build_trial(&trial, transform);
	const bool fuses = !status && !backend_refusal(backend, trial.steps, slots);
	*seconds = fuses ? backend_seconds(backend, trial.steps, slots) : INFINITY;
	sequence_free(&trial);
	return status;
}
