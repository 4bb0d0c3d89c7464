/* The choice of a GPU's candidate by timing: with a scripted stopwatch anywhere, and with the real one on a GPU. */
#include "base/settings.h"
#include "cuda/simulated.h"
#include "runtime/prepare.h"
#include "tests/folder.h"
#include "tests/passes/sketch.h"
#include "worker/worker.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct backend backend;

static struct {
	double seconds[4];
	int status;
	unsigned timings;
	struct text question, verdict;
} script;

static int scripted_time(const struct timed_work *work, double *seconds)
{
	assert_true(work->bytes >= 2 * sizeof(double complex) * 200 * 200 * 200);
	assert_in_range(script.timings, 0, 3);
	*seconds = script.seconds[script.timings++];
	return script.status;
}

static bool scripted_recall(const struct text *question, struct text *verdict)
{
	if (question->length != script.question.length ||
	    memcmp(question->data, script.question.data, question->length) != 0)
		return false;
	text_append(verdict, script.verdict.data, script.verdict.length);
	return true;
}

static void scripted_remember(const struct text *question, const struct text *verdict)
{
	text_append(&script.question, question->data, question->length);
	text_append(&script.verdict, verdict->data, verdict->length);
}

static int start_scripted(void **state)
{
	static const struct stopwatch stopwatch = {scripted_time, scripted_recall, scripted_remember};
	backend = simulated_cuda_backend;
	backend.stopwatch = &stopwatch;
	worker_kinds[BACKEND_CUDA] = (struct worker_kind){.backend = &backend, .memory_bytes = (size_t)64 << 30};
	sketch_start(state);
	complexes("ab", EXTENTS(200, 200, 200));
	forward("b", "a", XYZ);
	settings.planner = STARSPEC_PLANNER_MEASURE;
	return 0;
}

static int stop_scripted(void **state)
{
	text_free(&script.question);
	text_free(&script.verdict);
	memset(&script, 0, sizeof script);
	worker_kinds[BACKEND_CUDA] = (struct worker_kind){0};
	return sketch_free(state);
}

/* Of a new program, whose three candidates would take these times. */
static unsigned tactics_after(double first, double second, double third)
{
	struct sequence source;
	struct program *program;
	memcpy(script.seconds, (double[]){first, second, third}, 3 * sizeof(double));
	assert_ok(sequence_copy(&source, &sketch.sequence));
	assert_ok(program_create(&source, (struct program_options){.fusion = true}, &program));
	assert_ok(program_prepare(program, BACKEND_CUDA));
	const unsigned tactics = program->schedule[BACKEND_CUDA]->tactics;
	program_release(program);
	return tactics;
}

CASE(the_default_times_nothing)
{
	settings.planner = STARSPEC_PLANNER_ESTIMATE;
	assert_true(tactics_after(3, 2, 1) & TACTIC_SHARED_AXIS);
	assert_int_equal(script.timings, 0);
}

CASE(the_fastest_wins_and_is_remembered)
{
	const unsigned winner = tactics_after(3, 1, 2);
	assert_false(winner & TACTIC_SHARED_AXIS);
	assert_int_equal(tactics_after(1, 2, 3), winner);
	assert_int_equal(script.timings, 3);
}

CASE(a_narrow_lead_leaves_the_models_choice)
{
	assert_true(tactics_after(1, 0.995, 2) & TACTIC_SHARED_AXIS);
}

CASE(without_room_the_models_choice_stands_and_nothing_is_kept)
{
	script.status = -ENOMEM;
	assert_true(tactics_after(3, 2, 1) & TACTIC_SHARED_AXIS);
	assert_int_equal(script.verdict.length, 0);
}

CASE(a_failed_timing_leaves_the_models_choice_too)
{
	script.status = -EIO;
	assert_true(tactics_after(3, 2, 1) & TACTIC_SHARED_AXIS);
	assert_int_equal(script.verdict.length, 0);
}

static int fail_to_prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	(void)step, (void)slots, (void)prepared;
	*work_bytes = 0;
	return -EIO;
}

CASE(a_choice_that_cannot_be_prepared_gives_way)
{
	struct step_runner broken = *backend.runner[STEP_FUSED];
	broken.prepare = fail_to_prepare;
	backend.runner[STEP_FUSED] = &broken;
	settings.planner = STARSPEC_PLANNER_ESTIMATE;
	assert_int_equal(tactics_after(1, 2, 3), 0);
}

