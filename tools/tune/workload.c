#include "workload.h"

#include "util.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Independent tasks go round this many pairs of arrays: enough to fill the pipelines of eight workers. */
enum { MAX_PAIRS = 32, MIN_PAIRS = 2 };
static const double MAX_BYTES = 0x1p31;
/* StarPU's models want ten samples before a scheduler trusts them. */
enum { WARM_UP_TASKS = 32 };
static const double TIMED_SECONDS = 0.08;

struct job {
	const struct workload *workload;
	struct starspec_fft_spec spec;
	struct starspec_options options;
	starspec_array_t signals[MAX_PAIRS], spectra[MAX_PAIRS];
	size_t pairs, submitted;
};

static bool is_real(enum starspec_type type)
{
	return type == STARSPEC_F32 || type == STARSPEC_F64;
}

static bool is_single(enum starspec_type type)
{
	return type == STARSPEC_F32 || type == STARSPEC_C64;
}

/* As a double, which cannot overflow; the library refuses shapes that are too large. */
static double scalar_count(const struct workload *workload)
{
	double count = (double)workload->batch * (is_real(workload->type) ? 1 : 2);
	for (unsigned axis = 0; axis < workload->ndim; axis++)
		count *= (double)workload->shape[axis];
	return count;
}

static double signal_bytes(const struct workload *workload)
{
	return scalar_count(workload) * (is_single(workload->type) ? sizeof(float) : sizeof(double));
}

static int create_arrays(struct job *job)
{
	const struct workload *workload = job->workload;
	size_t shape[STARSPEC_MAX_DIMS], halved[STARSPEC_MAX_DIMS];
	memcpy(shape, workload->shape, sizeof shape);
	shape[workload->ndim] = workload->batch;
	memcpy(halved, shape, sizeof shape);
	if (is_real(workload->type))
		halved[0] = shape[0] / 2 + 1;
	enum starspec_type spectrum_type = is_single(workload->type) ? STARSPEC_C64 : STARSPEC_C128;

	double fitting = fmax(MIN_PAIRS, fmin(MAX_PAIRS, MAX_BYTES / (2 * signal_bytes(workload))));
	job->pairs = workload->dependent ? 1 : (size_t)fitting;
	int status = 0;
	for (size_t i = 0; i < job->pairs && !status; i++) {
		status = starspec_array_create(&job->signals[i], workload->type, workload->ndim + 1, shape, NULL);
		if (!status)
			status = starspec_array_create(&job->spectra[i], spectrum_type, workload->ndim + 1, halved,
						       NULL);
	}
	return status;
}

/* On the workers: through the host, pinning each array's memory would take longer than the trial. */
static int fill_signals(const struct job *job)
{
	int status = 0;
	for (size_t i = 0; i < job->pairs && !status; i++)
		status = starspec_assign("x = sin(index(0) + 0.3 * index(1))",
					 (struct starspec_arg[]){{.name = "x", .array = job->signals[i]}, {0}},
					 &job->options);
	return status;
}

static void release_handle(void *handle)
{
	starpu_data_release(handle);
}

/* Takes the array to the host as an application would, without waiting. Writing leaves the GPU's copy stale. */
static int visit_host(starspec_array_t array, enum starpu_data_access_mode mode)
{
	starpu_data_handle_t handle;
	int status = starspec_array_handle(array, 0, &handle);
	return status ? status : starpu_data_acquire_cb(handle, mode, release_handle, handle);
}

static int submit_task(struct job *job)
{
	const struct workload *workload = job->workload;
	size_t index = job->submitted++;
	starspec_array_t signal = job->signals[index % job->pairs], spectrum = job->spectra[index % job->pairs];
	bool backward = workload->dependent && index % 2;
	starspec_array_t in = backward ? spectrum : signal, out = backward ? signal : spectrum;
	struct starspec_fft_spec spec = job->spec;
	spec.norm = backward ? STARSPEC_NORM_N : STARSPEC_NORM_NONE;

	int status = workload->host_data ? visit_host(in, STARPU_RW) : 0;
	if (!status)
		status = (backward ? starspec_fft_backward : starspec_fft_forward)(out, in, &spec, &job->options);
	if (!status && workload->host_data)
		status = visit_host(out, STARPU_R);
	return status;
}

static int time_tasks(struct job *job, size_t count, double *seconds_per_task)
{
	double start = clock_seconds();
	int status = 0;
	for (size_t i = 0; i < count && !status; i++)
		status = submit_task(job);
	if (!status)
		status = starspec_wait();
	/* The last transfers to the host are no tasks. */
	for (size_t i = 0; job->workload->host_data && i < 2 * job->pairs && !status; i++) {
		starspec_array_t array = (i % 2 ? job->spectra : job->signals)[i / 2];
		status = starspec_array_acquire(array, STARPU_R);
		if (!status)
			status = starspec_array_release(array);
	}
	*seconds_per_task = (clock_seconds() - start) / (double)count;
	return status;
}

static int plan_ahead(const struct job *job)
{
	struct starspec_fft_spec spec = job->spec;
	int status = starspec_fft_warm_up(STARSPEC_FORWARD, job->spectra[0], job->signals[0], &spec, &job->options);
	spec.norm = STARSPEC_NORM_N;
	if (!status && job->workload->dependent)
		status =
			starspec_fft_warm_up(STARSPEC_BACKWARD, job->signals[0], job->spectra[0], &spec, &job->options);
	return status;
}

/* The first pass allocates, moves the data and calibrates; the second tells how many tasks fill the timed one. */
static int run_passes(struct job *job, double *seconds_per_task)
{
	int status = create_arrays(job);
	if (!status)
		status = plan_ahead(job);
	if (!status)
		status = fill_signals(job);
	for (int pass = 0; pass < 2 && !status; pass++)
		status = time_tasks(job, WARM_UP_TASKS, seconds_per_task);
	if (!status)
		status = time_tasks(job, (size_t)fmax(WARM_UP_TASKS, TIMED_SECONDS / *seconds_per_task),
				    seconds_per_task);
	return status;
}

static uint32_t where_to_run(enum placement placement)
{
	if (placement == ON_GPU || (placement == ON_GPU_IF_ANY && starpu_cuda_worker_get_count()))
		return STARPU_CUDA;
	return placement == ON_CPU ? STARPU_CPU : 0;
}

static int run_job(const struct workload *workload, double *seconds_per_task)
{
	struct job job = {
		.workload = workload,
		.spec = {.axes = (1U << workload->ndim) - 1, .destroy_input = workload->dependent},
		.options = {.where = where_to_run(workload->placement)},
	};
	int status = run_passes(&job, seconds_per_task);
	if (status)
		complain("%s", starspec_last_error());
	for (size_t i = 0; i < job.pairs; i++) {
		if (job.signals[i])
			starspec_array_destroy(job.signals[i]);
		if (job.spectra[i])
			starspec_array_destroy(job.spectra[i]);
	}
	return status;
}

bool workload_measure(const struct workload *workload, double *seconds_per_task)
{
	int status = starpu_init(NULL);
	if (status) {
		complain("starpu_init: %s", strerror(-status));
		return false;
	}
	bool started = !starspec_init(), measured = started && !run_job(workload, seconds_per_task);
	if (!started || starspec_shutdown()) {
		complain("%s", starspec_last_error());
		measured = false;
	}
	starpu_shutdown();
	return measured;
}

int workload_run(const struct workload *workload)
{
	double seconds_per_task;
	if (!workload_measure(workload, &seconds_per_task))
		return EXIT_NO_RESULT;
	printf("seconds a task: %.9g\n", seconds_per_task);
	return 0;
}
