/* A user's program, valid as C and as C++: the transform of a shifted impulse, against the closed form. */
#include <math.h>
#include <starspec.h>
#include <stdio.h>

enum { LENGTH = 12 };

static int transform(double (*data)[2])
{
	const size_t shape[] = {LENGTH};
	starspec_array_t array;
	if (starspec_array_create(&array, STARSPEC_C128, 1, shape, NULL))
		return 1;
	int failed = starspec_array_write(array, data) || starspec_fft_forward(array, array, NULL, NULL) ||
		     starspec_array_read(array, data);
	return starspec_array_destroy(array) || failed;
}

int main(void)
{
	double data[LENGTH][2] = {{0, 0}, {1, 0}};
	if (starpu_init(NULL))
		return 1;
	int failed = starspec_init() || transform(data) || starspec_shutdown();
	if (failed)
		fprintf(stderr, "%s\n", starspec_last_error());
	starpu_shutdown();

	for (int k = 0; k < LENGTH && !failed; k++) {
		double angle = -2 * M_PI * k / LENGTH;
		failed = !(hypot(data[k][0] - cos(angle), data[k][1] - sin(angle)) < 1e-14);
		if (failed)
			fprintf(stderr, "element %d is %g%+gi\n", k, data[k][0], data[k][1]);
	}
	return failed;
}
