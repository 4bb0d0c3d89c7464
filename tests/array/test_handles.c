/* Arrays on the application's own handles and memory. */
#include "tests/support.h"

#include <stdlib.h>

enum { NX = 6, NY = 5, NZ = 3, NT = 2, LDY = 9, LDZ = 50, LDT = 160, ROOM = 2 * LDT };

static const double complex untouched = 77 - 3 * I;
static uint64_t seed = 3;

static void register_padded(starpu_data_handle_t *handle, unsigned kind, int node, void *data)
{
	uintptr_t pointer = (uintptr_t)data;
	size_t size = sizeof(double complex);
	if (kind == 0)
		starpu_variable_data_register(handle, node, pointer, NX * size);
	else if (kind == 1)
		starpu_vector_data_register(handle, node, pointer, NX, size);
	else if (kind == 2)
		starpu_matrix_data_register(handle, node, pointer, LDY, NX, NY, size);
	else if (kind == 3)
		starpu_block_data_register(handle, node, pointer, LDY, LDZ, NX, NY, NZ, size);
#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
#define KINDS 6
	else if (kind == 4)
		starpu_tensor_data_register(handle, node, pointer, LDY, LDZ, LDT, NX, NY, NZ, NT, size);
	else
		starpu_ndim_data_register(handle, node, pointer, (NDIM_EXTENT[]){1, LDY, LDZ, LDT},
					  (NDIM_EXTENT[]){NX, NY, NZ, NT}, 4, size);
#else
#define KINDS 4
#endif
}

static size_t padded_position(size_t i)
{
	return i % NX + i / NX % NY * LDY + i / NX / NY % NZ * LDZ + i / NX / NY / NZ * LDT;
}

static void copy_between(void *to, unsigned to_node, void *from, unsigned from_node, size_t bytes)
{
	assert_int_equal(starpu_interface_copy((uintptr_t)from, 0, from_node, (uintptr_t)to, 0, to_node, bytes, NULL),
			 0);
}

/* Transforms in place a padded handle that is at home on `node`, and looks at every byte of that home. */
static void check_interface(unsigned kind, unsigned node, const struct starspec_options *options)
{
	static const unsigned ranks[] = {1, 1, 2, 3, 4, 4};
	const size_t shape[] = {NX, NY, NZ, NT};
	double complex host[ROOM];
	uintptr_t memory = starpu_malloc_on_node(node, sizeof host);
	void *home = (void *)memory; // NOLINT(performance-no-int-to-ptr): StarPU's pointer type
	starpu_data_handle_t handle;
	starspec_array_t array;
	struct starspec_array_info info;
	register_padded(&handle, kind, (int)node, home);
	assert_ok(starspec_array_wrap(&array, handle, STARSPEC_C128, 0, NULL));
	assert_ok(starspec_array_get_info(array, &info));
	assert_int_equal(info.ndim, ranks[kind]);
	assert_memory_equal(info.shape, shape, info.ndim * sizeof *shape);

	size_t count = element_count(array);
	value_t *values = draw_values(&seed, STARSPEC_C128, count);
	value_t *expected = reference_fft(values, info.ndim, shape, STARSPEC_FORWARD, false, NULL);
	for (size_t i = 0; i < ROOM; i++)
		host[i] = untouched;
	for (size_t i = 0; i < count; i++)
		host[padded_position(i)] = (double complex)values[i] / 2;
	copy_between(home, node, host, STARPU_MAIN_RAM, sizeof host);
	assert_ok(starspec_assign("x += x", (struct starspec_arg[]){{.name = "x", .array = array}, {0}}, options));
	assert_ok(starspec_fft_forward(array, array, NULL, options));
	assert_values(array, expected, 2e-15);
	assert_ok(starspec_array_destroy(array));
	starpu_data_unregister(handle);

	copy_between(host, STARPU_MAIN_RAM, home, node, sizeof host);
	for (size_t i = 0; i < count; i++) {
		values[i] = host[padded_position(i)];
		host[padded_position(i)] = untouched;
	}
	assert_true(relative_error(values, expected, count) < 2e-15);
	for (size_t i = 0; i < ROOM; i++)
		assert_true(host[i] == untouched);
	starpu_free_on_node(node, memory, sizeof host);
	free(values);
	free(expected);
}

