/*
 * Only joining shows whether splitting a transform pays. So all are split and joined, and if some gained nothing, the
 * work is done again with those left whole.
 */
#include "passes/fusion/fuse_transforms.h"

#include "base/error.h"
#include "base/memory.h"
#include "ir/build.h"
#include "passes/fusion/route.h"
#include "passes/fusion/split.h"

#include <string.h>

enum { MAX_ATTEMPTS = 4 };
/* Below this, the one pass that a lone transform can save is not worth compiling a kernel. */
enum { LONE_TRANSFORM_BYTES = 1 << 20 };
/* Above this a launch costs nothing beside its work, and unrelated transforms do better in simple kernels. */
enum { SHARED_LAUNCH_BYTES = 16 << 20 };

struct fusing {
	const struct sequence *original;
	const struct pass_context *context;
	const struct backend *backend;
	bool *whole; /* by original step: a transform that is not to be split or joined */
	bool *gains; /* by original step */
	struct sequence pieces;
	unsigned *piece_of; /* by step of pieces: its original step */
	struct clustering clustering;
	struct route route;
};

static unsigned original_of(const struct fusing *fusing, const struct cluster *cluster, unsigned member)
{
	return fusing->piece_of[cluster->members[member]];
}

static bool can_join(const struct fusing *fusing, const struct cluster *cluster)
{
	enum step_kind kind = cluster_step(&fusing->clustering, cluster, 0)->kind;
	return step_traits[kind].fuses && !fusing->whole[original_of(fusing, cluster, 0)];
}

static bool is_producer(void *context, const struct cluster *earlier, const struct cluster *later)
{
	const struct fusing *fusing = context;
	if (!earlier->transform && !later->transform)
		return false;
	if (!later->transform && cluster_step(&fusing->clustering, later, 0)->joins_reader)
		return false;
	if (earlier->transform && later->transform &&
	    earlier->transform->transform.axes != later->transform->transform.axes)
		return false;
	return can_join(fusing, earlier) && can_join(fusing, later) &&
	       cluster_feeds(&fusing->clustering, earlier, later);
}

static bool have_like_transforms(const struct fusing *fusing, const struct cluster *a, const struct cluster *b)
{
	return a->transform && b->transform && can_join(fusing, a) && can_join(fusing, b) &&
	       a->transform->transform.axes == b->transform->transform.axes &&
	       type_real(a->transform->accesses->type) == type_real(b->transform->accesses->type) &&
	       shape_equal(a->transform->shape, b->transform->shape);
}

static bool share_input(void *context, const struct cluster *earlier, const struct cluster *later)
{
	const struct fusing *fusing = context;
	return have_like_transforms(fusing, earlier, later) &&
	       clusters_share_input(&fusing->clustering, earlier, later);
}

static bool can_share_launch(void *context, const struct cluster *earlier, const struct cluster *later)
{
	return have_like_transforms(context, earlier, later) &&
	       access_bytes(&later->transform->accesses[SIDE_OUT]) <= SHARED_LAUNCH_BYTES;
}

static int judge(void *context, const struct cluster *cluster, const char **refusal)
{
	struct fusing *fusing = context;
	*refusal = route_find(&fusing->route, &fusing->clustering, cluster);
	if (*refusal)
		return 0;
	unsigned slot_count = fusing->pieces.slot_count;
	struct step trial;
	int status = route_build(&fusing->route, &trial);
	if (!status)
		*refusal = backend_refusal(fusing->backend, &trial, fusing->pieces.slots);
	step_free(&trial);
	fusing->pieces.slot_count = slot_count;
	return status;
}

static int add_pieces(struct fusing *fusing, unsigned index)
{
	const struct step *step = &fusing->original->steps[index];
	unsigned first = fusing->pieces.step_count;
	if (step->kind == STEP_TRANSFORM && !fusing->whole[index]) {
		TRY(split_transform(&fusing->pieces, fusing->original, fusing->context, index));
	} else {
		struct step copy;
		TRY(step_copy(&copy, step));
		TRY(sequence_add_step(&fusing->pieces, &copy));
	}
	for (unsigned i = first; i < fusing->pieces.step_count; i++) {
		TRY(grow(&fusing->piece_of, i, sizeof *fusing->piece_of));
		fusing->piece_of[i] = index;
	}
	return 0;
}

static int start_over(struct fusing *fusing)
{
	clustering_free(&fusing->clustering);
	sequence_free(&fusing->pieces);
	TRY(sequence_copy_slots(&fusing->pieces, fusing->original));
	for (unsigned i = 0; i < fusing->original->step_count; i++)
		TRY(add_pieces(fusing, i));
	return clustering_start(&fusing->clustering, &fusing->pieces);
}

/* Leaves whole the transforms of which the back end cannot run every piece as a fused step. */
static int rule_out_refused(struct fusing *fusing, bool *changed)
{
	for (unsigned i = 0; i < fusing->clustering.count; i++) {
		const struct cluster *piece = &fusing->clustering.clusters[i];
		unsigned original = original_of(fusing, piece, 0);
		const char *refusal = NULL;
		if (piece->transform && !fusing->whole[original])
			TRY(judge(fusing, piece, &refusal));
		if (refusal) {
			note_step(fusing->context->notes, &fusing->original->steps[original], "is not fused", refusal);
			*changed = fusing->whole[original] = true;
		}
	}
	return 0;
}

