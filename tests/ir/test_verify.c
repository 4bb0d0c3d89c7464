/* Each rule of the verifier, broken in a sequence that is otherwise valid. */
#include "base/memory.h"
#include "ir/call.h"
#include "ir/verify.h"
#include "tests/ir/specimen.h"

#include <string.h>

#undef fail
#include "tests/support.h"

#define CASE(name) static void name(void **state __attribute__((unused)))

/* The changes in a row work on these: one step of a fresh specimen, and its lists. */
static struct sequence *sequence;
static struct step *step, *part;
static struct access *a;
static struct node *v;

static void focus(unsigned index)
{
	sequence = specimen();
	step = &sequence->steps[index];
	part = step->parts;
	a = step->accesses;
	v = step->nodes;
}

static void check_verdict(const char *rule, const char *changes, int line)
{
	struct text expected = {0};
	text_printf(&expected, "step %td: %s", step - sequence->steps, rule ? rule : "");
	check_status(sequence_verify(sequence), rule ? -EPROTO : 0, rule ? expected.data : NULL, changes, __FILE__,
		     line);
	text_free(&expected);
}

#define BREAKS(index, rule, ...) (focus(index), __VA_ARGS__, check_verdict(rule, #__VA_ARGS__, __LINE__))
#define ALLOWS(index, ...) (focus(index), __VA_ARGS__, check_verdict(NULL, #__VA_ARGS__, __LINE__))
#define MAP(...) ((struct axis_map){__VA_ARGS__})

CASE(every_kind_of_step_is_accepted)
{
	unsigned kinds = 0;
	focus(0);
	for (unsigned i = 0; i < sequence->step_count; i++)
		kinds |= 1U << sequence->steps[i].kind;
	assert_int_equal(kinds, (1U << STEP_KIND_COUNT) - 1);
	assert_ok(sequence_verify(sequence));
}

CASE(rules_of_any_step)
{
	BREAKS(STACK, "no such kind of step", step->kind = (enum step_kind)STEP_KIND_COUNT);
	BREAKS(STACK, "the shape is empty", step->shape[DIMS - 1] = 0);
	BREAKS(STACK, "only a loop has nodes", step->node_count = 1);
	BREAKS(STENCIL, "only a fused step has parts", step->part_count = 1);
	BREAKS(STACK, "the name has no end", memset(step->name, 'a', STEP_NAME_SIZE));
	ALLOWS(STACK, memset(step->name, 'a', STEP_NAME_SIZE - 1));
}

CASE(rules_of_an_access)
{
	BREAKS(STACK, "access 2: no such slot", a[2].slot = SLOT_COUNT);
	BREAKS(CALL, "access 0: no such type", a->type = (enum starspec_type)TYPE_COUNT);
	BREAKS(CALL, "access 0: no such mode", a->mode = 0);
	BREAKS(CALL, "access 0: no such mode", a->mode = ACCESS_READ_WRITE + 1);
	BREAKS(CALL, "access 0: the view is empty", a->layout.shape[1] = 0);
	BREAKS(CALL, "access 0: an axis of extent 1 has a stride", a->layout.stride[2] = 8);
	BREAKS(CALL, "access 0: the view leaves its slot", a->layout.offset = 1);
	BREAKS(CALL, "access 0: the view leaves its slot", a->layout.offset = -1);
	ALLOWS(CALL, a->layout.offset = 56, a->layout.stride[0] = -8);
	BREAKS(CALL, "access 0: only a loop may have a map", a->map[0] = map_periodic(8, 1));
	BREAKS(TRANSFORM, "access 1: a line is used outside a fused step", a[1].slot = LINE);
}

