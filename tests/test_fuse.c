/* The structure that fusion gives, against a mock back end. test_chain_random checks the values. */
#include "tests/sketch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { ANY = 100, X = 1, Y = 2, XY = 3, XYZ = 7 };

static struct sketch sketch;

static int clear(void **state)
{
	(void)state;
	sketch_free(&sketch);
	return 0;
}

static void reals(const char *letters, const size_t extents[DIMS])
{
	sketch_arrays(&sketch, letters, STARSPEC_F64, extents);
}

static void complexes(const char *letters, const size_t extents[DIMS])
{
	sketch_arrays(&sketch, letters, STARSPEC_C128, extents);
}

static void assign(const char *statements)
{
	sketch_assign(&sketch, statements);
}

static void forward(const char *outs, const char *ins, unsigned axes)
{
	for (; *outs; outs++, ins++)
		sketch_transform(&sketch, STARSPEC_FORWARD, *outs, *ins, axes, 1);
}

static void backward(const char *outs, const char *ins, unsigned axes)
{
	for (; *outs; outs++, ins++)
		sketch_transform(&sketch, STARSPEC_BACKWARD, *outs, *ins, axes, 1);
}

static void assert_never_in_memory(const char *letters)
{
	for (; *letters; letters++)
		assert_int_equal(sketch_uses(&sketch, *letters, ACCESS_READ_WRITE), 0);
}

#define CASE(name) static void name(void **state __attribute__((unused)))

CASE(temporaries_between_passes_vanish)
{
	reals("abcTU", EXTENTS(9, 5));
	assign("T = a + b; U = T * a; c = U - T; c = c * 2");
	assert_string_equal(sketch_fuse_passes(&sketch), "P");
	assert_never_in_memory("TU");
	assert_int_equal(sketch_uses(&sketch, 'c', ACCESS_READ_WRITE), 1);
}

CASE(passes_merge_past_independent_steps)
{
	complexes("abcde", EXTENTS(8, 4));
	assign("b = a * 2");
	forward("e", "d", X);
	assign("c = b + e");
	assert_string_equal(sketch_fuse_passes(&sketch), "F P");
}

CASE(passes_stay_on_their_side_of_a_step_they_need)
{
	complexes("abc", EXTENTS(8, 4));
	assign("b = a * 2");
	forward("c", "b", X);
	assign("a = b + c");
	assert_string_equal(sketch_fuse_passes(&sketch), "P F P");
}

CASE(stencils_do_not_race)
{
	reals("abcd", EXTENTS(9, 5));
	assign("b = a * 2; c = b[1]; b = a * 3");
	assert_string_equal(sketch_fuse_passes(&sketch), "P P P");
}

CASE(overlapping_slices_do_not_merge)
{
	reals("aT", EXTENTS(10));
	reals("bc", EXTENTS(9));
	sketch_slice(&sketch, 'L', 'T', 0, 0, 9);
	sketch_slice(&sketch, 'R', 'T', 0, 1, 9);
	assign("L = b * b; R = c * c; a = T");
	assert_string_equal(sketch_fuse_passes(&sketch), "P P P");
}

CASE(reductions_share_a_pass_when_their_axes_agree)
{
	reals("ab", EXTENTS(9, 5));
	reals("st", EXTENTS(1));
	reals("r", EXTENTS(9));
	assign("b = a * a; s = sum(b); t = max(a); r = sum(a)");
	assert_string_equal(sketch_fuse_passes(&sketch), "P P");
	assert_int_equal(sketch_uses(&sketch, 'b', ACCESS_READ), 0);
}

CASE(dead_work_is_dropped)
{
	complexes("abTU", EXTENTS(8, 4));
	assign("T = exp(a); b = a");
	forward("U", "T", X);
	forward("b", "a", X);
	assert_string_equal(sketch_fuse_passes(&sketch), "F");
}

CASE(cheap_small_producers_are_inlined_and_costly_ones_kept)
{
	reals("ab", EXTENTS(64, 50));
	reals("KE", EXTENTS(64));
	assign("K = index(0) * 2; E = exp(K); b = a * K * E");
	assert_string_equal(sketch_fuse_passes(&sketch), "P P");
	assert_never_in_memory("K");
	assert_int_equal(sketch_uses(&sketch, 'E', ACCESS_WRITE), 1);
}

CASE(a_producer_whose_input_changes_is_not_inlined)
{
	reals("ab", EXTENTS(64, 50));
	reals("kK", EXTENTS(64));
	assign("K = k * 2; k = 0; b = a * K");
	sketch_fuse_passes(&sketch);
	assert_int_equal(sketch_uses(&sketch, 'K', ACCESS_READ), 1);
}

