#include "promising.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Differences of logarithms. Within CLOSE of the best, an untried combination can still turn the order round. */
static const double CLOSE = 0.5;
/* So that simple settings are tried first. */
static const double COST_OF_A_CHANGE = 0.02;

/* The sum, over the groups of parameters, of how far the best setting with the same values is behind the best. */
static double handicap_of(const struct space *space, const struct record *record, const struct setting *setting,
			  const int *ranking, int count)
{
	double handicap = 0;
	for (int i = 0; i < space->count; i++)
		handicap += setting->choice[i] ? COST_OF_A_CHANGE : 0;
	for (int first = 0, end; first < space->count; first = end) {
		end = space_group_end(space, first);
		int i = 0;
		while (i < count && memcmp(&record->candidates[ranking[i]].setting.choice[first],
					   &setting->choice[first], end - first) != 0)
			i++;
		if (i == count || !record_is_sound(record, ranking[i]))
			return INFINITY;
		handicap += log(record_summary(record, ranking[i], PHASES_TIMED).median /
				record_summary(record, ranking[0], PHASES_TIMED).median);
	}
	return handicap;
}

bool find_promising(const struct space *space, const struct record *record, struct setting *promising)
{
	int count, *ranking = record_ranking(record, &count);
	double least = CLOSE;
	for (int i = 0; i < count; i++)
		for (int first = 0, end; first < space->count; first = end) {
			end = space_group_end(space, first);
			struct setting setting = record->candidates[ranking[i]].setting;
			memset(&setting.choice[first], 0, end - first);
			do {
				if (record_find(record, &setting) >= 0 || !space_allows(space, &setting))
					continue;
				double handicap = handicap_of(space, record, &setting, ranking, count);
				if (handicap < least) {
					least = handicap;
					*promising = setting;
				}
			} while (space_next(space, &setting, first, end));
		}
	free(ranking);
	return least < CLOSE;
}
