/* The ways to show a finished search. */
#ifndef TUNE_REPORT_H
#define TUNE_REPORT_H

#include "runner.h"

#include <stdio.h>

struct report {
	const struct search *search;
	char *const *command; /* as the user gave it, up to NULL */
	enum source source;
};

void report_table(FILE *out, const struct report *report);
void report_env(FILE *out, const struct report *report);
void report_json(FILE *out, const struct report *report);
void report_plot(FILE *out, const struct report *report);

/* Shared by the formats. Strings that are not const are new. */

char *report_advice(const struct report *report);
char *report_title(const struct report *report);
/* A trial's value as the program gave it. */
double report_value(enum source source, double value);
/* The same with its unit, if it has one. */
char *report_figure(enum source source, double value);
const char *report_source_name(enum source source);

#endif
