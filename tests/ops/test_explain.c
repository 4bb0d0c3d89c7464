/* What the library tells of its plans: starspec_chain_print(), and the dumps of passes. */
#include "base/machine.h"
#include "ops/chain.h"

#undef fail
#include "tests/support.h"

#include <string.h>
#include <unistd.h>

#define CASE(name) static void name(void **state __attribute__((unused)))
#define ARGS(...) ((const struct starspec_arg[]){__VA_ARGS__, {0}})
#define NAMED(text, value) ((struct starspec_arg){.name = (text), .array = (value)})

static const char *const no_gpu[] = {"STARPU_NCUDA", "0", NULL};

/* What a case has made, for the teardown to free. */
static struct {
	starspec_array_t arrays[16];
	starspec_chain_t chains[4];
	char *texts[4];
	unsigned array_count, chain_count, text_count;
} made;

static starspec_array_t new_array(size_t columns, size_t rows, size_t tile_rows)
{
	starspec_array_t *array = &made.arrays[made.array_count++];
	assert_ok(starspec_array_create(array, STARSPEC_C128, 2, (size_t[]){columns, rows},
					&(struct starspec_tiling){.tile = {0, tile_rows}}));
	return *array;
}

static starspec_array_t plain(void)
{
	return new_array(16, 8, 0);
}

static starspec_array_t tiled(void)
{
	return new_array(16, 8, 4);
}

/* Gives the options that record in it. */
static struct starspec_options new_chain(void)
{
	starspec_chain_t *chain = &made.chains[made.chain_count++];
	assert_ok(starspec_chain_create(chain));
	return (struct starspec_options){.chain = *chain};
}

static const char *told(const struct starspec_options *record, const struct starspec_options *options)
{
	return made.texts[made.text_count++] = description_of(record->chain, options);
}

static int stop(void **state)
{
	while (made.chain_count)
		starspec_chain_destroy(made.chains[--made.chain_count]);
	while (made.text_count)
		free(made.texts[--made.text_count]);
	destroy_list(made.arrays, made.array_count);
	made.array_count = 0;
	return stop_and_restore(state);
}

#define assert_says(text, words) check_words(text, words, true, __LINE__)
#define assert_omits(text, words) check_words(text, words, false, __LINE__)
static void check_words(const char *text, const char *words, bool is_expected, int line)
{
	if ((strstr(text, words) != NULL) == is_expected)
		return;
	print_error("'%s' is %s:\n%s", words, is_expected ? "missing from" : "in", text);
	_fail(__FILE__, line);
}

/* Two loops that cannot merge, over three arrays with these names. */
static void record_stencil(const struct starspec_options *record, starspec_array_t (*create)(void), const char *from,
			   const char *middle, const char *to)
{
	const struct starspec_arg *args = ARGS(NAMED(from, create()), NAMED(middle, create()), NAMED(to, create()));
	char first[64], second[64];
	(void)snprintf(first, sizeof first, "%s = 2 * %s", middle, from);
	(void)snprintf(second, sizeof second, "%s = %s[1]", to, middle);
	assert_ok(starspec_assign(first, args, record));
	assert_ok(starspec_assign(second, args, record));
}

CASE(loops_that_do_not_merge_are_quoted)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	record_stencil(&record, plain, "u", "flux", "v");
	assert_says(
		told(&record, NULL),
		"    1. assignment of 16x8: 4096 bytes\n"
		"       reads u; writes flux\n"
		"    2. assignment of 16x8: 4096 bytes\n"
		"       reads flux; writes v\n"
		"    note: \"v = flux[1]\" (operation 2, 16x8) is not fused with \"flux = 2 * u\" (operation 1, 16x8), "
		"which also uses flux: a result is read at other positions than it is written\n");
}

CASE(a_statement_is_quoted_without_its_neighbours)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	const struct starspec_arg *args = ARGS(NAMED("a", plain()), NAMED("b", plain()), NAMED("p", new_array(3, 2, 0)),
					       NAMED("q", new_array(5, 2, 0)));
	assert_ok(starspec_assign("a = 1", args, &record));
	assert_ok(starspec_assign("p = 2;  b =\t a[1] ;q = 3", args, &record));
	assert_says(told(&record, NULL),
		    "note: \"b = a[1]\" (operation 2, 16x8) is not fused with \"a = 1\" (operation 1,");
}

