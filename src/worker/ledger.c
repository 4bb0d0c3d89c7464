#include "worker/ledger.h"

#include "base/memory.h"
#include "worker/home.h"
#include "worker/worker.h"

enum { CHUNK_STEP_BYTES = 16 << 10 };
enum { COUNTED = 1, ON_HOST = 2, CHUNKED = 4 /* shifted by the back end */ };

/* Sums of limits stay far from overflow. */
#define UNLIMITED (SIZE_MAX / 1024)

static struct ledger ledger;
static unsigned node_count;
static uint64_t several_gpus; /* their nodes; 0 if there is only one */
static size_t host_limit, gpus_limit, disk_limit;
static atomic_size_t removed_data, removed_small_data, removed_host, removed_visiting[STARPU_MAXNODES];
static atomic_size_t spare_bytes[BACKEND_COUNT], peak_bytes[BACKEND_COUNT];

static bool is_left_out(unsigned node)
{
	for (unsigned id = 0; id < starpu_worker_get_count(); id++)
		if (workers[id].is_too_old && starpu_worker_get_memory_node(id) == node)
			return true;
	return false;
}

static size_t limit_on(unsigned node)
{
	return starpu_memory_get_total(node) > 0 ? (size_t)starpu_memory_get_total(node) : UNLIMITED;
}

static size_t limit_of(enum starpu_node_kind kind)
{
	size_t sum = 0;
	for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
		if (starpu_node_get_kind(node) == kind && !is_left_out(node))
			sum += limit_on(node);
	return sum;
}

static void read_limits(void)
{
	node_count = starpu_memory_nodes_get_count();
	host_limit = limit_of(STARPU_CPU_RAM);
	gpus_limit = limit_of(STARPU_CUDA_RAM);
	disk_limit = limit_of(STARPU_DISK_RAM);
	several_gpus = workers_several_gpu_nodes();
}

void ledger_reset(void)
{
	for (unsigned b = 0; b < BACKEND_COUNT; b++)
		ledger.chunked_bytes[b] = 0;
	ledger.largest_bytes = 0;
	read_limits();
}

static size_t take(atomic_size_t *counter)
{
	return atomic_load_explicit(counter, memory_order_relaxed) ? atomic_exchange(counter, 0) : 0;
}

struct ledger ledger_begin(bool idle)
{
	/* The application may register a disk at any time. */
	if (node_count != starpu_memory_nodes_get_count())
		read_limits();
	ledger.data_bytes -= take(&removed_data);
	ledger.small_data_bytes -= take(&removed_small_data);
	ledger.host_bytes -= take(&removed_host);
	for (uint64_t nodes = several_gpus; nodes;) {
		const unsigned node = next_node(&nodes);
		ledger.visiting_bytes[node] -= take(&removed_visiting[node]);
		ledger.exchange_bytes[node] = idle ? 0 : ledger.exchange_bytes[node];
	}
	ledger.may_have_spilled &= ledger.data_bytes > 0;
	if (idle) {
		ledger.host_bytes -= ledger.leaving_bytes;
		ledger.leaving_bytes = 0;
		for (unsigned b = 0; b < BACKEND_COUNT; b++)
			ledger.peak[b] = (struct peak){0};
	}
	ledger.trial++;
	return ledger;
}

/* True if the flag is new. */
static bool set_flag(struct datum *datum, unsigned flag)
{
	const bool is_new = !(datum->trial_flags & flag);
	datum->trial_flags |= flag;
	return is_new;
}

static void add_to_chunks(struct ledger *trial, enum backend_id backend, size_t bytes)
{
	if (bytes <= GPU_SMALL_BYTES && worker_kinds[backend].in_chunks)
		trial->chunked_bytes[backend] += round_up(bytes, CHUNK_STEP_BYTES);
}

void ledger_add_datum(struct ledger *trial, struct datum *datum, uint32_t where, bool writes)
{
	if (datum->trial != trial->trial) {
		datum->trial_flags = datum->ledger_flags;
		datum->trial_gpus = datum->ledger_gpus;
	}
	datum->trial = trial->trial;
	if ((where & STARPU_CUDA) && set_flag(datum, CHUNKED << BACKEND_CUDA))
		add_to_chunks(trial, BACKEND_CUDA, datum->bytes);
	if (!datum->homeless)
		return;
	if (set_flag(datum, COUNTED)) {
		trial->data_bytes += datum->bytes;
		trial->small_data_bytes += datum->bytes <= GPU_SMALL_BYTES ? datum->bytes : 0;
		trial->largest_bytes = max_size(trial->largest_bytes, datum->bytes);
	}
	if (where & STARPU_CPU) {
		trial->host_bytes += set_flag(datum, ON_HOST) ? datum->bytes : 0;
		if (set_flag(datum, CHUNKED << BACKEND_CPU))
			add_to_chunks(trial, BACKEND_CPU, datum->bytes);
	} else if (writes && (datum->trial_flags & ON_HOST)) {
		trial->leaving_bytes += datum->bytes;
		datum->trial_flags &= ~(unsigned)ON_HOST;
	}
}