CASE(indices_keep_their_origins)
{
	sketch_arrays(&sketch, "ab", STARSPEC_I64, EXTENTS(8));
	assign("a = index(0); b = index(0)");
	sketch.sequence.steps[0].origin[0] = 16;
	sketch.sequence.steps[1].origin[0] = 40;
	assert_string_equal(sketch_fuse_passes(&sketch), "P");
	const struct step *pass = sketch.sequence.steps;
	const struct node *second = &pass->nodes[pass->nodes[pass->node_count - 1].operand[0]];
	assert_int_equal(pass->origin[0], 16);
	assert_int_equal(second->op, NODE_ADD);
	assert_int_equal(pass->nodes[second->operand[1]].integer, 24);
}

CASE(a_convolution_is_one_step)
{
	complexes("abT", EXTENTS(64, 10));
	complexes("k", EXTENTS(64));
	forward("T", "a", X);
	assign("T *= k");
	sketch_transform(&sketch, STARSPEC_BACKWARD, 'b', 'T', X, 1.0 / 64);
	assert_string_equal(sketch_fuse(&sketch, ANY), "2x");
	assert_never_in_memory("T");
}

CASE(a_kernels_transform_moves_out_of_the_way)
{
	complexes("abT", EXTENTS(64, 32, 10));
	complexes("kK", EXTENTS(64, 32));
	forward("TK", "ak", XY);
	assign("T *= K");
	backward("b", "T", XY);
	assert_string_equal(sketch_fuse(&sketch, ANY), "F F 2y F");
	assert_non_null(strstr(sketch.notes.data, "the shapes differ"));
}

CASE(shifts_join_a_transform_on_both_sides)
{
	complexes("abTU", EXTENTS(15, 16));
	assign("T = a[7,8]");
	forward("U", "T", XY);
	assign("b = U[-7,-8]");
	assert_string_equal(sketch_fuse(&sketch, ANY), "1x 1y");
	assert_int_equal(sketch_uses(&sketch, 'T', ACCESS_READ_WRITE), 0);
}

static void bracket(void)
{
	complexes("abcdr", EXTENTS(33, 100));
	reals("ABCDP", EXTENTS(64, 100));
	backward("ABCD", "abcd", X);
	assign("P = A * B - C * D");
	forward("r", "P", X);
}

CASE(a_bracket_is_one_step)
{
	bracket();
	assert_string_equal(sketch_fuse(&sketch, ANY), "5x");
	assert_never_in_memory("ABCDP");
}

CASE(groups_stop_where_the_back_end_refuses)
{
	bracket();
	assert_string_equal(sketch_fuse(&sketch, 3), "F 3x F");
	assert_non_null(strstr(sketch.notes.data, "no room"));
}

CASE(fields_stacked_in_one_array_fuse_too)
{
	complexes("a", EXTENTS(33, 100, 2));
	complexes("r", EXTENTS(33, 100));
	reals("T", EXTENTS(64, 100, 2));
	sketch_slice(&sketch, 'A', 'T', 2, 0, 1);
	sketch_slice(&sketch, 'B', 'T', 2, 1, 1);
	backward("T", "a", X);
	assign("A *= B");
	forward("r", "A", X);
	assert_string_equal(sketch_fuse(&sketch, ANY), "3x");
	assert_never_in_memory("T");
}

CASE(a_padded_bracket_is_three_rounds)
{
	complexes("abcdrD", EXTENTS(33, 32, 10));
	complexes("S", EXTENTS(49, 48, 10));
	reals("PQRTU", EXTENTS(96, 48, 10));
	for (unsigned i = 0; i < 4; i++) {
		assign((char[]){'D', '=', "abcd"[i], '*', 'I', 0});
		sketch_resize(&sketch, 'S', 'D');
		sketch_transform(&sketch, STARSPEC_BACKWARD, "PQRT"[i], 'S', XY, 1);
	}
	assign("U = P * Q - R * T");
	forward("S", "U", XY);
	sketch_resize(&sketch, 'r', 'S');
	assert_string_equal(sketch_fuse(&sketch, ANY), "4y 5x 1y");
	assert_never_in_memory("DPQRTU");
}

CASE(a_navier_stokes_right_hand_side_is_five_rounds)
{
	complexes("uvwpqrABC", EXTENTS(33, 64, 64));
	reals("UVWPQRXYZ", EXTENTS(64, 64, 64));
	assign("i = freq(0, 64); j = freq(1, 64); k = freq(2, 64); A = I*(j*w - k*v); B = I*(k*u - i*w); C = I*(i*v - "
	       "j*u)");
	backward("UVWPQR", "uvwABC", XYZ);
	assign("X = V*R - W*Q; Y = W*P - U*R; Z = U*Q - V*P");
	forward("ABC", "XYZ", XYZ);
	assign("s = freq(0, 64)*A + freq(1, 64)*B + freq(2, 64)*C; p = A - s - u; q = B - s - v; r = C - s - w");
	assert_string_equal(sketch_fuse(&sketch, ANY), "6z 6y 9x 3y 3z");
	assert_never_in_memory("UVWPQRXYZ");
	assert_int_equal(sketch_uses(&sketch, 'u', ACCESS_WRITE), 0);
}

