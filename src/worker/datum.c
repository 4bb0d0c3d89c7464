#include "worker/datum.h"

#include "base/lru.h"
#include "base/memory.h"
#include "worker/ledger.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lru by_handle;
static atomic_size_t marked_count;
static int first_failure;
static char first_reason[ERROR_MESSAGE_SIZE];

static struct lru_entry *entry_of(starpu_data_handle_t handle)
{
	return lru_find(&by_handle, &handle, sizeof(starpu_data_handle_t));
}

static struct datum *find_or_add(starpu_data_handle_t handle)
{
	struct lru_entry *entry = entry_of(handle);
	if (entry)
		return entry->value;
	struct datum *datum = allocate(1, sizeof *datum);
	if (!datum || lru_insert(&by_handle, &handle, sizeof(starpu_data_handle_t), datum)) {
		free(datum);
		return NULL;
	}
	datum->handle = handle;
	datum->at_home_on_host = starpu_data_get_home_node(handle) == STARPU_MAIN_RAM;
	datum->homeless = starpu_data_get_home_node(handle) < 0;
	datum->bytes = starpu_data_get_size(handle);
	return datum;
}

int datum_open(starpu_data_handle_t handle, struct datum **datum)
{
	pthread_mutex_lock(&lock);
	*datum = find_or_add(handle);
	if (*datum)
		datum_retain(*datum)->users++;
	pthread_mutex_unlock(&lock);
	return *datum ? 0 : -ENOMEM;
}

void datum_close(struct datum *datum)
{
	pthread_mutex_lock(&lock);
	if (--datum->users == 0)
		lru_remove(&by_handle, entry_of(datum->handle));
	pthread_mutex_unlock(&lock);
	datum_release(datum);
}

struct datum *datum_find(starpu_data_handle_t handle)
{
	pthread_mutex_lock(&lock);
	struct lru_entry *entry = entry_of(handle);
	struct datum *datum = entry ? datum_retain(entry->value) : NULL;
	pthread_mutex_unlock(&lock);
	return datum;
}

struct datum *datum_retain(struct datum *datum)
{
	atomic_fetch_add_explicit(&datum->references, 1, memory_order_relaxed);
	return datum;
}

void datum_release(struct datum *datum)
{
	if (!datum || atomic_fetch_sub(&datum->references, 1) > 1)
		return;
	datum_unmark(datum);
	ledger_remove(datum);
	free(datum);
}

void datums_visit(void (*visit)(struct datum *datum))
{
	pthread_mutex_lock(&lock);
	for (const struct lru_entry *entry = by_handle.oldest; entry; entry = entry->newer)
		visit(entry->value);
	pthread_mutex_unlock(&lock);
}

bool handle_has_valid_copy(starpu_data_handle_t handle)
{
	int valid = 0;
	for (unsigned node = 0; node < starpu_memory_nodes_get_count() && !valid; node++)
		starpu_data_query_status(handle, (int)node, NULL, &valid, NULL);
	return valid;
}

void datum_mark(struct datum *datum, int status, const char *reason)
{
	pthread_mutex_lock(&lock);
	marked_count += (status != 0) - (datum->failure != 0);
	free(datum->reason);
	datum->reason = reason ? strdup(reason) : NULL;
	datum->failure = status;
	pthread_mutex_unlock(&lock);
}

void datum_unmark(struct datum *datum)
{
	if (datum->failure)
		datum_mark(datum, 0, NULL);
}

int datum_check(struct datum *datum)
{
	if (!datum->failure)
		return 0;
	pthread_mutex_lock(&lock);
	int status = datum->failure;
	error_set("%s", datum->reason ? datum->reason : "a task failed");
	pthread_mutex_unlock(&lock);
	return status;
}

bool datums_any_marked(void)
{
	return marked_count != 0;
}

void failure_record(int status, const char *reason)
{
	pthread_mutex_lock(&lock);
	if (!first_failure) {
		first_failure = status;
		(void)snprintf(first_reason, sizeof first_reason, "%s", reason);
	}
	pthread_mutex_unlock(&lock);
}

int failure_take(void)
{
	pthread_mutex_lock(&lock);
	int status = first_failure;
	if (status)
		error_set("%s", first_reason);
	first_failure = 0;
	pthread_mutex_unlock(&lock);
	return status;
}
