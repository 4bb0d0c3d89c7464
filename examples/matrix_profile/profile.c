#include "profile.h"

#include "../example.h"
#include "diagonals.h"

#include <errno.h>
#include <math.h>
#include <starspec_signal.h>
#include <string.h>

/* How many times the series may exceed a window's norm before a transform's rounding spoils that window. */
#define MAX_RANGE 256
/* How many roundings' worth of variance the recurrence may gather: an error of about 1e-12 in a correlation. */
#define MAX_VARIANCE 0x1p24

static double *doubles(size_t count)
{
	double *list = calloc(count, sizeof *list);
	CHECK(list ? 0 : -ENOMEM);
	return list;
}

static starspec_array_t array_from(const double *values, size_t count)
{
	starspec_array_t array;
	CHECK(starspec_array_create(&array, STARSPEC_F64, 1, &count, NULL));
	CHECK(starspec_array_write(array, values));
	return array;
}

/* The series about its midrange, within -1 to 1, for the transform. Gaps become 0, since a NaN would spread. */
static starspec_array_t centred_signal(const struct series *series, double *amplitude)
{
	double low = INFINITY, high = -INFINITY;
	for (size_t i = 0; i < series->length; i++)
		if (isfinite(series->values[i])) {
			low = fmin(low, series->values[i]);
			high = fmax(high, series->values[i]);
		}
	*amplitude = high / 2 - low / 2;
	starspec_array_t signal = array_from(series->values, series->length);
	CHECK(starspec_assign("y = (x - level) / amplitude; x = abs(y) < 2 ? y : 0",
			      (struct starspec_arg[]){{.name = "x", .array = signal},
						      {.name = "level", .value = high / 2 + low / 2},
						      {.name = "amplitude", .value = *amplitude},
						      {0}},
			      NULL));
	return signal;
}

/* What turns the centred signal's product with a normalised query into a correlation; NaN where nothing can. */
static starspec_array_t window_weights(const struct series *series, double amplitude)
{
	double *weights = doubles(window_count(series));
	for (size_t j = 0; j < window_count(series); j++) {
		struct moments moments = moments_of(series->values + j, series->window);
		double weight = amplitude * moments.unit * moments.scale;
		weights[j] = isnormal(amplitude) && weight < MAX_RANGE ? weight : NAN;
	}
	starspec_array_t array = array_from(weights, window_count(series));
	free(weights);
	return array;
}

static starspec_array_t normalised_query(const double *query, size_t m)
{
	struct moments moments = moments_of(query, m);
	double *values = doubles(m);
	for (size_t k = 0; k < m; k++)
		values[k] = normalised(query, moments, k);
	starspec_array_t array = array_from(values, m);
	free(values);
	return array;
}

/* The correlation of query with each window. It is NaN where there is none, and where the transform cannot tell it. */
static starspec_array_t sliding_correlation(const struct series *series, const double *query)
{
	double amplitude;
	starspec_array_t signal = centred_signal(series, &amplitude);
	starspec_array_t kernel = normalised_query(query, series->window);
	starspec_array_t weights = window_weights(series, amplitude);
	starspec_array_t result;
	CHECK(starspec_array_create(&result, STARSPEC_F64, 1, &(size_t){window_count(series)}, NULL));
	CHECK(starspec_correlate(result, signal, kernel,
				 &(struct starspec_convolve_spec){.mode = STARSPEC_CONVOLVE_VALID}, NULL));
	CHECK(starspec_assign(
		"r *= w", (struct starspec_arg[]){{.name = "r", .array = result}, {.name = "w", .array = weights}, {0}},
		NULL));
	CHECK(starspec_array_destroy(signal));
	CHECK(starspec_array_destroy(kernel));
	CHECK(starspec_array_destroy(weights));
	return result;
}

void distance_profile(const struct series *series, const double *query, double *distances)
{
	size_t m = series->window;
	starspec_array_t correlation = sliding_correlation(series, query);
	CHECK(starspec_array_read(correlation, distances));
	for (size_t j = 0; j < window_count(series); j++)
		distances[j] = isnan(distances[j]) ? window_distance(query, series->values + j, m)
						   : sqrt(2 * (double)m * fmax(1 - distances[j], 0));
	CHECK(starspec_array_destroy(correlation));
}

/* Constant windows have no correlation, so the diagonals skip them, and they are matched apart. */
struct landmarks {
	ptrdiff_t constant[2], complete[2]; /* the first and last such window, or -1 */
};

static void note(ptrdiff_t range[2], size_t index)
{
	range[0] = range[0] < 0 ? (ptrdiff_t)index : range[0];
	range[1] = (ptrdiff_t)index;
}

/* Fills in the step from window i to the next. */
static void describe_step(struct lists lists, size_t m, size_t i, struct moments next)
{
	struct moments own = {lists.unit[i], lists.mean[i], lists.scale[i]};
	const double *window = lists.values + i;
	lists.ratio[i] = isfinite(own.scale) ? next.scale / own.scale * (next.unit / own.unit) : NAN;
	lists.df[i] = (window[m] * next.unit - window[0] * next.unit) / 2 * next.scale;
	lists.dg[i] = normalised(window + 1, next, m - 1) + normalised(window, own, 0) * lists.ratio[i];
}

/*
 * A step rounds once more, and magnifies earlier errors by as much as the two windows' norms fall. So that small
 * windows survive large ones, the walk starts afresh wherever a window's share of that has grown too large.
 */