CASE(transforms_that_gain_nothing_stay_whole)
{
	complexes("abcd", EXTENTS(128, 128, 128));
	forward("bd", "ac", XYZ);
	assert_string_equal(sketch_fuse(&sketch, ANY), "F F");
	assert_null(sketch.notes.data);
}

CASE(a_cpu_gathers_the_strided_axes_of_a_large_transform)
{
	complexes("ab", EXTENTS(128, 128, 128));
	complexes("c", EXTENTS(16, 16, 16));
	forward("bc", "ac", XYZ);
	sketch.on_cpu = true;
	assert_string_equal(sketch_fuse(&sketch, ANY), "F 1y 1z F");
}

CASE(a_lone_transform_is_split_only_if_it_is_large_and_saves_a_pass)
{
	complexes("ab", EXTENTS(64, 64));
	complexes("cd", EXTENTS(512, 512));
	complexes("e", EXTENTS(129, 1024));
	reals("f", EXTENTS(256, 1024));
	sketch_transform(&sketch, STARSPEC_FORWARD, 'b', 'a', XY, 0.5);
	sketch_transform(&sketch, STARSPEC_FORWARD, 'd', 'c', XY, 0.5);
	backward("f", "e", XY);
	assert_string_equal(sketch_fuse(&sketch, ANY), "F F 1y 1y F");
	assert_int_equal(sketch_uses(&sketch, 'e', ACCESS_WRITE), 0);
}

CASE(a_refused_length_stays_whole_and_its_scale_moves_to_a_pass)
{
	complexes("abcT", EXTENTS(64, 101));
	sketch_transform(&sketch, STARSPEC_FORWARD, 'T', 'a', XY, 0.5);
	assign("T = T * a");
	sketch_transform(&sketch, STARSPEC_BACKWARD, 'b', 'T', XY, 0.25);
	sketch_transform(&sketch, STARSPEC_BACKWARD, 'c', 'b', XY, 0.125);
	assert_string_equal(sketch_fuse(&sketch, ANY), "F P F F");
	assert_non_null(strstr(sketch.notes.data, "a large prime"));
	const struct step *steps = sketch.sequence.steps;
	assert_true(steps[0].transform.scale == 1 && steps[2].transform.scale == 1 &&
		    steps[3].transform.scale == 0.125);
}

CASE(a_real_inverse_may_destroy_only_a_dead_temporary)
{
	complexes("aT", EXTENTS(51, 4));
	reals("bc", EXTENTS(101, 4));
	assign("T = a * 2");
	backward("bc", "TT", X);
	assert_string_equal(sketch_fuse(&sketch, ANY), "P F F");
	assert_int_equal(sketch.sequence.steps[1].accesses[FFT_IN].mode, ACCESS_READ);
	assert_int_equal(sketch.sequence.steps[2].accesses[FFT_IN].mode, ACCESS_READ_WRITE);
}

CASE(long_sequences_fuse_throughout)
{
	complexes("a", EXTENTS(64, 8));
	for (unsigned i = 0; i < 1200; i++) {
		forward("a", "a", Y);
		assign("a = a * a");
	}
	sketch_fuse(&sketch, 4);
	assert_in_range(sketch.sequence.step_count, 300, 301);
}

#define ENTRY(name) cmocka_unit_test_teardown(name, clear)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(temporaries_between_passes_vanish),
		ENTRY(passes_merge_past_independent_steps),
		ENTRY(passes_stay_on_their_side_of_a_step_they_need),
		ENTRY(stencils_do_not_race),
		ENTRY(overlapping_slices_do_not_merge),
		ENTRY(reductions_share_a_pass_when_their_axes_agree),
		ENTRY(dead_work_is_dropped),
		ENTRY(cheap_small_producers_are_inlined_and_costly_ones_kept),
		ENTRY(a_producer_whose_input_changes_is_not_inlined),
		ENTRY(indices_keep_their_origins),
		ENTRY(a_convolution_is_one_step),
		ENTRY(a_kernels_transform_moves_out_of_the_way),
		ENTRY(shifts_join_a_transform_on_both_sides),
		ENTRY(a_bracket_is_one_step),
		ENTRY(groups_stop_where_the_back_end_refuses),
		ENTRY(fields_stacked_in_one_array_fuse_too),
		ENTRY(a_padded_bracket_is_three_rounds),
		ENTRY(a_navier_stokes_right_hand_side_is_five_rounds),
		ENTRY(transforms_that_gain_nothing_stay_whole),
		ENTRY(a_cpu_gathers_the_strided_axes_of_a_large_transform),
		ENTRY(a_lone_transform_is_split_only_if_it_is_large_and_saves_a_pass),
		ENTRY(a_refused_length_stays_whole_and_its_scale_moves_to_a_pass),
		ENTRY(a_real_inverse_may_destroy_only_a_dead_temporary),
		ENTRY(long_sequences_fuse_throughout),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
