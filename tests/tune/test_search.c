/* The tuner's search, on simulated machines and programs, over many seeds. */
#include "landscape.h"
#include "tools/tune/search.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum { SEEDS = 200, SWEEP_REPEATS = 3 };
enum { CPUS, WORKERS, THREADS, PIPELINE, SCHEDULER };

static const struct machine ONE_GPU = {.cores = 16, .gpus = 1, .workers = {15, 1}};

struct simulation {
	double (*cost)(const struct space *space, const struct trial *trial,
		       const struct setting *setting); /* 0: a crash */
	double noise, trial_seconds;
	unsigned short state[3];
	struct space space;
	struct search search;
};

static void measure(const struct search *search, struct trial *trial, double seconds)
{
	struct simulation *simulation = search->context;
	double cost = simulation->cost(search->space, trial, &search->record.candidates[trial->candidate].setting);
	trial->value = cost * landscape_noise(simulation->state, simulation->noise);
	trial->wall_seconds = fmin(simulation->trial_seconds, seconds);
	if (simulation->trial_seconds > seconds)
		trial->outcome = TRIAL_STOPPED;
	else if (cost == 0)
		trial->outcome = TRIAL_FAILED;
}

static void finish(struct simulation *simulation)
{
	record_free(&simulation->search.record);
	space_free(&simulation->space);
}

static const struct search *simulate(struct simulation *simulation, int seed)
{
	finish(simulation);
	memcpy(simulation->state, (unsigned short[3]){7, (unsigned short)(seed * 331), (unsigned short)seed},
	       sizeof simulation->state);
	assert_true(space_init(&simulation->space, &ONE_GPU, NULL, 0));
	simulation->search = (struct search){.space = &simulation->space,
					     .budget = 60,
					     .measure = measure,
					     .context = simulation,
					     .warm_models = true};
	search_run(&simulation->search);
	return &simulation->search;
}

static const struct setting *choice_of(const struct search *search)
{
	assert_int_not_equal(search->verdict, VERDICT_NONE);
	return &search->record.candidates[search->choice].setting;
}

static bool chose(const struct search *search, const char *expected)
{
	char *text = setting_describe(search->space, choice_of(search), true);
	bool same = !strcmp(text, expected);
	free(text);
	return same;
}

static double hilly(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)trial;
	return landscape_cost(setting_number(space, setting, "STARPU_NWORKER_PER_CUDA", 1), setting->choice[THREADS],
			      setting_number(space, setting, "STARPU_CUDA_PIPELINE", 2),
			      setting_value(space, setting, SCHEDULER));
}

static void finds_a_noisy_optimum_in_a_third_of_a_sweep(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = hilly, .noise = 0.03, .trial_seconds = 0.5};
	int simplest = 0;
	for (int seed = 0; seed < SEEDS; seed++) {
		const struct search *search = simulate(&simulation, seed);
		assert_true(hilly(search->space, NULL, choice_of(search)) == 0.5 * 0.8);
		assert_int_equal(search->verdict, VERDICT_CONFIRMED);
		assert_in_range(search->record.trial_count, 1, SWEEP_REPEATS * space_size(search->space) / 3);
		simplest += chose(search, "workers=4 own-thread=1 sched=eager");
	}
	/* The other optimum also changes the pipeline, to no effect. */
	assert_in_range(simplest, 0.9 * SEEDS, SEEDS);
	finish(&simulation);
}

static int count_choices(struct simulation simulation, const char *expected)
{
	int count = 0;
	for (int seed = 0; seed < SEEDS; seed++)
		count += chose(simulate(&simulation, seed), expected);
	finish(&simulation);
	return count;
}

static double flat(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space, (void)trial, (void)setting;
	return 1;
}

static void noise_alone_rarely_changes_the_default(void **state)
{
	(void)state;
	assert_in_range(
		count_choices((struct simulation){.cost = flat, .noise = 0.05, .trial_seconds = 0.5}, "default"),
		0.95 * SEEDS, SEEDS);
}