static void mark_fresh_starts(double *ratio, size_t n)
{
	double variance = 1;
	for (size_t i = 0; i < n; i++) {
		variance = 1 + variance * pow(ratio[i], 4);
		if (!(variance < MAX_VARIANCE)) {
			ratio[i] = NAN;
			variance = 1;
		}
	}
}

/* The lists of diagonals.h. */
static starspec_array_t describe_windows(const struct series *series, struct landmarks *landmarks)
{
	size_t n = window_count(series), count = LISTS_BEFORE_VALUES * n + series->length;
	double *start = doubles(count);
	struct lists lists = lists_at(start, n);
	memcpy(lists.values, series->values, series->length * sizeof *start);
	for (size_t i = 0; i < n; i++) {
		struct moments moments = moments_of(series->values + i, series->window);
		lists.unit[i] = moments.unit;
		lists.mean[i] = moments.mean;
		lists.scale[i] = moments.scale;
		if (i)
			describe_step(lists, series->window, i - 1, moments);
		if (isinf(moments.scale))
			note(landmarks->constant, i);
		if (!isnan(moments.scale))
			note(landmarks->complete, i);
	}
	mark_fresh_starts(lists.ratio, n);
	starspec_array_t array = array_from(start, count);
	free(start);
	return array;
}

static struct starpu_codelet diagonals = {.cpu_funcs = {diagonals_on_cpu},
#ifdef STARSPEC_HAVE_CUDA
					  .cuda_funcs = {diagonals_on_cuda},
					  .cuda_flags = {STARPU_CUDA_ASYNC},
#endif
					  .nbuffers = 3,
					  .modes = {STARPU_R, STARPU_R, STARPU_RW},
					  .name = "diagonals"};

/*
 * starspec places its own tasks, but not this codelet's, and one core would take longer over its share of the
 * diagonals than a GPU over all of them.
 */
static unsigned gpu_workers(void)
{
	return diagonals.cuda_funcs[0] ? starpu_cuda_worker_get_count() : 0;
}

/* Each tile has matches of its own, so that tiles run side by side, and is then merged into best. */
static void submit_tile(const struct tile *tile, starspec_array_t first_row, starspec_array_t lists,
			starspec_array_t best)
{
	starspec_array_t own;
	CHECK(starspec_array_create(&own, STARSPEC_F64, 1, &tile->windows, NULL));
	const struct starspec_arg args[] = {{.name = "own", .array = own}, {.name = "best", .array = best}, {0}};
	CHECK(starspec_assign("own = none", (struct starspec_arg[]){args[0], {.name = "none", .value = NO_MATCH}, {0}},
			      NULL));
	struct starpu_task *task = starpu_task_create();
	task->cl = &diagonals;
	task->cl_arg = (void *)tile;
	task->where = gpu_workers() ? STARPU_CUDA : STARPU_CPU;
	CHECK(starspec_array_handle(first_row, 0, &task->handles[0]));
	CHECK(starspec_array_handle(lists, 0, &task->handles[1]));
	CHECK(starspec_array_handle(own, 0, &task->handles[2]));
	CHECK(starpu_task_submit(task));
	CHECK(starspec_assign("best = fmin(best, own)", args, NULL));
	CHECK(starspec_array_destroy(own));
}

static void walk_diagonals(const struct series *series, starspec_array_t first_row, starspec_array_t lists,
			   uint64_t index_mask, double *matches)
{
	size_t count = gpu_workers() ? gpu_workers() : starpu_cpu_worker_get_count();
	size_t n = window_count(series);
	struct tile tiles[STARPU_NMAXWORKERS];
	for (size_t i = 0; i < n; i++)
		matches[i] = NO_MATCH;
	starspec_array_t best = array_from(matches, n);
	for (size_t t = 0; t < count; t++) {
		tiles[t] = (struct tile){n, series->window, exclusion_zone(series) + 1 + t * BAND, count * BAND,
					 index_mask};
		if (tiles[t].first_diagonal < n)
			submit_tile(&tiles[t], first_row, lists, best);
	}
	CHECK(starspec_array_read(best, matches));
	CHECK(starspec_array_destroy(best));
}

static void consider(const struct series *series, size_t i, ptrdiff_t j, struct match *match)
{
	if (j < 0 || (size_t)labs(j - (ptrdiff_t)i) <= exclusion_zone(series))
		return;
	double distance = window_distance(series->values + i, series->values + j, series->window);
	if (distance < match->distance)
		*match = (struct match){distance, j};
}

void matrix_profile(const struct series *series, struct match *matches)
{
	size_t n = window_count(series);
	uint64_t index_mask = UINT64_MAX >> __builtin_clzll(n);
	struct landmarks landmarks = {{-1, -1}, {-1, -1}};
	double *best = doubles(n);
	starspec_array_t first_row = sliding_correlation(series, series->values);
	starspec_array_t lists = describe_windows(series, &landmarks);
	walk_diagonals(series, first_row, lists, index_mask, best);
	for (size_t i = 0; i < n; i++) {
		uint64_t bits;
		memcpy(&bits, &best[i], sizeof bits);
		matches[i] = (struct match){INFINITY, -1};
		consider(series, i, best[i] < NO_MATCH ? (ptrdiff_t)(bits & index_mask) : -1, &matches[i]);
		for (int end = 0; end < 2; end++) {
			consider(series, i, landmarks.constant[end], &matches[i]);
			if (best[i] == NO_MATCH)
				consider(series, i, landmarks.complete[end], &matches[i]);
		}
	}
	CHECK(starspec_array_destroy(first_row));
	CHECK(starspec_array_destroy(lists));
	free(best);
}