void ledger_add_visit(struct ledger *trial, struct datum *datum, unsigned home)
{
	const uint64_t reached = home == NO_HOME ? several_gpus : (uint64_t)1 << home;
	uint64_t added = datum->homeless ? reached & several_gpus & ~datum->trial_gpus : 0;
	datum->trial_gpus |= added;
	while (added)
		trial->visiting_bytes[next_node(&added)] += datum->bytes;
}

void ledger_add_exchange(struct ledger *trial, const size_t bytes[STARPU_MAXNODES])
{
	for (unsigned node = 0; node < STARPU_MAXNODES; node++)
		trial->exchange_bytes[node] = max_size(trial->exchange_bytes[node], bytes[node]);
}

void ledger_add_task(struct ledger *trial, enum backend_id backend, struct peak need, size_t scratch_bytes)
{
	struct peak *peak = &trial->peak[backend];
	/* Each worker keeps a work area of its own, which the next task of that size uses again. */
	if (scratch_bytes && scratch_bytes <= GPU_SMALL_BYTES && worker_kinds[backend].in_chunks)
		trial->chunked_bytes[backend] =
			max_size(trial->chunked_bytes[backend], scratch_bytes * worker_kinds[backend].sharers);
	peak->bytes = max_size(peak->bytes, need.bytes);
	peak->large_bytes = max_size(peak->large_bytes, need.large_bytes);
	peak->passing_bytes = max_size(peak->passing_bytes, need.passing_bytes);
}

static size_t kept_bytes(const struct ledger *trial, enum backend_id backend)
{
	const size_t most = min_size(KEPT_CHUNKS, worker_kinds[backend].memory_bytes / GPU_CHUNK_BYTES);
	return min_size(divide_up(trial->chunked_bytes[backend], GPU_CHUNK_BYTES), most) * GPU_CHUNK_BYTES;
}

size_t ledger_unusable_bytes(const struct ledger *trial, enum backend_id backend)
{
	return kept_bytes(trial, backend) + spare_bytes[backend];
}

static int check_peak(const struct ledger *trial, enum backend_id backend)
{
	const struct worker_kind *kind = &worker_kinds[backend];
	const struct peak *peak = &trial->peak[backend];
	const size_t unusable = ledger_unusable_bytes(trial, backend);
	if (!kind->backend || !peak->bytes ||
	    max_size(peak->bytes + spare_bytes[backend], peak->large_bytes + unusable) <= kind->memory_bytes)
		return 0;
	return fail(
		ENOMEM,
		"a task needs %zu bytes on a %s worker, where StarPU may use %zu and keeps %zu for small buffers; use "
		"smaller tiles, or set STARPU_SUBALLOCATOR=0",
		peak->bytes, kind->backend->name, kind->memory_bytes, unusable);
}

/* What a memory cannot hold of its data beside a running task. An evicted handle keeps its place on the host. */
static size_t excess_bytes(const struct ledger *trial, size_t data_bytes, size_t limit)
{
	const struct peak *peak = &trial->peak[BACKEND_CUDA];
	const size_t held = data_bytes + ledger_unusable_bytes(trial, BACKEND_CUDA);
	if (held + peak->passing_bytes <= limit)
		return 0;
	return min_size(held + peak->bytes - limit + trial->largest_bytes, data_bytes);
}

/* A full GPU makes room only by way of the host, whatever room the others have, and even for a stale copy. */
static size_t spilled_bytes(const struct ledger *trial)
{
	size_t from_each = 0;
	for (uint64_t nodes = several_gpus; nodes;) {
		const unsigned node = next_node(&nodes);
		from_each +=
			excess_bytes(trial, trial->visiting_bytes[node] + trial->exchange_bytes[node], limit_on(node));
	}
	return max_size(excess_bytes(trial, trial->data_bytes, gpus_limit), min_size(from_each, trial->data_bytes));
}

