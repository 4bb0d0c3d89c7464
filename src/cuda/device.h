/* Finds and visits the GPUs that have workers, and reports the errors of CUDA's runtime. */
#ifndef STARSPEC_CUDA_DEVICE_H
#define STARSPEC_CUDA_DEVICE_H

#include "cuda/target.h"

#include <cuda_runtime_api.h>
#include <pthread.h>

/* Adds a device, unless it is there. One that is too old for the toolkit is left out, since cuFFT has no code for it
 * either. */
int devices_add(int id);
/* NULL if it has not been added. */
const struct device *devices_find(int id);
/* On a thread that works on the device: keeps its context for other threads to borrow. */
void device_share_context(const struct device *device);

/* These leave the calling thread on the device that it was on, and open no context on any that has not been added. */

/* Calls visit with each device current in turn. Stops at a failure. */
int devices_visit(int (*visit)(const struct device *device, void *arg), void *arg);
/* Calls function with any of the devices current, for calls that need a context but do not mind which. */
int devices_borrow(int (*function)(void *arg), void *arg);
/* Calls function with one device current, or as devices_borrow() does if that one has not been added. */
int devices_prefer(int id, int (*function)(void *arg), void *arg);

/*
 * Takes the current device's lock for calls that load or unload code, and returns it to be unlocked. Under
 * compute-sanitizer, CUDA deadlocks if one thread loads a module while another plans with cuFFT.
 */
pthread_mutex_t *device_lock_code(void);

/* 0, or a negative errno value with a message that names the action. Clears CUDA's own last error. */
int cuda_check(cudaError_t result, const char *action);

#endif
