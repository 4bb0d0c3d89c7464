/* The time that a program marks for starspec-tune. */
#ifndef STARSPEC_API_REGION_H
#define STARSPEC_API_REGION_H

void regions_reset(void);
/* Appends the marked time, if any, and the worker counts. */
int regions_write(const char *path);

#endif
