/* The record of all trials, and the statistics drawn from it. */
#ifndef TUNE_RECORD_H
#define TUNE_RECORD_H

#include "space.h"

/* Bits, so that statistics can name a set of them. */
enum phase { PHASE_WARM_UP = 1, PHASE_SEARCH = 2, PHASE_CONFIRM = 4, PHASES_TIMED = PHASE_SEARCH | PHASE_CONFIRM };

enum outcome {
	TRIAL_OK,
	TRIAL_FAILED,  /* crashed, timed out or gave no figure */
	TRIAL_SHORT,   /* StarPU gave fewer workers than the setting asks for */
	TRIAL_STOPPED, /* by the budget or a signal, through no fault of the setting; the search ends */
};

struct trial {
	int candidate;
	enum phase phase;
	enum outcome outcome;
	double value; /* lower is better */
	double wall_seconds;
	struct workers workers;
	char *problem, *output; /* owned; NULL for a good trial */
};

/* A setting that has been tried. */
struct candidate {
	struct setting setting;
	int fault; /* the trial that ruled it out, or -1 */
};

enum { DEFAULT_CANDIDATE = 0 };

struct record {
	struct candidate *candidates;
	struct trial *trials;
	int candidate_count, trial_count;
};

struct summary {
	int count;
	double median, lowest, highest; /* NaN when there are no values */
};

void record_free(struct record *record);
/* The index of the setting's candidate. If it is new, the first gives -1 and the second adds it. */
int record_find(const struct record *record, const struct setting *setting);
int record_candidate(struct record *record, const struct setting *setting);
void record_trial(struct record *record, const struct trial *trial);

/* Over a candidate's good trials in the given phases. */
struct summary record_summary(const struct record *record, int candidate, unsigned phases);
/* Whether the candidate has a figure and has never failed. */
bool record_is_sound(const struct record *record, int candidate);
/* How many times faster than the default; NaN if either has no figure. */
double record_speed_up(const struct record *record, int candidate, unsigned phases);
/* The standard deviation of the logarithm of one trial's value, pooled over all candidates. */
double record_noise(const struct record *record);
/* A new list of the candidates that have a figure or a fault: sound ones by median, then the rest. */
int *record_ranking(const struct record *record, int *count);

#endif
