/* One recipe for each family of kernel, and each way of reaching memory. */
#ifndef STARSPEC_TESTS_IR_FUSED_RECIPES_H
#define STARSPEC_TESTS_IR_FUSED_RECIPES_H

#include "tests/ir/fused_model.h"

static const struct recipe family_recipes[] = {
	{FAMILY(forward), STARSPEC_C128, 1, {5, 210, 3}, GAPPED},
	{FAMILY(backward_in_place), STARSPEC_C64, 0, {2, 7, 3}, REVERSED},
	{FAMILY(real_forward), STARSPEC_C64, 0, {45, 7, 3}, MISALIGNED},
	{FAMILY(real_backward), STARSPEC_C128, 2, {3, 5, 35}, PACKED},
	{FAMILY(real_in_place), STARSPEC_C128, 0, {100, 11, 2}, PACKED},
	{FAMILY(convolution), STARSPEC_C128, 0, {1024, 3}, PACKED},
	{FAMILY(convolution), STARSPEC_C128, 1, {5, 403}, PACKED},
	{FAMILY(real_convolution), STARSPEC_C64, 0, {42, 37}, MISALIGNED},
	{FAMILY(bracket), STARSPEC_C128, 0, {96, 37}, PACKED},
	{FAMILY(padded_backward), STARSPEC_C64, 1, {7, 48, 4}, PACKED},
	{FAMILY(truncated_forward), STARSPEC_C128, 0, {24, 6, 5}, TRANSPOSED},
	{FAMILY(shifted_in_place), STARSPEC_C128, 0, {360, 5}, PACKED},
	{FAMILY(curl), STARSPEC_C64, 2, {9, 4, 16}, PACKED},
	{FAMILY(curl_in_place), STARSPEC_C128, 2, {9, 4, 16}, PACKED},
	{FAMILY(cross_product), STARSPEC_C128, 0, {32, 5, 3}, PACKED},
	{FAMILY(projection), STARSPEC_C128, 2, {9, 4, 32}, PACKED},
	{FAMILY(both_sides), STARSPEC_C64, 0, {35, 9}, PACKED},
	{FAMILY(real_and_complex), STARSPEC_C128, 1, {3, 70}, PACKED},
	{FAMILY(mixed_types), STARSPEC_C64, 1, {3, 20, 4}, REVERSED},
	{FAMILY(r2r_in_place), STARSPEC_C128, 1, {5, 129, 3}, PACKED, .r2r = {STARSPEC_DCT1}},
	{FAMILY(r2r_in_place), STARSPEC_C64, 0, {300, 11}, MISALIGNED, .r2r = {STARSPEC_DST4}},
	{FAMILY(r2r_filter), STARSPEC_C128, 0, {1024, 5}, PACKED, .r2r = {STARSPEC_DCT2, STARSPEC_DCT3}},
	{FAMILY(r2r_filter), STARSPEC_C128, 1, {19, 90}, GAPPED, .r2r = {STARSPEC_DST2, STARSPEC_DCT3}},
	{FAMILY(r2r_filter), STARSPEC_C64, 1, {7, 105}, REVERSED, .r2r = {STARSPEC_DCT3, STARSPEC_DST2}},
	{FAMILY(r2r_filter), STARSPEC_C128, 0, {75, 9}, TRANSPOSED, .r2r = {STARSPEC_DST4, STARSPEC_DCT4}},
	{FAMILY(r2r_filter), STARSPEC_C64, 0, {239, 6}, PACKED, .r2r = {STARSPEC_DST1, STARSPEC_DST1}},
	{FAMILY(r2r_sides), STARSPEC_C128, 0, {96, 7}, PACKED, .r2r = {STARSPEC_DCT2, STARSPEC_DCT3}},
	{FAMILY(r2r_sides), STARSPEC_C64, 1, {5, 63}, PACKED, .r2r = {STARSPEC_DST2, STARSPEC_DST3}},
};

/* Only a GPU fuses on planes. */
static const struct recipe plane_recipes[] = {
	{FAMILY(forward), STARSPEC_C128, 0, {12, 35, 7}, GAPPED, .outer = 1},
	{FAMILY(forward), STARSPEC_C64, 0, {2, 2, 45}, PACKED, .outer = 1},
	{FAMILY(backward_in_place), STARSPEC_C64, 1, {21, 8, 60}, REVERSED, .outer = 2},
	{FAMILY(real_forward), STARSPEC_C64, 0, {45, 3, 14}, MISALIGNED, .outer = 2},
	{FAMILY(real_backward), STARSPEC_C128, 0, {18, 10, 5}, PACKED, .outer = 1},
	{FAMILY(real_in_place), STARSPEC_C128, 0, {100, 11, 2}, PACKED, .outer = 1},
	{FAMILY(convolution), STARSPEC_C128, 0, {32, 32, 700}, PACKED, .outer = 1},
	{FAMILY(convolution), STARSPEC_C64, 0, {64, 64, 300}, PACKED, .outer = 1},
	{FAMILY(convolution), STARSPEC_C64, 0, {2048, 2, 3}, PACKED, .outer = 1},
	{FAMILY(convolution), STARSPEC_C128, 1, {9, 4, 128}, PACKED, .outer = 2},
	{FAMILY(real_convolution), STARSPEC_C64, 0, {15, 26, 9}, PACKED, .outer = 1},
	{FAMILY(bracket), STARSPEC_C128, 0, {24, 20, 5}, PACKED, .outer = 1},
	{FAMILY(padded_backward), STARSPEC_C64, 0, {24, 48, 4}, PACKED, .outer = 1},
	{FAMILY(truncated_forward), STARSPEC_C128, 1, {5, 6, 27}, PACKED, .outer = 2},
	{FAMILY(shifted_in_place), STARSPEC_C128, 0, {36, 5, 3}, PACKED, .outer = 1},
	{FAMILY(projection), STARSPEC_C128, 0, {9, 4, 8}, PACKED, .outer = 2},
	{FAMILY(both_sides), STARSPEC_C64, 0, {16, 16, 3}, PACKED, .outer = 1},
	{FAMILY(mixed_types), STARSPEC_C64, 1, {3, 20, 6}, REVERSED, .outer = 2},
};

#endif