CASE(rules_of_a_node)
{
	BREAKS(STENCIL, "node 1: no such operation or type", v[1].op = (enum node_op)NODE_OP_COUNT);
	BREAKS(STENCIL, "node 1: no such operation or type", v[1].type = (enum starspec_type)TYPE_COUNT);
	BREAKS(STENCIL, "node 2: an operand is not an earlier node", v[2].operand[1] = 2);
	BREAKS(STENCIL, "node 3: an operand gives no value", v[2] = v[3], v[2].operand[0] = 0);
	BREAKS(REDUCTION, "node 0: no such axis", v[0].axis = DIMS);
	BREAKS(STENCIL, "node 1: no such scalar", v[1].item = 2);
	BREAKS(STENCIL, "node 3: no such access", v[3].item = 2);
	BREAKS(STENCIL, "node 0: the access has another type", a[0].type = STARSPEC_I64);
	BREAKS(STENCIL, "node 0: the access has another mode", a[0].mode = ACCESS_READ_WRITE);
	BREAKS(STENCIL, "node 3: the access has another mode", a[1].mode = ACCESS_READ);
}

CASE(rules_of_an_operator)
{
	BREAKS(SCAN, "node 1: an operator is the last node", step->kind = STEP_LOOP);
	BREAKS(SCAN, "node 1: an operator is the last node", v[1].op = NODE_STORE);
	BREAKS(STENCIL, "node 2: an operator has a second result", step->kind = STEP_OPERATOR, v[2] = v[3],
	       v[2].operand[0] = 0);
	BREAKS(SCAN, "node 1: the types do not suit", v[1].op = NODE_SCATTER);
	ALLOWS(SCAN, v[1].op = NODE_SOLVE);
	BREAKS(SCAN, "node 1: a result overlaps what other indices read", a[0].map[0] = map_periodic(8, 1));
	BREAKS(SCAN, "node 1: a reduction's result has the wrong shape", a[1] = whole_slot(SUMS, ACCESS_WRITE));
}

/* Puts the operation, on three constants, before the stencil's own nodes. */
static void add_operation(enum node_op op, enum starspec_type type, const enum starspec_type in[3])
{
	static struct node nodes[6];
	for (unsigned i = 0; i < 3; i++)
		nodes[i] = (struct node){.op = NODE_CONSTANT, .type = in[i]};
	nodes[3] = (struct node){.op = op, .type = type, .operand = {0, 1, 2}};
	nodes[4] = v[0];
	nodes[5] = v[3];
	nodes[5].operand[0] = 4;
	step->nodes = nodes;
	step->node_count = COUNT_OF(nodes);
}

#define F STARSPEC_F64
#define C STARSPEC_C128
#define T STARSPEC_I32
#define N STARSPEC_I64
#define OPERATION(op, type, ...) add_operation(NODE_##op, type, (enum starspec_type[3]){__VA_ARGS__})
#define TYPED(...) ALLOWS(STENCIL, OPERATION(__VA_ARGS__))
#define MISTYPED(...) BREAKS(STENCIL, "node 3: the types do not suit the operation", OPERATION(__VA_ARGS__))

CASE(rules_of_each_family_of_operations)
{
	TYPED(INDEX, N, F), MISTYPED(INDEX, F, F);
	MISTYPED(GATHER, F, T), MISTYPED(STORE, F, C), MISTYPED(MAX, C, C);
	TYPED(CAST, C, T), MISTYPED(CAST, F, C);
	TYPED(REAL, F, C), MISTYPED(REAL, C, C), MISTYPED(REAL, F, F);
	TYPED(FMA, F, F, F, F), MISTYPED(FMA, F, C, F, F), MISTYPED(FMA, F, F, C, F), MISTYPED(FMA, F, F, F, C);
	TYPED(SQRT, C, C), MISTYPED(SQRT, N, N);
	TYPED(DIVIDE, C, C, F), MISTYPED(DIVIDE, C, F, C), MISTYPED(DIVIDE, F, F, C), MISTYPED(DIVIDE, N, N, N);
	TYPED(COMPLEX, C, F, F), MISTYPED(COMPLEX, F, F, F), MISTYPED(COMPLEX, C, F, N), MISTYPED(COMPLEX, C, C, C);
	TYPED(LESS, T, F, F), MISTYPED(LESS, F, F, F), MISTYPED(LESS, T, F, N), MISTYPED(LESS, T, C, C);
	TYPED(AND, T, T, T), MISTYPED(AND, N, N, N);
	TYPED(SELECT, C, T, C, C), MISTYPED(SELECT, C, N, C, C), MISTYPED(SELECT, C, T, F, C);
	MISTYPED(SELECT, C, T, C, F);
}

