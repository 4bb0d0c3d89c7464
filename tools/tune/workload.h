/* The built-in workload: a stream of FFT tasks of one shape. */
#ifndef TUNE_WORKLOAD_H
#define TUNE_WORKLOAD_H

#include <starspec.h>

/* Followed by the user's own arguments, makes starspec-tune run the workload once. */
#define WORKLOAD_ARGUMENT "--internal-workload"
/* Matches what that run prints. */
#define WORKLOAD_METRIC "^seconds a task: (.*)$"

enum placement { ON_GPU_IF_ANY, ON_GPU, ON_CPU, ON_ANY };

struct workload {
	unsigned ndim; /* transformed axes; 0: there is no workload */
	size_t shape[STARSPEC_MAX_DIMS];
	size_t batch;
	enum starspec_type type;
	bool dependent; /* each task transforms the result of the one before */
	bool host_data; /* each task's data comes from the host and returns there */
	enum placement placement;
};

/* Starts StarPU, times the tasks and stops StarPU. Returns whether that worked, and otherwise says why. */
bool workload_measure(const struct workload *workload, double *seconds_per_task);
/* The same in a trial's process: prints the figure and returns the exit status. */
int workload_run(const struct workload *workload);

#endif
