/* That every form of the axis operators' kernels compiles. Needs no GPU; tests/ops runs them. */
#include "cuda/jit/kernel.h"
#include "tests/ir/loop_model.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static uint32_t load(struct model *model, enum starspec_type type, unsigned broadcast)
{
	return model_load(model, model_view(model, type, (struct arrangement){.broadcast = broadcast}, NULL));
}

static void compile(struct model *model, struct node node, enum starspec_type type, const size_t *shape)
{
	model->step.kind = STEP_OPERATOR;
	model_apply(model, node, model_view(model, type, (struct arrangement){0}, shape));
	model_compile(model);
}

static void scans(void **state)
{
	static const enum starspec_type types[] = {STARSPEC_F32, STARSPEC_F64, STARSPEC_C64, STARSPEC_I64};
	(void)state;
	for (unsigned i = 0; i < 4; i++) {
		struct model model = {.step.shape = {40000, i < 2 ? 4 : 1000}};
		compile(&model, (struct node){.op = NODE_SCAN, .axis = i % 2, .operand = {load(&model, types[i], 0)}},
			types[i], NULL);
	}
}

static void solves(void **state)
{
	static const enum starspec_type types[][2] = {
		{STARSPEC_F32, STARSPEC_F32}, {STARSPEC_C128, STARSPEC_F64}, {STARSPEC_C64, STARSPEC_C64}};
	(void)state;
	for (unsigned i = 0; i < 6; i++) {
		struct model model = {.step.shape = {64, 50, 3}};
		struct node node = {.op = NODE_SOLVE, .axis = i % 2, .integer = i < 3 ? 0 : OPERATOR_PERIODIC};
		for (unsigned k = 0; k < MAX_OPERANDS; k++)
			node.operand[k] = load(&model, types[i % 3][k != SOLVE_RIGHT], k % 2 ? 2 : 0);
		compile(&model, node, types[i % 3][0], NULL);
	}
}

/* Those that do not fit in shared memory are loaded where they are used. */
static void a_solve_with_many_operands(void **state)
{
	(void)state;
	struct model model = {.step.shape = {64, 50}};
	uint32_t sum = load(&model, STARSPEC_C128, 0);
	for (unsigned k = 0; k < 9; k++) {
		const uint32_t term = load(&model, STARSPEC_C128, 0);
		sum = model_node(&model, (struct node){.op = NODE_ADD, .type = STARSPEC_C128, .operand = {sum, term}});
	}
	struct node node = {.op = NODE_SOLVE};
	for (unsigned k = 0; k < MAX_OPERANDS; k++)
		node.operand[k] = k == SOLVE_RIGHT ? sum : load(&model, STARSPEC_F64, 1);
	compile(&model, node, STARSPEC_C128, NULL);
}

static void scatters(void **state)
{
	(void)state;
	for (unsigned i = 0; i < 2 * TYPE_COUNT; i++) {
		const enum starspec_type type = (enum starspec_type)(i / 2);
		struct model model = {.step = {.shape = {50000, 1 + i % 2}, .reduced = 1}};
		struct node node = {.op = NODE_SCATTER, .axis = 2, .integer = i % 4 == 3 ? 0 : OPERATOR_ADDS};
		node.operand[0] = load(&model, type, 0);
		node.operand[1] = load(&model, STARSPEC_I64, 0);
		compile(&model, node, type, (size_t[DIMS]){1, 1 + i % 2, i % 4 ? 10 : 1000});
	}
}

static void random_fields(void **state)
{
	(void)state;
	struct model model = {.step.shape = {100}};
	const uint32_t key = load(&model, STARSPEC_I64, 0);
	const uint32_t value =
		model_node(&model, (struct node){.op = NODE_UNIFORM, .type = STARSPEC_F64, .operand = {key, key, key}});
	model_write(&model, NODE_STORE, model_view(&model, STARSPEC_F64, (struct arrangement){0}, NULL), value);
	model_compile(&model);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(scans), cmocka_unit_test(solves),
					   cmocka_unit_test(a_solve_with_many_operands), cmocka_unit_test(scatters),
					   cmocka_unit_test(random_fields)};
	model_open_gpu();
	const int failures = cmocka_run_group_tests(tests, NULL, NULL);
	kernels_unload();
	return failures;
}
