/* Which transforms become convolutions, and how those fuse. test_primes checks the values. */
#include "base/machine.h"
#include "base/settings.h"
#include "cpu/runners.h"
#include "cuda/simulated.h"
#include "passes/primes/bluestein.h"
#include "tests/passes/sketch.h"

static void use_gpu(void)
{
	sketch.context.backend = &simulated_cuda_backend;
	sketch.context.spare_bytes = SIZE_MAX;
}

static size_t bytes_in_temporaries(void)
{
	size_t bytes = 0;
	for (uint32_t slot = 0; slot < sketch.sequence.slot_count; slot++) {
		bool is_used = false;
		const struct access *access;
		for (unsigned s = 0; s < sketch.sequence.step_count; s++)
			for (unsigned i = 0; (access = step_access(step_at(s), i)); i++)
				is_used |= access->slot == slot;
		if (is_used && sketch.sequence.slots[slot].kind == SLOT_TEMPORARY)
			bytes += slot_bytes(&sketch.sequence.slots[slot]);
	}
	return bytes;
}

static size_t length_for(size_t n, unsigned halved)
{
	const struct transform transform = transform_fourier(STARSPEC_FORWARD, X, halved);
	size_t length;
	assert_ok(bluestein_length(&transform, EXTENTS(n), 0, &length));
	return length;
}

CASE(convolutions_are_short)
{
	assert_int_equal(length_for(1021, 0), 2048);
	assert_int_equal(length_for(257, 0), 512);
	assert_int_equal(length_for(263, 0), 560);
	assert_int_equal(length_for(1021, X), 1536);
}

CASE(a_power_of_two_is_worth_a_few_more_points)
{
	assert_int_equal(length_for(1952, 0), 4096);
	assert_int_equal(length_for(449, 0), 1024);
	assert_int_equal(length_for(433, 0), 864);
	assert_true(length_for(57331, 0) < 131072);
}

CASE(a_transform_in_place_needs_only_its_tables)
{
	use_gpu();
	complexes("a", EXTENTS(1021, 4096));
	forward("a", "a", X);
	assert_string_equal(after_all_passes(), "P 1x 2x");
	assert_transforms("x 2048, x 2048x4096, x 2048x4096");
	assert_int_equal(bytes_in_temporaries(), (1021 + 2048) * 16);
	assert_noted("goes through a convolution on axis 0, of length 1021");
}

CASE(a_filter_in_place_joins_the_inverse)
{
	use_gpu();
	complexes("a", EXTENTS(1021, 4096));
	complexes("k", EXTENTS(1021));
	forward("a", "a", X);
	assign("a *= k");
	backward("a", "a", X);
	assert_string_equal(after_all_passes(), "P 2x 2x 2x");
	assert_int_equal(bytes_in_temporaries(), 2 * (1021 + 2048) * 16);
}

CASE(a_filtered_spectrum_that_is_kept_is_stored)
{
	use_gpu();
	complexes("ab", EXTENTS(1021, 4096));
	assign("a *= 2");
	backward("b", "a", X);
	assert_string_equal(after_all_passes(), "P P 1x 2x");
	assert_int_equal(step_of('a', ACCESS_WRITE), 0);
}

CASE(the_other_axes_meet_in_a_round_trip)
{
	use_gpu();
	complexes("abT", EXTENTS(256, 597, 16));
	forward("T", "a", XY);
	assign("T *= T");
	backward("b", "T", XY);
	assert_string_equal(after_all_passes(), "P 2y 2y 2x 2y");
}

CASE(what_would_not_gain_stays)
{
	use_gpu();
	complexes("a", EXTENTS(127, 65536));
	complexes("b", EXTENTS(1021, 64));
	complexes("c", EXTENTS(100003, 64));
	forward("abc", "abc", X);
	assert_unchanged_by("expand_primes");
}

CASE(a_halved_axis_in_place_stays)
{
	use_gpu();
	complexes("a", EXTENTS(511, 8192));
	sketch_slice('r', 'a', 0, 0, 511);
	struct access *signal = sketch_view('r');
	signal->type = STARSPEC_F64;
	signal->layout.shape[0] = 1021;
	signal->layout.stride[0] = sizeof(double);
	forward("a", "r", X);
	backward("r", "a", X);
	assert_unchanged_by("expand_primes");
}

/* Inlined, the loop would make the convolution read rows that it writes as other rows. */
CASE(a_loop_that_would_prevent_fusion_is_not_inlined)
{
	use_gpu();
	complexes("a", EXTENTS(1021, 4097));
	complexes("T", EXTENTS(1021, 4096));
	sketch_slice('l', 'a', 1, 0, 4096);
	sketch_slice('u', 'a', 1, 1, 4096);
	assign("T = 2*u");
	forward("l", "T", X);
	after_all_passes();
	assert_int_equal(bytes_in_temporaries(), (1021 * 4096 + 1021 + 2048) * 16);
}

/* For some of these lengths, the cache holds a padded line but not the whole convolution. */
CASE(padded_lines_never_reach_memory)
{
	static const size_t primes[] = {4099, 8191, 12007, 16381, 24001, 32749, 48017, 65521};
	const struct machine real = machine;
	machine.l2_bytes = machine.l3_bytes = 2 << 20;
	for (size_t i = 0; i < 2 * sizeof primes / sizeof *primes; i++) {
		const size_t n = primes[i / 2];
		assert_ok(sketch_free(NULL) || sketch_start(NULL));
		sketch.context.backend = &cpu_backend;
		complexes("a", i % 2 ? EXTENTS(64, n) : EXTENTS(n, 64));
		forward("a", "a", i % 2 ? Y : X);
		after_all_passes();
		assert_in_range(bytes_in_temporaries(), 0, 4 * n * 16);
	}
	machine = real;
}

CASE(a_cpu_convolves_only_for_very_large_primes)
{
	sketch.context.backend = &cpu_backend;
	complexes("a", EXTENTS(4093, 32));
	complexes("b", EXTENTS(4099, 32));
	forward("ab", "ab", X);
	settings.vector_fft = false;
	assert_unchanged_by("expand_primes");
	settings.vector_fft = true;
	after("expand_primes");
	assert_transforms("x 4093x32, x 8400, x 8400x32, x 8400x32");
}

CASE(nothing_changes_without_fusion)
{
	use_gpu();
	sketch.context.fusion = false;
	complexes("a", EXTENTS(1021, 4096));
	forward("a", "a", X);
	assert_unchanged_by("expand_primes");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(convolutions_are_short),
		ENTRY(a_power_of_two_is_worth_a_few_more_points),
		ENTRY(a_transform_in_place_needs_only_its_tables),
		ENTRY(a_filter_in_place_joins_the_inverse),
		ENTRY(a_filtered_spectrum_that_is_kept_is_stored),
		ENTRY(the_other_axes_meet_in_a_round_trip),
		ENTRY(what_would_not_gain_stays),
		ENTRY(a_cpu_convolves_only_for_very_large_primes),
		ENTRY(nothing_changes_without_fusion),
		ENTRY(a_halved_axis_in_place_stays),
		ENTRY(a_loop_that_would_prevent_fusion_is_not_inlined),
		ENTRY(padded_lines_never_reach_memory),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
