/*
 * A descent tries each parameter's values once around the current setting; coupled parameters go through all their
 * combinations. The search then widens to other combinations of the values that did well. A race repeats the settings
 * that noise could still make the best, and alternates with descents until its winner has no untried neighbour.
 * While there is time, whatever might still beat that winner runs again. Last, the winner meets the default in fresh
 * runs, since the best of many noisy figures is always flattered.
 */
#include "search.h"

#include "promising.h"
#include "util.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_REPEATS = 3, MAX_REPEATS = 7, RACE_WIDTH = 4 };
/* On a noisy machine, this many runs of one setting, and of all, may be needed to tell. */
enum { MOST_RUNS = 50, MOST_TRIALS = 1000 };
/* However few settings there are, this many trials may follow the first descent. The last are kept for confirming. */
enum { LATER_TRIALS = 45, CONFIRM_TRIALS = 8 };

/* Differences of logarithms. One below TIE is not worth a changed setting, however quiet the machine. */
static const double TIE = 0.02;
/* A race goes on until it can tell differences of this size. */
static const double RESOLUTION = 0.04;
/* In standard errors. Beyond these a difference is probably real, is taken as real, and leaves a setting no chance. */
static const double LIKELY = 1, SIGNIFICANT = 2, HOPELESS = 3;

static struct summary summary_of(const struct search *search, int candidate)
{
	return record_summary(&search->record, candidate, PHASES_TIMED);
}

static int complexity_of(const struct search *search, int candidate)
{
	return setting_complexity(&search->record.candidates[candidate].setting);
}

/* In units of one trial's variance. The median of three or more varies about 1.4 times as much as their mean. */
static double median_variance(int count)
{
	return (count < 3 ? 1 : 1.4) / count;
}

static double standard_error(const struct search *search, int left_count, int right_count)
{
	return record_noise(&search->record) * sqrt(median_variance(left_count) + median_variance(right_count));
}

static bool is_slower(const struct search *search, struct summary slow, struct summary fast, double errors)
{
	return log(slow.median / fast.median) > fmax(TIE, errors * standard_error(search, slow.count, fast.count));
}

/* A small lead must be certain, since the best of many is flattered. To ask that of a large one would give it away. */
static bool is_tie(const struct search *search, struct summary slow, struct summary fast)
{
	return !is_slower(search, slow, fast, log(slow.median / fast.median) < RESOLUTION ? HOPELESS : LIKELY);
}

/* What a trial will cost, going by the default's latest. */
static double expected_seconds(const struct search *search)
{
	for (int i = search->record.trial_count; i-- > 0;) {
		const struct trial *trial = &search->record.trials[i];
		if (trial->candidate == DEFAULT_CANDIDATE && trial->outcome == TRIAL_OK)
			return trial->wall_seconds;
	}
	return 0;
}

/* The search leaves time for the confirmation, but not so much that it cannot search. */
static double seconds_left(const struct search *search, enum phase phase)
{
	double reserve = fmin(2 * MIN_REPEATS * expected_seconds(search), search->budget / 3);
	return search->budget - search->spent - (phase == PHASE_CONFIRM ? 0 : reserve);
}

static int trials_left(const struct search *search, enum phase phase)
{
	return search->most_trials - search->record.trial_count - (phase == PHASE_CONFIRM ? 0 : CONFIRM_TRIALS);
}

/* Returns false if there was no time or trial left for it. */
static bool run_trial(struct search *search, int candidate, enum phase phase)
{
	if (trials_left(search, phase) <= 0)
		return false;
	double left = seconds_left(search, phase);
	if (search->stopped || left <= expected_seconds(search)) {
		search->cut_short |= search->stopped || phase != PHASE_CONFIRM;
		return false;
	}
	struct trial trial = {.candidate = candidate, .phase = phase, .workers = {-1, -1}};
	search->measure(search, &trial, search->budget - search->spent);
	search->spent += trial.wall_seconds;
	record_trial(&search->record, &trial);
	if (trial.outcome == TRIAL_STOPPED)
		search->stopped = search->cut_short = true;
	return !search->stopped;
}

static bool needs_models(const struct search *search, int candidate)
{
	static const char *const model_free[] = {"lws", "ws", "eager", "prio", "random"};
	const struct space *space = search->space;
	const char *scheduler = NULL;
	for (int i = 0; i < space->count; i++)
		if (!strcmp(space->parameters[i].name, "STARPU_SCHED"))
			scheduler = setting_value(space, &search->record.candidates[candidate].setting, i);
	for (size_t i = 0; scheduler && i < COUNT_OF(model_free); i++)
		if (!strcmp(scheduler, model_free[i]))
			return false;
	return search->warm_models;
}

static bool has_failed(const struct search *search, int candidate)
{
	return search->record.candidates[candidate].fault >= 0;
}

