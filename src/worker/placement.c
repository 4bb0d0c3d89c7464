#include "worker/placement.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "worker/sleep.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

/* A scheduler with models tries each kind of worker ten times. From here on that costs too much. */
static const double LONG_TASK_SECONDS = 200e-6;
/* Beside a longer task on a GPU, what the host adds to it is too little to send cores to sleep for. */
static const double SHORT_TASK_SECONDS = 300e-6;
static const uint32_t BOTH = STARPU_CPU | STARPU_CUDA;

enum { SETTLED_STREAK = 32, SAMPLE_SHARE = 16 };

enum reason { BY_REQUEST, BY_SPEED, BY_QUEUE, BY_DATA, BY_LATER_TASKS, BY_HABIT, BY_HOME, BY_SCHEDULER, REASON_COUNT };

static const char *const reasons[REASON_COUNT] = {
	[BY_REQUEST] = "no other kind of worker is allowed, or has room",
	[BY_SPEED] = "it runs faster there",
	[BY_QUEUE] = "the other kind of worker is busy",
	[BY_DATA] = "its data is there",
	[BY_LATER_TASKS] = "later work wants its data there",
	[BY_HABIT] = "the last ones like it went there",
	[BY_HOME] = "its tiles live on the GPUs",
	[BY_SCHEDULER] = "it has models of its own",
};
static const char *const places[] = {"the CPUs", "a GPU", "the scheduler's choice"};

/* Under the first kind, idle workers keep searching a queue for tasks that they can never run, and hold up its owner.
 */
enum scheduler { SCHEDULER_SEARCHES, SCHEDULER_HAS_MODELS, SCHEDULER_OTHER };

struct choice {
	uint32_t where;
	enum reason reason;
};

static bool is_on;
static uint64_t all_gpu_nodes;
static _Atomic uint64_t last_end[STARPU_MAXNODES], tally[COUNT_OF(places)][REASON_COUNT];
static _Atomic int64_t pinned_load[STARPU_NMAXWORKERS];
static atomic_int unplaced_tasks;

void placement_init(void)
{
	all_gpu_nodes = workers_gpu_nodes();
	is_on = settings.placement && all_gpu_nodes && (worker_kinds[BACKEND_CPU].backend || homes_count());
	for (size_t i = 0; i < COUNT_OF(places) * REASON_COUNT; i++)
		tally[i / REASON_COUNT][i % REASON_COUNT] = 0;
	sleeps_reset();
	if (is_on)
		forecasts_init();
}

bool placement_is_on(void)
{
	return is_on;
}

static enum scheduler classify(const char *name)
{
	static const struct {
		const char *pattern;
		enum scheduler kind;
	} known[] = {{"*ws", SCHEDULER_SEARCHES},	   {"eager", SCHEDULER_SEARCHES},
		     {"dm*", SCHEDULER_HAS_MODELS},	   {"*-dm*", SCHEDULER_HAS_MODELS},
		     {"*heft*", SCHEDULER_HAS_MODELS},	   {"*-gemm", SCHEDULER_HAS_MODELS},
		     {"*heteroprio", SCHEDULER_HAS_MODELS}};
	for (size_t i = 0; name && i < COUNT_OF(known); i++)
		if (!fnmatch(known[i].pattern, name, 0))
			return known[i].kind;
	return SCHEDULER_OTHER;
}

static enum scheduler scheduler_of(unsigned context)
{
	static _Thread_local const char *last_name;
	static _Thread_local enum scheduler last_kind = SCHEDULER_OTHER;
	const struct starpu_sched_policy *policy = starpu_sched_ctx_get_sched_policy(context);
	const char *name = policy ? policy->policy_name : NULL;
	if (name != last_name)
		last_kind = classify(name);
	last_name = name;
	return last_kind;
}

