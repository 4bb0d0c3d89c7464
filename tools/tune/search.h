/* Decides which trials to run, and which setting wins. It knows nothing of processes or clocks. */
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include "record.h"

enum verdict {
	VERDICT_NONE,	     /* no setting gave a figure */
	VERDICT_DEFAULT,     /* nothing beats the default by more than the noise */
	VERDICT_REFUTED,     /* the winner of the search did not beat the default again, so the default stands */
	VERDICT_UNCONFIRMED, /* there was no time for fresh runs, or no default to compare with */
	VERDICT_CONFIRMED,
};

struct search {
	const struct space *space;
	double budget;
	/* Runs a trial, whose candidate and phase are set, for at most `seconds`, and fills in the rest. */
	void (*measure)(const struct search *search, struct trial *trial, double seconds);
	void *context;
	bool warm_models; /* give schedulers that use performance models an untimed run first */

	struct record record;
	double spent;
	int most_trials;
	bool cut_short; /* the budget or a signal ended the search early */
	bool stopped;	/* no more trials can run */
	enum verdict verdict;
	int choice; /* a candidate; meaningless with VERDICT_NONE */
};

/* The caller sets the first group of fields, zeroes the second, and frees the record afterwards. */
void search_run(struct search *search);

#endif