CASE(rules_of_maps_and_extents)
{
	BREAKS(STENCIL, "node 0: a map's bounds are out of order", a->map[0] = MAP(5, 4, 0, 0));
	BREAKS(STENCIL, "node 0: a map's bounds are out of order", a->map[0] = MAP(4, 9, 0, 0));
	BREAKS(STENCIL, "node 0: a map leaves its view", a->map[0] = MAP(4, 8, -1, 0));
	BREAKS(STENCIL, "node 0: a map leaves its view", a->map[0] = MAP(4, 8, 5, 0));
	BREAKS(STENCIL, "node 0: a map leaves its view", a->map[0] = MAP(0, 4, 0, -5));
	BREAKS(STENCIL, "node 0: a map leaves its view", a->map[0] = MAP(0, 4, 0, 1));
	BREAKS(STENCIL, "node 0: two indices meet in a map", a->map[0] = MAP(4, 4, 0, -1));
	ALLOWS(STENCIL, a->map[0] = MAP(2, 6, 0, -4), a->layout.shape[0] = 4);
	BREAKS(REDUCTION, "node 1: a gather has a map on its axis", a->map[0] = map_periodic(8, 1));
	ALLOWS(REDUCTION, a->map[1] = map_periodic(4, 1), a->layout.shape[0] = 3);
	BREAKS(REDUCTION, "node 2: a reduction's result has the wrong shape", step->reduced = 3);
	BREAKS(REDUCTION, "node 2: a reduction's result has the wrong shape", a[1].map[1] = map_periodic(4, 1));
	BREAKS(STENCIL, "node 0: an access has not the loop's shape", a[0].layout.shape[1] = 3);
	BREAKS(STENCIL, "node 3: an access has not the loop's shape", layout_narrow(&a[1].layout, 1, 0, 1));
	ALLOWS(STENCIL, layout_narrow(&a[0].layout, 1, 0, 1));
}

CASE(rules_of_a_loops_results)
{
	BREAKS(STENCIL, "the loop has no effect", step->node_count = 3);
	ALLOWS(REDUCTION, step->node_count = 2);
	BREAKS(STENCIL, "node 2: two results overlap", v[3].operand[0] = 0, v[2] = v[3]);
	BREAKS(STENCIL, "node 3: a result overlaps what other indices read", a[1].slot = INPUT);
	ALLOWS(STENCIL, a[1].slot = INPUT, a[0].map[0] = MAP(0));
	BREAKS(REDUCTION, "node 2: a result overlaps what other indices read", a[1].slot = OUTPUT);
	BREAKS(REDUCTION, "node 2: a result overlaps what other indices read", v[2].op = NODE_STORE,
	       a[1] = whole_slot(OUTPUT, ACCESS_WRITE));
}

/* Both repeat an item until the step has count of them. */
static void pad_accesses(unsigned count)
{
	static struct access accesses[LOOP_MAX_ACCESSES + 1];
	for (unsigned i = 0; i < count; i++)
		accesses[i] = a[i < step->access_count ? i : 0];
	step->accesses = accesses;
	step->access_count = count;
}

static void pad_nodes(unsigned repeated, unsigned count)
{
	static struct node nodes[LOOP_MAX_NODES + 1];
	for (unsigned i = 0; i < count; i++)
		nodes[i] = v[i < step->node_count ? i : repeated];
	step->nodes = nodes;
	step->node_count = count;
}

CASE(limits_are_exact)
{
	ALLOWS(STENCIL, pad_accesses(LOOP_MAX_ACCESSES));
	BREAKS(STENCIL, "the loop is past a limit", pad_accesses(LOOP_MAX_ACCESSES + 1));
	ALLOWS(STENCIL, pad_nodes(2, LOOP_MAX_NODES));
	BREAKS(STENCIL, "the loop is past a limit", pad_nodes(2, LOOP_MAX_NODES + 1));
	ALLOWS(STENCIL, pad_nodes(1, 3 + LOOP_MAX_SCALARS));
	BREAKS(STENCIL, "the loop is past a limit", pad_nodes(1, 4 + LOOP_MAX_SCALARS));
	ALLOWS(CALL, pad_accesses(CALL_MAX_OPERANDS));
	BREAKS(CALL, "the call has too many operands", pad_accesses(CALL_MAX_OPERANDS + 1));
}

