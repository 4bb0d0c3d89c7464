/*
 * Large work areas that all CPU workers share. StarPU gives each worker a scratch buffer of its own, so a task that
 * moves from core to core would touch, and keep, a new one on each.
 */
#ifndef STARSPEC_WORKER_COMMONS_H
#define STARSPEC_WORKER_COMMONS_H

#include <stddef.h>

struct common_area {
	struct common_area *next;
	size_t bytes;
	char *memory;
};

int commons_take(size_t bytes, struct common_area **result);
void commons_give_back(struct common_area *area);
/* Frees those that are not taken. */
void commons_clear(void);

#endif
