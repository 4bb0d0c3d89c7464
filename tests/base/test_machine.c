#include "base/machine.h"

#undef fail
#include "tests/support.h"

static void probe(const char *description)
{
	hwloc_topology_t topology;
	assert_int_equal(hwloc_topology_init(&topology), 0);
	assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
	assert_int_equal(hwloc_topology_load(topology), 0);
	machine_probe(topology);
	hwloc_topology_destroy(topology);
}

static void cache_sizes_come_from_the_topology(void **state)
{
	(void)state;
	probe("pack:1 l3:1(size=12582912) l2:2(size=1310720) l1d:1(size=49152) core:1 pu:2");
	assert_int_equal(machine.l1_bytes, 49152);
	assert_int_equal(machine.l2_bytes, 1310720);
	assert_int_equal(machine.l3_bytes, 12582912);
}

static void a_missing_cache_keeps_its_size(void **state)
{
	(void)state;
	const size_t l3_bytes = machine.l3_bytes;
	probe("pack:1 l2:2(size=262144) l1d:1(size=16384) core:1 pu:1");
	assert_int_equal(machine.l2_bytes, 262144);
	assert_int_equal(machine.l3_bytes, l3_bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(cache_sizes_come_from_the_topology),
					   cmocka_unit_test(a_missing_cache_keeps_its_size)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
