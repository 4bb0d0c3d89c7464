/* The matrix profile of a time series: for each window, the nearest other one. */
#include "../example.h"
#include "column.h"
#include "profile.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>

static const char usage[] =
	"Usage: matrix-profile [OPTION]... [FILE]\n"
	"Finds each window's nearest neighbour by z-normalised distance, and checks the result by brute force.\n"
	"  --window M      the window's length (default 50)\n"
	"  --column C      the CSV column to read, by number from 1 or by name\n"
	"  --length N      with no FILE, the length of a random walk to use (default 20000)\n"
	"  --query FILE    instead give the distance of each window to the one in FILE\n"
	"  --output FILE   write the profile as CSV; - is standard output\n";

struct arguments {
	size_t window, length;
	const char *file, *column, *query, *output;
};

static size_t whole_number(const char *option, const char *text, size_t least)
{
	char *end;
	long long number = strtoll(text, &end, 10);
	if (*end || number < (long long)least || number > INT32_MAX) {
		(void)fprintf(stderr, "matrix-profile: %s takes a whole number from %zu to %d, not \"%s\"\n", option,
			      least, INT32_MAX, text);
		exit(2);
	}
	return (size_t)number;
}

static struct arguments parse(int argc, char **argv)
{
	static const struct option options[] = {{"window", 1, NULL, 'w'},
						{"column", 1, NULL, 'c'},
						{"length", 1, NULL, 'n'},
						{"query", 1, NULL, 'q'},
						{"output", 1, NULL, 'o'},
						{"help", 0, NULL, 'h'},
						{0}};
	struct arguments arguments = {.window = 50, .length = 20000};
	int option;
	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1 && option != 'h' && option != '?')
		if (option == 'w')
			arguments.window = whole_number("--window", optarg, 3);
		else if (option == 'n')
			arguments.length = whole_number("--length", optarg, 3);
		else
			*(option == 'c'	  ? &arguments.column
			  : option == 'q' ? &arguments.query
					  : &arguments.output) = optarg;
	if (option != -1 || argc - optind > 1) {
		(void)fputs(usage, option == 'h' ? stdout : stderr);
		exit(option == 'h' ? EXIT_SUCCESS : 2);
	}
	arguments.file = argv[optind];
	return arguments;
}

static double *random_walk(size_t length)
{
	double *values = calloc(length, sizeof *values);
	CHECK(values ? 0 : -ENOMEM);
	for (size_t i = 1; i < length; i++)
		values[i] = values[i - 1] + drand48() - 0.5;
	return values;
}

static bool agrees(double distance, double expected)
{
	return distance == expected || fabs(distance - expected) < 1e-4;
}

static bool check_window(const struct series *series, size_t i, double distance)
{
	double least = INFINITY;
	for (size_t j = 0; j < window_count(series); j++)
		if ((i > j ? i - j : j - i) > exclusion_zone(series))
			least = fmin(least, window_distance(series->values + i, series->values + j, series->window));
	if (!agrees(distance, least))
		(void)fprintf(stderr, "window %zu: distance %.9g, but %.9g by brute force\n", i, distance, least);
	return agrees(distance, least);
}

/* All windows of a short series. Of a long one, a spread and the top discord, which a missed neighbour tends to be. */
static bool check_by_brute_force(const struct series *series, const struct match *matches)
{
	size_t n = window_count(series);
	size_t stride = 1 + (size_t)((double)n * (double)n * (double)series->window / 1e8);
	size_t discord = 0, checked = 0;
	for (size_t i = 0; i < n; i++)
		if (matches[discord].neighbour < 0 ||
		    (matches[i].neighbour >= 0 && matches[i].distance > matches[discord].distance))
			discord = i;
	for (size_t i = 0; i < n; i++)
		if (i == discord || i % stride == stride / 2 % n) {
			if (!check_window(series, i, matches[i].distance))
				return false;
			checked++;
		}
	(void)fprintf(stderr, "%zu of %zu windows checked by brute force: ok\n", checked, n);
	return true;
}

static bool run_profile(const struct series *series, FILE *output)
{
	size_t n = window_count(series);
	struct match *matches = calloc(n, sizeof *matches);
	CHECK(matches ? 0 : -ENOMEM);
	(void)fprintf(stderr, "comparing %zu windows of %zu values...\n", n, series->window);
	double start = starpu_timing_now();
	matrix_profile(series, matches);
	(void)fprintf(stderr, "%.3f s; checking...\n", 1e-6 * (starpu_timing_now() - start));
	size_t motif = 0;
	if (output)
		(void)fprintf(output, "window,distance,neighbour\n");
	for (size_t i = 0; i < n; i++) {
		motif = matches[i].distance < matches[motif].distance ? i : motif;
		if (output)
			(void)fprintf(output, "%zu,%.9g,%td\n", i, matches[i].distance, matches[i].neighbour);
	}
	if (output != stdout)
		printf("closest pair: windows %zu and %td, at distance %.9g\n", motif, matches[motif].neighbour,
		       matches[motif].distance);
	bool right = check_by_brute_force(series, matches);
	free(matches);
	return right;
}

static bool run_query(const struct series *series, const double *query, FILE *output)
{
	double *distances = calloc(window_count(series), sizeof *distances);
	CHECK(distances ? 0 : -ENOMEM);
	distance_profile(series, query, distances);
	bool right = true;
	(void)fprintf(output, "window,distance\n");
	for (size_t j = 0; j < window_count(series); j++) {
		(void)fprintf(output, "%zu,%.9g\n", j, distances[j]);
		right &= agrees(distances[j], window_distance(query, series->values + j, series->window));
	}
	(void)fprintf(stderr, "checked by brute force: %s\n", right ? "ok" : "WRONG");
	free(distances);
	return right;
}

static bool run(const struct series *series, const double *query, const char *path)
{
	if (series->window < 3 || series->length < series->window) {
		(void)fprintf(stderr,
			      "matrix-profile: the window has %zu values and the series %zu; it needs 3 or more, and "
			      "must fit\n",
			      series->window, series->length);
		return false;
	}
	FILE *output = !path ? NULL : path[0] == '-' && !path[1] ? stdout : fopen(path, "w");
	if (path && !output) {
		perror(path);
		return false;
	}
	CHECK(starpu_init(NULL));
	CHECK(starspec_init());
	bool right = query ? run_query(series, query, output ? output : stdout) : run_profile(series, output);
	CHECK(starspec_shutdown());
	starpu_shutdown();
	if (output && (ferror(output) | fclose(output))) {
		perror(path);
		return false;
	}
	return right;
}

int main(int argc, char **argv)
{
	struct arguments arguments = parse(argc, argv);
	double *values = arguments.file ? read_column(arguments.file, arguments.column, &arguments.length)
					: random_walk(arguments.length);
	double *query = arguments.query ? read_column(arguments.query, NULL, &arguments.window) : NULL;
	bool right = values && (query || !arguments.query) &&
		     run(&(struct series){values, arguments.length, arguments.window}, query, arguments.output);
	free(values);
	free(query);
	return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
