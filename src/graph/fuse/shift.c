#include "graph/fuse/shift.h"

#include "graph/fuse/uses.h"

#include <string.h>

static bool only_rotates(const struct step *pass, const struct access *load)
{
	for (unsigned d = 0; d < DIMS; d++) {
		struct axis_map rotation = map_periodic(pass->shape[d], load->map[d].low_shift);
		if (load->layout.shape[d] != pass->shape[d] || memcmp(&rotation, &load->map[d], sizeof rotation) != 0)
			return false;
	}
	return access_mapped_axes(load);
}

static bool follows_transform(const struct sequence *sequence, unsigned index, const struct access *view)
{
	struct use writer;
	return find_writer(sequence, index, view, &writer) && sequence->steps[writer.step].kind == STEP_FFT;
}

static void move_shift(struct sequence *sequence, unsigned index)
{
	struct step *pass = &sequence->steps[index];
	if (pass->kind != STEP_PASS || pass->access_count != 2 || !step_has_op(pass, NODE_STORE) ||
	    step_has_op(pass, NODE_INDEX) || step_has_op(pass, NODE_GATHER))
		return;
	struct access *load = &pass->accesses[0];
	struct access *store = &pass->accesses[1];
	if (load->mode != ACCESS_READ || access_mapped_axes(store) || !only_rotates(pass, load) ||
	    !follows_transform(sequence, index, load))
		return;
	for (unsigned d = 0; d < DIMS; d++) {
		store->map[d] = map_periodic(pass->shape[d], -load->map[d].low_shift);
		load->map[d] = (struct axis_map){0};
	}
}

void move_shifts_to_stores(struct sequence *sequence)
{
	for (unsigned i = 0; i < sequence->step_count; i++)
		move_shift(sequence, i);
}