static void try_once(struct search *search, int candidate)
{
	if (has_failed(search, candidate) || summary_of(search, candidate).count)
		return;
	if (needs_models(search, candidate) && !run_trial(search, candidate, PHASE_WARM_UP))
		return;
	if (!has_failed(search, candidate))
		run_trial(search, candidate, PHASE_SEARCH);
}

/* The first run fills the caches of files and kernels. It counts only if the budget is too tight to spare it. */
static void measure_default(struct search *search)
{
	record_candidate(&search->record, &(struct setting){0});
	if (!run_trial(search, DEFAULT_CANDIDATE, PHASE_WARM_UP) || has_failed(search, DEFAULT_CANDIDATE))
		return;
	struct trial *first = &search->record.trials[0];
	if (first->wall_seconds > search->budget / 10 && !needs_models(search, DEFAULT_CANDIDATE))
		first->phase = PHASE_SEARCH;
	else
		run_trial(search, DEFAULT_CANDIDATE, PHASE_SEARCH);
}

/* The simplest of the listed candidates that ties with their best; -1 if none is sound. */
static int simplest_near_best(const struct search *search, const int *list, int count)
{
	int best = -1;
	for (int i = 0; i < count; i++)
		if (record_is_sound(&search->record, list[i]) &&
		    (best < 0 || summary_of(search, list[i]).median < summary_of(search, best).median))
			best = list[i];
	int simplest = best;
	for (int i = 0; best >= 0 && i < count; i++)
		if (record_is_sound(&search->record, list[i]) &&
		    complexity_of(search, list[i]) < complexity_of(search, simplest) &&
		    is_tie(search, summary_of(search, list[i]), summary_of(search, best)))
			simplest = list[i];
	return simplest;
}

/* Tries every combination of parameters first to end - 1 around a candidate, and returns the one to go on from. */
static int explore(struct search *search, int centre, int first, int end)
{
	int *tried = resize(NULL, 1, sizeof *tried), count = 1;
	tried[0] = centre;
	struct setting setting = search->record.candidates[centre].setting;
	memset(&setting.choice[first], 0, end - first);
	do {
		if (!space_allows(search->space, &setting))
			continue;
		tried = resize(tried, count + 1, sizeof *tried);
		tried[count] = record_candidate(&search->record, &setting);
		try_once(search, tried[count++]);
	} while (!search->cut_short && space_next(search->space, &setting, first, end));
	int next = simplest_near_best(search, tried, count);
	free(tried);
	return next < 0 ? centre : next;
}

static void descend(struct search *search, int centre)
{
	for (int first = 0; first < search->space->count && !search->cut_short;
	     first = space_group_end(search->space, first))
		centre = explore(search, centre, first, space_group_end(search->space, first));
}

/* Values that are each a little worse may be best together, as eight workers with the scheduler eager. */
static void widen(struct search *search)
{
	struct setting setting;
	/* Half of what is left stays for the race. */
	int kept_trials = trials_left(search, PHASE_SEARCH) / 2;
	double kept_seconds = seconds_left(search, PHASE_SEARCH) / 2;
	while (!search->cut_short && trials_left(search, PHASE_SEARCH) > kept_trials &&
	       seconds_left(search, PHASE_SEARCH) > kept_seconds &&
	       find_promising(search->space, &search->record, &setting))
		try_once(search, record_candidate(&search->record, &setting));
}

/* A new list of those that still have a chance: the fastest few, and each that is simpler than all faster ones. */
static int *list_contenders(const struct search *search, int *count)
{
	int ranked, least_complexity = INT_MAX, *ranking = record_ranking(&search->record, &ranked);
	*count = 0;
	for (int i = 0; i < ranked && !has_failed(search, ranking[i]); i++) {
		int complexity = complexity_of(search, ranking[i]);
		if (is_slower(search, summary_of(search, ranking[i]), summary_of(search, ranking[0]), HOPELESS))
			continue;
		if (i < RACE_WIDTH || complexity < least_complexity)
			ranking[(*count)++] = ranking[i];
		least_complexity = complexity < least_complexity ? complexity : least_complexity;
	}
	return ranking;
}

static bool needs_repeat(const struct search *search, int candidate, bool alone)
{
	int count = summary_of(search, candidate).count;
	if (alone || count < MIN_REPEATS)
		return count < MIN_REPEATS - alone;
	return count < MAX_REPEATS && SIGNIFICANT * standard_error(search, count, count) > RESOLUTION;
}

/* Each round runs every contender once, so that a drift of the machine's speed falls on all alike. */
static void race(struct search *search)
{
	for (bool repeated = true; repeated && !search->cut_short;) {
		int count, *contenders = list_contenders(search, &count);
		repeated = false;
		for (int i = 0; i < count; i++)
			if (needs_repeat(search, contenders[i], count == 1))
				repeated |= run_trial(search, contenders[i], PHASE_SEARCH);
		free(contenders);
	}
}

