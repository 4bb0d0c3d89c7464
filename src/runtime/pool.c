#include "runtime/pool.h"

#include "array/deadlock.h"
#include "base/lru.h"
#include "base/memory.h"

/* The pool keeps what its largest operation needed, and this much more. */
enum { SPARE_BYTES = 64 << 20, UNIT = EXCHANGE_UNIT };

/* The handles of one size. */
struct size_class {
	size_t bytes, count, lent;
	uint64_t loan;
	struct datum **data;
};

static struct lru size_classes;
static size_t held_bytes, most_lent_bytes;
static uint64_t loans;

void exchange_handle_drop(struct datum *datum)
{
	starpu_data_handle_t handle = datum->handle;
	datum_close(datum);
	starpu_data_unregister_submit(handle);
}

static void drop_oldest_size_class(void)
{
	struct size_class *size_class = lru_remove(&size_classes, size_classes.oldest);
	held_bytes -= size_class->count * size_class->bytes;
	while (size_class->count)
		exchange_handle_drop(size_class->data[--size_class->count]);
	free(size_class->data);
	free(size_class);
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
	(*datum)->is_exchange = true;
	return 0;
}

static int find_size_class(size_t bytes, struct size_class **size_class)
{
	struct lru_entry *entry = lru_find(&size_classes, &bytes, sizeof bytes);
	*size_class = entry ? entry->value : duplicate(&(struct size_class){.bytes = bytes}, 1, sizeof **size_class);
	if (entry || (*size_class && !lru_insert(&size_classes, &bytes, sizeof bytes, *size_class)))
		return 0;
	free(*size_class);
	return -ENOMEM;
}

static int lend_one(size_t bytes, struct datum **datum)
{
	struct size_class *size_class;
	TRY(find_size_class(bytes, &size_class));
	if (size_class->loan != loans)
		size_class->lent = 0;
	size_class->loan = loans;
	if (size_class->lent == size_class->count) {
		TRY(grow(&size_class->data, size_class->count, sizeof(struct datum *)));
		TRY(exchange_handle_create(bytes, &size_class->data[size_class->count]));
		size_class->count++;
		held_bytes += bytes;
	} else if (holds_delay(size_class->data[size_class->lent])) {
		/* Sharing it would make this operation wait for an array that it does not use. */
		TRY(exchange_handle_create(bytes, datum));
		exchange_handle_drop(size_class->data[size_class->lent]);
		size_class->data[size_class->lent] = *datum;
	}
	*datum = size_class->data[size_class->lent++];
	return 0;
}

int pool_lend(const size_t *bytes, size_t count, struct datum **buffers)
{
	size_t lent_bytes = 0;
	loans++;
	for (size_t i = 0; i < count; i++) {
		TRY(lend_one(round_up(bytes[i], EXCHANGE_UNIT), &buffers[i]));
		lent_bytes += bytes[i];
	}
	most_lent_bytes = max_size(most_lent_bytes, lent_bytes);
	while (held_bytes > most_lent_bytes + SPARE_BYTES &&
	       ((struct size_class *)size_classes.oldest->value)->loan != loans)
		drop_oldest_size_class();
	return 0;
}

void pool_empty(void)
{
	while (size_classes.count)
		drop_oldest_size_class();
	most_lent_bytes = 0;
}
