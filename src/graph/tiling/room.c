#include "graph/tiling/room.h"

#include "base/memory.h"
#include "graph/flight.h"
#include "graph/prepare.h"
#include "worker/worker.h"

#include <string.h>

static size_t local_bytes(const struct storage *storage)
{
	if (!storage->distribution)
		return storage_bytes(storage);
	size_t elements = 0;
	for (size_t i = 0; i < storage->tile_count; i++)
		if (storage_holds(storage, i))
			elements += shape_count(storage_tile_box(storage, i).shape);
	return elements * type_size(storage->type);
}

static bool has_disk(void)
{
	for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
		if (starpu_node_get_kind(node) == STARPU_DISK_RAM)
			return true;
	return false;
}

static bool may_use(uint32_t where, enum backend_id backend)
{
	return worker_kinds[backend].backend && (where & backend_where(backend));
}

size_t room_bytes(uint32_t where)
{
	size_t bytes = SIZE_MAX;
	for (enum backend_id backend = 0; backend < BACKEND_COUNT; backend++)
		if (may_use(where, backend))
			bytes = min_size(bytes, worker_kinds[backend].memory_bytes);
	return bytes;
}

bool room_is_shared(uint32_t where)
{
	return !may_use(where, BACKEND_CUDA) && !has_disk();
}

int room_check(const struct sequence *source, const struct tiled_plan *plan, uint32_t where, bool *streams)
{
	size_t owned = tiled_plan_buffer_bytes(plan);
	size_t others = 0;
	for (unsigned i = 0; i < source->slot_count; i++) {
		const struct storage *storage = source->slots[i].owner;
		if (source->slots[i].kind == SLOT_DATA)
			*(storage->kind == STORAGE_OWNED ? &owned : &others) += local_bytes(storage);
	}
	bool uses_gpu = may_use(where, BACKEND_CUDA);
	*streams = uses_gpu && owned + others > worker_kinds[BACKEND_CUDA].memory_bytes;

	bool stays_on_gpu = uses_gpu && !*streams && !may_use(where, BACKEND_CPU);
	starpu_ssize_t limit = starpu_memory_get_total(STARPU_MAIN_RAM);
	if (stays_on_gpu || limit <= 0 || owned <= (size_t)limit || has_disk())
		return 0;
	return fail(
		ENOMEM,
		"the arrays and exchange buffers need %zu bytes, StarPU may use %zd of host memory, and there is no "
		"disk node; set STARPU_DISK_SWAP",
		owned, limit);
}

int room_prepare(struct program *program, uint32_t where)
{
	size_t bytes = 0;
	for (unsigned b = 0; b < program->buffer_count; b++)
		bytes += slot_bytes(&program->source.slots[program->buffers[b].slot]);
	for (enum backend_id backend = 0; backend < BACKEND_COUNT; backend++) {
		const struct worker_kind *kind = &worker_kinds[backend];
		if (may_use(where, backend) && has_axis(program->offers, backend) && bytes <= kind->memory_bytes)
			TRY(program_prepare(program, kind->backend));
	}
	return 0;
}

static void release_on_arrival(void *handle)
{
	starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
	flight_land();
}

int room_vacate(struct datum *datum)
{
	/* StarPU itself writes back only to a home. */
	if (starpu_data_get_home_node(datum->handle) < 0) {
		flight_depart();
		int status = starpu_data_acquire_on_node_cb(datum->handle, STARPU_MAIN_RAM, STARPU_R,
							    release_on_arrival, datum->handle);
		if (status) {
			flight_land();
			return fail(-status, "StarPU refused to bring a tile to the host: %s", strerror(-status));
		}
	}
	starpu_data_wont_use(datum->handle);
	return 0;
}
