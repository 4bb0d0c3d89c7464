#include "trial.h"

#include "base/memory.h"
#include "cuda/device.h"
#include "cuda/kernel.h"
#include "cuda/runners.h"
#include "oracle.h"

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

enum { COMPILING_THREADS = 4 };

struct queue {
	struct trial *trials;
	size_t count;
	_Atomic size_t next;
};

void pretend_gpu(void)
{
	devices = (struct devices){1, {{.architecture = 90, .multiprocessors = 132, .shared_bytes = 227 << 10}}};
	kernels_compile_only = true;
}

static void print_recipe(const struct recipe *recipe)
{
	print_error("%s of %s, %zux%zux%zu, axis %u, spacing %d, seed %u: ", recipe->name, type_name(recipe->type),
		    recipe->shape[0], recipe->shape[1], recipe->shape[2], recipe->axis, recipe->spacing, recipe->seed);
}

static void *prepare_queue(void *arg)
{
	struct queue *queue = arg;
	for (size_t i, work; (i = queue->next++) < queue->count;) {
		struct trial *trial = &queue->trials[i];
		const struct group *group = &trial->group;
		const char *problem = cuda_lines_runner.refusal(&group->step, group->sequence.slots);
		if (!problem && cuda_lines_runner.prepare(&group->step, group->sequence.slots, &trial->prepared, &work))
			problem = error_message();
		(void)snprintf(trial->problem, sizeof trial->problem, "%s", problem ? problem : "");
	}
	return NULL;
}

struct trial *trials_prepare(const struct recipe *recipes, size_t count)
{
	struct queue queue = {.trials = allocate(count, sizeof *queue.trials), .count = count};
	pthread_t threads[COMPILING_THREADS];
	assert_non_null(queue.trials);
	for (size_t i = 0; i < count; i++)
		group_build(&queue.trials[i].group, &recipes[i]);
	for (unsigned i = 0; i < COMPILING_THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, prepare_queue, &queue), 0);
	for (unsigned i = 0; i < COMPILING_THREADS; i++)
		assert_int_equal(pthread_join(threads[i], NULL), 0);
	for (size_t i = 0; i < count; i++) {
		if (!queue.trials[i].prepared) {
			print_recipe(&recipes[i]);
			print_error("%s\n", queue.trials[i].problem);
		}
		assert_non_null(queue.trials[i].prepared);
	}
	return queue.trials;
}

void trials_free(struct trial *trials, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		cuda_lines_runner.release(trials[i].prepared);
		group_free(&trials[i].group);
	}
	free(trials);
}

void trial_launch(const struct trial *trial, char *const *base)
{
	struct frame frame = {.base = base, .scalars = group_scalars, .device = devices.list[0].id};
	assert_int_equal(cuda_lines_runner.run(&trial->group.step, trial->prepared, &frame), 0);
	assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
}

/* That of one transform. Where several follow each other, their errors add in quadrature. */
static double error_bound(const struct group *group)
{
	return (type_is_single(group->complex_type) ? 1e-6 : 2e-15) * sqrt(1 + (group->step.part_count > 2));
}

bool trial_passes(const struct trial *trial, void (*spoil)(const struct group *group, char *const *data))
{
	const struct sequence *sequence = &trial->group.sequence;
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
		spoil(&trial->group, before);
	for (unsigned s = 0; s < sequence->slot_count; s++)
		assert_int_equal(cudaMemcpy(base[s], before[s], bytes[s], cudaMemcpyHostToDevice), cudaSuccess);
	trial_launch(trial, base);
	for (unsigned s = 0; s < sequence->slot_count; s++)
		assert_int_equal(cudaMemcpy(after[s], base[s], bytes[s], cudaMemcpyDeviceToHost), cudaSuccess);

	double error = oracle_error(&trial->group, before, after);
	for (unsigned s = 0; s < sequence->slot_count; s++) {
		free(before[s]);
		free(after[s]);
		assert_int_equal(cudaFree(base[s]), cudaSuccess);
	}
	if (error > error_bound(&trial->group)) {
		print_recipe(&trial->group.recipe);
		print_error("relative error %g\n", error);
	}
	return error <= error_bound(&trial->group);
}
