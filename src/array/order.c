#include "array/order.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void submission_lock(void)
{
	pthread_mutex_lock(&lock);
}

void submission_unlock(void)
{
	pthread_mutex_unlock(&lock);
}
