#include "tests/cuda/fused_trial.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "cuda/device.h"
#include "cuda/jit/kernel.h"
#include "cuda/runners.h"
#include "tests/ir/fused_oracle.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

void pretend_gpu(void)
{
	devices = (struct devices){1, {simulated_device}};
	kernels_compile_only = true;
}

static const char *describe(const struct recipe *recipe)
{
	static _Thread_local char text[128];
	(void)snprintf(text, sizeof text, "%s of %s, %zux%zux%zu, axis %u, spacing %d, seed %u", recipe->name,
		       type_name(recipe->type), recipe->shape[0], recipe->shape[1], recipe->shape[2], recipe->axis,
		       recipe->spacing, recipe->seed);
	return text;
}

static int prepare_trial(void *trials, unsigned index)
{
	struct trial *trial = (struct trial *)trials + index;
	const struct fused_model *model = &trial->model;
	const char *problem = cuda_fused_runner.refusal(&model->step, model->sequence.slots);
	size_t work;
	if (!problem && cuda_fused_runner.prepare(&model->step, model->sequence.slots, &trial->prepared, &work))
		problem = error_message();
	if (problem)
		error_set("%s: %s", describe(&model->recipe), problem);
	return problem ? -EINVAL : 0;
}

struct trial *trials_prepare(const struct recipe *recipes, size_t count)
{
	struct trial *trials = allocate(count, sizeof *trials);
	assert_non_null(trials);
	for (size_t i = 0; i < count; i++)
		fused_model_build(&trials[i].model, &recipes[i]);
	if (parallel_for(count, true, prepare_trial, trials, NULL))
		fail_msg("%s", error_message());
	return trials;
}

void trials_free(struct trial *trials, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		cuda_fused_runner.release(trials[i].prepared);
		fused_model_free(&trials[i].model);
	}
	free(trials);
}

void trial_launch(const struct trial *trial, char *const *base)
{
	struct frame frame = {.base = base, .scalars = fused_model_scalars, .device = devices.list[0].id};
	assert_int_equal(cuda_fused_runner.run(&trial->model.step, trial->prepared, &frame), 0);
	assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
}

/* That of one transform. Where several follow each other, their errors add in quadrature. */
static double error_bound(const struct fused_model *model)
{
	return (type_is_single(model->complex_type) ? 1e-6 : 2e-15) * sqrt(1 + (model->step.part_count > 2));
}

bool trial_passes(const struct trial *trial, void (*spoil)(const struct fused_model *model, char *const *data))
{
	const struct sequence *sequence = &trial->model.sequence;
	char *before[TRIAL_MAX_SLOTS] = {0}, *after[TRIAL_MAX_SLOTS] = {0}, *base[TRIAL_MAX_SLOTS] = {0};
	size_t bytes[TRIAL_MAX_SLOTS] = {0};
	assert_in_range(sequence->slot_count, 1, TRIAL_MAX_SLOTS);
	for (unsigned s = 0; s < sequence->slot_count; s++) {
		if (sequence->slots[s].kind == SLOT_LINE)
			continue;
		bytes[s] = slot_bytes(&sequence->slots[s]);
		assert_non_null(before[s] = allocate(bytes[s], 1));
		assert_non_null(after[s] = allocate(bytes[s], 1));
		assert_int_equal(cudaMalloc((void **)&base[s], bytes[s]), cudaSuccess);
		oracle_fill(before[s], &sequence->slots[s], s);
	}
	if (spoil)
		spoil(&trial->model, before);
	for (unsigned s = 0; s < sequence->slot_count; s++)
		assert_int_equal(cudaMemcpy(base[s], before[s], bytes[s], cudaMemcpyHostToDevice), cudaSuccess);
	trial_launch(trial, base);
	for (unsigned s = 0; s < sequence->slot_count; s++)
		assert_int_equal(cudaMemcpy(after[s], base[s], bytes[s], cudaMemcpyDeviceToHost), cudaSuccess);

	double error = oracle_error(&trial->model, before, after);
	for (unsigned s = 0; s < sequence->slot_count; s++) {
		free(before[s]);
		free(after[s]);
		assert_int_equal(cudaFree(base[s]), cudaSuccess);
	}
	if (error > error_bound(&trial->model))
		print_error("%s: relative error %g\n", describe(&trial->model.recipe), error);
	return error <= error_bound(&trial->model);
}