/* One array is within the spare share of the memory, but all of them leave no room for a temporary. */
CASE(a_choice_that_does_not_fit_beside_the_data_gives_way)
{
	sequence_truncate(&sketch.sequence, 0);
	complexes("cdefghijklmnop", EXTENTS(200, 200, 200));
	forward("abcdefghijklmnop", "abcdefghijklmnop", XYZ);
	settings.planner = STARSPEC_PLANNER_ESTIMATE;
	assert_true(tactics_after(1, 2, 3) & TACTIC_SHARED_AXIS);
	worker_kinds[BACKEND_CUDA].memory_bytes = 33 * slot_bytes(sketch.sequence.slots) / 2;
	assert_int_equal(tactics_after(1, 2, 3), 0);
}

static atomic_uint running_timings, overlaps;

static int slow_time(const struct timed_work *work, double *seconds)
{
	(void)work;
	overlaps += running_timings++;
	usleep(200000);
	running_timings--;
	*seconds = 1;
	return -ENOMEM;
}

static void *prepare_for_gpu(void *program)
{
	return program_prepare(program, BACKEND_CUDA) ? NULL : program;
}

CASE(threads_take_turns_to_time)
{
	static const struct stopwatch stopwatch = {slow_time, scripted_recall, scripted_remember};
	struct program *programs[2];
	pthread_t threads[2];
	backend.stopwatch = &stopwatch;
	for (unsigned i = 0; i < 2; i++) {
		struct sequence source;
		assert_ok(sequence_copy(&source, &sketch.sequence));
		assert_ok(program_create(&source, (struct program_options){.fusion = true}, &programs[i]));
		assert_ok(pthread_create(&threads[i], NULL, prepare_for_gpu, programs[i]));
	}
	for (unsigned i = 0; i < 2; i++) {
		void *prepared;
		assert_ok(pthread_join(threads[i], &prepared));
		assert_non_null(prepared);
		program_release(programs[i]);
	}
	assert_int_equal(overlaps, 0);
}

static const struct stopwatch *real_stopwatch;

static int counted_time(const struct timed_work *work, double *seconds)
{
	script.timings++;
	assert_ok(real_stopwatch->time(work, seconds));
	assert_true(*seconds > 0);
	return 0;
}

/* Gives how many candidates a runtime of its own has timed. */
static unsigned transform_in_new_runtime(void **state, const char *cache)
{
	static struct stopwatch counting;
	uint64_t seed = 1;
	start_with((const char *[]){"STARSPEC_PLANNER", "measure", "STARSPEC_KERNEL_CACHE", cache, NULL});
	const struct starspec_options *options = options_of(state);
	backend = *worker_kinds[BACKEND_CUDA].backend;
	counting = *(real_stopwatch = backend.stopwatch);
	counting.time = counted_time;
	backend.stopwatch = &counting;
	worker_kinds[BACKEND_CUDA].backend = &backend;
	script.timings = 0;
	check_both_ways(&seed, STARSPEC_C128, 3, (size_t[]){66, 60, 72}, 7, options);
	return script.timings;
}

static void a_gpu_times_its_candidates_once(void **state)
{
	char cache[32];
	(void)snprintf(cache, sizeof cache, "measure-test-%d", (int)getpid());
	assert_in_range(transform_in_new_runtime(state, cache), 4, 8);
	assert_int_equal(stop_and_restore(state), 0);
	assert_int_equal(transform_in_new_runtime(state, cache), 0);
	assert_int_equal(remove_tree(cache), 0);
}

#define SCRIPTED(name) cmocka_unit_test_setup_teardown(name, start_scripted, stop_scripted)

int main(void)
{
	const struct CMUnitTest tests[] = {SCRIPTED(the_default_times_nothing),
					   SCRIPTED(the_fastest_wins_and_is_remembered),
					   SCRIPTED(a_narrow_lead_leaves_the_models_choice),
					   SCRIPTED(without_room_the_models_choice_stands_and_nothing_is_kept),
					   SCRIPTED(a_failed_timing_leaves_the_models_choice_too),
					   SCRIPTED(a_choice_that_cannot_be_prepared_gives_way),
					   SCRIPTED(a_choice_that_does_not_fit_beside_the_data_gives_way),
					   SCRIPTED(threads_take_turns_to_time),
					   RESTARTING(a_gpu_times_its_candidates_once, on_cuda)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
