/* STEP_FFT on a CPU. */
#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "cpu/fftw.h"
#include "cpu/portion.h"
#include "cpu/runners.h"

static const char *refusal(const struct step *step, const struct slot *slots)
{
	(void)slots;
	const struct access *in = &step->accesses[FFT_IN];
	bool real_inverse = step->transform.halved && type_is_complex(in->type);
	if (real_inverse && step->transform.axes != step->transform.halved && !(in->mode & ACCESS_WRITE))
		return "FFTW overwrites the input of a real inverse on several axes";
	/* Its planner recurses without end on some of them, where it tries a transposition. */
	for (unsigned d = 0; d < DIMS; d++)
		if (step->shape[d] > 1 && (in->layout.stride[d] <= 0 || step->accesses[FFT_OUT].layout.stride[d] <= 0))
			return "FFTW is safe only with positive strides";
	return NULL;
}

static unsigned add_dimensions(struct cpu_problem *problem, unsigned count, const struct step *step, unsigned axes)
{
	const struct access *in = &step->accesses[FFT_IN];
	const struct access *out = &step->accesses[FFT_OUT];
	for (unsigned d = DIMS; d--;)
		if (has_axis(axes, d) && (step->shape[d] > 1 || has_axis(step->transform.axes, d)))
			problem->dimensions[count++] = (struct cpu_dimension){
				.n = (ptrdiff_t)step->shape[d],
				.in_stride = in->layout.stride[d] / (ptrdiff_t)type_size(in->type),
				.out_stride = out->layout.stride[d] / (ptrdiff_t)type_size(out->type)};
	return count;
}

static void describe(struct cpu_problem *problem, const struct step *step, void *out, void *in)
{
	const struct transform *transform = &step->transform;
	*problem = (struct cpu_problem){.in_type = step->accesses[FFT_IN].type,
					.out_type = step->accesses[FFT_OUT].type,
					.direction = transform->direction,
					.planner = settings.planner,
					.in_place = in == out,
					.keep_input = in != out && !(step->accesses[FFT_IN].mode & ACCESS_WRITE),
					.in_misalignment = cpu_misalignment(in, step->accesses[FFT_IN].type),
					.out_misalignment = cpu_misalignment(out, step->accesses[FFT_OUT].type)};
	unsigned rank = add_dimensions(problem, 0, step, transform->axes & ~transform->halved);
	rank = add_dimensions(problem, rank, step, transform->halved);
	problem->rank = (uint8_t)rank;
	problem->batch_rank = (uint8_t)(add_dimensions(problem, rank, step, ~transform->axes) - rank);
}

/* Fixed-length inner loops, which compilers vectorise at -O2. */
enum { SCALE_LANES = 8 };

static void scale_floats(float *values, size_t count, float factor)
{
	for (; count >= SCALE_LANES; count -= SCALE_LANES, values += SCALE_LANES)
		for (size_t i = 0; i < SCALE_LANES; i++)
			values[i] *= factor;
	while (count--)
		*values++ *= factor;
}

static void scale_doubles(double *values, size_t count, double factor)
{
	for (; count >= SCALE_LANES; count -= SCALE_LANES, values += SCALE_LANES)
		for (size_t i = 0; i < SCALE_LANES; i++)
			values[i] *= factor;
	while (count--)
		*values++ *= factor;
}

static void scale(char *base, const struct access *out, double factor)
{
	struct layout runs = out->layout;
	size_t run_bytes = layout_take_run(&runs, type_size(out->type));
	size_t index[DIMS] = {0};
	do {
		void *run = base + layout_position(&runs, index);
		if (type_is_single(out->type))
			scale_floats(run, run_bytes / sizeof(float), (float)factor);
		else
			scale_doubles(run, run_bytes / sizeof(double), factor);
	} while (shape_next(runs.shape, index));
}

static int run_whole(const struct step *step, const struct frame *frame)
{
	const struct access *source = &step->accesses[FFT_IN];
	const struct access *target = &step->accesses[FFT_OUT];
	char *in = frame->base[source->slot] + source->layout.offset;
	char *out = frame->base[target->slot] + target->layout.offset;
	struct cpu_problem problem;
	describe(&problem, step, out, in);
	size_t key_size = offsetof(struct cpu_problem, dimensions) +
			  ((size_t)problem.rank + problem.batch_rank) * sizeof(struct cpu_dimension);
	void *plan;
	TRY(frame->find_plan(frame, &cpu_plan_kind, &problem, key_size, &plan));
	if (frame->plan_only)
		return 0;
	cpu_plan_execute(plan, out, in);
	if (step->transform.scale != 1)
		scale(frame->base[target->slot], target, step->transform.scale);
	return 0;
}

static int prepare(const struct step *step, const struct slot *slots, void **prepared, size_t *work_bytes)
{
	const struct portions portions = portions_cut(step, ~step->transform.axes, portions_wanted(step, slots));
	*work_bytes = 0;
	*prepared = portions.count > 1 ? duplicate(&portions, 1, sizeof portions) : NULL;
	return portions.count == 1 || *prepared ? 0 : -ENOMEM;
}

struct fft_run {
	const struct portions *portions;
	const struct step *step;
};

static int run_portion(const void *arg, size_t index, const struct frame *frame)
{
	const struct fft_run *run = arg;
	struct access sides[2];
	struct step part;
	portion_of(run->portions, index, run->step, &part, sides);
	return run_whole(&part, frame);
}

static int run(const struct step *step, const void *prepared, const struct frame *frame)
{
	const struct fft_run run = {prepared, step};
	if (!prepared || !shape_equal(step->shape, run.portions->shape))
		return run_whole(step, frame);
	return frame_share(frame, &(struct sharing){run_portion, &run, run.portions->count, 0});
}

static size_t portions(const void *prepared)
{
	return ((const struct portions *)prepared)->count;
}

const struct step_runner cpu_fft_runner = {
	.refusal = refusal, .prepare = prepare, .run = run, .portions = portions, .release = free};
