/* Ranges of the application's memory that arrays lie on. StarPU cannot tell that two handles share bytes. */
#ifndef STARSPEC_BASE_CLAIM_H
#define STARSPEC_BASE_CLAIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

/* All zeros claims nothing. It must not move while it is made. */
struct claim {
	uintptr_t first, end;
	bool late; /* it met an earlier claim */
	LIST_ENTRY(claim) listed;
};

void claim_make(struct claim *claim, const void *data, size_t bytes);
void claim_drop(struct claim *claim);
/* Refuses a write where another claim covers some of the same bytes. claim may be NULL. */
int claim_check_writable(const struct claim *claim);

#endif