/* Whether the FFT library would need help from a loop: to scale, to keep the input, or to rearrange it. */
static bool needs_extra_pass(const struct fusing *fusing, const struct step *step, const struct slot *slots)
{
	const struct access *in = &step->accesses[SIDE_IN];
	bool keeps_input = !(in->mode & ACCESS_WRITE) && !access_overlap(in, &step->accesses[SIDE_OUT]);
	return step->transform.scale != 1 || (step_is_real_inverse(step) && keeps_input) ||
	       backend_refusal(fusing->backend, step, slots);
}

static bool has_strided_axis(const struct step *step)
{
	const struct access *in = &step->accesses[SIDE_IN];
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(step->transform.axes, d) && step->shape[d] > 1 &&
		    labs(in->layout.stride[d]) != (ptrdiff_t)type_size(in->type))
			return true;
	return false;
}

static bool gains_alone(const struct fusing *fusing, const struct step *step)
{
	size_t bytes = access_bytes(&step->accesses[SIDE_OUT]);
	/* Beyond the cache, FFTW is several times slower across strides than a fused step, which gathers its lines. */
	if (fusing->backend->cache_bytes && bytes > fusing->backend->cache_bytes() && has_strided_axis(step))
		return true;
	return bytes >= LONE_TRANSFORM_BYTES && ((fusing->context->tactics & TACTIC_OWN_KERNELS) ||
						 needs_extra_pass(fusing, step, fusing->original->slots));
}

/* Leaves whole the transforms that gain nothing. Returns whether it found any. */
static bool rule_out_idle(struct fusing *fusing)
{
	const struct sequence *original = fusing->original;
	bool changed = false;
	clustering_explain(&fusing->clustering, fusing->context->notes);
	memset(fusing->gains, 0, original->step_count * sizeof *fusing->gains);
	for (unsigned i = 0; i < fusing->clustering.count; i++) {
		const struct cluster *cluster = &fusing->clustering.clusters[i];
		const bool is_plane = cluster->transform && can_join(fusing, cluster) &&
				      __builtin_popcount(cluster->transform->transform.axes) > 1;
		for (unsigned m = 0; m < cluster->count; m++)
			fusing->gains[original_of(fusing, cluster, m)] |= cluster->count > 1 || is_plane;
	}
	for (unsigned i = 0; i < original->step_count; i++)
		if (original->steps[i].kind == STEP_TRANSFORM && !fusing->whole[i] && !fusing->gains[i] &&
		    !gains_alone(fusing, &original->steps[i]))
			changed = fusing->whole[i] = true;
	return changed;
}

static int join_neighbours(struct fusing *fusing)
{
	bool changed = false;
	TRY(start_over(fusing));
	TRY(rule_out_refused(fusing, &changed));
	for (unsigned attempt = 1;; attempt++) {
		if (changed)
			TRY(start_over(fusing));
		TRY(clustering_join(&fusing->clustering, &(struct join_policy){is_producer, judge, fusing}));
		if (attempt == MAX_ATTEMPTS || !(changed = rule_out_idle(fusing)))
			return 0;
	}
}

/* The FFT library is at its best on a contiguous axis, and needs no compiling. */
static bool suits_library(const struct fusing *fusing, const struct step *piece)
{
	return !(fusing->context->tactics & TACTIC_OWN_KERNELS) && !has_strided_axis(piece) &&
	       !needs_extra_pass(fusing, piece, fusing->pieces.slots);
}

static int build(void *context, const struct cluster *cluster, struct step *step)
{
	struct fusing *fusing = context;
	const struct step *first = cluster_step(&fusing->clustering, cluster, 0);
	if (cluster->count == 1 && (!cluster->transform || !can_join(fusing, cluster) || suits_library(fusing, first)))
		return step_copy(step, first);
	(void)route_find(&fusing->route, &fusing->clustering, cluster);
	return route_build(&fusing->route, step);
}

static int join_all(struct fusing *fusing)
{
	fusing->whole = allocate(fusing->original->step_count, sizeof(bool));
	fusing->gains = allocate(fusing->original->step_count, sizeof(bool));
	if (!fusing->whole || !fusing->gains)
		return -ENOMEM;
	TRY(join_neighbours(fusing));
	TRY(clustering_join(&fusing->clustering, &(struct join_policy){share_input, judge, fusing}));
	TRY(clustering_join(&fusing->clustering, &(struct join_policy){can_share_launch, judge, fusing}));
	return clustering_finish(&fusing->clustering, build, fusing);
}

int fuse_transforms(struct sequence *sequence, const struct pass_context *context)
{
	struct fusing *fusing = allocate(1, sizeof *fusing);
	if (!fusing)
		return -ENOMEM;
	fusing->original = sequence;
	fusing->backend = context->backend;
	fusing->context = context;
	int status = join_all(fusing);
	clustering_free(&fusing->clustering);
	sequence_free(status ? &fusing->pieces : sequence);
	if (!status)
		*sequence = fusing->pieces;
	free(fusing->piece_of);
	free(fusing->gains);
	free(fusing->whole);
	free(fusing);
	return status;
}
