#include "window.h"

#include <float.h>
#include <math.h>

struct moments moments_of(const double *window, size_t m)
{
	double largest = DBL_MIN;
	for (size_t k = 0; k < m; k++)
		largest = fabs(window[k]) > largest ? fabs(window[k]) : largest;
	if (isinf(largest))
		return (struct moments){NAN, NAN, NAN};
	struct moments moments = {.unit = ldexp(1, -ilogb(largest)), .scale = 1};
	double sum = 0, squares = 0;
	for (size_t k = 0; k < m; k++)
		sum += normalised(window, moments, k);
	moments.mean = sum / (double)m;
	for (size_t k = 0; k < m; k++)
		squares += pow(normalised(window, moments, k), 2);
	moments.scale = 1 / sqrt(squares);
	return moments;
}

double window_distance(const double *a, const double *b, size_t m)
{
	struct moments of_a = moments_of(a, m), of_b = moments_of(b, m);
	if (isnan(of_a.scale) || isnan(of_b.scale))
		return INFINITY;
	if (isinf(of_a.scale) || isinf(of_b.scale))
		return of_a.scale == of_b.scale ? 0 : sqrt((double)m);
	double squares = 0;
	for (size_t k = 0; k < m; k++)
		squares += pow(normalised(a, of_a, k) - normalised(b, of_b, k), 2);
	return sqrt((double)m * squares);
}