static unsigned node_of(const struct starspec_options *options)
{
	int worker =
		starpu_worker_get_by_type(options->where == STARPU_CUDA ? STARPU_CUDA_WORKER : STARPU_CPU_WORKER, 0);
	return starpu_worker_get_memory_node((unsigned)worker);
}

static void every_interface_with_leading_dimensions(void **state)
{
	const struct starspec_options *options = options_of(state);
	for (unsigned kind = 0; kind < KINDS; kind++)
		check_interface(kind, STARPU_MAIN_RAM, options);
}

static void data_at_home_on_the_device(void **state)
{
	const struct starspec_options *options = options_of(state);
	for (unsigned kind = 0; kind < KINDS; kind++)
		check_interface(kind, node_of(options), options);
}

/* The parent is on the worker's node first, so its children there have its strides, and odd offsets. */
static void children_of_a_partition(void **state)
{
	const struct starspec_options *options = options_of(state);
	enum { WIDTH = 7, HEIGHT = 4, PARTS = 3, ROW = PARTS * WIDTH };
	float data[HEIGHT][ROW] = {0};
	starpu_data_handle_t parent;
	starspec_array_t whole;
	starpu_matrix_data_register(&parent, STARPU_MAIN_RAM, (uintptr_t)data, ROW, ROW, HEIGHT, sizeof(float));
	assert_ok(starspec_array_wrap(&whole, parent, STARSPEC_F32, 0, NULL));
	const struct starspec_arg whole_args[] = {{.name = "x", .array = whole}, {0}};
	assert_ok(starspec_assign("x = index(0)**2 - 3*index(1)", whole_args, options));
	value_t *before = read_values(whole);
	assert_ok(starspec_assign("x *= 1", whole_args, options));
	starpu_data_partition(
		parent, &(struct starpu_data_filter){.filter_func = starpu_matrix_filter_block, .nchildren = PARTS});
	assert_refused(starspec_assign("x = 0", whole_args, options), EINVAL, "partitioned");
	assert_refused(starspec_array_read(whole, data), EINVAL, "partitioned");

	for (size_t part = 0; part < PARTS; part++) {
		value_t values[WIDTH * HEIGHT];
		for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++)
			values[i] = before[part * WIDTH + i % WIDTH + i / WIDTH * ROW];
		value_t *expected = reference_fft(values, 2, (size_t[]){WIDTH, HEIGHT}, STARSPEC_FORWARD, true, NULL);
		starspec_array_t child, line;
		starspec_array_t spectrum = array_of(STARSPEC_C64, 2, (size_t[]){WIDTH / 2 + 1, HEIGHT}, NULL);
		assert_ok(starspec_array_wrap(&child, starpu_data_get_child(parent, (unsigned)part), STARSPEC_F32, 0,
					      NULL));
		assert_refused(starspec_array_reshape(&line, child, 1, &(size_t){(size_t)WIDTH * HEIGHT}), EINVAL,
			       "padding");
		assert_ok(starspec_fft_forward(spectrum, child, NULL, options));
		assert_values(spectrum, expected, 1e-6);
		assert_ok(starspec_fft_backward(child, spectrum, NULL, options));
		destroy_arrays(child, spectrum);
		free(expected);
	}
	starpu_data_unpartition(parent, STARPU_MAIN_RAM);
	for (size_t i = 0; i < (size_t)ROW * HEIGHT; i++)
		before[i] *= WIDTH * HEIGHT;
	assert_values(whole, before, 1e-6);
	assert_ok(starspec_array_destroy(whole));
	starpu_data_unregister(parent);
	free(before);
}

