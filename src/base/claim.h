/* Ranges of the application's memory that arrays lie on. StarPU cannot tell that two handles share bytes. */
#ifndef STARSPEC_BASE_CLAIM_H
#define STARSPEC_BASE_CLAIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

enum claim_state {
	CLAIM_NONE,
	CLAIM_FIRST,
	CLAIM_LATE,  /* it met an earlier claim */
	CLAIM_LAPSED /* the application has the memory back, but a view or chain still lies on it */
};

/* All zeros claims nothing. It must not move while it is made. */
struct claim {
	uintptr_t first, end;
	enum claim_state state;
	LIST_ENTRY(claim) listed;
};

void claim_make(struct claim *claim, const void *data, size_t bytes);
/* From then on it hinders no other claim, and gives way to all. */
void claim_lapse(struct claim *claim);
void claim_drop(struct claim *claim);
bool claim_is_shared(const struct claim *claim);
/* Where another claim covers some of the same bytes, refuses a write, and any use of a lapsed one. claim may be NULL.
 */
int claim_check(const struct claim *claim, bool writes);

#endif
