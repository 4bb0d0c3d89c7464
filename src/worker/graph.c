#include "worker/graph.h"

#include "base/memory.h"
#include "cuda/device.h"

/* Making a graph costs several runs, so only a run that has recurred gets one. */
enum { MAX_GRAPHS = 64, RUNS_BEFORE_CAPTURE = 3 };

struct graph {
	cudaGraphExec_t executable;
	uint64_t departures; /* the graph uses cached plans, and is void once any has left */
	unsigned runs;
};

static bool succeeded(cudaError_t result)
{
	return !cuda_check(result, "using a CUDA graph");
}

/* CUDA frees a graph that is still running once it has finished. */
static void drop_executable(struct graph *graph)
{
	if (graph->executable)
		(void)succeeded(cudaGraphExecDestroy(graph->executable));
	graph->executable = NULL;
}

static void forget_oldest(struct lru *graphs)
{
	struct graph *graph = lru_remove(graphs, graphs->oldest);
	drop_executable(graph);
	free(graph);
}

void graphs_forget(struct worker *worker)
{
	while (worker->graphs.count)
		forget_oldest(&worker->graphs);
}

static struct graph *find_or_add(struct lru *graphs, const struct text *key)
{
	struct lru_entry *entry = lru_find(graphs, key->data, key->length);
	if (entry)
		return entry->value;
	if (graphs->count == MAX_GRAPHS)
		forget_oldest(graphs);
	struct graph *graph = allocate(1, sizeof *graph);
	if (graph && !lru_insert(graphs, key->data, key->length, graph))
		return graph;
	free(graph);
	return NULL;
}

/* Captured work does not run, so after any failure the caller can simply queue it again. */
static void capture(struct graph *graph, cudaStream_t stream, int (*queue)(void *arg), void *arg)
{
	cudaGraph_t captured = NULL;
	if (!succeeded(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)))
		return;
	bool whole = !queue(arg);
	whole &= succeeded(cudaStreamEndCapture(stream, &captured));
	if (whole && !succeeded(cudaGraphInstantiateWithFlags(&graph->executable, captured, 0)))
		graph->executable = NULL;
	if (captured)
		(void)succeeded(cudaGraphDestroy(captured));
}

int graph_replay(struct worker *worker, const struct text *key, int (*queue)(void *arg), void *arg)
{
	struct graph *graph = find_or_add(&worker->graphs, key);
	if (!graph)
		return queue(arg);
	if (graph->departures != worker->cache.departures) {
		drop_executable(graph);
		*graph = (struct graph){.departures = worker->cache.departures};
	}
	if (graph->runs <= RUNS_BEFORE_CAPTURE && graph->runs++ == RUNS_BEFORE_CAPTURE)
		capture(graph, worker->stream, queue, arg);
	if (graph->executable && succeeded(cudaGraphLaunch(graph->executable, worker->stream)))
		return 0;
	return queue(arg);
}
