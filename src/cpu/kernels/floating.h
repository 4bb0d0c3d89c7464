/* Template: everything for one floating type and its complex form. MATH() names libm's version. See all_types.h. */
#include "cpu/kernels/combine.h"
#include "cpu/kernels/fold.h"
#include "cpu/kernels/real.h"

#include "cpu/kernels/complex_math.h"

static ELEMENT (*const NAME(functions)[NODE_OP_COUNT])(ELEMENT) = {
	[NODE_EXP] = MATH(exp), [NODE_LOG] = MATH(log), [NODE_SIN] = MATH(sin),
	[NODE_COS] = MATH(cos), [NODE_TAN] = MATH(tan), [NODE_TANH] = MATH(tanh),
};

KERNEL void NAME(operate)(const struct operation *operation)
{
	const size_t count = operation->count;
	const ELEMENT *x = operation->in[0], *y = operation->in[1], *z = operation->in[2];
	ELEMENT *out = operation->out;
	switch (operation->op) {
	case NODE_ABS:
		EACH (i, count)
			out[i] = MATH(fabs)(x[i]);
		break;
	case NODE_SQRT:
		EACH (i, count)
			out[i] = MATH(sqrt)(x[i]);
		break;
	case NODE_FLOOR:
		EACH (i, count)
			out[i] = MATH(floor)(x[i]);
		break;
	case NODE_DIVIDE:
		EACH (i, count)
			out[i] = x[i] / y[i];
		break;
	case NODE_FMA:
		EACH (i, count)
			out[i] = MATH(fma)(x[i], y[i], z[i]);
		break;
	case NODE_COMPLEX:
		EACH (i, count) {
			out[2 * i] = x[i];
			out[2 * i + 1] = y[i];
		}
		break;
	case NODE_POW:
		for (size_t i = 0; i < count; i++)
			out[i] = MATH(pow)(x[i], y[i]);
		break;
	case NODE_ATAN2:
		for (size_t i = 0; i < count; i++)
			out[i] = MATH(atan2)(x[i], y[i]);
		break;
	case NODE_EXP ... NODE_TANH:
		for (size_t i = 0; i < count; i++)
			out[i] = NAME(functions)[operation->op](x[i]);
		break;
	default:
		NAME(operate_real)(operation);
	}
}

#undef ELEMENT
#undef NAME
#undef MATH
#undef LANE_INDEX
