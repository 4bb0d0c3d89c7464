/*
 * A descent tries each parameter's values once around the current setting; coupled parameters go through all their
 * combinations. A race then repeats the settings that noise could still make the best. The two alternate until the
 * race's winner has no untried neighbour. Last, the winner meets the default in fresh runs, since the best of many
 * noisy figures is always flattered.
 */
#include "search.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_REPEATS = 3, MAX_REPEATS = 7, RACE_WIDTH = 4 };

/* Differences of logarithms. One below TIE is not worth a changed setting, however quiet the machine. */
static const double TIE = 0.02;
/* A race goes on until it can tell differences of this size. */
static const double RESOLUTION = 0.04;
/* Within this of the best, a change of the later parameters can still turn the order round. */
static const double CLOSE = 0.3;
/* In standard errors: a difference is real beyond the first, and a setting has no chance beyond the second. */
static const double SIGNIFICANT = 2, HOPELESS = 3;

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

/* Returns false if there was no time for it. */
static bool run_trial(struct search *search, int candidate, enum phase phase)
{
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

/* The simplest of the listed candidates that is not slower than their best by that many errors; -1 if none is sound. */
static int simplest_near_best(const struct search *search, const int *list, int count, double errors)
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
		    !is_slower(search, summary_of(search, list[i]), summary_of(search, best), errors))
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
	int next = simplest_near_best(search, tried, count, SIGNIFICANT);
	free(tried);
	return next < 0 ? centre : next;
}

/* The end of the run of coupled parameters that starts at first. */
static int group_end(const struct space *space, int first)
{
	int end = first + 1;
	while (end < space->count && space->parameters[end].coupled)
		end++;
	return end;
}

static void descend(struct search *search, int centre, int first)
{
	for (; first < search->space->count && !search->cut_short; first = group_end(search->space, first))
		centre = explore(search, centre, first, group_end(search->space, first));
}

/* More workers may pay only with another pipeline or scheduler, so a close second in the first group gets its turn. */
static void descend_from_runner_up(struct search *search)
{
	int end = group_end(search->space, 0), runner_up = -1;
	int count, *ranking = record_ranking(&search->record, &count);
	for (int i = 1; i < count && runner_up < 0 && record_is_sound(&search->record, ranking[i]); i++)
		if (memcmp(search->record.candidates[ranking[i]].setting.choice,
			   search->record.candidates[ranking[0]].setting.choice, end) != 0 &&
		    log(summary_of(search, ranking[i]).median / summary_of(search, ranking[0]).median) < CLOSE)
			runner_up = ranking[i];
	free(ranking);
	if (runner_up >= 0)
		descend(search, runner_up, end);
}

/* Lists the fastest few that still have a chance, and the simplest that has one. */
static int list_contenders(const struct search *search, int contenders[RACE_WIDTH + 1])
{
	int ranked, count = 0, *ranking = record_ranking(&search->record, &ranked);
	int simplest = simplest_near_best(search, ranking, ranked, HOPELESS);
	for (int i = 0; i < ranked && record_is_sound(&search->record, ranking[i]); i++)
		if (ranking[i] == simplest || (i < RACE_WIDTH && !is_slower(search, summary_of(search, ranking[i]),
									    summary_of(search, ranking[0]), HOPELESS)))
			contenders[count++] = ranking[i];
	free(ranking);
	return count;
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
		int contenders[RACE_WIDTH + 1], count = list_contenders(search, contenders);
		repeated = false;
		for (int i = 0; i < count; i++)
			if (needs_repeat(search, contenders[i], count == 1))
				repeated |= run_trial(search, contenders[i], PHASE_SEARCH);
	}
}

static int choose(const struct search *search)
{
	int contenders[RACE_WIDTH + 1], count = list_contenders(search, contenders);
	return simplest_near_best(search, contenders, count, SIGNIFICANT);
}

static enum verdict confirm(struct search *search, int winner)
{
	enum verdict verdict = VERDICT_UNCONFIRMED;
	for (int pairs = 1; pairs <= MAX_REPEATS; pairs++) {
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
		if (pairs >= MIN_REPEATS && (faster || !is_slower(search, usual, tuned, 0)))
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
	} while (has_failed(search, search->choice));

	if (search->verdict == VERDICT_REFUTED && has_failed(search, DEFAULT_CANDIDATE))
		search->verdict = VERDICT_UNCONFIRMED;
	if (search->verdict == VERDICT_REFUTED)
		search->choice = DEFAULT_CANDIDATE;
}

void search_run(struct search *search)
{
	measure_default(search);
	for (int centre = DEFAULT_CANDIDATE, known = 0; centre >= 0 && !search->cut_short; centre = choose(search)) {
		descend(search, centre, 0);
		if (!known)
			descend_from_runner_up(search);
		if (search->record.candidate_count == known)
			break;
		known = search->record.candidate_count;
		race(search);
	}
	conclude(search);
}