static void invert(void)
{
	a[SIDE_IN] = whole_slot(SPECTRUM, ACCESS_READ_WRITE);
	a[SIDE_OUT] = whole_slot(OUTPUT, ACCESS_WRITE);
	step->transform = transform_fourier(STARSPEC_BACKWARD, 3, 1);
}

static void make_complex_in_place(void)
{
	a[SIDE_IN] = whole_slot(SPECTRUM, ACCESS_READ);
	step->shape[0] = 5;
	step->transform = transform_fourier(STARSPEC_FORWARD, 3, 0);
}

static void make_cosine(void)
{
	make_complex_in_place();
	step->transform = (struct transform){TRANSFORM_R2R, .axes = 1, .direction = STARSPEC_FORWARD,
					     .r2r = {STARSPEC_DCT2}, .scale = 1};
}

CASE(rules_of_a_transform)
{
	const char *unsuited = "the types or the axes do not suit the kind of transform";
	ALLOWS(TRANSFORM, invert());
	ALLOWS(TRANSFORM, make_complex_in_place());
	const char *wrong_axis = "an axis has the wrong kind or length for a cosine or sine transform";
	ALLOWS(TRANSFORM, make_cosine());
	BREAKS(TRANSFORM, unsuited, make_cosine(), a[SIDE_IN].type = STARSPEC_F64);
	BREAKS(TRANSFORM, wrong_axis, make_cosine(), step->transform.axes = 3);
	BREAKS(TRANSFORM, wrong_axis, make_cosine(), step->transform.r2r[1] = STARSPEC_DST1);
	BREAKS(TRANSFORM, wrong_axis, make_cosine(), step->transform.axes = 5, step->transform.r2r[2] = STARSPEC_DST1);
	BREAKS(TRANSFORM, "a transform has two sides", step->access_count = 1);
	BREAKS(TRANSFORM, "a transform reads one side and writes the other", a[SIDE_IN].mode = ACCESS_WRITE);
	BREAKS(TRANSFORM, "a transform reads one side and writes the other", a[SIDE_OUT].mode = ACCESS_READ_WRITE);
	BREAKS(TRANSFORM, "a transform needs some axes", step->transform.axes = 0);
	BREAKS(TRANSFORM, "a transform needs some axes", step->transform.axes = ALL_AXES + 1);
	BREAKS(TRANSFORM, "no such direction", step->transform.direction = (enum starspec_direction)7);
	BREAKS(TRANSFORM, unsuited, a[SIDE_IN].type = STARSPEC_I64);
	BREAKS(TRANSFORM, unsuited, a[SIDE_OUT].type = STARSPEC_C64);
	BREAKS(TRANSFORM, unsuited, step->transform.halved = 3);
	BREAKS(TRANSFORM, unsuited, step->transform.axes = 2);
	BREAKS(TRANSFORM, unsuited, step->transform.direction = STARSPEC_BACKWARD);
	BREAKS(TRANSFORM, unsuited, invert(), step->transform.direction = STARSPEC_FORWARD);
	BREAKS(TRANSFORM, unsuited, make_complex_in_place(), step->transform.halved = 1);
	BREAKS(TRANSFORM, unsuited, make_complex_in_place(), a[SIDE_IN].type = STARSPEC_C64);
	BREAKS(TRANSFORM, "a side has not the transform's shape", a[SIDE_IN].layout.shape[0] = 7);
	BREAKS(TRANSFORM, "a side has not the transform's shape", a[SIDE_OUT].layout.shape[0] = 4);
	BREAKS(TRANSFORM, "the sides overlap, and are not in place", a[SIDE_IN].slot = SPECTRUM);
	ALLOWS(TRANSFORM, a[SIDE_IN].slot = SPECTRUM, a[SIDE_IN].layout.stride[1] = 80);
}

