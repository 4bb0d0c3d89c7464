#include "array/hold.h"

#include "array/deadlock.h"
#include "array/order.h"
#include "array/piece.h"
#include "base/memory.h"
#include "worker/affinity.h"
#include "worker/ledger.h"
#include "worker/placement.h"
#include "worker/worker.h"

#include <semaphore.h>
#include <string.h>

struct held_tile {
	struct datum *datum;
	enum starpu_data_access_mode mode;
	size_t bytes;
	bool clear; /* only part of a tile with no value yet will be written */
};

struct hold {
	struct starspec_array *array; /* whose `hold` this is, if anyone's */
	struct waiters waiters;
	sem_t arrived;
	size_t count;
	struct held_tile tiles[];
};

static void announce(void *arg)
{
	(void)sem_post(&((struct hold *)arg)->arrived);
}

static int check_tile(struct held_tile *tile, enum starpu_data_access_mode wanted)
{
	TRY(datum_check_usable(tile->datum));
	if (!tile->datum->written) {
		if (wanted & STARPU_R)
			return fail(ENODATA, "array has never been written%s",
				    tile->datum->may_be_remote ? ", or this rank holds no valid copy" : "");
		tile->clear = tile->mode != STARPU_W;
		tile->mode = STARPU_W;
	}
	return holds_check_access(tile->datum, tile->mode & STARPU_W);
}

/* All tiles join the order of tasks at one point, or a task on two of them could come between. */
static int request(struct hold *hold, enum starpu_data_access_mode wanted, size_t *requested)
{
	for (size_t i = 0; i < hold->count; i++) {
		TRY(check_tile(&hold->tiles[i], wanted));
		TRY(waiters_note_access(&hold->waiters, hold->tiles[i].datum, hold->tiles[i].mode & STARPU_W));
	}
	waiters_watch(&hold->waiters);
	for (; *requested < hold->count; ++*requested) {
		const struct held_tile *tile = &hold->tiles[*requested];
		int status = starpu_data_acquire_on_node_cb(tile->datum->handle, STARPU_MAIN_RAM, tile->mode, announce,
							    hold);
		if (status)
			return fail(-status, "StarPU refused to acquire a tile: %s", strerror(-status));
		tile->datum->written = true;
	}
	return 0;
}

static void hold_release(struct hold *hold)
{
	waiters_unwatch(&hold->waiters);
	for (size_t i = 0; i < hold->count; i++)
		starpu_data_release_on_node(hold->tiles[i].datum->handle, STARPU_MAIN_RAM);
	waiters_free(&hold->waiters);
	if (hold->array)
		hold->array->hold = NULL;
	(void)sem_destroy(&hold->arrived);
	free(hold);
}

static int inspect(const struct hold *hold, bool check_marks)
{
	for (size_t i = 0; i < hold->count; i++) {
		const struct held_tile *tile = &hold->tiles[i];
		if (placement_is_on())
			affinity_note_host(tile->datum->handle, tile->mode);
		int status = check_marks ? datum_check(tile->datum) : 0;
		if (status)
			return fail(-status, "array depends on a task that failed: %s", error_message());
		if (tile->clear)
			memset(starpu_data_handle_to_pointer(tile->datum->handle, STARPU_MAIN_RAM), 0, tile->bytes);
		if (tile->mode == STARPU_W)
			datum_unmark(tile->datum);
	}
	return 0;
}

static size_t tile_bytes(const struct storage *storage, size_t tile)
{
	return shape_count(storage_tile_box(storage, tile).shape) * type_size(storage->type);
}

static bool covers_tile(const struct starspec_array *array, const struct piece *piece)
{
	return shape_count(piece->box.shape) * type_size(array->view.type) == tile_bytes(array->storage, piece->tile);
}

static int list_tiles(struct hold *hold, const struct starspec_array *array, const struct piece *pieces,
		      enum starpu_data_access_mode wanted)
{
	const struct storage *storage = array->storage;
	size_t total = 0;
	for (size_t i = 0; i < hold->count; i++) {
		size_t bytes = tile_bytes(storage, pieces[i].tile);
		bool whole = covers_tile(array, &pieces[i]);
		hold->tiles[i] = (struct held_tile){.datum = storage->tiles[pieces[i].tile],
						    .mode = wanted == STARPU_W && !whole ? STARPU_RW : wanted,
						    .bytes = bytes};
		total += bytes;
	}
	starpu_ssize_t limit = starpu_memory_get_total(STARPU_MAIN_RAM);
	if (storage->kind == STORAGE_OWNED && limit > 0 && total > (size_t)limit)
		return fail(ENOMEM, "array needs %zu bytes of host memory at once, and StarPU may use %zd", total,
			    limit);
	return 0;
}

static void await_one(struct hold *hold)
{
	while (sem_wait(&hold->arrived) && errno == EINTR)
		continue;
}

