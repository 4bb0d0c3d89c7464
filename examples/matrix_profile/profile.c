#include "profile.h"

#include "../example.h"
#include "diagonals.h"

#include <errno.h>
#include <math.h>
#include <starspec_signal.h>
#include <string.h>

/* The norm is that of the window less its mean: 0 if the window is constant, NaN if a value is not finite. */
struct moments {
	double mean, norm;
};

static struct moments moments_of(const double *window, size_t m)
{
	double sum = 0;
	double squares = 0;
	for (size_t i = 0; i < m; i++)
		sum += window[i] - window[0];
	double mean = window[0] + sum / (double)m;
	for (size_t i = 0; i < m; i++)
		squares += (window[i] - mean) * (window[i] - mean);
	return (struct moments){mean, sqrt(squares)};
}

static double distance_from(struct moments a, struct moments b, double correlation, size_t m)
{
	if (isnan(a.norm) || isnan(b.norm))
		return INFINITY;
	if (a.norm == 0 || b.norm == 0)
		return a.norm == b.norm ? 0 : sqrt((double)m);
	return sqrt(2 * (double)m * fmax(1 - correlation, 0));
}

double window_distance(const double *a, const double *b, size_t m)
{
	struct moments of_a = moments_of(a, m);
	struct moments of_b = moments_of(b, m);
	if (!(of_a.norm > 0 && of_b.norm > 0))
		return distance_from(of_a, of_b, 0, m);
	double squares = 0;
	for (size_t i = 0; i < m; i++)
		squares += pow((a[i] - of_a.mean) / of_a.norm - (b[i] - of_b.mean) / of_b.norm, 2);
	return sqrt((double)m * squares);
}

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

/* A gap takes the value before it, since a NaN would spread through the transform. The level goes, to keep digits. */
static double *without_gaps(const double *values, size_t length)
{
	double *filled = doubles(length);
	double level = NAN;
	for (size_t i = 0; i < length; i++) {
		level = isfinite(level) ? level : values[i];
		filled[i] = isfinite(values[i]) ? values[i] - level : filled[i - (i > 0)];
	}
	return filled;
}

/* The covariance of query with each window: a correlation with the query less its mean. */
static starspec_array_t sliding_covariance(const struct series *series, const double *filled, const double *query)
{
	starspec_array_t signal = array_from(filled, series->length);
	starspec_array_t kernel = array_from(query, series->window);
	starspec_array_t result;
	CHECK(starspec_array_create(&result, STARSPEC_F64, 1, &(size_t){window_count(series)}, NULL));
	CHECK(starspec_assign("total = sum(q); q -= total / extent(0)",
			      (struct starspec_arg[]){{.name = "q", .array = kernel}, {0}}, NULL));
	CHECK(starspec_correlate(result, signal, kernel,
				 &(struct starspec_convolve_spec){.mode = STARSPEC_CONVOLVE_VALID}, NULL));
	CHECK(starspec_array_destroy(signal));
	CHECK(starspec_array_destroy(kernel));
	return result;
}

void distance_profile(const struct series *series, const double *query, double *distances)
{
	size_t m = series->window;
	double *filled = without_gaps(series->values, series->length);
	starspec_array_t covariance = sliding_covariance(series, filled, query);
	CHECK(starspec_array_read(covariance, distances));
	struct moments of_query = moments_of(query, m);
	for (size_t j = 0; j < window_count(series); j++) {
		struct moments of_window = moments_of(series->values + j, m);
		distances[j] = distance_from(of_query, of_window, distances[j] / of_query.norm / of_window.norm, m);
	}
	CHECK(starspec_array_destroy(covariance));
	free(filled);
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

/* The lists of diagonals.h. */
static starspec_array_t describe_windows(const struct series *series, const double *filled, struct landmarks *landmarks)
{
	size_t n = window_count(series);
	size_t m = series->window;
	double *lists = doubles(3 * n);
	double mean_before = 0;
	for (size_t i = 0; i < n; i++) {
		double mean = moments_of(filled + i, m).mean;
		double norm = moments_of(series->values + i, m).norm;
		if (i) {
			lists[i] = (filled[i + m - 1] - filled[i - 1]) / 2;
			lists[n + i] = (filled[i + m - 1] - mean) + (filled[i - 1] - mean_before);
		}
		lists[2 * n + i] = norm > 0 ? 1 / norm : NAN;
		mean_before = mean;
		if (norm == 0)
			note(landmarks->constant, i);
		if (norm >= 0)
			note(landmarks->complete, i);
	}
	starspec_array_t array = array_from(lists, 3 * n);
	free(lists);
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

/* Each tile has matches of its own, so that tiles run side by side, and is then merged into best. */
static void submit_tile(const struct tile *tile, starspec_array_t first_row, starspec_array_t lists,
			starspec_array_t best, uint32_t where)
{
	starspec_array_t own;
	CHECK(starspec_array_create(&own, STARSPEC_F64, 1, &tile->windows, NULL));
	const struct starspec_arg args[] = {{.name = "own", .array = own}, {.name = "best", .array = best}, {0}};
	CHECK(starspec_assign("own = 0", args, &(struct starspec_options){.where = where}));
	struct starpu_task *task = starpu_task_create();
	task->cl = &diagonals;
	task->cl_arg = (void *)tile;
	task->where = (int32_t)where;
	CHECK(starspec_array_handle(first_row, 0, &task->handles[0]));
	CHECK(starspec_array_handle(lists, 0, &task->handles[1]));
	CHECK(starspec_array_handle(own, 0, &task->handles[2]));
	CHECK(starpu_task_submit(task));
	CHECK(starspec_assign("best = fmax(best, own)", args, NULL));
	CHECK(starspec_array_destroy(own));
}

static void walk_diagonals(const struct series *series, starspec_array_t first_row, starspec_array_t lists,
			   uint64_t index_mask, double *matches)
{
	/* One core would take longer over its share than a GPU over everything. */
	uint32_t where = starpu_cuda_worker_get_count() && diagonals.cuda_funcs[0] ? STARPU_CUDA : STARPU_CPU;
	size_t count = where == STARPU_CUDA ? starpu_cuda_worker_get_count() : starpu_cpu_worker_get_count();
	size_t n = window_count(series);
	struct tile tiles[STARPU_NMAXWORKERS];
	starspec_array_t best = array_from(matches, n);
	for (size_t t = 0; t < count; t++) {
		tiles[t] = (struct tile){n, exclusion_zone(series) + 1 + t * BAND, count * BAND, index_mask};
		if (tiles[t].first_diagonal < n)
			submit_tile(&tiles[t], first_row, lists, best, where);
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
	double *filled = without_gaps(series->values, series->length);
	double *best = doubles(n);
	starspec_array_t first_row = sliding_covariance(series, filled, filled);
	starspec_array_t lists = describe_windows(series, filled, &landmarks);
	walk_diagonals(series, first_row, lists, index_mask, best);
	for (size_t i = 0; i < n; i++) {
		uint64_t bits;
		memcpy(&bits, &best[i], sizeof bits);
		matches[i] = (struct match){INFINITY, -1};
		consider(series, i, bits ? (ptrdiff_t)(bits & index_mask) : -1, &matches[i]);
		for (int end = 0; end < 2; end++) {
			consider(series, i, landmarks.constant[end], &matches[i]);
			if (!bits)
				consider(series, i, landmarks.complete[end], &matches[i]);
		}
	}
	CHECK(starspec_array_destroy(first_row));
	CHECK(starspec_array_destroy(lists));
	free(filled);
	free(best);
}
