/* Every short length and a sample of long ones, in each type and direction, against long double. */
#include "support.h"

#include <stdlib.h>

/* `test_fft_accuracy I N` takes the I-th of N shares, since cuFFT's planning makes the whole last minutes. */
static size_t first = 1, stride = 1;

static void check_length(size_t length, const struct starspec_options *options)
{
	uint64_t seed = length;
	/* A batch, since one short transform is too small a sample of rounding errors. */
	const size_t shape[] = {length, length < 1000 ? 4 : 1};
	for (enum starspec_type type = STARSPEC_F32; type <= STARSPEC_C128; type++)
		check_both_ways(&seed, type, 2, shape, 1, options);
}

static void every_length_to_512(void **state)
{
	const struct starspec_options *options = options_of(state);
	for (size_t length = first; length <= 512; length += stride)
		check_length(length, options);
}

static void longer_lengths(void **state)
{
	const struct starspec_options *options = options_of(state);
	const size_t lengths[] = {625, 1000, 1021, 2187, 4096, 4099, 8192, 10007, 16807, 30030, 65537, 262144};
	for (size_t i = first - 1; i < sizeof lengths / sizeof *lengths; i += stride)
		check_length(lengths[i], options);
}

int main(int argc, char **argv)
{
	if (argc == 3) {
		first = strtoul(argv[1], NULL, 10);
		stride = strtoul(argv[2], NULL, 10);
	}
	if (!first || first > stride)
		return EXIT_FAILURE;
	const struct CMUnitTest tests[] = {ON_EACH_WORKER(longer_lengths), ON_EACH_WORKER(every_length_to_512)};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
