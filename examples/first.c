/* Differentiates sin(3x) spectrally, on whichever workers StarPU has. */
#include <math.h>
#include <starspec.h>

int main(void)
{
	size_t n = 64, modes = n / 2 + 1;
	double u[64];
	for (size_t i = 0; i < n; i++)
		u[i] = sin(3 * 2 * M_PI * (double)i / (double)n);

	starspec_array_t field, spectrum;
	if (starpu_init(NULL) || starspec_init() || starspec_array_register(&field, u, STARSPEC_F64, 1, &n, NULL) ||
	    starspec_array_create(&spectrum, STARSPEC_C128, 1, &modes, NULL))
		goto failed;

	struct starspec_arg args[] = {{.name = "s", .array = spectrum}, {.name = "n", .value = (double)n}, {0}};
	if (starspec_fft_forward(spectrum, field, NULL, NULL) || /* three tasks */
	    starspec_assign("k = freq(0, n); s *= k == -n/2 ? 0 : I*k/n", args, NULL) ||
	    starspec_fft_backward(field, spectrum, NULL, NULL) || starspec_wait() || starspec_array_destroy(field) ||
	    starspec_array_destroy(spectrum) || starspec_shutdown())
		goto failed;
	starpu_shutdown();

	printf("u'(0) = %.12f\n", u[0]);
	return !(fabs(u[0] - 3) < 1e-12);
failed:
	(void)fprintf(stderr, "failed: %s\n", starspec_last_error());
	return 1;
}