static int choose(const struct search *search)
{
	int count, *contenders = list_contenders(search, &count);
	int choice = simplest_near_best(search, contenders, count);
	free(contenders);
	return choice;
}

static bool might_beat(const struct search *search, struct summary rival, struct summary choice)
{
	return log(choice.median / rival.median) + SIGNIFICANT * standard_error(search, rival.count, choice.count) >
	       RESOLUTION;
}

/* The fastest rivals go first. A third of the time that is left stays for the confirmation. */
static void settle(struct search *search)
{
	const double kept_seconds = seconds_left(search, PHASE_SEARCH) / 3 + expected_seconds(search);
	search->most_trials = search->record.trial_count + MOST_TRIALS;
	for (int repeated = 1; repeated && !search->cut_short;) {
		const int choice = choose(search);
		int count, *ranking = record_ranking(&search->record, &count);
		repeated = 0;
		for (int i = 0; choice >= 0 && i < count && repeated < RACE_WIDTH && !has_failed(search, choice) &&
				seconds_left(search, PHASE_SEARCH) > kept_seconds;
		     i++) {
			const struct summary rival = summary_of(search, ranking[i]),
					     chosen = summary_of(search, choice);
			const bool rival_runs = rival.count <= chosen.count;
			if (ranking[i] != choice && !has_failed(search, ranking[i]) &&
			    might_beat(search, rival, chosen) && (rival_runs ? rival : chosen).count < MOST_RUNS)
				repeated += run_trial(search, rival_runs ? ranking[i] : choice, PHASE_SEARCH);
		}
		free(ranking);
	}
	search->most_trials += 2 * MOST_RUNS;
}

/* It goes on until the gain is certain, or even a third of what the search saw is ruled out. */
static enum verdict confirm(struct search *search, int winner)
{
	enum verdict verdict = VERDICT_UNCONFIRMED;
	const double seen = log(record_speed_up(&search->record, winner, PHASE_SEARCH));
	for (int pairs = 1; pairs <= MOST_RUNS; pairs++) {
		int order[] = {winner, DEFAULT_CANDIDATE};
		for (int i = 0; i < 2; i++)
			if (has_failed(search, DEFAULT_CANDIDATE) || has_failed(search, winner) ||
			    !run_trial(search, order[(pairs + i) % 2], PHASE_CONFIRM))
				return verdict;
		struct summary usual = record_summary(&search->record, DEFAULT_CANDIDATE, PHASE_CONFIRM);
		struct summary tuned = record_summary(&search->record, winner, PHASE_CONFIRM);
		if (usual.count < pairs || tuned.count < pairs)
			return verdict;
		bool faster = is_slower(search, usual, tuned, SIGNIFICANT);
		if (faster)
			verdict = VERDICT_CONFIRMED;
		else
			verdict = pairs < MIN_REPEATS ? VERDICT_UNCONFIRMED : VERDICT_REFUTED;
		const double hoped =
			log(usual.median / tuned.median) + SIGNIFICANT * standard_error(search, pairs, pairs);
		if (pairs >= MIN_REPEATS && (faster || hoped < fmax(seen / 3, TIE)))
			break;
	}
	return verdict;
}

static void conclude(struct search *search)
{
	do {
		search->choice = choose(search);
		if (search->choice < 0) {
			search->verdict = VERDICT_NONE;
			return;
		}
		search->verdict =
			search->choice == DEFAULT_CANDIDATE ? VERDICT_DEFAULT : confirm(search, search->choice);
		/* A winner that crashes must not use up its successor's confirmation. */
		if (has_failed(search, search->choice))
			search->most_trials += CONFIRM_TRIALS;
	} while (has_failed(search, search->choice));

	if (search->verdict == VERDICT_REFUTED && has_failed(search, DEFAULT_CANDIDATE))
		search->verdict = VERDICT_UNCONFIRMED;
	if (search->verdict == VERDICT_REFUTED)
		search->choice = DEFAULT_CANDIDATE;
}

void search_run(struct search *search)
{
	search->most_trials = INT_MAX;
	measure_default(search);
	descend(search, DEFAULT_CANDIDATE);
	/* As many as there are settings: a third of what a sweep needs for a median of three. */
	search->most_trials = (int)fmax((double)space_size(search->space), search->record.trial_count + LATER_TRIALS);
	widen(search);
	for (int known = 0; known < search->record.candidate_count && !search->cut_short;) {
		race(search);
		known = search->record.candidate_count;
		int centre = choose(search);
		if (centre >= 0)
			descend(search, centre);
	}
	settle(search);
	conclude(search);
}
