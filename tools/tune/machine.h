/* What the machine has, and what StarPU makes of it. */
#ifndef TUNE_MACHINE_H
#define TUNE_MACHINE_H

#include "process.h"

#include <limits.h>
#include <stdbool.h>

/* The argument that makes starspec-tune a probe process. */
#define PROBE_ARGUMENT "--internal-probe"
#define OWN_EXECUTABLE "/proc/self/exe"

struct workers {
	int cpu, cuda; /* -1: unknown */
};

struct machine {
	int cores; /* that this process may use */
	int gpus;
	struct workers workers;
	char bus_folder[PATH_MAX]; /* where StarPU keeps its measurements of the bus; empty if unknown */
};

/* Starts StarPU in a child process, under the given overrides of the environment. Returns whether that worked. */
bool machine_probe(struct machine *machine, char *const *overrides, double timeout, struct process_result *result);
/* The child's side, and its exit status. */
int machine_answer_probe(void);
/* Takes in a line `cpu_workers N` or `cuda_workers N`, as the probe and the library write them. */
void workers_read_line(struct workers *workers, const char *line);
/* The text after `key` and a space, or NULL if the line does not begin so. */
const char *value_after(const char *line, const char *key);

#endif
