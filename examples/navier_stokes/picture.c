#include "picture.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_PIXELS = 512 };

bool write_picture(const char *path, const double *values, size_t n)
{
	FILE *file = fopen(path, "wb");
	if (!file)
		return false;
	double largest = 0;
	for (size_t i = 0; i < n * n; i++)
		largest = fmax(largest, values[i]);
	size_t zoom = (LEAST_PIXELS + n - 1) / n;
	size_t side = zoom * n;
	(void)fprintf(file, "P6\n%zu %zu\n255\n", side, side);
	for (size_t row = side; row--;)
		for (size_t column = 0; column < side; column++) {
			/* The square root keeps weak structures visible beside the thin sheets. */
			double level = 3 * sqrt(values[row / zoom * n + column / zoom] / largest);
			for (int channel = 0; channel < 3; channel++)
				(void)fputc((int)(255 * fmin(fmax(level - channel, 0), 1)), file);
		}
	bool written = !ferror(file);
	return !fclose(file) && written;
}
