/* A cached program serves chains with different names, so the passes run again, on a copy that has this chain's. */
#include "runtime/describe.h"

#include "base/memory.h"
#include "cuda/simulated.h"
#include "ir/cost.h"
#include "ir/print.h"
#include "passes/candidates.h"
#include "passes/pipeline.h"
#include "runtime/prepare.h"
#include "worker/placement.h"

#include <string.h>

static void describe_work(const struct step *step, struct text *text)
{
	switch (step->kind) {
	case STEP_LOOP:
		text_printf(text, step->reduced ? "reduction" : "assignment");
		break;
	case STEP_OPERATOR:
		text_printf(text, "%s", operator_name(step));
		break;
	case STEP_TRANSFORM:
		text_printf(text, "%s", transform_name(&step->transform));
		break;
	case STEP_FUSED:
		if (step_outer_axis(step) < DIMS)
			text_printf(text, "fused on the planes of axes %u and %u (", step->axis, step_outer_axis(step));
		else
			text_printf(text, "fused along axis %u (", step->axis);
		for (unsigned i = 0; i < step->part_count; i++) {
			describe_work(&step->parts[i], text);
			text_printf(text, i + 1 < step->part_count ? ", " : ")");
		}
		break;
	case STEP_STACK:
		text_printf(text, "copy of %u arrays %s a batch", step->access_count - 1,
			    step->accesses[0].mode == ACCESS_WRITE ? "into" : "out of");
		break;
	case STEP_CALL:
		text_printf(text, "the application's function");
		break;
	}
}

static void describe_step(const struct step *step, const struct slot *slots, const struct description *description)
{
	struct text *text = description->text;
	describe_work(step, text);
	text_printf(text, " of %s", shape_name(step->shape).text);
	for (unsigned d = 0, listed = 0; d < DIMS; d++)
		if (has_axis(step->transform.axes, d))
			text_printf(text, listed++ ? ", %u" : " on axes %u", d);
	text_printf(text, ": %zu bytes%s%s\n", step_traffic(step, slots), *step->name ? ", named " : "", step->name);
	for (enum access_mode mode = ACCESS_READ; mode <= ACCESS_WRITE; mode++) {
		text_printf(text, mode == ACCESS_READ ? "       reads " : "; writes ");
		if (!label_arrays(&description->labels, step, slots, mode, text))
			text_printf(text, "nothing");
	}
	text_printf(text, "\n");
}

static void describe_steps(const struct sequence *sequence, const struct backend *backend, size_t scratch_bytes,
			   const struct description *description)
{
	unsigned kernels = 0;
	size_t traffic = 0;
	for (unsigned i = 0; i < sequence->step_count; i++) {
		kernels += step_traits[sequence->steps[i].kind].is_kernel;
		traffic += step_traffic(&sequence->steps[i], sequence->slots);
	}
	text_printf(description->text,
		    "  on %s: passes: %u (kernels: %u, library calls: %u); bytes moved: %zu; scratch bytes: %zu\n",
		    backend->name, sequence->step_count, kernels, sequence->step_count - kernels, traffic,
		    scratch_bytes);
	for (unsigned i = 0; i < sequence->step_count; i++) {
		text_printf(description->text, "    %u. ", i + 1);
		describe_step(&sequence->steps[i], sequence->slots, description);
	}
}

static void describe_notes(const struct text *notes, struct text *text)
{
	for (const char *note = notes->data; note && *note;) {
		int length = (int)strcspn(note, "\n");
		text_printf(text, "    note: %.*s\n", length, note);
		note += length + (note[length] != '\0');
	}
}

/* Those of the schedule that runs; for a simulated GPU, the model's choice. */
static int find_tactics(const struct program *program, const struct schedule *schedule, struct pass_context *context)
{
	struct candidates candidates = {0};
	const int status = schedule ? 0 : candidates_find(&candidates, &program->source, context);
	context->tactics = schedule ? schedule->tactics : candidates.list->tactics;
	candidates_free(&candidates);
	return status;
}

static int describe_on(const struct program *program, enum backend_id id, struct sequence *sequence,
		       const struct description *description)
{
	const struct schedule *schedule = description->simulates ? NULL : program->schedule[id];
	struct pass_context context =
		program_pass_context(program, schedule ? schedule->backend : &simulated_cuda_backend);
	struct notes notes = {.labels = &description->labels};
	size_t scratch_bytes = schedule ? schedule->arena_bytes : 0;
	TRY(find_tactics(program, schedule, &context));
	context.notes = &notes;
	if (context.tactics & TACTIC_LIBRARY)
		text_printf(&notes.text, "the transforms are not fused, since that would be slower\n");
	if (!context.fusion)
		text_printf(&notes.text, "fusion is switched off\n");
	int status = pipeline_run(sequence, &context);
	if (!status && !schedule)
		status = arena_count_temporaries(sequence, &scratch_bytes);
	if (!status) {
		describe_steps(sequence, context.backend, scratch_bytes, description);
		describe_notes(&notes.text, description->text);
		status = text_status(&notes.text);
	}
	text_free(&notes.text);
	return status;
}

int job_describe(const struct job *job, const struct provenance *provenance, const struct description *description)
{
	unsigned described = 0;
	for (enum backend_id id = 0; id < BACKEND_COUNT; id++) {
		struct sequence sequence;
		if (!(job->where & backend_where(id)) || !has_axis(job->program->offers, id))
			continue;
		TRY(sequence_copy(&sequence, &job->program->source));
		for (unsigned i = 0; i < sequence.step_count; i++)
			sequence.steps[i].provenance = provenance[i];
		const int status = describe_on(job->program, id, &sequence, description);
		sequence_free(&sequence);
		TRY(status);
		described++;
	}
	if (!described)
		return fail(ENODEV, "the application gave no function for the workers that options.where names");
	if (!description->simulates)
		placement_describe(&(struct subject){.program = job->program, .data = job->data, .home = job->home},
				   job->where, description->text);
	return 0;
}