CASE(a_transform_goes_by_its_arrays_and_they_by_a_later_name)
{
	start_with(no_gpu);
	struct starspec_options record = new_chain();
	starspec_array_t spectrum = plain();
	record.name = "step";
	assert_ok(starspec_fft_forward(spectrum, plain(), &(struct starspec_fft_spec){.axes = 1}, &record));
	assert_ok(starspec_assign("y = s + s[0,1]", ARGS(NAMED("s", spectrum), NAMED("y", plain())), &record));
	const char *text = told(&record, NULL);
	assert_says(text, "named step\n       reads in@1; writes s\n");
	assert_says(text, "is not fused with the forward transform of in@1 to s (operation 1, step, 16x8)");
}

CASE(two_arrays_with_one_name_are_told_apart)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	starspec_array_t first = plain();
	assert_ok(starspec_assign("x = 1", ARGS(NAMED("x", first)), &record));
	assert_ok(starspec_assign("x = y[1]", ARGS(NAMED("x", plain()), NAMED("y", first)), &record));
	const char *text = told(&record, NULL);
	assert_says(text, "reads nothing; writes x@1\n");
	assert_says(text, "reads x@1; writes x@2\n");
}

/* One list of names may serve many calls. */
CASE(an_array_goes_by_a_name_that_the_statements_use)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	starspec_array_t u = plain();
	assert_ok(starspec_assign("u = 1", ARGS(NAMED("spare", u), NAMED("u", u)), &record));
	assert_says(told(&record, NULL), "reads nothing; writes u\n");
}

CASE(a_view_names_its_base_until_that_has_a_name)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	starspec_array_t u = plain(), left;
	assert_ok(starspec_array_slice(&left, u, 0, 0, 8, 1));
	assert_ok(starspec_assign("left = 1", ARGS(NAMED("left", left)), &record));
	assert_says(told(&record, NULL), "writes the base of left\n");
	assert_ok(starspec_assign("u *= 2", ARGS(NAMED("u", u)), &record));
	assert_omits(told(&record, NULL), "base");
	assert_ok(starspec_array_destroy(left));
}

CASE(a_statement_that_is_two_loops_is_quoted_once)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	assert_ok(starspec_assign("u = u[1]", ARGS(NAMED("u", plain())), &record));
	assert_says(told(&record, NULL),
		    "\"u = u[1]\" (operation 1, 16x8) takes several passes over u: a result overwrites");
}

CASE(the_arrays_of_a_group_are_numbered)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	starspec_array_t in[] = {plain(), plain()}, out[] = {plain(), plain()};
	assert_ok(starspec_fft_group(STARSPEC_FORWARD, 2, out, in, NULL, &record));
	assert_says(told(&record, NULL), "reads in@1#2; writes out@1#2\n");
}

CASE(a_group_is_one_operation_whatever_its_size)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	starspec_array_t group[] = {new_array(1024, 512, 0), new_array(1024, 512, 0)};
	assert_ok(starspec_fft_group(STARSPEC_FORWARD, 2, group, group, NULL, &record));
	record_stencil(&record, plain, "u", "v", "w");
	assert_says(told(&record, NULL), "\"v = 2 * u\" (operation 2, ");
}

CASE(a_chain_recorded_into_another_keeps_its_words_and_is_renumbered)
{
	start_with(no_gpu);
	const struct starspec_options inner = new_chain(), outer = new_chain();
	starspec_array_t other = new_array(3, 2, 0);
	record_stencil(&inner, plain, "u", "v", "w");
	assert_ok(starspec_assign("u = 1", ARGS(NAMED("u", other)), &outer));
	assert_ok(starspec_chain_submit(inner.chain, &outer));
	assert_ok(starspec_assign("z = u[1]", ARGS(NAMED("u", other), NAMED("z", new_array(3, 2, 0))), &outer));
	const char *text = told(&outer, NULL);
	assert_says(text, "reads u@2; writes v\n");
	assert_says(text, "\"w = v[1]\" (operation 3, 16x8) is not fused with \"v = 2 * u\" (operation 2, 16x8)");
	assert_says(text, "\"z = u[1]\" (operation 4, 3x2) is not fused with \"u = 1\" (operation 1, 3x2)");
	assert_says(told(&inner, NULL), "\"w = v[1]\" (operation 2, 16x8)");
}

