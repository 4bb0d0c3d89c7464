/*
 * Idle CPU workers spin, and where they share physical cores with the thread that drives a GPU, as in most virtual
 * machines, they slow it by half. So they are sent to sleep during a long run of short tasks that all go to GPUs.
 * They would also take half of each core from the threads that compile kernels, so they sleep then too.
 */
#ifndef STARSPEC_WORKER_SLEEP_H
#define STARSPEC_WORKER_SLEEP_H

#include <stdbool.h>

void sleeps_reset(void);
/* At the end of a GPU's task, which is short if it soon follows another. ready counts the library's ready and running
 * tasks, this one included. */
void sleeps_note_gpu_task(bool is_short, int ready);
/* Call the first every millisecond while kernels compile, which bounds the wait of any task, and the second after. */
void sleeps_note_compiling(void);
void sleeps_note_compiled(void);
/* There is work for a CPU. */
void sleeps_end(void);

#endif
