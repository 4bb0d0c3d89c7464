#include "base/lru.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

static struct lru_entry **bucket_of(const struct lru *lru, uint64_t hash)
{
	return &lru->buckets[hash & (lru->bucket_count - 1)];
}

static void link_in_bucket(struct lru *lru, struct lru_entry *entry)
{
	struct lru_entry **bucket = bucket_of(lru, entry->hash);
	entry->next_in_bucket = *bucket;
	*bucket = entry;
}

static void link_as_newest(struct lru *lru, struct lru_entry *entry)
{
	entry->newer = NULL;
	entry->older = lru->newest;
	*(lru->newest ? &lru->newest->newer : &lru->oldest) = entry;
	lru->newest = entry;
}

static void unlink_from_order(struct lru *lru, const struct lru_entry *entry)
{
	*(entry->newer ? &entry->newer->older : &lru->newest) = entry->older;
	*(entry->older ? &entry->older->newer : &lru->oldest) = entry->newer;
}

static int double_buckets(struct lru *lru)
{
	size_t count = max_size(16, 2 * lru->bucket_count);
	struct lru_entry **buckets = allocate(count, sizeof(struct lru_entry *));
	if (!buckets)
		return -ENOMEM;
	free(lru->buckets);
	lru->buckets = buckets;
	lru->bucket_count = count;
	for (struct lru_entry *entry = lru->oldest; entry; entry = entry->newer)
		link_in_bucket(lru, entry);
	return 0;
}

struct lru_entry *lru_find(struct lru *lru, const void *key, size_t key_size)
{
	if (!lru->count)
		return NULL;
	uint64_t hash = hash_bytes(key, key_size, 0);
	for (struct lru_entry *entry = *bucket_of(lru, hash); entry; entry = entry->next_in_bucket)
		if (entry->hash == hash && entry->key_size == key_size && !memcmp(entry->key, key, key_size)) {
			unlink_from_order(lru, entry);
			link_as_newest(lru, entry);
			return entry;
		}
	return NULL;
}

int lru_insert(struct lru *lru, const void *key, size_t key_size, void *value)
{
	struct lru_entry *entry = allocate(1, sizeof *entry + key_size);
	if (!entry || (lru->count == lru->bucket_count && double_buckets(lru))) {
		free(entry);
		return -ENOMEM;
	}
	entry->value = value;
	entry->hash = hash_bytes(key, key_size, 0);
	entry->key_size = key_size;
	memcpy(entry->key, key, key_size);
	link_in_bucket(lru, entry);
	link_as_newest(lru, entry);
	lru->count++;
	return 0;
}

void *lru_remove(struct lru *lru, struct lru_entry *entry)
{
	struct lru_entry **link = bucket_of(lru, entry->hash);
	while (*link != entry)
		link = &(*link)->next_in_bucket;
	*link = entry->next_in_bucket;
	unlink_from_order(lru, entry);
	void *value = entry->value;
	free(entry);
	if (--lru->count == 0) {
		free(lru->buckets);
		*lru = (struct lru){0};
	}
	return value;
}
