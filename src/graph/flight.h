/* The count of the library's unfinished tasks. */
#ifndef STARSPEC_GRAPH_FLIGHT_H
#define STARSPEC_GRAPH_FLIGHT_H

void flight_depart(void);
void flight_land(void);
int flight_wait_all(void);

/*
 * Before an operation, with no lock held: keeps the count near settings.max_tasks. It never waits on a worker, nor
 * for tasks that make no progress, since those may be waiting for the caller.
 */
int flight_throttle(void);
/* Reads StarPU's own limit, at which it would abort a submission from a callback. */
void flight_init(void);

#endif