static enum reason reason_for(const struct forecast *forecast, enum backend_id chosen)
{
	const enum backend_id other = chosen == BACKEND_CPU ? BACKEND_CUDA : BACKEND_CPU;
	if ((forecast_own_gain(forecast) > 0) != (chosen == BACKEND_CUDA))
		return BY_LATER_TASKS;
	if (forecast->run[chosen] <= forecast->run[other])
		return BY_SPEED;
	return forecast->wait[chosen] + forecast->run[chosen] <= forecast->wait[other] + forecast->run[other] ? BY_QUEUE
													      : BY_DATA;
}

static double time_to_end(const struct forecast *forecast, enum backend_id backend)
{
	return forecast->wait[backend] + forecast->fetch[backend] + forecast->run[backend];
}

/* A scheduler with models sees one task at a time, so it is overruled for the sake of later ones too. */
static struct choice decide(const struct forecast *forecast, uint32_t open, struct home home, enum scheduler scheduler)
{
	if (open != BOTH)
		return (struct choice){open, BY_REQUEST};
	if (home.excludes_cpus)
		return (struct choice){STARPU_CUDA, BY_HOME};
	const enum backend_id best = forecast_gain(forecast) > 0 ? BACKEND_CUDA : BACKEND_CPU;
	const enum reason reason = reason_for(forecast, best);
	const bool is_too_long = best == BACKEND_CUDA && forecast->run[BACKEND_CPU] > LONG_TASK_SECONDS &&
				 time_to_end(forecast, BACKEND_CPU) > 2 * time_to_end(forecast, BACKEND_CUDA);
	const bool is_for_later = reason == BY_LATER_TASKS || (best == BACKEND_CPU && forecast->host_reads_result);
	if (scheduler == SCHEDULER_HAS_MODELS && !is_for_later && !is_too_long)
		return (struct choice){BOTH, BY_SCHEDULER};
	return (struct choice){backend_where(best), reason};
}

static unsigned place_of(uint32_t where)
{
	return where == BOTH ? 2 : where == STARPU_CUDA;
}

static void find_workers(struct starpu_task *task, unsigned *cores, uint64_t *gpu_nodes)
{
	if (!task_context(task) && !task->workerids_len) {
		*cores = (uint32_t)task->where & STARPU_CPU ? worker_kinds[BACKEND_CPU].count : 0;
		*gpu_nodes = (uint32_t)task->where & STARPU_CUDA ? all_gpu_nodes : 0;
		return;
	}
	for (unsigned id = 0; id < starpu_worker_get_count(); id++)
		if (worker_may_run((int)id, task)) {
			*cores += workers[id].driver == &cpu_driver;
			*gpu_nodes |= worker_gpu_node(id);
		}
}

/* The application's choice of workers may leave the home out. */
static uint64_t prefer_home(uint64_t gpu_nodes, struct home home)
{
	const uint64_t at_home = gpu_nodes & (uint64_t)1 << home.node;
	return at_home ? at_home : gpu_nodes;
}

static void add_load(struct placing *placing, unsigned node, double seconds)
{
	placing->is_placed = true;
	placing->node = node;
	placing->stand_ins = node == STARPU_MAIN_RAM ? placing->stand_ins : 0;
	placing->load = (int64_t)(1e9 * seconds * (1 + placing->stand_ins));
	backlogs[node].nanoseconds += placing->load;
	backlogs[node].tasks += 1 + (int)placing->stand_ins;
}