static void two_wraps_of_a_handle_are_one_array(void **state)
{
	const struct starspec_options *options = options_of(state);
	double data[] = {1, 2, 3, 4, 0, 0};
	starpu_data_handle_t handle;
	starspec_array_t padded, reals, spectrum;
	starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)data, 6, sizeof *data);
	assert_refused(starspec_array_wrap(&spectrum, handle, STARSPEC_C128, 0, NULL), EINVAL, "elements of 8 bytes");
	assert_refused(starspec_array_wrap(&spectrum, handle, STARSPEC_C128, 1, &(size_t){4}), EINVAL, "holds 48");
	assert_ok(starspec_array_wrap(&spectrum, handle, STARSPEC_C128, 1, &(size_t){3}));
	assert_ok(starspec_array_wrap(&padded, handle, STARSPEC_F64, 0, NULL));
	assert_ok(starspec_array_slice(&reals, padded, 0, 0, 4, 1));
	assert_ok(starspec_fft_forward(spectrum, reals, NULL, options));
	assert_values(spectrum, ((value_t[]){10, -2 + 2 * I, -2}), 1e-16);
	destroy_arrays(padded, reals, spectrum);
	starpu_data_unregister(handle);
}

static void registered_memory_is_current_when_promised(void **state)
{
	const struct starspec_options *options = options_of(state);
	/* Neighbours on one page, which pinning must not confuse. */
	double complex data[2][4] = {{1, 0, 0, 0}};
	starspec_array_t in, out, survivor;
	assert_ok(starspec_array_register(&in, data[0], STARSPEC_C128, 1, &(size_t){4}, NULL));
	assert_ok(starspec_array_register(&out, data[1], STARSPEC_C128, 1, &(size_t){4}, NULL));
	assert_ok(starspec_fft_forward(out, in, NULL, options));
	assert_ok(starspec_array_acquire(out, STARPU_R));
	assert_true(data[1][3] == 1);
	assert_ok(starspec_array_release(out));

	assert_ok(starspec_array_acquire(in, STARPU_RW));
	data[0][0] = 5;
	assert_ok(starspec_array_release(in));
	assert_ok(starspec_array_slice(&survivor, out, 0, 0, 2, 1));
	assert_ok(starspec_fft_forward(out, in, NULL, options));
	assert_ok(starspec_array_destroy(out));
	assert_true(data[1][3] == 5);
	assert_values(survivor, ((value_t[]){5, 5}), 0);
	destroy_arrays(in, survivor);
}

static void tasks_keep_destroyed_data_alive(void **state)
{
	const struct starspec_options *options = options_of(state);
	starspec_array_t x = array_of(STARSPEC_C64, 1, &(size_t){2}, (value_t[]){3, 1});
	starpu_pause();
	for (int i = 0; i < 20; i++) {
		starspec_array_t next = array_of(STARSPEC_C64, 1, &(size_t){2}, NULL);
		assert_ok(starspec_fft_forward(next, x, NULL, options));
		assert_ok(starspec_array_destroy(x));
		x = next;
	}
	starpu_resume();
	assert_values(x, ((value_t[]){3 << 10, 1 << 10}), 0);
	assert_ok(starspec_array_destroy(x));
}

static void what_was_not_written_reads_as_zero(void **state)
{
	const struct starspec_options *options = options_of(state);
	starspec_array_t bases[3], middles[2];
	for (int i = 0; i < 3; i++)
		bases[i] = array_of(STARSPEC_I32, 1, &(size_t){4}, NULL);
	for (int i = 0; i < 2; i++)
		assert_ok(starspec_array_slice(&middles[i], bases[i], 0, 1, 3, 1));
	write_values(middles[0], (value_t[]){7, 7});
	assert_ok(starspec_assign("x = 7", (struct starspec_arg[]){{.name = "x", .array = middles[1]}, {0}}, options));
	for (int i = 0; i < 2; i++)
		assert_values(bases[i], ((value_t[]){0, 7, 7, 0}), 0);

	starpu_data_handle_t handle;
	assert_ok(starspec_array_handle(bases[2], 0, &handle));
	assert_ok(starspec_assign("x += 1", (struct starspec_arg[]){{.name = "x", .array = bases[2]}, {0}}, options));
	assert_values(bases[2], ((value_t[]){1, 1, 1, 1}), 0);
	destroy_arrays(bases[0], bases[1], bases[2], middles[0], middles[1]);
}

