/* A hash table from byte strings to pointers that keeps its entries in order of use. The caller does any locking. */
#ifndef STARSPEC_BASE_LRU_H
#define STARSPEC_BASE_LRU_H

#include <stddef.h>
#include <stdint.h>

struct lru_entry {
	struct lru_entry *newer, *older, *next_in_bucket;
	void *value;
	uint64_t hash;
	size_t key_size;
	char key[];
};

/* Starts zeroed, and holds no memory while empty. */
struct lru {
	struct lru_entry **buckets, *newest, *oldest;
	size_t bucket_count, count;
};

/* NULL if absent. A hit makes the entry the newest. */
struct lru_entry *lru_find(struct lru *lru, const void *key, size_t key_size);
/* The key must be absent; it is copied. */
int lru_insert(struct lru *lru, const void *key, size_t key_size, void *value);
/* Returns the entry's value. */
void *lru_remove(struct lru *lru, struct lru_entry *entry);

#endif