/* A group records large transforms one by one, so this one must take back its first. */
CASE(a_refused_operation_leaves_no_trace)
{
	start_with(no_gpu);
	const struct starspec_options clean = new_chain(), record = new_chain();
	starspec_array_t in[] = {new_array(1024, 512, 0), plain()},
			 out[] = {new_array(1024, 512, 0), new_array(3, 2, 0)};
	assert_refused(starspec_assign("u = 1; u = unbound", ARGS(NAMED("u", in[0])), &record), EINVAL, "unbound");
	assert_refused(starspec_fft_group(STARSPEC_FORWARD, 2, out, in, NULL, &record), EINVAL, "3x2");
	for (unsigned i = 0; i < 2; i++) {
		assert_ok(starspec_assign("v = 1", ARGS(NAMED("v", out[1])), i ? &clean : &record));
		assert_ok(starspec_fft_forward(in[1], in[1], NULL, i ? &clean : &record));
	}
	const char *text = told(&record, NULL);
	assert_says(text, "reads in@2; writes in@2\n");
	assert_string_equal(text, told(&clean, NULL));
}

static void check_own_names(starspec_array_t (*create)(void))
{
	start_with(no_gpu);
	const struct starspec_options first = new_chain(), second = new_chain();
	record_stencil(&first, create, "a", "b", "c");
	record_stencil(&second, create, "rho", "flux", "change");
	const char *text = told(&first, NULL), *other = told(&second, NULL);
	assert_says(text, "reads a; writes b\n");
	assert_says(text, "\"c = b[1]\" (operation 2, ");
	assert_says(other, "reads rho; writes flux\n");
	assert_says(other, "\"change = flux[1]\" (operation 2, ");
	assert_string_equal(told(&first, NULL), text);
}

CASE(chains_that_share_a_program_keep_their_own_names)
{
	check_own_names(plain);
	assert_ptr_equal(made.chains[0]->recording.program, made.chains[1]->recording.program);
}

CASE(tiled_chains_keep_their_own_names_too)
{
	check_own_names(tiled);
	assert_says(made.texts[0], "stage 1: 2 tasks");
}

static struct starspec_options scaled_transform(starspec_array_t (*create)(void))
{
	const struct starspec_options record = new_chain();
	starspec_array_t u = create(), spectrum = create();
	assert_ok(starspec_fft_forward(spectrum, u, &(struct starspec_fft_spec){.norm = STARSPEC_NORM_N}, &record));
	return record;
}

CASE(a_missing_gpu_is_simulated_but_runs_nothing)
{
	start_with(no_gpu);
	const struct starspec_options record = scaled_transform(plain);
	const char *text = told(&record, &on_cuda);
	assert_says(text, "no CUDA worker: an H100 is simulated");
	assert_says(text, "on CUDA (simulated): passes: 2 (kernels: 1, library calls: 1)");
	assert_says(text, "of in@1 to out@1 (operation 1, 16x8) takes several passes: cuFFT does not scale\n");
	assert_omits(text, "on CPU");
	assert_refused(starspec_chain_submit(record.chain, &on_cuda), ENODEV, "worker");
	assert_refused(starspec_chain_warm_up(record.chain, &on_cuda), ENODEV, "worker");
}

CASE(a_factored_axis_is_noted_and_its_table_is_not)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	const struct starspec_fft_spec lines = {.axes = 1};
	starspec_array_t u = new_array(65536, 64, 0);
	assert_ok(starspec_fft_forward(u, u, &lines, &record));
	assert_ok(starspec_assign("u *= index(0)", ARGS(NAMED("u", u)), &record));
	assert_ok(starspec_fft_backward(u, u, &lines, &record));
	const char *text = told(&record, &on_cuda);
	assert_says(text, "reads nothing; writes an intermediate\n");
	assert_says(
		text,
		"(operation 1, 65536x64) has axis 0 factored into 512 x 128, on axes 0 and 2: the lines are long\n");
	assert_omits(text, "the shapes differ");
}

CASE(a_large_transform_on_a_cpu_needs_only_a_few_caches_of_scratch)
{
	start_with(no_gpu);
	const size_t shapes[][2] = {{4096, 4096}, {1000, 15000}, {1 << 24, 1}};
	machine.l2_bytes = 2 << 20;
	for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
		const struct starspec_options record = new_chain();
		starspec_array_t in = new_array(shapes[i][0], shapes[i][1], 0),
				 out = new_array(shapes[i][0], shapes[i][1], 0);
		assert_ok(starspec_fft_forward(out, in, NULL, &record));
		assert_in_range(number_after(told(&record, NULL), "scratch bytes: "), 1, 6 * machine.l2_bytes);
	}
}

CASE(a_missing_gpu_is_simulated_on_tiles)
{
	start_with(no_gpu);
	const struct starspec_options record = scaled_transform(tiled);
	const char *text = told(&record, &on_cuda);
	assert_says(text, "no CUDA worker: an H100 is simulated");
	assert_says(text, "stage 2: ");
	assert_says(text, "on CUDA (simulated): passes: ");
	assert_says(text, "reads in@1; writes ");
	assert_omits(text, "on CPU");
	assert_refused(starspec_chain_submit(record.chain, &on_cuda), ENODEV, "worker");
}

