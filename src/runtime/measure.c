#include "runtime/measure.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "runtime/schedule.h"
#include "worker/worker.h"

#include <math.h>

enum { MEASURED_CANDIDATES = 4 };
/* A smaller lead may be noise, and the model's own choice keeps the results the same as without measuring. */
static const double LEAST_LEAD = 0.02;

struct rehearsal {
	const struct program *program;
	const struct schedule *schedule;
	char **base;
	double *scalars;
};

static size_t buffer_room(const struct program *program, unsigned buffer)
{
	return round_up(slot_bytes(&program->source.slots[program->buffers[buffer].slot]), ARENA_ALIGNMENT);
}

/* The application's functions must not see scratch data, and take as long in every candidate. */
static int rehearse(void *arg, char *memory, struct frame *frame)
{
	const struct rehearsal *rehearsal = arg;
	const struct schedule *schedule = rehearsal->schedule;
	const struct sequence *sequence = &schedule->sequence;
	char *data = memory + round_up(schedule->arena_bytes, ARENA_ALIGNMENT);
	for (unsigned slot = 0; slot < sequence->slot_count; slot++)
		rehearsal->base[slot] = memory + schedule->regions[slot].offset;
	for (unsigned b = 0; b < rehearsal->program->buffer_count; data += buffer_room(rehearsal->program, b++))
		rehearsal->base[rehearsal->program->buffers[b].slot] = data;
	frame->base = rehearsal->base;
	frame->scalars = rehearsal->scalars;
	for (unsigned s = 0; s < sequence->step_count; s++) {
		const struct step *step = &sequence->steps[s];
		schedule_give_work_area(schedule, s, memory, frame);
		if (step->kind != STEP_CALL)
			TRY(schedule->backend->runner[step->kind]->run(step, schedule->prepared[s], frame));
	}
	return 0;
}

static int time_schedule(const struct program *program, const struct schedule *schedule, double *seconds)
{
	const size_t scalar_parts = 2 * (size_t)schedule->sequence.scalar_count;
	struct rehearsal rehearsal = {program, schedule, allocate(schedule->sequence.slot_count, sizeof(char *)),
				      allocate(scalar_parts + 1, sizeof(double))};
	struct timed_work work = {round_up(schedule->arena_bytes, ARENA_ALIGNMENT), rehearse, &rehearsal};
	for (unsigned b = 0; b < program->buffer_count; b++)
		work.bytes += buffer_room(program, b);
	int status = -ENOMEM;
	if (rehearsal.base && rehearsal.scalars && work.bytes <= worker_kinds[schedule->id].memory_bytes / 2) {
		for (size_t i = 0; i < scalar_parts; i += 2)
			rehearsal.scalars[i] = 1;
		/* Two timings at once would slow each other, and the wrong verdict would be kept. */
		static pthread_mutex_t timing = PTHREAD_MUTEX_INITIALIZER;
		pthread_mutex_lock(&timing);
		status = schedule->backend->stopwatch->time(&work, seconds);
		pthread_mutex_unlock(&timing);
	}
	free(rehearsal.base);
	free(rehearsal.scalars);
	return status;
}

static int time_candidate(const struct program *program, enum backend_id id, const struct candidate *candidate,
			  double *seconds)
{
	struct schedule *schedule;
	TRY(schedule_create(program, id, candidate, &schedule));
	const int status = time_schedule(program, schedule, seconds);
	schedule_free(schedule);
	return status;
}

static int find_fastest(const struct program *program, enum backend_id id, const struct candidate *list, unsigned count,
			unsigned char *fastest)
{
	double least = INFINITY;
	for (unsigned i = 0; i < count; i++) {
		double seconds;
		TRY(time_candidate(program, id, &list[i], &seconds));
		if (seconds < least) {
			least = i ? seconds : (1 - LEAST_LEAD) * seconds;
			*fastest = (unsigned char)i;
		}
	}
	return 0;
}

unsigned measure_candidates(const struct program *program, enum backend_id id, const struct candidates *candidates)
{
	const struct stopwatch *stopwatch = worker_kinds[id].backend->stopwatch;
	const unsigned count = settings.planner == STARSPEC_PLANNER_PATIENT
				       ? candidates->count
				       : min_size(candidates->count, MEASURED_CANDIDATES);
	struct text question = {0}, verdict = {0};
	unsigned char winner = 0;
	for (unsigned i = 0; i < count; i++) {
		text_printf(&question, "candidate of %zu bytes\n", candidates->list[i].key.length);
		text_append(&question, candidates->list[i].key.data, candidates->list[i].key.length);
	}
	int status = text_status(&question);
	if (!status && stopwatch->recall(&question, &verdict) && verdict.length == 1 &&
	    (unsigned char)*verdict.data < count) {
		winner = (unsigned char)*verdict.data;
	} else if (!status && !(status = find_fastest(program, id, candidates->list, count, &winner))) {
		stopwatch->remember(&question, &(struct text){.data = (char *)&winner, .length = 1});
	}
	text_free(&question);
	text_free(&verdict);
	return status ? 0 : winner;
}
