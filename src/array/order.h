/* The lock under which anything is submitted on handles, since racing submissions can deadlock StarPU. It nests. */
#ifndef STARSPEC_ARRAY_ORDER_H
#define STARSPEC_ARRAY_ORDER_H

void submission_lock(void);
void submission_unlock(void);

#endif
