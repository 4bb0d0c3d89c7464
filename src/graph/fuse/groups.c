/*
 * Only joining shows whether splitting a transform pays. So all are split and joined, and if some gained nothing, the
 * work is done again with those left whole.
 */
#include "graph/fuse/groups.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "graph/fuse/route.h"
#include "graph/fuse/split.h"
#include "program/build.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ATTEMPTS = 4, MAX_NOTES_BYTES = 16 << 10 };
/* Below this, the one pass that a lone transform can save is not worth compiling a kernel. */
enum { LONE_TRANSFORM_BYTES = 1 << 20 };
/* Above this a launch costs nothing beside its work, and unrelated transforms do better in simple kernels. */
enum { SHARED_LAUNCH_BYTES = 16 << 20 };

struct grouping {
	const struct sequence *original;
	const struct backend *backend;
	struct text *notes;
	bool *whole; /* by original step: a transform that is not to be split or joined */
	bool *gains; /* by original step */
	struct sequence pieces;
	unsigned *piece_of; /* by step of pieces: its original step */
	struct clustering clustering;
	struct route route;
};

static void note(struct grouping *grouping, const struct step *step, const char *outcome, const char *reason)
{
	struct text *notes = grouping->notes;
	char line[ERROR_MESSAGE_SIZE];
	if (!notes || notes->length > MAX_NOTES_BYTES)
		return;
	(void)snprintf(line, sizeof line, "%s%s%s over %s %s: %s\n", step->kind == STEP_FFT ? "transform" : "pass",
		       step->name[0] ? " " : "", step->name, shape_name(step->shape).text, outcome, reason);
	if (!notes->data || !strstr(notes->data, line))
		text_printf(notes, "%s", line);
}

static unsigned original_of(const struct grouping *grouping, const struct cluster *cluster, unsigned member)
{
	return grouping->piece_of[cluster->members[member]];
}

static bool can_join(const struct grouping *grouping, const struct cluster *cluster)
{
	enum step_kind kind = cluster_step(&grouping->clustering, cluster, 0)->kind;
	return kind == STEP_PASS || (kind == STEP_FFT && !grouping->whole[original_of(grouping, cluster, 0)]);
}

static bool is_producer(void *context, const struct cluster *earlier, const struct cluster *later)
{
	const struct grouping *grouping = context;
	if (!earlier->transform && !later->transform)
		return false;
	if (earlier->transform && later->transform &&
	    earlier->transform->transform.axes != later->transform->transform.axes)
		return false;
	return can_join(grouping, earlier) && can_join(grouping, later) &&
	       cluster_feeds(&grouping->clustering, earlier, later);
}

static bool are_like_groups(const struct grouping *grouping, const struct cluster *a, const struct cluster *b)
{
	return a->transform && b->transform && can_join(grouping, a) && can_join(grouping, b) &&
	       a->transform->transform.axes == b->transform->transform.axes &&
	       type_real(a->transform->accesses->type) == type_real(b->transform->accesses->type) &&
	       shape_equal(a->transform->shape, b->transform->shape);
}

static bool share_input(void *context, const struct cluster *earlier, const struct cluster *later)
{
	const struct grouping *grouping = context;
	return are_like_groups(grouping, earlier, later) && clusters_share_input(&grouping->clustering, earlier, later);
}

static bool can_share_launch(void *context, const struct cluster *earlier, const struct cluster *later)
{
	return are_like_groups(context, earlier, later) &&
	       access_bytes(&later->transform->accesses[FFT_OUT]) <= SHARED_LAUNCH_BYTES;
}

static int judge(void *context, const struct cluster *cluster, const char **refusal)
{
	struct grouping *grouping = context;
	*refusal = route_find(&grouping->route, &grouping->clustering, cluster);
	if (*refusal)
		return 0;
	unsigned slot_count = grouping->pieces.slot_count;
	struct step trial;
	int status = route_build(&grouping->route, &trial);
	if (!status)
		*refusal = backend_refusal(grouping->backend, &trial, grouping->pieces.slots);
	step_free(&trial);
	grouping->pieces.slot_count = slot_count;
	return status;
}

static int add_pieces(struct grouping *grouping, unsigned index)
{
	const struct step *step = &grouping->original->steps[index];
	unsigned first = grouping->pieces.step_count;
	if (step->kind == STEP_FFT && !grouping->whole[index]) {
		TRY(split_transform(&grouping->pieces, grouping->original, index));
	} else {
		struct step copy;
		TRY(step_copy(&copy, step));
		TRY(sequence_add_step(&grouping->pieces, &copy));
	}
	for (unsigned i = first; i < grouping->pieces.step_count; i++) {
		TRY(grow(&grouping->piece_of, i, sizeof *grouping->piece_of));
		grouping->piece_of[i] = index;
	}
	return 0;
}

static int start_over(struct grouping *grouping)
{
	struct sequence slots_only = *grouping->original;
	slots_only.step_count = 0;
	clustering_free(&grouping->clustering);
	sequence_free(&grouping->pieces);
	TRY(sequence_copy(&grouping->pieces, &slots_only));
	for (unsigned i = 0; i < grouping->original->step_count; i++)
		TRY(add_pieces(grouping, i));
	return clustering_start(&grouping->clustering, &grouping->pieces);
}