/* Eight workers lose to four, until they also get another scheduler. */
static double two_valleys(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)trial;
	int workers = setting->choice[THREADS] ? setting_number(space, setting, "STARPU_NWORKER_PER_CUDA", 1) : 1;
	if (workers == 8)
		return strcmp(setting_value(space, setting, SCHEDULER), "eager") != 0 ? 0.6 : 0.4;
	return workers == 4 ? 0.5 : 1;
}

static void looks_beyond_the_first_valley(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = two_valleys, .noise = 0.02, .trial_seconds = 0.5};
	assert_in_range(count_choices(simulation, "workers=8 own-thread=1 sched=eager"), 0.9 * SEEDS, SEEDS);
}

/* A random program, in logarithms of its time, by workers, thread mode, pipeline and scheduler. */
static struct {
	double cost[4][2][3][3];
	unsigned short state[3];
} drawn;

static double draw_normal(double mean, double deviation)
{
	return mean + log(landscape_noise(drawn.state, deviation));
}

/* Small tasks gain only with a thread a worker, and then the scheduler matters. Large ones gain from any second worker.
 */
static void draw_program(bool small_tasks)
{
	static const double with_threads[] = {0, -0.4, -0.73, -0.6};
	double pipelines[3] = {0}, schedulers[3] = {0};
	pipelines[1] = draw_normal(0, 0.04);
	pipelines[2] = draw_normal(0.1, 0.1);
	schedulers[1] = draw_normal(0, 0.05);
	schedulers[2] = draw_normal(0.3, 0.2);
	for (int pair = 0; pair < 4 * 2; pair++) {
		int workers = pair / 2, threads = pair % 2;
		bool rough = small_tasks && threads;
		double mean = rough ? with_threads[workers] : small_tasks ? -0.03 : -0.27;
		double base = workers ? draw_normal(mean, rough ? 0.1 : 0.04) : 0;
		double own_pipelines[3] = {0}, own_schedulers[3] = {0};
		for (int i = 1; i < 3; i++) {
			own_pipelines[i] = draw_normal(pipelines[i], 0.04);
			own_schedulers[i] = draw_normal(schedulers[i], rough ? 0.18 : 0.03);
		}
		for (int i = 0; i < 3 * 3; i++)
			drawn.cost[workers][threads][i / 3][i % 3] =
				base + own_pipelines[i / 3] + own_schedulers[i % 3];
	}
}

static double drawn_cost(const struct setting *setting)
{
	const unsigned char *choice = setting->choice;
	return drawn.cost[choice[WORKERS]][choice[THREADS]][choice[PIPELINE]][choice[SCHEDULER]];
}

static double drawn_program(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space, (void)trial;
	return exp(draw_normal(drawn_cost(setting), setting->choice[THREADS] ? 0.07 : 0.02));
}

static void most_random_programs_are_tuned_to_five_percent(void **state)
{
	(void)state;
	enum { PROGRAMS = 1000 };
	struct simulation simulation = {.cost = drawn_program, .trial_seconds = 0.5};
	int close = 0;
	for (int program = 0; program < PROGRAMS; program++) {
		draw_program(program % 2);
		const struct search *search = simulate(&simulation, program);
		struct setting setting = {0};
		double best = INFINITY;
		do
			if (space_allows(search->space, &setting))
				best = fmin(best, drawn_cost(&setting));
		while (space_next(search->space, &setting, 0, search->space->count));
		close += drawn_cost(choice_of(search)) - best <= log(1.05);
		assert_in_range(search->record.trial_count, 1, SWEEP_REPEATS * space_size(search->space) / 3);
	}
	print_message("%d of %d choices are within 5%% of the best\n", close, PROGRAMS);
	assert_in_range(close, 0.82 * PROGRAMS, PROGRAMS);
	finish(&simulation);
}

