#include "machine.h"

#include "util.h"

#include <hwloc.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>

const char *value_after(const char *line, const char *key)
{
	size_t length = strlen(key);
	return !strncmp(line, key, length) && line[length] == ' ' ? line + length + 1 : NULL;
}

void workers_read_line(struct workers *workers, const char *line)
{
	parse_count(value_after(line, "cpu_workers"), &workers->cpu);
	parse_count(value_after(line, "cuda_workers"), &workers->cuda);
}

/* Counts within our binding, which is how a batch system hands out part of a node. Returns 0 if unknown. */
static int count_cores(void)
{
	hwloc_topology_t topology;
	if (hwloc_topology_init(&topology))
		return 0;
	int cores = 0;
	hwloc_cpuset_t bound = hwloc_bitmap_alloc();
	if (bound && !hwloc_topology_load(topology)) {
		if (!hwloc_get_cpubind(topology, bound, HWLOC_CPUBIND_PROCESS))
			hwloc_topology_restrict(topology, bound, 0);
		int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
		cores = (int)hwloc_get_nbobjs_by_depth(topology, depth);
	}
	hwloc_bitmap_free(bound);
	hwloc_topology_destroy(topology);
	return cores;
}

static int count_gpus(void)
{
	int workers[STARPU_NMAXWORKERS], gpus = 0;
	int count = (int)starpu_worker_get_ids_by_type(STARPU_CUDA_WORKER, workers, STARPU_NMAXWORKERS);
	for (int i = 0; i < count; i++)
		gpus += starpu_worker_get_by_devid(STARPU_CUDA_WORKER, starpu_worker_get_devid(workers[i])) ==
			workers[i];
	return gpus;
}

int machine_answer_probe(void)
{
	/* Before StarPU, which may bind this thread. */
	printf("cores %d\n", count_cores());
	int status = starpu_init(NULL);
	if (status) {
		complain("starpu_init: %s", strerror(-status));
		return EXIT_NO_RESULT;
	}
	printf("gpus %d\ncpu_workers %u\ncuda_workers %u\n", count_gpus(), starpu_cpu_worker_get_count(),
	       starpu_cuda_worker_get_count());
	starpu_bus_print_filenames(stdout);
	starpu_shutdown();
	return 0;
}

static void read_answer(const char *line, void *context)
{
	struct machine *machine = context;
	parse_count(value_after(line, "cores"), &machine->cores);
	parse_count(value_after(line, "gpus"), &machine->gpus);
	workers_read_line(&machine->workers, line);

	/* StarPU prints "bandwidth: <FOLDER/HOST.bandwidth>". */
	const char *file = value_after(line, "bandwidth:"), *slash = file ? strrchr(file, '/') : NULL;
	if (slash && *file == '<')
		snprintf(machine->bus_folder, sizeof machine->bus_folder, "%.*s", (int)(slash - file - 1), file + 1);
}

bool machine_probe(struct machine *machine, char *const *overrides, double timeout, struct process_result *result)
{
	char *arguments[] = {OWN_EXECUTABLE, PROBE_ARGUMENT, NULL};
	*machine = (struct machine){.workers = {-1, -1}};
	process_run(&(struct process_request){arguments, overrides, timeout, read_answer, machine}, result);
	return result->end == PROCESS_EXITED && result->code == 0;
}