static int check_host(const struct ledger *trial)
{
	const struct peak *peak = &trial->peak[BACKEND_CPU];
	const size_t spilled = spilled_bytes(trial);
	const size_t kept = max_size(kept_bytes(trial, BACKEND_CPU),
				     spilled || trial->may_have_spilled ? kept_bytes(trial, BACKEND_CUDA) : 0);
	const size_t unusable = kept - min_size(kept, trial->small_data_bytes) + spare_bytes[BACKEND_CPU];
	/* The host cannot send data back to a GPU to make room. */
	const bool holds_all = peak->bytes && (spilled || trial->may_have_spilled);
	const size_t data = min_size(holds_all ? SIZE_MAX : max_size(trial->host_bytes, spilled), trial->data_bytes);
	const size_t needed = data + peak->passing_bytes + unusable;
	if (needed <= host_limit || !(data + peak->passing_bytes))
		return 0;
	if (!disk_limit)
		return fail(ENOMEM,
			    "the arrays and buffers need %zu bytes, StarPU may use %zu of host memory, and there is no "
			    "disk node; set STARPU_DISK_SWAP",
			    needed, host_limit);
	/* A handle keeps its place on the disk while it is in memory too. */
	const size_t on_disk = disk_limit - min_size(disk_limit, trial->largest_bytes);
	if (trial->data_bytes <= disk_limit ||
	    trial->data_bytes - on_disk + max_size(peak->bytes, trial->largest_bytes) + unusable <= host_limit)
		return 0;
	return fail(
		ENOMEM,
		"the arrays and buffers need %zu bytes, and StarPU may use %zu of host memory and %zu on disk; raise "
		"STARPU_DISK_SWAP_SIZE",
		trial->data_bytes, host_limit, disk_limit);
}

int ledger_check(const struct ledger *trial)
{
	for (enum backend_id backend = 0; backend < BACKEND_COUNT; backend++)
		TRY(check_peak(trial, backend));
	return check_host(trial);
}

bool ledger_host_has_free(size_t bytes)
{
	const size_t chunk = worker_kinds[BACKEND_CUDA].in_chunks ? GPU_CHUNK_BYTES : 0;
	return starpu_memory_get_available(STARPU_MAIN_RAM) >= (starpu_ssize_t)(bytes + chunk);
}

void ledger_commit(const struct ledger *trial)
{
	ledger = *trial;
	ledger.may_have_spilled |= spilled_bytes(trial) > 0;
	for (unsigned b = 0; b < BACKEND_COUNT; b++)
		atomic_store_explicit(&peak_bytes[b], trial->peak[b].bytes + kept_bytes(trial, b),
				      memory_order_relaxed);
}

void ledger_confirm(struct datum *datum)
{
	datum->ledger_flags = datum->trial_flags;
	datum->ledger_gpus = datum->trial_gpus;
}

void ledger_remove(const struct datum *datum)
{
	if (!(datum->ledger_flags & COUNTED))
		return;
	removed_data += datum->bytes;
	removed_small_data += datum->bytes <= GPU_SMALL_BYTES ? datum->bytes : 0;
	removed_host += datum->ledger_flags & ON_HOST ? datum->bytes : 0;
	for (uint64_t nodes = datum->ledger_gpus; nodes;)
		removed_visiting[next_node(&nodes)] += datum->bytes;
}

static void drop_if_empty(struct datum *datum)
{
	if (!(datum->ledger_flags & COUNTED) || handle_has_valid_copy(datum->handle))
		return;
	ledger_remove(datum);
	datum->ledger_flags &= ~(unsigned)(COUNTED | ON_HOST);
	datum->ledger_gpus = 0;
}

void ledger_recount(void)
{
	datums_visit(drop_if_empty);
}

bool ledger_add_spare(enum backend_id backend, size_t bytes)
{
	if ((spare_bytes[backend] += bytes) + peak_bytes[backend] <= worker_kinds[backend].memory_bytes)
		return true;
	spare_bytes[backend] -= bytes;
	return false;
}

void ledger_remove_spare(enum backend_id backend, size_t bytes)
{
	spare_bytes[backend] -= bytes;
}

bool ledger_has_spares(void)
{
	return spare_bytes[BACKEND_CPU] || spare_bytes[BACKEND_CUDA];
}

bool ledger_has_disk(void)
{
	return disk_limit != 0;
}
