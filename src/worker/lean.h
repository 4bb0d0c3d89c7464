/*
 * Where a value is best left, learnt from what became of the last ones. A lean belongs to one buffer of one program,
 * and says how much sooner later work ends if the value is on a GPU rather than the host. It is measured in transfers
 * of that value, from -1 to 1, since one transfer undoes any choice. Each use passes its own lean and gain back to the
 * use before it. Any thread may call these: a race or a collision in the tables only blurs an estimate.
 */
#ifndef STARSPEC_WORKER_LEAN_H
#define STARSPEC_WORKER_LEAN_H

#include "program/program.h"

#include <starpu.h>

void leans_reset(void);
unsigned lean_key(const struct program *program, unsigned buffer, bool at_home_on_host);
double lean_of(unsigned key);
bool lean_host_has_read(unsigned key);

/* How a task uses a handle. */
struct use {
	unsigned key;
	double lean_before;	      /* that the handle's value turns out to have had */
	bool is_on_host, leaves_host; /* before the task; and whether only a GPU will hold it after */
};

void lean_note_use(starpu_data_handle_t handle, const struct use *use);
/* The application has acquired the handle. */
void lean_note_host(starpu_data_handle_t handle, enum starpu_data_access_mode mode);

#endif
