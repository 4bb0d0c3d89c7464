#include "graph/tiling/pool.h"

#include "array/hold.h"
#include "base/lru.h"
#include "base/memory.h"
#include "graph/tiling/message.h"

/* The pool keeps what its largest operation needed, and this much more. */
enum { SPARE_BYTES = 64 << 20, UNIT = EXCHANGE_UNIT };

/* The handles of one size. */
struct shelf {
	size_t bytes, count, lent;
	uint64_t loan;
	struct datum **data;
};

static struct lru shelves;
static size_t held_bytes, most_lent_bytes;
static uint64_t loans;

void exchange_handle_drop(struct datum *datum)
{
	starpu_data_handle_t handle = datum->handle;
	datum_close(datum);
	starpu_data_unregister_submit(handle);
}

static void drop_oldest_shelf(void)
{
	struct shelf *shelf = lru_remove(&shelves, shelves.oldest);
	held_bytes -= shelf->count * shelf->bytes;
	while (shelf->count)
		exchange_handle_drop(shelf->data[--shelf->count]);
	free(shelf->data);
	free(shelf);
}

int exchange_handle_create(size_t bytes, struct datum **datum)
{
	struct buffer buffer = {.element_size = UNIT};
	starpu_data_handle_t handle;
	buffer.layout = layout_packed((size_t[DIMS]){divide_up(bytes, UNIT), 1, 1, 1, 1, 1, 1, 1}, UNIT);
	TRY(buffer_register(&buffer, &handle));
	starpu_data_set_name(handle, "starspec_exchange");
	if (datum_open(handle, datum)) {
		starpu_data_unregister_submit(handle);
		return -ENOMEM;
	}
	/* A plan writes each buffer before it reads it, perhaps by a message. */
	(*datum)->written = true;
	return 0;
}

static int find_shelf(size_t bytes, struct shelf **shelf)
{
	struct lru_entry *entry = lru_find(&shelves, &bytes, sizeof bytes);
	*shelf = entry ? entry->value : duplicate(&(struct shelf){.bytes = bytes}, 1, sizeof **shelf);
	if (entry || (*shelf && !lru_insert(&shelves, &bytes, sizeof bytes, *shelf)))
		return 0;
	free(*shelf);
	return -ENOMEM;
}

static int lend_one(size_t bytes, struct datum **datum)
{
	struct shelf *shelf;
	TRY(find_shelf(bytes, &shelf));
	if (shelf->loan != loans)
		shelf->lent = 0;
	shelf->loan = loans;
	if (shelf->lent == shelf->count) {
		TRY(grow(&shelf->data, shelf->count, sizeof(struct datum *)));
		TRY(exchange_handle_create(bytes, &shelf->data[shelf->count]));
		shelf->count++;
		held_bytes += bytes;
	} else if (holds_delay(shelf->data[shelf->lent])) {
		/* Sharing it would make this operation wait for an array that it does not use. */
		TRY(exchange_handle_create(bytes, datum));
		exchange_handle_drop(shelf->data[shelf->lent]);
		shelf->data[shelf->lent] = *datum;
	}
	*datum = shelf->data[shelf->lent++];
	return 0;
}

int pool_lend(const struct tiled_plan *plan, struct datum **buffers)
{
	loans++;
	for (size_t i = 0; i < plan->buffer_count; i++) {
		size_t bytes = plan->buffers[i].bytes;
		TRY(lend_one(plan->buffers[i].travels ? message_buffer_bytes(bytes) : round_up(bytes, UNIT),
			     &buffers[i]));
	}
	most_lent_bytes = max_size(most_lent_bytes, tiled_plan_buffer_bytes(plan));
	while (held_bytes > most_lent_bytes + SPARE_BYTES && ((struct shelf *)shelves.oldest->value)->loan != loans)
		drop_oldest_shelf();
	return 0;
}

void pool_empty(void)
{
	while (shelves.count)
		drop_oldest_shelf();
	most_lent_bytes = 0;
}
