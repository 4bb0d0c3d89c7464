/* What the benchmarks share: timing beside a baseline, and one format for results. */
#ifndef STARSPEC_BENCH_H
#define STARSPEC_BENCH_H

#include <starspec_tuning.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the program, with starspec's last message, unless the call gives 0. It serves for CUDA's results too. */
#define MUST(call) bench_must((int)(call), #call, __FILE__, __LINE__)
void bench_must(int status, const char *call, const char *file, int line);

/*
 * Starts StarPU and starspec with that many workers (-1: as the environment or StarPU chooses). Exits with 77 if it
 * asks for a GPU and there is none. Arguments choose cases: bench_wanted() is true for names that contain one, or if
 * there are none.
 */
void bench_start(int argc, char **argv, int cpus, int gpus);
void bench_stop(void);
/*
 * Runs the cases with the GPU alone, and again with nothing set. Idle CPU workers take the core from a baseline that
 * spins in CUDA, so the second time only the first contender is timed, and each row keeps its baseline from the first.
 */
void bench_on_gpu(int argc, char **argv, void (*cases)(void));
bool bench_wanted(const char *name);

/* run does the work once, and returns only when it has finished. */
struct contender {
	void (*run)(void *arg);
	void *arg;
	double seconds; /* the result: the median */
};
double bench_now(void);
/* Sorts the values. */
double bench_median(double *values, size_t count);
/* One untimed run of each, then the contenders in turn, so that any drift meets them all. */
void bench_race(struct contender *contenders, unsigned count, unsigned rounds);

/* An array of values spread over (-0.5, 0.5), left on the kind of worker that `where` names. */
starspec_array_t bench_array(enum starspec_type type, unsigned ndim, const size_t *shape,
			     const struct starspec_tiling *tiling, uint32_t where);

/*
 * Prints one row, whose ratio is baseline_seconds / seconds: above 1, starspec is faster. target is the least ratio
 * aimed at, or 0 for none. A JSON line is also appended to the file that STARSPEC_BENCH_JSON names.
 */
void bench_report(const char *name, double seconds, const char *baseline, double baseline_seconds, double target);
/* The same for an amount that is no time. The ratio is limit / amount, and its target 1. */
void bench_report_limit(const char *name, double amount, const char *unit, double limit);

#ifdef __cplusplus
}
#endif

#endif
