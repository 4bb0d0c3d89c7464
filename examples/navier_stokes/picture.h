#ifndef NAVIER_STOKES_PICTURE_H
#define NAVIER_STOKES_PICTURE_H

#include <stdbool.h>
#include <stddef.h>

/* A PPM image of n x n values, from black at 0 through red to white at the largest. False, with errno set, on failure.
 */
bool write_picture(const char *path, const double *values, size_t n);

#endif
