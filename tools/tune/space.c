#include "space.h"

#include "util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORKERS "STARPU_NWORKER_PER_CUDA"
#define THREAD_PER_WORKER "STARPU_CUDA_THREAD_PER_WORKER"
#define CPU_WORKERS "STARPU_NCPU"

const char *space_check_variation(const char *text)
{
	size_t length = 0;
	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	if (!length || isdigit((unsigned char)*text) || text[length] != '=')
		return "it must begin with an environment variable's name and =";
	int count = 0;
	for (const char *value = text + length; *value; value += length + 1, count++) {
		length = strcspn(value + 1, ",");
		if (!length)
			return "a value is empty";
	}
	return count < MAX_VALUES ? NULL : "there are too many values";
}

static int find_parameter(const struct space *space, const char *name)
{
	for (int i = 0; i < space->count; i++)
		if (!strcmp(space->parameters[i].name, name))
			return i;
	return -1;
}

static void drop_values(struct parameter *parameter, int kept)
{
	while (parameter->count > kept)
		free(parameter->values[--parameter->count]);
}

/* Makes the comma-separated list the alternatives to values[0]. */
static void set_values(struct parameter *parameter, const char *list)
{
	drop_values(parameter, 1);
	for (const char *next = list; *next; next += *next == ',') {
		int length = (int)strcspn(next, ",");
		char *value = format_text("%.*s", length, next);
		next += length;
		bool known = false;
		for (int i = 0; i < parameter->count; i++)
			known |= parameter->values[i] && !strcmp(parameter->values[i], value);
		if (known)
			free(value);
		else
			parameter->values[parameter->count++] = value;
	}
}

static struct parameter *add_parameter(struct space *space, const char *name, const char *label, const char *usual,
				       const char *list)
{
	struct parameter *parameter = &space->parameters[space->count++];
	const char *inherited = getenv(name), *first = inherited ? inherited : usual;
	*parameter = (struct parameter){.name = format_text("%s", name), .count = 1, .inherited = inherited != NULL};
	parameter->label = label ? label : parameter->name;
	parameter->values[0] = first ? format_text("%s", first) : NULL;
	set_values(parameter, list);
	return parameter;
}

static void add_gpu_parameters(struct space *space)
{
	/* Idle CPU workers can slow a GPU's tasks a hundredfold, which would hide every other effect. */
	char *usual = format_text("%d", space->machine.workers.cpu);
	add_parameter(space, CPU_WORKERS, "cpus", usual, "0");
	free(usual);
	add_parameter(space, WORKERS, "workers", "1", "1,2,4,8");
	/* StarPU aborts when it is given both thread modes. */
	if (!getenv("STARPU_CUDA_THREAD_PER_DEV"))
		add_parameter(space, THREAD_PER_WORKER, "own-thread", "0", "0,1")->coupled = true;
	add_parameter(space, "STARPU_CUDA_PIPELINE", "pipeline", "2", "2,4,1");
}

static int at_least_one(int number)
{
	return number > 1 ? number : 1;
}

/* One worker fewer leaves a core to the thread that submits; far fewer suit work that is bound by memory. */
static void add_cpu_parameter(struct space *space)
{
	int all = space->machine.workers.cpu;
	char *usual = format_text("%d", all);
	char *list = format_text("%d,%d,%d,1", at_least_one(all - 1), at_least_one(all / 2), at_least_one(all / 4));
	add_parameter(space, CPU_WORKERS, "cpus", usual, list);
	free(list);
	free(usual);
}

static bool add_variation(struct space *space, const char *text)
{
	int length = (int)strcspn(text, "=");
	char *name = format_text("%.*s", length, text);
	int known = find_parameter(space, name);
	bool fits = known >= 0 || space->count < MAX_PARAMETERS;
	if (known >= 0)
		set_values(&space->parameters[known], text + length + 1);
	else if (fits)
		add_parameter(space, name, NULL, NULL, text + length + 1);
	free(name);
	return fits;
}

bool space_init(struct space *space, const struct machine *machine, char *const *variations, int variation_count)
{
	space->count = 0;
	space->machine = *machine;
	if (machine->gpus)
		add_gpu_parameters(space);
	else
		add_cpu_parameter(space);
	add_parameter(space, "STARPU_SCHED", "sched", "lws", "lws,eager,dmdas");
	for (int i = 0; i < variation_count; i++)
		if (!add_variation(space, variations[i]))
			return false;
	return true;
}

void space_free(struct space *space)
{
	for (int i = 0; i < space->count; i++) {
		drop_values(&space->parameters[i], 0);
		free(space->parameters[i].name);
	}
	space->count = 0;
}

bool space_next(const struct space *space, struct setting *setting, int first, int end)
{
	for (int i = first; i < end; i++) {
		if (++setting->choice[i] < space->parameters[i].count)
			return true;
		setting->choice[i] = 0;
	}
	return false;
}

int space_group_end(const struct space *space, int first)
{
	int end = first + 1;
	while (end < space->count && space->parameters[end].coupled)
		end++;
	return end;
}

bool space_allows(const struct space *space, const struct setting *setting)
{
	if (!setting_complexity(setting))
		return true;
	const struct machine *machine = &space->machine;
	int workers = setting_number(space, setting, WORKERS, 1);
	int mode = find_parameter(space, THREAD_PER_WORKER);
	if (machine->gpus && workers == 1 && mode >= 0 && setting->choice[mode])
		return false;

	/* Left to itself, StarPU starts only as many CPU workers as there are cores to spare. */
	const struct setting usual = {0};
	int gpus = setting_number(space, setting, "STARPU_NCUDA", machine->gpus);
	long long threads = setting_number(space, setting, CPU_WORKERS, 0);
	long long usual_threads = setting_number(space, &usual, CPU_WORKERS, 0) + (long long)machine->gpus;
	if (machine->gpus)
		threads += (long long)gpus * (setting_number(space, setting, THREAD_PER_WORKER, 0) ? workers : 1);
	/* If the user's own setting crowds the cores, what crowds them no further is still worth trying. */
	return !machine->cores || threads <= machine->cores || threads <= usual_threads;
}

size_t space_size(const struct space *space)
{
	size_t size = 0;
	struct setting setting = {0};
	do
		size += space_allows(space, &setting);
	while (size < MAX_COUNTED && space_next(space, &setting, 0, space->count));
	return size;
}

const char *setting_value(const struct space *space, const struct setting *setting, int parameter)
{
	return space->parameters[parameter].values[setting->choice[parameter]];
}

int setting_number(const struct space *space, const struct setting *setting, const char *name, int otherwise)
{
	int parameter = find_parameter(space, name), number;
	bool changed = parameter >= 0 && setting->choice[parameter];
	return parse_count(changed ? setting_value(space, setting, parameter) : getenv(name), &number) ? number
												       : otherwise;
}

int setting_complexity(const struct setting *setting)
{
	int complexity = 0;
	for (int i = 0; i < MAX_PARAMETERS; i++)
		if (setting->choice[i])
			complexity += MAX_PARAMETERS * MAX_VALUES + setting->choice[i];
	return complexity;
}

char *setting_describe(const struct space *space, const struct setting *setting, bool labels)
{
	char *text = NULL;
	for (int i = 0; i < space->count; i++) {
		if (!setting->choice[i])
			continue;
		const struct parameter *parameter = &space->parameters[i];
		char *longer =
			format_text("%s%s%s=%s", text ? text : "", text ? " " : "",
				    labels ? parameter->label : parameter->name, setting_value(space, setting, i));
		free(text);
		text = longer;
	}
	return text ? text : format_text("default");
}