static void a_handle_that_nothing_wrote_reads_as_zero(void **state)
{
	(void)state;
	starpu_data_handle_t handle;
	starspec_array_t x = array_of(STARSPEC_F64, 1, &(size_t){3}, NULL);
	assert_ok(starspec_array_handle(x, 0, &handle));
	assert_values(x, ((value_t[]){0, 0, 0}), 0);
	assert_ok(starspec_array_destroy(x));
}

/* This is how StarPU-MPI delivers a message that came before its receive was posted. */
static void a_handle_takes_packed_data_on_any_node(void **state)
{
	const struct starspec_options *options = options_of(state);
#if STARPU_MAJOR_VERSION > 1 || STARPU_MINOR_VERSION >= 4
	const unsigned node = node_of(options);
	double message[] = {3, -1, 4};
	starpu_data_handle_t handle;
	starspec_array_t x = array_of(STARSPEC_F64, 1, &(size_t){3}, (value_t[]){9, 9, 9});
	assert_ok(starspec_array_handle(x, 0, &handle));
	assert_int_equal(starpu_data_acquire_on_node(handle, (int)node, STARPU_W), 0);
	assert_int_equal(starpu_data_peek_node(handle, node, message, sizeof message), 0);
	starpu_data_release_on_node(handle, (int)node);
	assert_ok(starspec_assign("x += 1", (struct starspec_arg[]){{.name = "x", .array = x}, {0}}, options));
	assert_values(x, ((value_t[]){4, 0, 5}), 0);
	destroy_arrays(x);
#else
	(void)options;
	print_message("this StarPU has no starpu_data_peek_node()\n");
	skip();
#endif
}

static void info_tells_type_shape_and_tiling(void **state)
{
	(void)state;
	starspec_array_t array, view;
	struct starspec_array_info info;
	assert_ok(starspec_array_create(&array, STARSPEC_C64, 3, (size_t[]){10, 7, 4},
					&(struct starspec_tiling){.tile = {0, 3, 2}}));
	assert_ok(starspec_array_slice(&view, array, 1, 6, -1, -2));
	assert_ok(starspec_array_get_info(view, &info));
	assert_int_equal(info.type, STARSPEC_C64);
	assert_int_equal(info.ndim, 3);
	assert_memory_equal(info.shape, ((size_t[]){10, 4, 4, 1}), 4 * sizeof(size_t));
	assert_memory_equal(info.tile, ((size_t[]){10, 2, 2, 1}), 4 * sizeof(size_t));
	assert_int_equal(info.tile_count, 6);
	destroy_arrays(array, view);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EACH_WORKER(every_interface_with_leading_dimensions),
		ON_CUDA(data_at_home_on_the_device),
		ON_EACH_WORKER(children_of_a_partition),
		ON_EACH_WORKER(two_wraps_of_a_handle_are_one_array),
		ON_EACH_WORKER(registered_memory_is_current_when_promised),
		ON_EACH_WORKER(tasks_keep_destroyed_data_alive),
		ON_EACH_WORKER(what_was_not_written_reads_as_zero),
		cmocka_unit_test(a_handle_that_nothing_wrote_reads_as_zero),
		ON_EACH_WORKER(a_handle_takes_packed_data_on_any_node),
		cmocka_unit_test(info_tells_type_shape_and_tiling),
	};
	return cmocka_run_group_tests(tests, start_runtime, stop_runtime);
}
