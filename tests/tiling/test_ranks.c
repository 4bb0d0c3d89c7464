/* Plans as each of many ranks in turn, with no data and no MPI, and holds the plans against each other. */
#include "base/memory.h"
#include "ir/build.h"
#include "tiling/plan/finish.h"

#undef fail
#include "tests/support.h"

struct transform_case {
	size_t shape[DIMS], from[DIMS], to[DIMS];
	int rank_count;
	bool is_cyclic, shares_memory;
};

static struct storage *storage_of(const struct transform_case *c, const size_t tile[DIMS], int rank)
{
	struct storage geometry, *storage;
	assert_ok(storage_lay_out(STARSPEC_C128, c->shape, tile, &geometry));
	const size_t count = geometry.tile_count, ranks = (size_t)c->rank_count;
	geometry.distribution = allocate(1, sizeof(struct distribution) + count * sizeof(int));
	geometry.distribution->rank = rank;
	geometry.distribution->rank_count = c->rank_count;
	for (size_t i = 0; i < count; i++)
		geometry.distribution->owners[i] = (int)(c->is_cyclic ? i % ranks : i * ranks / count);
	assert_ok(storage_create_from(&geometry, &storage));
	return storage;
}

static struct tiled_plan *plan_as(const struct transform_case *c, int rank)
{
	struct sequence sequence = {0};
	struct access sides[2];
	for (unsigned side = 0; side < 2; side++) {
		assert_ok(sequence_add_temporary(&sequence, SLOT_DATA, STARSPEC_C128, c->shape, &sides[side]));
		sequence.slots[side].owner = storage_of(c, side == SIDE_IN ? c->from : c->to, rank);
	}
	assert_ok(add_transform(
		&sequence, &sides[SIDE_OUT], &sides[SIDE_IN],
		&(struct transform){.kind = TRANSFORM_COMPLEX, .axes = 7, .direction = STARSPEC_FORWARD, .scale = 1}));
	const struct tiling_target target = {SIZE_MAX,	    rank,
					     c->rank_count, c->shares_memory,
					     true,	    .is_direct = c->shares_memory && c->rank_count > 1};
	struct tiled_plan *plan;
	assert_ok(tiled_plan_create(&sequence, &target, NULL, &plan));
	storage_release(sequence.slots[SIDE_IN].owner);
	storage_release(sequence.slots[SIDE_OUT].owner);
	sequence_free(&sequence);
	return plan;
}

static bool sends(const struct event *event)
{
	return event->kind == EVENT_SEND || event->kind == EVENT_SEND_SEGMENTS;
}

static bool has_segments(const struct event *event)
{
	return event->kind == EVENT_SEND_SEGMENTS || event->kind == EVENT_RECEIVE_SEGMENTS;
}

static size_t bytes_of(const struct planned_transfer *transfer)
{
	return shape_count(transfer->layout.shape) * type_size(transfer->type);
}

static unsigned count_other_ends(const struct tiled_plan *peer, int rank, const struct event *event,
				 const struct planned_transfer *transfer)
{
	unsigned count = 0;
	for (const struct event *other = peer->events; other < peer->events + peer->event_count; other++)
		for (uint32_t i = 0; i < other->transfer_count; i++) {
			const struct planned_transfer *end = &peer->transfers[other->first_transfer + i];
			if (end->peer != rank || end->number != transfer->number)
				continue;
			assert_true(sends(other) != sends(event) && has_segments(other) == has_segments(event));
			assert_true(shape_equal(end->layout.shape, transfer->layout.shape));
			count++;
		}
	return count;
}

/* Gives the bytes that all ranks send. */
static size_t check_plans_fit(const struct transform_case *c)
{
	struct tiled_plan **plans = allocate((size_t)c->rank_count, sizeof(struct tiled_plan *));
	size_t sent = 0;
	for (int rank = 0; rank < c->rank_count; rank++)
		plans[rank] = plan_as(c, rank);
	for (int rank = 0; rank < c->rank_count; rank++) {
		const struct tiled_plan *plan = plans[rank];
		assert_true(plan->digest == plans[0]->digest);
		for (const struct event *event = plan->events; event < plan->events + plan->event_count; event++)
			for (uint32_t i = 0; i < event->transfer_count; i++) {
				const struct planned_transfer *transfer = &plan->transfers[event->first_transfer + i];
				assert_int_equal(count_other_ends(plans[transfer->peer], rank, event, transfer), 1);
				sent += sends(event) ? bytes_of(transfer) : 0;
			}
	}
	for (int rank = 0; rank < c->rank_count; rank++)
		tiled_plan_release(plans[rank]);
	free(plans);
	return sent;
}

#define CUBE(n)                        \
	{                              \
		n, n, n, 1, 1, 1, 1, 1 \
	}

static void ranks_send_only_what_an_exchange_needs(void **state)
{
	(void)state;
	const size_t bytes = sizeof(double complex) << 30;
	struct transform_case pencils = {CUBE(1024), {0, 128, 128}, {128, 128}, .rank_count = 64};
	struct transform_case slabs = {CUBE(1024), {0, 0, 16}, {0, 16}, .rank_count = 64};
	for (unsigned shares_memory = 0; shares_memory < 2; shares_memory++) {
		pencils.shares_memory = slabs.shares_memory = shares_memory;
		assert_int_equal(check_plans_fit(&slabs), bytes / 64 * 63);
		assert_int_equal(check_plans_fit(&pencils), 2 * (bytes / 8 * 7));
	}
}

static void random_distributions_fit_together(void **state)
{
	(void)state;
	uint64_t seed = 18;
	size_t sent = 0;
	for (unsigned trial = 0; trial < 40; trial++) {
		struct transform_case c = {CUBE(1), .rank_count = 2 + (int)draw_below(&seed, 9)};
		for (unsigned d = 0; d < 3; d++) {
			c.shape[d] = 20 + draw_below(&seed, 300);
			c.from[d] = draw_below(&seed, 2) ? c.shape[d] / (1 + draw_below(&seed, 4)) + 1 : 0;
			c.to[d] = draw_below(&seed, 2) ? c.shape[d] / (1 + draw_below(&seed, 4)) + 1 : 0;
		}
		c.is_cyclic = draw_below(&seed, 2);
		c.shares_memory = draw_below(&seed, 2);
		sent += check_plans_fit(&c);
	}
	assert_true(sent > 0);
}

/* Each of two exchanges is among the 32 ranks of one row or column, and sends to and receives from the others. */
static void one_of_many_ranks_plans_only_its_own_pieces(void **state)
{
	(void)state;
	struct tiled_plan *plan = plan_as(
		&(struct transform_case){CUBE(4096), {0, 128, 128}, {128, 128}, 1024, .shares_memory = true}, 341);
	assert_int_equal(plan->transfer_count, 2 * 2 * 31);
	assert_in_range(plan->task_count, 3, 6);
	tiled_plan_release(plan);
}

static void like_tasks_share_a_program(void **state)
{
	(void)state;
	struct tiled_plan *plan =
		plan_as(&(struct transform_case){CUBE(96), {0, 0, 4}, {0, 4}, 1, .shares_memory = true}, 0);
	assert_int_equal(plan->task_count, 2 * 24);
	for (size_t i = 1; i < plan->task_count; i++)
		assert_true((plan->tasks[i].program == plan->tasks[i - 1].program) == (i != 24));
	tiled_plan_release(plan);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_send_only_what_an_exchange_needs),
					   cmocka_unit_test(random_distributions_fit_together),
					   cmocka_unit_test(one_of_many_ranks_plans_only_its_own_pieces),
					   cmocka_unit_test(like_tasks_share_a_program)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
