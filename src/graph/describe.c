/* What a job became, in words. */
#include "graph/job.h"
#include "program/cost.h"
#include "worker/placement.h"

#include <string.h>

static void describe_work(const struct step *step, struct text *description)
{
	const struct transform *transform = &step->transform;
	if (step->kind == STEP_FFT)
		text_printf(description, "%s%s transform", transform->halved ? "real " : "",
			    transform->direction == STARSPEC_FORWARD ? "forward" : "backward");
	else if (step->kind == STEP_PASS)
		text_printf(description, step->reduced ? "reduction" : "assignment");
	else if (step->kind == STEP_STACK)
		text_printf(description, "copy of %u arrays %s a batch", step->access_count - 1,
			    step->accesses[0].mode == ACCESS_WRITE ? "into" : "out of");
	else if (step->kind == STEP_CALL)
		text_printf(description, "the application's function");
	else
		text_printf(description, "fused along axis %u (", step->axis);
	for (unsigned i = 0; i < step->part_count; i++) {
		describe_work(&step->parts[i], description);
		text_printf(description, i + 1 < step->part_count ? ", " : ")");
	}
}

static void describe_step(const struct step *step, const struct slot *slots, struct text *description)
{
	describe_work(step, description);
	text_printf(description, " of %s", shape_name(step->shape).text);
	for (unsigned d = 0, listed = 0; d < DIMS; d++)
		if (step->kind == STEP_FFT && has_axis(step->transform.axes, d))
			text_printf(description, listed++ ? ", %u" : " on axes %u", d);
	text_printf(description, ": %zu bytes%s%s\n", step_traffic(step, slots), *step->name ? ", named " : "",
		    step->name);
}

static void describe_schedule(const struct schedule *schedule, struct text *description)
{
	const struct sequence *sequence = &schedule->sequence;
	unsigned library_calls = 0;
	size_t traffic = 0;
	for (unsigned i = 0; i < sequence->step_count; i++) {
		library_calls += sequence->steps[i].kind == STEP_FFT || sequence->steps[i].kind == STEP_CALL;
		traffic += step_traffic(&sequence->steps[i], sequence->slots);
	}
	text_printf(description,
		    "  on %s: passes: %u (kernels: %u, library calls: %u); bytes moved: %zu; scratch bytes: %zu\n",
		    schedule->backend->name, sequence->step_count, sequence->step_count - library_calls, library_calls,
		    traffic, schedule->arena_bytes);
	for (unsigned i = 0; i < sequence->step_count; i++) {
		text_printf(description, "    %u. ", i + 1);
		describe_step(&sequence->steps[i], sequence->slots, description);
	}
	for (const char *note = schedule->notes.data; note && *note;) {
		int length = (int)strcspn(note, "\n");
		text_printf(description, "    note: %.*s\n", length, note);
		note += length + (note[length] != '\0');
	}
}

void job_describe(const struct job *job, struct text *description)
{
	for (enum backend_id backend = 0; backend < BACKEND_COUNT; backend++)
		if (job->where & backend_where(backend))
			describe_schedule(job->program->schedule[backend], description);
	placement_describe(&(struct subject){.program = job->program, .data = job->data}, job->where, description);
}
