/* Turns what a run found wrong in its data into a failure. A GPU finds out only after its codelet has returned. */
#ifndef STARSPEC_WORKER_FAULTS_H
#define STARSPEC_WORKER_FAULTS_H

#include "worker/datum.h"
#include "worker/worker.h"

/*
 * Before a task's run: gives it a record of its own, which is read when the task ends. A fault is then recorded, and
 * the outputs marked. Leaves record NULL where that cannot be done, so that faults_check() must follow the run.
 */
int faults_watch(struct worker *worker, struct starpu_task *task, struct datum *const *outputs, unsigned count,
		 struct fault **record);
/*
 * After a run on the worker's own record. A CPU returns the failure. A GPU records it and marks the outputs later, in
 * a host function that holds its stream up for some 50 microseconds.
 */
int faults_check(struct worker *worker, struct datum *const *outputs, unsigned count);

#endif
