/* Matrix and distance profiles, with STUMPY's rules for constant windows and missing values. */
#ifndef MATRIX_PROFILE_PROFILE_H
#define MATRIX_PROFILE_PROFILE_H

#include "window.h"

#ifdef __cplusplus
extern "C" {
#endif

struct series {
	const double *values;
	size_t length, window;
};

/* With no neighbour, as for a window that holds a NaN: infinity and -1. */
struct match {
	double distance;
	ptrdiff_t neighbour;
};

static inline size_t window_count(const struct series *series)
{
	return series->length - series->window + 1;
}

/* Windows this close are no match for each other. */
static inline size_t exclusion_zone(const struct series *series)
{
	return (series->window + 3) / 4;
}

/* Each gives one entry a window. query is one window long. */
void matrix_profile(const struct series *series, struct match *matches);
void distance_profile(const struct series *series, const double *query, double *distances);

#ifdef __cplusplus
}
#endif

#endif