CASE(no_gpu_is_simulated_where_the_cpus_may_run_the_chain)
{
	start_with(no_gpu);
	const struct starspec_options record = scaled_transform(plain);
	const char *text = told(&record, NULL);
	assert_says(text, "on CPU: passes: 1 ");
	assert_omits(text, "CUDA");
	text = told(&record, &(struct starspec_options){.where = STARPU_CPU | STARPU_CUDA});
	assert_says(text, "on CPU: passes: 1 ");
	assert_omits(text, "CUDA");
}

static int never_called(const struct starspec_tile *tiles, const void *arg, void *stream)
{
	(void)tiles, (void)arg, (void)stream;
	return -1;
}

CASE(a_simulated_gpu_refuses_a_function_for_cpus_only)
{
	start_with(no_gpu);
	const struct starspec_options record = new_chain();
	assert_ok(starspec_apply(&(struct starspec_function){.cpu = never_called}, 1,
				 &(struct starspec_operand){.array = plain(), .mode = STARPU_W}, &record));
	assert_says(told(&record, NULL), "1. the application's function of 16x8");
	assert_refused(starspec_chain_print(record.chain, stdout, &on_cuda), ENODEV, "no function");
}

/* The steps and notes of a chain with a fused step, a transform that cuFFT refuses, and a stack. */
static void steps_on_gpu(const char *heading, char steps[4096])
{
	const struct starspec_options record = scaled_transform(plain);
	starspec_array_t line = new_array(64, 10, 0), group[8];
	assert_ok(starspec_assign("u *= u", ARGS(NAMED("u", line)), &record));
	assert_ok(starspec_fft_forward(line, line, &(struct starspec_fft_spec){.axes = 1}, &record));
	for (unsigned i = 0; i < 8; i++)
		group[i] = new_array(12, 3, 0);
	assert_ok(starspec_fft_group(STARSPEC_FORWARD, 8, group, group, NULL, &record));
	const char *text = told(&record, &on_cuda), *end = strstr(text, "  placement");
	assert_says(text, heading);
	assert_says(text, "fused along axis 0");
	assert_says(text, "copy of 8 arrays into a batch");
	assert_says(text, "cuFFT does not scale");
	const char *start = strstr(text, "    1. ");
	(void)snprintf(steps, 4096, "%.*s", end ? (int)(end - start) : -1, start);
}

CASE(the_simulated_gpu_plans_as_a_real_one)
{
	char simulated[4096], real[4096];
	start_with(no_gpu);
	steps_on_gpu("on CUDA (simulated): ", simulated);
	assert_int_equal(stop(state), 0);
	start_with(NULL);
	if (!starpu_cuda_worker_get_count())
		skip();
	steps_on_gpu("on CUDA: ", real);
	assert_string_equal(simulated, real);
}

/* What goes to stderr while an assignment is compiled and run. */
static const char *dumps_of(const char *setting, starspec_array_t (*create)(void))
{
	enum { MOST_BYTES = 1 << 16 };
	start_with((const char *[]){"STARPU_NCUDA", "0", "STARSPEC_DUMP_PASSES", setting, NULL});
	const struct starspec_arg *args = ARGS(NAMED("u", create()));
	char *text = made.texts[made.text_count++] = calloc(1, MOST_BYTES);
	FILE *capture = tmpfile();
	const int original = dup(STDERR_FILENO);
	assert_true(text && capture && original >= 0 && dup2(fileno(capture), STDERR_FILENO) >= 0);
	const int status = starspec_assign("u = 1", args, NULL) || starspec_wait();
	assert_true(dup2(original, STDERR_FILENO) >= 0 && !close(original) && !status);
	assert_in_range(pread(fileno(capture), text, MOST_BYTES - 1, 0), 0, MOST_BYTES - 2);
	assert_int_equal(fclose(capture), 0);
	return text;
}

static void assert_passes(const char *dumps, const char *expected)
{
	struct text names = {0};
	text_printf(&names, "%s", "");
	for (const char *name = dumps; (name = strstr(name, "== after "));) {
		name += strlen("== after ");
		text_printf(&names, "%.*s; ", (int)strcspn(name, "\n"), name);
	}
	assert_string_equal(names.data, expected);
	text_free(&names);
}

