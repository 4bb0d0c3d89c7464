/* The one executor: runs a prepared program on the calling worker. */
#ifndef STARSPEC_WORKER_EXECUTE_H
#define STARSPEC_WORKER_EXECUTE_H

#include "worker/datum.h"
#include "worker/worker.h"

struct execution {
	const struct program *program;
	const struct buffer *buffers; /* one for each of the program's */
	const double *scalars;
	void *workspace; /* the worker's spare area serves where this is too small */
	size_t workspace_bytes;
	struct fault *fault; /* NULL for the worker's own record */
	bool plan_only;
};

/* The workspace that a run takes, wherever that starts, if repacked_bytes of its buffers need a packed copy. */
size_t execution_workspace(const struct schedule *schedule, size_t repacked_bytes);
struct frame worker_frame(struct worker *worker);
/* The caller's workspace if it holds bytes from an aligned start, or else the worker's spare area. */
int worker_find_workspace(struct worker *worker, void *workspace, size_t workspace_bytes, size_t bytes, char **area);

int execute(struct worker *worker, const struct execution *execution);

#endif
