/* Pins the application's memory for fast copies. CUDA refuses a copy that runs past the end of a pinned range. */
#ifndef STARSPEC_WORKER_PIN_H
#define STARSPEC_WORKER_PIN_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

/* Memory that GPUs may copy. It starts zeroed, and must not move while it is made. */
struct pin {
	char *first, *end;
	bool pinned;
	LIST_ENTRY(pin) listed;
};

/* False if no GPU can copy the memory, because the application has pinned a part of it. */
bool pin_make(struct pin *pin, void *memory, size_t bytes, bool overlaps_another);
void pin_drop(struct pin *pin);

#endif