static void follow(struct placing *placing, const struct forecast *forecast, struct choice choice)
{
	struct schedule *cpu = placing->program->schedule[BACKEND_CPU], *gpu = placing->program->schedule[BACKEND_CUDA];
	if (choice.where == STARPU_CPU)
		add_load(placing, STARPU_MAIN_RAM, timing_seconds(&cpu->alone));
	else if (choice.where == STARPU_CUDA)
		add_load(placing, forecast->node, forecast->fetch[BACKEND_CUDA] + forecast->run[BACKEND_CUDA]);
	else
		unplaced_tasks++;
	if (choice.where == STARPU_CPU || (choice.where == BOTH && forecast_gain(forecast) < 0))
		sleeps_end();
	if (choice.where != STARPU_CPU && forecast->fetch[BACKEND_CUDA] == 0)
		placing->ready_at = clock_nanoseconds();
	if (choice.reason == BY_REQUEST)
		return;
	if (choice.where != STARPU_CPU ? cpu->streak > 0 : cpu->streak < SETTLED_STREAK)
		cpu->streak = choice.where == STARPU_CPU ? cpu->streak + 1 : 0;
	if (choice.where == BOTH)
		return;
	timing_pass_over(choice.where == STARPU_CPU ? &gpu->alone : &cpu->alone);
	if (choice.where == STARPU_CUDA)
		timing_pass_over(&cpu->shared);
}

static bool is_on_host(const struct subject *subject)
{
	int valid = 1;
	for (unsigned b = 0; b < subject->program->buffer_count && valid; b++)
		if (subject->program->buffers[b].usage.reads)
			starpu_data_query_status(subject->data[b]->handle, STARPU_MAIN_RAM, NULL, &valid, NULL);
	return valid;
}

bool placement_take_shortcut(struct placing *placing, const struct subject *subject)
{
	/* Under the submission lock. A plain count could fall in step with the application's loop. */
	static uint32_t lot;
	struct starpu_task *task = subject->task;
	const struct schedule *cpu = subject->program->schedule[BACKEND_CPU];
	if (!is_on || (uint32_t)task->where != BOTH || !cpu || cpu->streak < SETTLED_STREAK ||
	    subject->home.excludes_cpus || task->prologue_callback_func || task->execute_on_a_specific_worker ||
	    task->workerids_len || task_context(task) || timing_seconds(&cpu->alone) > SHORT_TASK_SECONDS ||
	    !is_on_host(subject))
		return false;
	lot = lot * 1664525U + 1013904223U;
	if (lot < UINT32_MAX / SAMPLE_SHARE) {
		placing->stand_ins = SAMPLE_SHARE - 1;
		return false;
	}
	task->where = STARPU_CPU;
	if (settings.report)
		tally[place_of(STARPU_CPU)][BY_HABIT]++;
	return true;
}

void placement_choose(struct placing *placing, const struct subject *subject)
{
	struct starpu_task *task = subject->task;
	unsigned cores = 0;
	uint64_t gpu_nodes = 0;
	if (task->execute_on_a_specific_worker)
		return;
	find_workers(task, &cores, &gpu_nodes);
	/* The application may have widened `where` to a kind that the program is not prepared for. */
	cores = subject->program->schedule[BACKEND_CPU] ? cores : 0;
	gpu_nodes = subject->program->schedule[BACKEND_CUDA] ? gpu_nodes : 0;
	const uint32_t open = (cores ? STARPU_CPU : 0) | (gpu_nodes ? STARPU_CUDA : 0);
	if (!open)
		return;
	const enum scheduler scheduler = scheduler_of(task_context(task));
	const struct forecast forecast = gpu_nodes
						 ? forecast_make(subject, cores, prefer_home(gpu_nodes, subject->home))
						 : (struct forecast){.node = (unsigned)__builtin_ctzll(all_gpu_nodes)};
	const struct choice choice = decide(&forecast, open, subject->home, scheduler);
	forecast_learn(subject, &forecast, open, choice.where);
	placing->program = subject->program;
	follow(placing, &forecast, choice);
	task->where = (int32_t)choice.where;
	const bool may_stray =
		nodes_are_several(gpu_nodes) && (scheduler == SCHEDULER_OTHER || subject->home.node != NO_HOME);
	placing->wants_worker = choice.where == STARPU_CUDA && (scheduler == SCHEDULER_SEARCHES || may_stray);
	if (settings.report)
		tally[place_of(choice.where)][choice.reason]++;
}