struct passing {
	sem_t *passed;
	starpu_data_handle_t handle;
	int node;
};

static void let_go(void *arg)
{
	const struct passing *passing = arg;
	starpu_data_release_on_node(passing->handle, passing->node);
	(void)sem_post(passing->passed);
}

/*
 * StarPU cannot free a GPU's copy of a tile that is held for writing. So the tiles' tasks must finish before the
 * first is held, or those already held could take the room that the other tasks need.
 */
static int await_tasks(struct hold *hold, enum starpu_data_access_mode wanted)
{
	struct passing *passings = allocate(hold->count, sizeof *passings);
	size_t count = 0;
	int status = passings ? 0 : -ENOMEM;
	submission_lock();
	for (size_t i = 0; i < hold->count && !status; i++)
		status = check_tile(&hold->tiles[i], wanted);
	for (size_t i = 0; i < hold->count && !status; i++) {
		const struct held_tile *tile = &hold->tiles[i];
		struct passing *passing = &passings[count];
		*passing = (struct passing){&hold->arrived, tile->datum->handle,
					    tile->mode & STARPU_R ? STARPU_MAIN_RAM : STARPU_ACQUIRE_NO_NODE};
		count += tile->datum->written &&
			 !starpu_data_acquire_on_node_cb(passing->handle, passing->node, STARPU_RW, let_go, passing);
	}
	submission_unlock();
	while (count--)
		await_one(hold);
	free(passings);
	return status;
}

/* An acquire that nothing but the caller waits for. Whichever of the two comes last frees it. */
struct probe {
	starpu_data_handle_t handle;
	atomic_bool is_late;
};

static bool leave_probe(struct probe *probe)
{
	const bool is_last = atomic_exchange(&probe->is_late, true);
	if (is_last)
		free(probe);
	return is_last;
}

static void end_probe(void *arg)
{
	struct probe *probe = arg;
	starpu_data_release_on_node(probe->handle, STARPU_MAIN_RAM);
	leave_probe(probe);
}

/* StarPU calls back at once for a tile that needs no worker. */
static int check_while_paused(struct held_tile tile, enum starpu_data_access_mode wanted)
{
	TRY(check_tile(&tile, wanted));
	struct probe *probe = duplicate(&(struct probe){.handle = tile.datum->handle}, 1, sizeof *probe);
	if (!probe)
		return -ENOMEM;
	const enum starpu_data_access_mode mode = tile.datum->written ? tile.mode | STARPU_R : STARPU_W;
	if (!starpu_data_acquire_on_node_cb(probe->handle, STARPU_MAIN_RAM, mode, end_probe, probe))
		return leave_probe(probe) ? 0 : workers_check_running();
	free(probe);
	return workers_check_running();
}

static int check_can_arrive(const struct held_tile *tiles, size_t count, enum starpu_data_access_mode wanted)
{
	int status = 0;
	if (!workers_are_paused())
		return 0;
	submission_lock();
	for (size_t i = 0; i < count && !status; i++)
		status = check_while_paused(tiles[i], wanted);
	submission_unlock();
	return status;
}

static int hold_take(const struct starspec_array *array, const struct piece *pieces, size_t count,
		     enum starpu_data_access_mode wanted, bool check_marks, struct hold **result)
{
	struct hold *hold = allocate(1, sizeof *hold + count * sizeof(struct held_tile));
	if (!hold)
		return -ENOMEM;
	hold->count = count;
	hold->waiters = (struct waiters){.hold = hold, .thread = pthread_self()};
	(void)sem_init(&hold->arrived, 0, 0);
	size_t requested = 0;
	int status = list_tiles(hold, array, pieces, wanted);
	if (!status)
		status = check_can_arrive(hold->tiles, count, wanted);
	if (!status && count > 1 && (wanted & STARPU_W) && worker_kinds[BACKEND_CUDA].backend)
		status = await_tasks(hold, wanted);
	if (!status) {
		submission_lock();
		status = request(hold, wanted, &requested);
		submission_unlock();
	}
	hold->count = requested;
	for (size_t i = 0; i < requested; i++)
		await_one(hold);
	if (!status)
		status = inspect(hold, check_marks);
	if (status)
		hold_release(hold);
	else
		*result = hold;
	return status;
}

static int local_pieces(const struct starspec_array *array, struct piece **pieces, size_t *count)
{
	size_t all;
	TRY(pieces_of(array->storage, &array->view, pieces, &all));
	*count = 0;
	for (size_t i = 0; i < all; i++)
		if (storage_holds(array->storage, (*pieces)[i].tile))
			(*pieces)[(*count)++] = (*pieces)[i];
	return 0;
}

