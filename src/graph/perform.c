/* From a recording to jobs. */
#include "base/memory.h"
#include "base/settings.h"
#include "graph/recording.h"
#include "graph/temporaries.h"
#include "graph/tiling/tiled.h"

bool storage_is_plain(const struct storage *storage)
{
	return storage->tile_count <= 1 && !storage->distribution;
}

int job_bind(struct job *job, const struct slot *slots, uint32_t where)
{
	for (unsigned b = 0; b < job->program->buffer_count; b++) {
		job->data[b] = ((struct storage *)slots[job->program->buffers[b].slot].owner)->tiles[0];
		__builtin_prefetch(job->data[b]);
	}
	return job_prepare(job, where);
}

void recording_invalidate(struct recording *recording)
{
	program_release(recording->program);
	recording->program = NULL;
	recording->checked = false;
}

static bool is_tiled(const struct sequence *sequence)
{
	for (unsigned i = 0; i < sequence->slot_count; i++)
		if (sequence->slots[i].owner && !storage_is_plain(sequence->slots[i].owner))
			return true;
	return false;
}

static int compile(struct recording *recording, const char *name)
{
	if (recording->program && recording->program->fusion == settings.fusion)
		return 0;
	program_release(recording->program);
	recording->program = NULL;
	struct sequence source;
	TRY(sequence_copy(&source, &recording->sequence));
	for (unsigned i = 0; i < source.step_count; i++)
		if (!*source.steps[i].name)
			step_set_name(&source.steps[i], name);
	return sequence_program(&source, &recording->program);
}

static int perform_job(struct job *job, enum action action, const struct starspec_options *options,
		       struct text *description)
{
	if (action == ACTION_SUBMIT)
		return jobs_submit(job, 1, options);
	if (action == ACTION_WARM_UP)
		return job_warm_up(job);
	text_printf(description, "tasks: 1, with %u handles\n", job->program->buffer_count);
	job_describe(job, description);
	return 0;
}

int recording_perform(struct recording *recording, enum action action, const struct starspec_options *options,
		      struct text *description)
{
	uint32_t where = (options->where ? options->where : STARPU_CPU | STARPU_CUDA) & ~recording->excluded;
	if (!where)
		return fail(ENODEV, "no worker suits options.where of the chain and of each of its operations");
	TRY(recording_check_owners(recording));
	if (!recording->checked) {
		TRY(temporaries_check(&recording->sequence));
		TRY(temporaries_clear_gaps(&recording->sequence));
	}
	recording->checked = true;
	if (is_tiled(&recording->sequence))
		return tiled_perform(recording, action, where, options, description);
	TRY(compile(recording, options->name));
	if (!recording->program->buffer_count) {
		if (action == ACTION_DESCRIBE)
			text_printf(description, "tasks: 0\n");
		return 0;
	}
	struct job job = {.program = recording->program,
			  .data = allocate(recording->program->buffer_count, sizeof(struct datum *)),
			  .scalars = recording->scalars};
	int status = job.data ? job_bind(&job, recording->sequence.slots, where) : -ENOMEM;
	if (!status)
		status = perform_job(&job, action, options, description);
	free(job.data);
	return status;
}
