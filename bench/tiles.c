#include "tiles.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096, SAMPLE_STRIDE = 1009 };

double complex *host_values(size_t count)
{
	void *values = NULL;
	MUST(posix_memalign(&values, PAGE_BYTES, count * sizeof(double complex)));
	return values;
}

void fill_values(double complex *values, size_t first, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t bits = (first + i + 1) * UINT64_C(0x9e3779b97f4a7c15);
		bits *= bits >> 32 | 1;
		values[i] = CMPLX((int32_t)(bits >> 32) * 0x1p-32, (int32_t)(bits >> 8) * 0x1p-32);
	}
}

void require_equal(const double complex *values, const double complex *expected, size_t count)
{
	double error = 0, size = 0;
	for (size_t i = 0; i < count; i += SAMPLE_STRIDE) {
		error += cabs(values[i] - expected[i]);
		size += cabs(expected[i]);
	}
	bool results_agree = error <= 1e-13 * size;
	MUST(!results_agree);
}

starspec_array_t register_tiled(double complex *values, const size_t shape[3], unsigned whole_axes, uint32_t where)
{
	const struct starspec_tiling_spec spec = {.whole_axes = whole_axes, .where = where};
	struct starspec_tiling tiling;
	starspec_array_t array;
	MUST(starspec_tiling_propose(&tiling, STARSPEC_C128, 3, shape, &spec));
	MUST(starspec_array_register(&array, values, STARSPEC_C128, 3, shape, &tiling));
	return array;
}

void run_tiled_transform(void *transform)
{
	const struct tiled_transform *self = transform;
	MUST(starspec_array_acquire(self->in, STARPU_RW));
	MUST(starspec_array_release(self->in));
	MUST(starspec_fft_forward(self->out, self->in, &self->spec, &self->options));
	MUST(starspec_array_acquire(self->out, STARPU_RW));
	MUST(starspec_array_release(self->out));
}

void destroy_tiled_transform(const struct tiled_transform *transform)
{
	MUST(starspec_array_destroy(transform->out));
	MUST(starspec_array_destroy(transform->in));
}

static double status_bytes(const char *field)
{
	char line[256];
	double kibibytes = 0;
	FILE *file = fopen("/proc/self/status", "r");
	MUST(!file);
	while (fgets(line, sizeof line, file))
		if (!strncmp(line, field, strlen(field)))
			kibibytes = strtod(line + strlen(field), NULL);
	MUST(fclose(file));
	return 1024 * kibibytes;
}

double reset_peak_bytes(void)
{
	FILE *reset = fopen("/proc/self/clear_refs", "w");
	MUST(!reset || fputs("5", reset) < 0 || fclose(reset));
	return status_bytes("VmRSS:");
}

double peak_bytes(void)
{
	return status_bytes("VmHWM:");
}