void placement_pin(struct placing *placing, struct starpu_task *task)
{
	const bool is_open = !task_context(task) && !task->workerids_len;
	int best = -1;
	for (int id = 0, count = placing->wants_worker ? (int)starpu_worker_get_count() : 0; id < count; id++)
		if (workers[id].driver == gpu_driver && starpu_worker_get_memory_node((unsigned)id) == placing->node &&
		    (best < 0 || pinned_load[id] < pinned_load[best]) && (is_open || worker_may_run(id, task)))
			best = id;
	if (best < 0)
		return;
	pinned_load[best] += placing->load;
	placing->has_worker = true;
	task->execute_on_a_specific_worker = 1;
	task->workerid = (unsigned)best;
}

/* In a queue, a task takes the time from the end of the one before it. */
static void observe_gpu(const struct placing *placing, unsigned node)
{
	const uint64_t now = clock_nanoseconds(), before = atomic_exchange(&last_end[node], now);
	const uint64_t start = before > placing->ready_at ? before : placing->ready_at;
	if (placing->ready_at && now > start)
		timing_observe(&placing->program->schedule[BACKEND_CUDA]->alone, 1e-9 * (double)(now - start));
	int ready = unplaced_tasks;
	for (uint64_t nodes = all_gpu_nodes; nodes; nodes &= nodes - 1)
		ready += backlogs[__builtin_ctzll(nodes)].tasks;
	sleeps_note_gpu_task(now < before + (uint64_t)(1e9 * SHORT_TASK_SECONDS), ready);
}

void placement_end(struct placing *placing, struct starpu_task *task, bool has_run)
{
	const int id = has_run && placing->program ? starpu_worker_get_id() : -1;
	if (id >= 0 && workers[id].driver == gpu_driver)
		observe_gpu(placing, starpu_worker_get_memory_node((unsigned)id));
	else if (id >= 0)
		sleeps_end();
	if (placing->is_placed) {
		backlogs[placing->node].nanoseconds -= placing->load;
		backlogs[placing->node].tasks -= 1 + (int)placing->stand_ins;
	} else if (placing->program) {
		unplaced_tasks--;
	}
	if (placing->has_worker) {
		pinned_load[task->workerid] -= placing->load;
		task->execute_on_a_specific_worker = 0;
	}
	*placing = (struct placing){0};
}

void placement_observe_cpu(const struct program *program, double seconds, bool was_shared)
{
	struct schedule *schedule = program->schedule[BACKEND_CPU];
	sleeps_end();
	timing_observe(was_shared ? &schedule->shared : &schedule->alone,
		       seconds + schedule->backend->rates().task_seconds);
}

void placement_describe(const struct subject *subject, uint32_t where, struct text *description)
{
	if (!is_on)
		return;
	struct choice choice = {where, BY_REQUEST};
	struct forecast forecast = {0};
	if (where == BOTH) {
		forecast = forecast_make(subject, worker_kinds[BACKEND_CPU].count,
					 prefer_home(all_gpu_nodes, subject->home));
		choice = decide(&forecast, where, subject->home, scheduler_of(task_context(NULL)));
	}
	text_printf(description, "  placement, if it were ready now: %s, since %s\n", places[place_of(choice.where)],
		    reasons[choice.reason]);
	for (enum backend_id b = 0; b < BACKEND_COUNT && where == BOTH; b++)
		text_printf(description, "    on %s, in us: %.0f in the queue, %.0f to bring the data, %.0f to run\n",
			    places[b], 1e6 * forecast.wait[b], 1e6 * forecast.fetch[b], 1e6 * forecast.run[b]);
}

void placement_report(struct text *table)
{
	for (size_t place = 0; place < COUNT_OF(places); place++)
		for (enum reason reason = 0; reason < REASON_COUNT; reason++)
			if (tally[place][reason])
				text_printf(table, "placement: %" PRIu64 " tasks to %s, since %s\n",
					    (uint64_t)tally[place][reason], places[place], reasons[reason]);
}
