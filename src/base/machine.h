/* The host's cache sizes, from hwloc. */
#ifndef STARSPEC_BASE_MACHINE_H
#define STARSPEC_BASE_MACHINE_H

#include <hwloc.h>
#include <stddef.h>

/* Bytes of data cache within one core's reach. Typical values stand until machine_probe() finds better. */
struct machine {
	size_t l1_bytes, l2_bytes, l3_bytes;
};

extern struct machine machine;

void machine_probe(hwloc_topology_t topology);

#endif