static int hold_whole(struct starspec_array *array, enum starpu_data_access_mode mode, bool check_marks)
{
	struct piece *pieces;
	size_t count;
	TRY(local_pieces(array, &pieces, &count));
	int status = hold_take(array, pieces, count, mode, check_marks, &array->hold);
	if (!status)
		array->hold->array = array;
	free(pieces);
	return status;
}

int array_acquire(struct starspec_array *array, enum starpu_data_access_mode mode)
{
	return hold_whole(array, mode, mode & STARPU_R);
}

void array_release(struct starspec_array *array)
{
	if (array->hold)
		hold_release(array->hold);
}

int array_flush(struct starspec_array *array)
{
	/* Writing waits for the tasks that still read the memory, which the application may be about to free. */
	TRY(hold_whole(array, STARPU_RW, false));
	array_release(array);
	return 0;
}

void holds_release_all(void)
{
	while (holds_newest())
		hold_release(holds_newest());
}

static int transfer_piece(const struct starspec_array *array, const struct piece *piece, void *packed,
			  enum starpu_data_access_mode mode)
{
	size_t element_size = type_size(array->view.type);
	struct layout outside = layout_packed(array->view.layout.shape, element_size);
	struct layout inside = piece->layout;
	layout_narrow_to_box(&outside, &piece->box);
	struct hold *hold;
	struct buffer tile;
	TRY(hold_take(array, piece, 1, mode, mode == STARPU_R, &hold));
	int status = buffer_on_node(hold->tiles[0].datum->handle, STARPU_MAIN_RAM, &tile);
	if (!status)
		status = buffer_follow_padding(&tile, &inside, array->view.type);
	if (!status && mode == STARPU_R)
		layout_copy(packed, &outside, tile.data, &inside, element_size);
	else if (!status)
		layout_copy(tile.data, &inside, packed, &outside, element_size);
	hold_release(hold);
	return status;
}

/* So that a refusal comes before anything is copied. */
static int check_pieces(const struct storage *storage, const struct piece *pieces, size_t count,
			enum starpu_data_access_mode mode)
{
	int status = 0;
	submission_lock();
	for (size_t i = 0; i < count && !status; i++) {
		struct held_tile tile = {.datum = storage->tiles[pieces[i].tile], .mode = mode};
		status = workers_are_paused() ? check_while_paused(tile, mode) : check_tile(&tile, mode);
	}
	submission_unlock();
	return status;
}

int array_reserve(const struct starspec_array *array, enum starpu_data_access_mode mode, bool at_once, bool idle)
{
	struct piece *pieces;
	size_t count;
	TRY(local_pieces(array, &pieces, &count));
	/* A copy that is only read can be dropped again, so one tile at a time needs room for the first alone. */
	count = mode == STARPU_R && !at_once ? min_size(count, 1) : count;
	struct peak need = {0};
	submission_lock();
	struct ledger trial = ledger_begin(idle);
	for (size_t i = 0; i < count; i++) {
		struct datum *datum = array->storage->tiles[pieces[i].tile];
		const size_t bytes = datum->homeless ? datum->bytes : 0;
		need.bytes = at_once ? need.bytes + bytes : max_size(need.bytes, bytes);
		need.large_bytes = datum->bytes > GPU_SMALL_BYTES ? need.bytes : need.large_bytes;
		ledger_add_datum(&trial, datum, datum->written || mode == STARPU_W ? STARPU_CPU : 0, false);
	}
	ledger_add_task(&trial, BACKEND_CPU, need, 0);
	int status = idle && mode == STARPU_R && ledger_host_has_free(need.bytes) ? 0 : ledger_check(&trial);
	if (!status && mode != STARPU_R) {
		ledger_commit(&trial);
		for (size_t i = 0; i < count; i++)
			ledger_confirm(array->storage->tiles[pieces[i].tile]);
	}
	submission_unlock();
	free(pieces);
	return status;
}

int array_transfer(const struct starspec_array *array, void *packed, enum starpu_data_access_mode mode)
{
	struct piece *pieces;
	size_t count;
	TRY(local_pieces(array, &pieces, &count));
	int status = check_pieces(array->storage, pieces, count, mode);
	for (size_t i = 0; i < count && !status; i++)
		status = transfer_piece(array, &pieces[i], packed, mode);
	free(pieces);
	return status;
}

int array_check_transfer(const struct starspec_array *array, enum starpu_data_access_mode mode)
{
	struct piece *pieces;
	size_t count;
	TRY(local_pieces(array, &pieces, &count));
	int status = check_pieces(array->storage, pieces, count, mode);
	free(pieces);
	return status;
}

int array_unmark(const struct starspec_array *array)
{
	struct piece *pieces;
	size_t count;
	storage_forget_copies(array->storage);
	TRY(local_pieces(array, &pieces, &count));
	for (size_t i = 0; i < count; i++)
		if (covers_tile(array, &pieces[i]))
			datum_unmark(array->storage->tiles[pieces[i].tile]);
	free(pieces);
	return 0;
}