static double plateau(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space, (void)trial;
	/* Each further step gains 0.3%, which is not worth having. */
	return setting->choice[WORKERS] ? 0.7 - 0.002 * (setting->choice[WORKERS] + setting->choice[THREADS]) : 1;
}

static void a_tie_goes_to_the_simplest(void **state)
{
	(void)state;
	assert_in_range(
		count_choices((struct simulation){.cost = plateau, .noise = 0.002, .trial_seconds = 0.5}, "workers=2"),
		SEEDS, SEEDS);
}

static double slight(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space, (void)trial;
	return setting->choice[PIPELINE] == 1 ? 0.93 : 1;
}

static void a_gain_of_seven_percent_is_found(void **state)
{
	(void)state;
	assert_in_range(
		count_choices((struct simulation){.cost = slight, .noise = 0.015, .trial_seconds = 0.5}, "pipeline=4"),
		0.9 * SEEDS, SEEDS);
}

static double second_pass(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space, (void)trial;
	if (setting->choice[SCHEDULER] != 1)
		return 1;
	return setting->choice[WORKERS] == 3 && !setting->choice[THREADS] ? 0.4 : 0.8;
}

static void workers_are_tried_again_under_a_better_scheduler(void **state)
{
	(void)state;
	assert_in_range(count_choices((struct simulation){.cost = second_pass, .noise = 0.002, .trial_seconds = 0.5},
				      "workers=8 sched=eager"),
			SEEDS, SEEDS);
}

static double without_cpus(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)trial;
	return setting_number(space, setting, "STARPU_NCPU", 15) ? 1 : 0.5;
}

static void a_noisy_machine_gets_the_runs_that_it_needs(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = without_cpus, .noise = 0.6, .trial_seconds = 0.2};
	int found = 0;
	for (int seed = 0; seed < SEEDS / 5; seed++)
		found += choice_of(simulate(&simulation, seed))->choice[CPUS];
	assert_in_range(found, 0.95 * SEEDS / 5, SEEDS / 5);
	finish(&simulation);
}

static double fluke(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	(void)space;
	return setting->choice[WORKERS] && trial->phase != PHASE_CONFIRM ? 0.5 : 1;
}

static void a_winner_that_does_not_repeat_is_refuted(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = fluke, .trial_seconds = 0.5};
	assert_true(chose(simulate(&simulation, 0), "default"));
	assert_int_equal(simulation.search.verdict, VERDICT_REFUTED);
	finish(&simulation);
}

static double fragile(const struct space *space, const struct trial *trial, const struct setting *setting)
{
	bool late_crash = setting->choice[WORKERS] == 2 && trial->phase == PHASE_CONFIRM;
	return late_crash || setting->choice[SCHEDULER] == 1 ? 0 : hilly(space, trial, setting);
}

static void a_setting_that_ever_crashes_is_not_chosen(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = fragile, .trial_seconds = 0.5};
	assert_true(chose(simulate(&simulation, 0), "workers=2 own-thread=1"));
	assert_int_equal(simulation.search.verdict, VERDICT_CONFIRMED);
	finish(&simulation);
}

static void poor_settings_run_once_and_models_are_warmed_first(void **state)
{
	(void)state;
	struct simulation simulation = {.cost = hilly, .noise = 0.002, .trial_seconds = 0.5};
	const struct record *record = &simulate(&simulation, 0)->record;
	int modelled = 0;
	for (int i = 1; i < record->candidate_count; i++) {
		const struct setting *setting = &record->candidates[i].setting;
		bool dmdas = !strcmp(setting_value(&simulation.space, setting, SCHEDULER), "dmdas");
		modelled += dmdas;
		assert_int_equal(record_summary(record, i, PHASE_WARM_UP).count, dmdas);
		if (hilly(&simulation.space, NULL, setting) > 0.6)
			assert_int_equal(record_summary(record, i, PHASES_TIMED).count, 1);
	}
	assert_int_not_equal(modelled, 0);
	finish(&simulation);
}

