#include "base/machine.h"

struct machine machine = {.l1_bytes = 32 << 10, .l2_bytes = 512 << 10, .l3_bytes = 16 << 20};

static void probe_cache(hwloc_topology_t topology, hwloc_obj_type_t type, size_t *bytes)
{
	hwloc_obj_t cache = hwloc_get_obj_by_type(topology, type, 0);
	if (cache && cache->attr->cache.size)
		*bytes = cache->attr->cache.size;
}

void machine_probe(hwloc_topology_t topology)
{
	probe_cache(topology, HWLOC_OBJ_L1CACHE, &machine.l1_bytes);
	probe_cache(topology, HWLOC_OBJ_L2CACHE, &machine.l2_bytes);
	probe_cache(topology, HWLOC_OBJ_L3CACHE, &machine.l3_bytes);
}
