#include "worker/home.h"

#include "base/settings.h"
#include "worker/worker.h"

#include <string.h>

static size_t node_bytes[STARPU_MAXNODES], total_bytes;
static unsigned gpu_count;

void homes_init(void)
{
	memset(node_bytes, 0, sizeof node_bytes);
	total_bytes = gpu_count = 0;
	for (uint64_t nodes = settings.placement ? workers_several_gpu_nodes() : 0; nodes;) {
		const unsigned node = next_node(&nodes);
		if (starpu_memory_get_total(node) <= 0)
			continue;
		total_bytes += node_bytes[node] = (size_t)starpu_memory_get_total(node);
		gpu_count++;
	}
}

unsigned homes_count(void)
{
	return gpu_count;
}

size_t home_bytes(unsigned node)
{
	return node_bytes[node];
}

unsigned home_of(size_t tile, size_t count)
{
	if (count < 2)
		return NO_HOME;
	/* The tile's middle, as a byte of all the GPUs' memory. */
	double rest = ((double)tile + 0.5) / (double)count * (double)total_bytes;
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		if ((rest -= (double)node_bytes[node]) < 0)
			return node;
	return NO_HOME;
}