#define LOWERING "parsing; inline_producers; drop_dead_steps; merge_loops; lowering; "
#define CPU_PASSES                                                                                                 \
	"prune_transforms, for CPU; factor_axes, for CPU; "                                                        \
	"inline_producers, for CPU; drop_dead_steps, for CPU; release_dead_inputs, for CPU; "                      \
	"expand_primes, for CPU; move_shifts_to_stores, for CPU; fuse_transforms, for CPU; fold_scales, for CPU; " \
	"merge_loops, for CPU; legalize, for CPU; "

CASE(each_pass_is_followed_by_a_dump)
{
	const char *dumps = dumps_of("1", plain);
	assert_passes(dumps, LOWERING CPU_PASSES "join_planes, for CPU; spread_transforms, for CPU; ");
	assert_says(dumps, "== after legalize, for CPU\ns0: data c128 16x8\nstep 0: loop 16x8\n");
}

/* The two tiles share a program, which is not spread. */
CASE(tiling_is_followed_by_a_dump_for_each_task)
{
	const char *dumps = dumps_of("1", tiled);
	assert_passes(dumps, LOWERING "prune_transforms; factor_axes; tiling; tiling; " CPU_PASSES);
	assert_says(dumps, "== after tiling\ns0: data c128 16x4\n");
}

CASE(nothing_is_dumped_unasked)
{
	assert_string_equal(dumps_of("", tiled), "");
}

/* A plain chain's transform is split for idle workers; a tile's is not, whichever is compiled first. */
static void check_tile_and_plain(bool tile_first)
{
	/* Fusion would split both, where the cache is small. */
	start_with((const char *[]){"STARPU_NCUDA", "0", "STARSPEC_FUSION", "0", NULL});
	const char *texts[2];
	for (unsigned i = 0; i < 2; i++) {
		const bool is_tile = i != tile_first;
		const struct starspec_options record = new_chain();
		starspec_array_t *u = &made.arrays[made.array_count++];
		assert_ok(starspec_array_create(u, STARSPEC_C128, 3, (size_t[]){256, 130, 1 + is_tile},
						&(struct starspec_tiling){.tile = {0, 0, 1}}));
		assert_ok(starspec_fft_forward(*u, *u, &(struct starspec_fft_spec){.axes = 3}, &record));
		texts[is_tile] = told(&record, NULL);
	}
	assert_says(texts[0], "on CPU: passes: 2 ");
	assert_says(texts[1], "on CPU: passes: 1 ");
}

CASE(a_plain_chain_does_not_take_a_tiles_program)
{
	check_tile_and_plain(true);
}

CASE(a_tile_does_not_take_a_plain_chains_program)
{
	check_tile_and_plain(false);
}

#define ENTRY(name) cmocka_unit_test_teardown(name, stop)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ENTRY(loops_that_do_not_merge_are_quoted),
		ENTRY(a_statement_is_quoted_without_its_neighbours),
		ENTRY(a_transform_goes_by_its_arrays_and_they_by_a_later_name),
		ENTRY(two_arrays_with_one_name_are_told_apart),
		ENTRY(an_array_goes_by_a_name_that_the_statements_use),
		ENTRY(a_view_names_its_base_until_that_has_a_name),
		ENTRY(a_statement_that_is_two_loops_is_quoted_once),
		ENTRY(the_arrays_of_a_group_are_numbered),
		ENTRY(a_group_is_one_operation_whatever_its_size),
		ENTRY(a_chain_recorded_into_another_keeps_its_words_and_is_renumbered),
		ENTRY(a_refused_operation_leaves_no_trace),
		ENTRY(chains_that_share_a_program_keep_their_own_names),
		ENTRY(tiled_chains_keep_their_own_names_too),
		ENTRY(a_missing_gpu_is_simulated_but_runs_nothing),
		ENTRY(a_factored_axis_is_noted_and_its_table_is_not),
		ENTRY(a_large_transform_on_a_cpu_needs_only_a_few_caches_of_scratch),
		ENTRY(a_missing_gpu_is_simulated_on_tiles),
		ENTRY(no_gpu_is_simulated_where_the_cpus_may_run_the_chain),
		ENTRY(a_simulated_gpu_refuses_a_function_for_cpus_only),
		ENTRY(the_simulated_gpu_plans_as_a_real_one),
		ENTRY(each_pass_is_followed_by_a_dump),
		ENTRY(tiling_is_followed_by_a_dump_for_each_task),
		ENTRY(nothing_is_dumped_unasked),
		ENTRY(a_plain_chain_does_not_take_a_tiles_program),
		ENTRY(a_tile_does_not_take_a_plain_chains_program),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
