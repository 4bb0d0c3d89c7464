/* One column of numbers from a text or CSV file. */
#ifndef MATRIX_PROFILE_COLUMN_H
#define MATRIX_PROFILE_COLUMN_H

#include <stddef.h>

/*
 * column is a number from 1, a name in the header, or NULL for a file with only one. Empty cells and NA are NaN.
 * Blank lines, comments and a header give no value, and are mentioned on stderr.
 * Returns the values, to be freed; or prints what is wrong, and where, and returns NULL.
 */
double *read_column(const char *path, const char *column, size_t *count);

#endif
