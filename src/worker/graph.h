/* CUDA graphs of the runs that a worker keeps seeing. */
#ifndef STARSPEC_WORKER_GRAPH_H
#define STARSPEC_WORKER_GRAPH_H

#include "worker/worker.h"

/* driver.replay. Whatever goes wrong with a graph, the work is queued without one. */
int graph_replay(struct worker *worker, const struct text *key, int (*queue)(void *arg), void *arg);
void graphs_forget(struct worker *worker);

#endif