CASE(rules_of_a_fused_step)
{
	const char *couples = "part 1: a part reduces, gathers, or transforms another axis";
	BREAKS(FUSED, "no such axis", step->axis = DIMS);
	BREAKS(FUSED, "a fused step has parts, and no accesses of its own", step->part_count = 0);
	BREAKS(FUSED, "a fused step has parts, and no accesses of its own", step->accesses = part->accesses,
	       step->access_count = 1);
	BREAKS(FUSED, "part 1: node 3: no such access", part[1].nodes[3].item = 2);
	BREAKS(FUSED, "part 1: such a step cannot be a part", part[1] = sequence->steps[CALL]);
	BREAKS(FUSED, couples, part[1] = sequence->steps[REDUCTION]);
	BREAKS(FUSED, couples, part[1] = sequence->steps[TRANSFORM]);
	ALLOWS(FUSED, part[0].transform.axes = 3);
	BREAKS(FUSED, "the parts transform more than a plane from the step's axis up", part[0].transform.axes = 7);
	BREAKS(FUSED, "the parts transform more than a plane from the step's axis up", step->axis = 1);
	BREAKS(FUSED, "part 0: a part has not the step's shape", step->shape[1] = 3);
	/* Only a loop may have the halved length. */
	BREAKS(FUSED, "part 0: a part has not the step's shape", step->shape[0] = 14);
}

/* The first part then reads the memory that the second writes, in lines that are this many bytes apart. */
static void read_from_result(ptrdiff_t stride)
{
	part[0].accesses[0].slot = SPECTRUM;
	part[0].accesses[0].layout.stride[1] = stride;
}

CASE(rules_of_the_flow_between_parts)
{
	ALLOWS(FUSED, read_from_result(80));
	BREAKS(FUSED, "part 1: access 1: a result overwrites what an earlier part uses on other lines",
	       read_from_result(64));
	BREAKS(FUSED, "part 1: access 0: memory is used after a part has written it",
	       part[0].accesses[1].slot = part[1].accesses[0].slot = SPECTRUM);
	BREAKS(FUSED, "part 1: access 0: a line is written once, before it is read", part[0].accesses[1].slot = PILE);
	BREAKS(FUSED, "part 1: access 1: a line is written once, before it is read", part[1].accesses[1].slot = LINE);
	BREAKS(FUSED, "part 0: access 1: a line is not used whole", sequence->slots[LINE].shape[1] = 5);
	BREAKS(FUSED, "part 1: access 0: a line is not used whole", part[1].accesses[0].map[0] = map_periodic(5, 1));
}

CASE(rules_of_a_stack_and_a_call)
{
	BREAKS(STACK, "a stack has no pieces", step->access_count = 1);
	BREAKS(STACK, "a stack and its pieces are packed", a[2].layout.stride[0] = 32, a[2].layout.stride[1] = 8);
	BREAKS(STACK, "the pieces do not fill the stack in equal shares", step->access_count = 2);
	BREAKS(STACK, "a stack copies one way", a[2].mode = ACCESS_WRITE);
	ALLOWS(STACK, a[0].mode = ACCESS_READ, a[1].mode = a[2].mode = ACCESS_WRITE);
	BREAKS(CALL, "the call has no function", step->call.cpu = NULL);
	ALLOWS(CALL, step->call.cuda = step->call.cpu, step->call.cpu = NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_step_is_accepted),
		cmocka_unit_test(rules_of_any_step),
		cmocka_unit_test(rules_of_an_access),
		cmocka_unit_test(rules_of_a_node),
		cmocka_unit_test(rules_of_an_operator),
		cmocka_unit_test(rules_of_each_family_of_operations),
		cmocka_unit_test(rules_of_maps_and_extents),
		cmocka_unit_test(rules_of_a_loops_results),
		cmocka_unit_test(limits_are_exact),
		cmocka_unit_test(rules_of_a_transform),
		cmocka_unit_test(rules_of_a_fused_step),
		cmocka_unit_test(rules_of_the_flow_between_parts),
		cmocka_unit_test(rules_of_a_stack_and_a_call),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
