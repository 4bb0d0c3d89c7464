#include "graph/fuse.h"

#include "base/error.h"
#include "graph/fuse/groups.h"
#include "graph/fuse/inline.h"
#include "graph/fuse/passes.h"
#include "graph/fuse/scale.h"
#include "graph/fuse/shift.h"
#include "graph/fuse/split.h"
#include "graph/fuse/uses.h"

static int simplify(struct sequence *sequence)
{
	TRY(inline_producers(sequence));
	return drop_dead_steps(sequence);
}

int fuse_passes(struct sequence *sequence)
{
	TRY(simplify(sequence));
	return merge_passes(sequence);
}

/* Passes merge last: one at a time, each is free to join the transform that it belongs with. */
int fuse(struct sequence *sequence, const struct backend *backend, struct text *notes)
{
	TRY(simplify(sequence));
	TRY(release_dead_inputs(sequence));
	move_shifts_to_stores(sequence);
	TRY(form_groups(sequence, backend, notes));
	TRY(fold_scales(sequence));
	return merge_passes(sequence);
}