/* Leaves whole the transforms of which the back end cannot run every piece as a group. */
static int rule_out_refused(struct grouping *grouping, bool *changed)
{
	for (unsigned i = 0; i < grouping->clustering.count; i++) {
		const struct cluster *piece = &grouping->clustering.clusters[i];
		unsigned original = original_of(grouping, piece, 0);
		const char *refusal = NULL;
		if (piece->transform && !grouping->whole[original])
			TRY(judge(grouping, piece, &refusal));
		if (refusal) {
			note(grouping, &grouping->original->steps[original], "is not fused", refusal);
			*changed = grouping->whole[original] = true;
		}
	}
	return 0;
}

/* Whether the FFT library would need help from a pass: to scale, to keep the input, or to rearrange it. */
static bool needs_extra_pass(const struct grouping *grouping, const struct step *step, const struct slot *slots)
{
	const struct access *in = &step->accesses[FFT_IN];
	bool keeps_input = !(in->mode & ACCESS_WRITE) && !access_overlap(in, &step->accesses[FFT_OUT]);
	return step->transform.scale != 1 || (is_real_inverse(step) && keeps_input) ||
	       backend_refusal(grouping->backend, step, slots);
}

static bool has_strided_axis(const struct step *step)
{
	const struct access *in = &step->accesses[FFT_IN];
	for (unsigned d = 0; d < DIMS; d++)
		if (has_axis(step->transform.axes, d) && step->shape[d] > 1 &&
		    labs(in->layout.stride[d]) != (ptrdiff_t)type_size(in->type))
			return true;
	return false;
}

static bool gains_alone(const struct grouping *grouping, const struct step *step)
{
	size_t bytes = access_bytes(&step->accesses[FFT_OUT]);
	/* Beyond the cache, FFTW is several times slower on a strided axis than a group, which gathers its lines. */
	if (grouping->backend->id == BACKEND_CPU && bytes > machine.l2_bytes && has_strided_axis(step))
		return true;
	return bytes >= LONE_TRANSFORM_BYTES && needs_extra_pass(grouping, step, grouping->original->slots);
}

/* Leaves whole the transforms that gain nothing. Returns whether it found any. */
static bool rule_out_idle(struct grouping *grouping)
{
	const struct sequence *original = grouping->original;
	bool changed = false;
	memset(grouping->gains, 0, original->step_count * sizeof *grouping->gains);
	for (unsigned i = 0; i < grouping->clustering.count; i++) {
		const struct cluster *cluster = &grouping->clustering.clusters[i];
		for (unsigned m = 0; m < cluster->count; m++)
			grouping->gains[original_of(grouping, cluster, m)] |= cluster->count > 1;
		if (cluster->refusal)
			note(grouping, cluster_step(&grouping->clustering, cluster, 0),
			     "is not fused with what it reads", cluster->refusal);
	}
	for (unsigned i = 0; i < original->step_count; i++)
		if (original->steps[i].kind == STEP_FFT && !grouping->whole[i] && !grouping->gains[i] &&
		    !gains_alone(grouping, &original->steps[i]))
			changed = grouping->whole[i] = true;
	return changed;
}

static int join_neighbours(struct grouping *grouping)
{
	bool changed = false;
	TRY(start_over(grouping));
	TRY(rule_out_refused(grouping, &changed));
	for (unsigned attempt = 1;; attempt++) {
		if (changed)
			TRY(start_over(grouping));
		TRY(clustering_join(&grouping->clustering, &(struct join_policy){is_producer, judge, grouping}));
		if (attempt == MAX_ATTEMPTS || !(changed = rule_out_idle(grouping)))
			return 0;
	}
}

/* The FFT library is at its best on a contiguous axis, and needs no compiling. */
static bool suits_library(const struct grouping *grouping, const struct step *piece)
{
	return !has_strided_axis(piece) && !needs_extra_pass(grouping, piece, grouping->pieces.slots);
}

static int build(void *context, const struct cluster *cluster, struct step *step)
{
	struct grouping *grouping = context;
	const struct step *first = cluster_step(&grouping->clustering, cluster, 0);
	if (cluster->count == 1 &&
	    (!cluster->transform || !can_join(grouping, cluster) || suits_library(grouping, first)))
		return step_copy(step, first);
	(void)route_find(&grouping->route, &grouping->clustering, cluster);
	return route_build(&grouping->route, step);
}

static int group(struct grouping *grouping)
{
	grouping->whole = allocate(grouping->original->step_count, sizeof(bool));
	grouping->gains = allocate(grouping->original->step_count, sizeof(bool));
	if (!grouping->whole || !grouping->gains)
		return -ENOMEM;
	TRY(join_neighbours(grouping));
	TRY(clustering_join(&grouping->clustering, &(struct join_policy){share_input, judge, grouping}));
	TRY(clustering_join(&grouping->clustering, &(struct join_policy){can_share_launch, judge, grouping}));
	TRY(clustering_finish(&grouping->clustering, build, grouping));
	return grouping->notes ? text_status(grouping->notes) : 0;
}

int form_groups(struct sequence *sequence, const struct backend *backend, struct text *notes)
{
	struct grouping *grouping = allocate(1, sizeof *grouping);
	if (!grouping)
		return -ENOMEM;
	grouping->original = sequence;
	grouping->backend = backend;
	grouping->notes = notes;
	int status = group(grouping);
	clustering_free(&grouping->clustering);
	sequence_free(status ? &grouping->pieces : sequence);
	if (!status)
		*sequence = grouping->pieces;
	free(grouping->piece_of);
	free(grouping->gains);
	free(grouping->whole);
	free(grouping);
	return status;
}
