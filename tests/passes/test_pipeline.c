/* The structure that the whole list of passes gives. test_chain_random checks the values. */
#include "base/settings.h"
#include "cuda/simulated.h"
#include "tests/passes/sketch.h"

CASE(a_kernels_transform_moves_out_of_the_way)
{
	complexes("abT", EXTENTS(64, 32, 10));
	complexes("kK", EXTENTS(64, 32));
	forward("TK", "ak", XY);
	assign("T *= K");
	backward("b", "T", XY);
	assert_string_equal(after_all_passes(), "F F 2y F");
	assert_noted("the shapes differ");
}

CASE(shifts_join_a_transform_on_both_sides)
{
	complexes("abTU", EXTENTS(15, 16));
	assign("T = a[7,8]");
	forward("U", "T", XY);
	assign("b = U[-7,-8]");
	assert_string_equal(after_all_passes(), "1x 1y");
	assert_int_equal(sketch_uses('T', ACCESS_READ_WRITE), 0);
}

CASE(a_padded_bracket_is_three_passes)
{
	complexes("abcdrD", EXTENTS(33, 32, 10));
	complexes("S", EXTENTS(49, 48, 10));
	reals("PQRTU", EXTENTS(96, 48, 10));
	for (unsigned i = 0; i < 4; i++) {
		assign((char[]){'D', '=', "abcd"[i], '*', 'I', 0});
		sketch_resize('S', 'D');
		sketch_transform(STARSPEC_BACKWARD, "PQRT"[i], 'S', XY, 1);
	}
	assign("U = P * Q - R * T");
	forward("S", "U", XY);
	sketch_resize('r', 'S');
	assert_string_equal(after_all_passes(), "4y 5x 1y");
	assert_never_in_memory("DPQRTU");
}

CASE(a_navier_stokes_right_hand_side_is_five_passes)
{
	complexes("uvwpqrABC", EXTENTS(33, 64, 64));
	reals("UVWPQRXYZ", EXTENTS(64, 64, 64));
	assign("i = freq(0, 64); j = freq(1, 64); k = freq(2, 64); A = I*(j*w - k*v); B = I*(k*u - i*w); C = I*(i*v - "
	       "j*u)");
	backward("UVWPQR", "uvwABC", XYZ);
	assign("X = V*R - W*Q; Y = W*P - U*R; Z = U*Q - V*P");
	forward("ABC", "XYZ", XYZ);
	assign("s = freq(0, 64)*A + freq(1, 64)*B + freq(2, 64)*C; p = A - s - u; q = B - s - v; r = C - s - w");
	assert_string_equal(after_all_passes(), "6z 6y 9x 3y 3z");
	assert_never_in_memory("UVWPQRXYZ");
	assert_int_equal(sketch_uses('u', ACCESS_WRITE), 0);
}

CASE(cheap_small_producers_are_inlined_and_costly_ones_kept)
{
	reals("ab", EXTENTS(64, 50));
	reals("KE", EXTENTS(64));
	assign("K = index(0) * 2; E = exp(K); b = a * K * E");
	assert_string_equal(after_loop_passes(), "P P");
	assert_never_in_memory("K");
	assert_int_equal(sketch_uses('E', ACCESS_WRITE), 1);
}

CASE(a_refused_length_stays_whole_and_its_scale_moves_to_a_loop)
{
	complexes("abcT", EXTENTS(64, 101));
	sketch_transform(STARSPEC_FORWARD, 'T', 'a', XY, 0.5);
	assign("T = T * a");
	sketch_transform(STARSPEC_BACKWARD, 'b', 'T', XY, 0.25);
	sketch_transform(STARSPEC_BACKWARD, 'c', 'b', XY, 0.125);
	assert_string_equal(after_all_passes(), "F P F F");
	assert_noted("a large prime");
	const struct step *steps = sketch.sequence.steps;
	assert_true(steps[0].transform.scale == 1 && steps[2].transform.scale == 1 &&
		    steps[3].transform.scale == 0.125);
}

CASE(long_sequences_fuse_throughout)
{
	complexes("a", EXTENTS(64, 8));
	for (unsigned i = 0; i < 1200; i++) {
		forward("a", "a", Y);
		assign("a = a * a");
	}
	sketch.transform_limit = 4;
	after_all_passes();
	assert_in_range(sketch.sequence.step_count, 300, 301);
}

CASE(without_fusion_steps_are_only_made_legal)
{
	complexes("abT", EXTENTS(64, 10));
	assign("T = a * 2; T += a");
	sketch_transform(STARSPEC_FORWARD, 'b', 'T', X, 0.5);
	sketch.context.backend = &simulated_cuda_backend;
	sketch.context.fusion = false;
	assert_string_equal(after_all_passes(), "P P F P");
	sketch.context.fusion = true;
	assert_string_equal(after_all_passes(), "1x");
}

CASE(a_pass_that_needs_a_back_end_waits_for_one)
{
	complexes("abT", EXTENTS(64, 10));
	assign("T = a * 2");
	forward("b", "T", X);
	assert_string_equal(after_loop_passes(), "P F");
	assert_string_equal(after_all_passes(), "1x");
}

CASE(an_unknown_pass_is_refused)
{
	assert_refused(pipeline_run_pass("fuse", &sketch.sequence, &sketch.context), EINVAL, "no pass named fuse");
}

CASE(a_broken_sequence_is_reported_with_the_pass_before_it)
{
	reals("ab", EXTENTS(8));
	assign("b = a");
	step_at(0)->shape[0] = 9;
	assert_refused(pipeline_run_pass("fold_scales", &sketch.sequence, &sketch.context), EPROTO,
		       "after fold_scales: step 0: node 0: an access has not the loop's shape");
	settings.verify = false;
	assert_ok(pipeline_run_pass("fold_scales", &sketch.sequence, &sketch.context));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(a_kernels_transform_moves_out_of_the_way),
		ENTRY(shifts_join_a_transform_on_both_sides),
		ENTRY(a_padded_bracket_is_three_passes),
		ENTRY(a_navier_stokes_right_hand_side_is_five_passes),
		ENTRY(cheap_small_producers_are_inlined_and_costly_ones_kept),
		ENTRY(a_refused_length_stays_whole_and_its_scale_moves_to_a_loop),
		ENTRY(long_sequences_fuse_throughout),
		ENTRY(without_fusion_steps_are_only_made_legal),
		ENTRY(a_pass_that_needs_a_back_end_waits_for_one),
		ENTRY(an_unknown_pass_is_refused),
		ENTRY(a_broken_sequence_is_reported_with_the_pass_before_it),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