static void the_budget_holds(void **state)
{
	(void)state;
	for (int seconds = 1; seconds <= 70; seconds++) {
		struct simulation simulation = {.cost = hilly, .noise = 0.01, .trial_seconds = seconds};
		const struct search *search = simulate(&simulation, seconds);
		assert_true(search->spent <= search->budget);
		assert_int_equal(search->verdict == VERDICT_NONE, seconds > 60);
		if (seconds <= 4)
			assert_int_equal(search->verdict, VERDICT_CONFIRMED);
		if (seconds >= 4)
			assert_true(search->cut_short);
		finish(&simulation);
	}
}

static size_t size_on(struct machine machine)
{
	struct space space;
	assert_true(space_init(&space, &machine, NULL, 0));
	size_t size = space_size(&space);
	space_free(&space);
	return size;
}

static void threads_never_outnumber_cores(void **state)
{
	(void)state;
	/* Four worker counts on one thread, and those of 2, 4 and 8 that fit with a thread each; 3 pipelines, 3
	 * schedulers; all that with CPU workers, if there are any, and without. */
	assert_int_equal(size_on(ONE_GPU), 2 * (4 + 3) * 9);
	assert_int_equal(size_on((struct machine){.cores = 4, .gpus = 1}), (4 + 2) * 9);
	assert_int_equal(size_on((struct machine){.cores = 4, .gpus = 2}), (4 + 1) * 9);
	assert_int_equal(size_on((struct machine){.cores = 1, .gpus = 2}), 4 * 9);
	/* 16, 15, 8, 4 and 1 CPU workers; then 2 and 1. */
	assert_int_equal(size_on((struct machine){.cores = 16, .workers = {16, 0}}), 5 * 3);
	assert_int_equal(size_on((struct machine){.cores = 2, .workers = {2, 0}}), 2 * 3);

	assert_int_equal(setenv("STARPU_NCPU", "13", 1), 0);
	assert_int_equal(size_on(ONE_GPU), (4 + 1) * 9 + (4 + 3) * 9);
}

static void the_two_thread_modes_are_never_mixed(void **state)
{
	(void)state;
	assert_int_equal(setenv("STARPU_CUDA_THREAD_PER_DEV", "1", 1), 0);
	assert_int_equal(size_on(ONE_GPU), 2 * 4 * 9);
}

static int clear_environment(void **state)
{
	(void)state;
	static const char *const names[] = {"STARPU_NCPU",
					    "STARPU_NCUDA",
					    "STARPU_SCHED",
					    "STARPU_NWORKER_PER_CUDA",
					    "STARPU_CUDA_PIPELINE",
					    "STARPU_CUDA_THREAD_PER_WORKER",
					    "STARPU_CUDA_THREAD_PER_DEV"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++)
		unsetenv(names[i]);
	return 0;
}

#define TEST(name) cmocka_unit_test_setup(name, clear_environment)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(finds_a_noisy_optimum_in_a_third_of_a_sweep),
		TEST(noise_alone_rarely_changes_the_default),
		TEST(a_tie_goes_to_the_simplest),
		TEST(looks_beyond_the_first_valley),
		TEST(most_random_programs_are_tuned_to_five_percent),
		TEST(a_gain_of_seven_percent_is_found),
		TEST(workers_are_tried_again_under_a_better_scheduler),
		TEST(a_noisy_machine_gets_the_runs_that_it_needs),
		TEST(a_winner_that_does_not_repeat_is_refuted),
		TEST(a_setting_that_ever_crashes_is_not_chosen),
		TEST(poor_settings_run_once_and_models_are_warmed_first),
		TEST(the_budget_holds),
		TEST(threads_never_outnumber_cores),
		TEST(the_two_thread_modes_are_never_mixed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
