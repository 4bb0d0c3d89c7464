#include "record.h"

#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Assumed until repeats say otherwise, with the weight of this many of them. */
static const double PRIOR_NOISE = 0.03;
enum { PRIOR_WEIGHT = 2 };

void record_free(struct record *record)
{
	for (int i = 0; i < record->trial_count; i++) {
		free(record->trials[i].problem);
		free(record->trials[i].output);
	}
	free(record->trials);
	free(record->candidates);
	*record = (struct record){0};
}

int record_find(const struct record *record, const struct setting *setting)
{
	for (int i = 0; i < record->candidate_count; i++)
		if (!memcmp(record->candidates[i].setting.choice, setting->choice, sizeof setting->choice))
			return i;
	return -1;
}

int record_candidate(struct record *record, const struct setting *setting)
{
	int known = record_find(record, setting);
	if (known >= 0)
		return known;
	record->candidates = resize(record->candidates, record->candidate_count + 1, sizeof *record->candidates);
	record->candidates[record->candidate_count] = (struct candidate){.setting = *setting, .fault = -1};
	return record->candidate_count++;
}

void record_trial(struct record *record, const struct trial *trial)
{
	if (trial->outcome == TRIAL_FAILED || trial->outcome == TRIAL_SHORT)
		record->candidates[trial->candidate].fault = record->trial_count;
	record->trials = resize(record->trials, record->trial_count + 1, sizeof *record->trials);
	record->trials[record->trial_count++] = *trial;
}

static int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

static double sort_for_median(double *values, int count)
{
	qsort(values, count, sizeof *values, compare_doubles);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* A new list of the candidate's values, in the order of their trials. */
static double *collect_values(const struct record *record, int candidate, unsigned phases, int *count)
{
	double *values = resize(NULL, record->trial_count, sizeof *values);
	*count = 0;
	for (int i = 0; i < record->trial_count; i++) {
		const struct trial *trial = &record->trials[i];
		if (trial->candidate == candidate && trial->phase & phases && trial->outcome == TRIAL_OK)
			values[(*count)++] = trial->value;
	}
	return values;
}

struct summary record_summary(const struct record *record, int candidate, unsigned phases)
{
	struct summary summary = {0, NAN, NAN, NAN};
	double *values = collect_values(record, candidate, phases, &summary.count);
	if (summary.count) {
		summary.median = sort_for_median(values, summary.count);
		summary.lowest = values[0];
		summary.highest = values[summary.count - 1];
	}
	free(values);
	return summary;
}

bool record_is_sound(const struct record *record, int candidate)
{
	return record->candidates[candidate].fault < 0 && record_summary(record, candidate, PHASES_TIMED).count;
}

double record_speed_up(const struct record *record, int candidate, unsigned phases)
{
	return record_summary(record, DEFAULT_CANDIDATE, phases).median /
	       record_summary(record, candidate, phases).median;
}

/* From the median step between a candidate's successive trials, which one disturbed run does not move. */
double record_noise(const struct record *record)
{
	/* For normal noise, the median size of the difference of two values is this many standard deviations. */
	const double median_step = 0.954;
	double *steps = resize(NULL, record->trial_count + PRIOR_WEIGHT, sizeof *steps);
	int step_count = 0;
	while (step_count < PRIOR_WEIGHT)
		steps[step_count++] = PRIOR_NOISE * median_step;
	for (int candidate = 0; candidate < record->candidate_count; candidate++) {
		int count;
		double *values = collect_values(record, candidate, PHASES_TIMED, &count);
		for (int i = 1; i < count; i++)
			steps[step_count++] = fabs(log(values[i] / values[i - 1]));
		free(values);
	}
	double noise = sort_for_median(steps, step_count) / median_step;
	free(steps);
	return noise;
}

static int compare_candidates(const void *left, const void *right, void *context)
{
	const double *keys = context;
	int a = *(const int *)left, b = *(const int *)right, order = compare_doubles(&keys[a], &keys[b]);
	return order ? order : a - b;
}

int *record_ranking(const struct record *record, int *count)
{
	int *ranking = resize(NULL, record->candidate_count, sizeof *ranking);
	double *keys = resize(NULL, record->candidate_count, sizeof *keys);
	*count = 0;
	for (int i = 0; i < record->candidate_count; i++) {
		keys[i] = record->candidates[i].fault < 0 ? record_summary(record, i, PHASES_TIMED).median : INFINITY;
		if (!isnan(keys[i]))
			ranking[(*count)++] = i;
	}
	qsort_r(ranking, *count, sizeof *ranking, compare_candidates, keys);
	free(keys);
	return ranking;
}
