/* Distributed arrays against untiled ones, and errors on all ranks. */
#include "tests/mpi/world.h"
#include "tests/tiling/trial.h"

#include <starspec_signal.h>
#include <stdlib.h>

enum { MAX_TILES = 4096, N = 12 };

static MPI_Comm half; /* the ranks of this one's parity, in reverse order */
static const size_t cube[] = {N, N, N};
static const struct starspec_options anywhere;

/* Blocks, or any map, which may leave ranks with nothing; now and then a replicated array. */
static starspec_array_t make_twin(uint64_t *seed, enum starspec_type type, unsigned ndim, const size_t *shape,
				  const struct starspec_tiling *tiling)
{
	starspec_array_t array;
	int ranks[MAX_TILES];
	uint64_t map_seed = draw_below(seed, 1000);
	for (size_t i = 0; i < MAX_TILES; i++)
		ranks[i] = (int)draw_below(&map_seed, (size_t)rank_count);
	const struct starspec_mpi_distribution distribution = {.ranks = draw_below(seed, 2) ? ranks : NULL};
	if (draw_below(seed, 6))
		assert_ok(starspec_mpi_array_create(&array, type, ndim, shape, tiling, MPI_COMM_WORLD, &distribution));
	else
		assert_ok(starspec_array_create(&array, type, ndim, shape, tiling));
	return array;
}

/* On a GPU each new shape costs a compilation. */
static void run(enum trial_kind kind, unsigned count)
{
	bool has_cpu = starpu_cpu_worker_get_count() > 0;
	if (!has_cpu && kind == TRIAL_FUNCTION)
		skip();
	run_tile_trials(kind, has_cpu ? count : 2, make_twin,
			&(struct starspec_options){.where = has_cpu ? STARPU_CPU : STARPU_CUDA});
}

#define RANDOM_CASE(name, kind, count) \
	static void name(void **state) \
	{                              \
		(void)state;           \
		run(kind, count);      \
	}
RANDOM_CASE(random_transforms, TRIAL_TRANSFORM, 10)
RANDOM_CASE(random_assignments, TRIAL_ASSIGNMENT, 20)
RANDOM_CASE(random_rearrangements, TRIAL_REARRANGEMENT, 10)
RANDOM_CASE(random_functions, TRIAL_FUNCTION, 5)
RANDOM_CASE(random_chains, TRIAL_CHAIN, 5)
RANDOM_CASE(random_mixtures, TRIAL_MIXTURE, 20)
RANDOM_CASE(random_cosines_and_sines, TRIAL_R2R, 20)
RANDOM_CASE(random_padded_and_cut_transforms, TRIAL_PADDING, 40)
RANDOM_CASE(random_long_axes, TRIAL_LONG_AXIS, 10)
RANDOM_CASE(random_axis_operators, TRIAL_OPERATOR, 40)

static void fill_ramp(starspec_array_t array)
{
	assert_ok(starspec_assign("u = index(0) + 2*index(1)*index(2)",
				  (struct starspec_arg[]){{.name = "u", .array = array}, {0}}, NULL));
}

static starspec_array_t ramp(const struct starspec_mpi_distribution *distribution)
{
	starspec_array_t array;
	assert_ok(starspec_mpi_array_create(&array, STARSPEC_C128, 3, cube, NULL, MPI_COMM_WORLD, distribution));
	fill_ramp(array);
	return array;
}

static value_t *transformed_ramp(void)
{
	value_t values[N * N * N];
	for (int i = 0; i < N * N * N; i++) {
		int value = i % N + 2 * (i / N % N) * (i / N / N);
		values[i] = value;
	}
	return reference_fft(values, 3, cube, STARSPEC_FORWARD, false, NULL);
}

static void arrays_sit_on_local_memory(void **state)
{
	(void)state;
	const struct starspec_tiling rows = {.tile = {0, 2}};
	size_t start[3], extent[3];
	starspec_array_t in = ramp(NULL), out;
	assert_ok(starspec_mpi_local_box(start, extent, 3, cube, &rows, MPI_COMM_WORLD, NULL));
	size_t count = extent[0] * extent[1] * extent[2];
	assert_true(count < (size_t)N * N * N);
	double complex *local = calloc(count + 1, sizeof *local);
	assert_ok(starspec_mpi_array_register(&out, local, STARSPEC_C128, 3, cube, &rows, MPI_COMM_WORLD, NULL));
	assert_ok(starspec_fft_forward(out, in, NULL, NULL));
	assert_ok(starspec_array_acquire(out, STARPU_R));
	value_t *expected = transformed_ramp();
	for (size_t i = 0; i < count; i++)
		assert_true(cabsl(local[i] -
				  expected[i % N + N * (start[1] + i / N % extent[1] + N * (i / N / extent[1]))]) <
			    1e-9);

	int owner;
	starpu_data_handle_t handle;
	assert_ok(starspec_mpi_array_owner(out, 0, &owner));
	assert_int_equal(owner, 0);
	assert_int_equal(starspec_array_handle(out, 0, &handle), rank ? -EINVAL : 0);
	assert_ok(starspec_array_destroy(out));
	assert_ok(starspec_array_destroy(in));
	free(expected);
	free(local);
}

static void a_read_may_fill_an_acquired_array(void **state)
{
	(void)state;
	double complex *whole = calloc((size_t)N * N * N, sizeof *whole);
	starspec_array_t spread = ramp(NULL), gathered, spectrum;
	assert_ok(starspec_array_register(&gathered, whole, STARSPEC_C128, 3, cube, NULL));
	assert_ok(starspec_array_create(&spectrum, STARSPEC_C128, 3, cube, NULL));
	assert_ok(starspec_array_acquire(gathered, STARPU_W));
	assert_ok(starspec_array_read(spread, whole));
	assert_ok(starspec_array_release(gathered));
	assert_ok(starspec_fft_forward(spectrum, gathered, NULL, NULL));
	value_t *expected = transformed_ramp();
	assert_values(spectrum, expected, 2e-15);
	destroy_arrays(spread, gathered, spectrum);
	free(expected);
	free(whole);
}

/* Checks the result, and returns the bytes of this rank's exchange buffers. */
static size_t buffer_bytes_of_transform(bool destroys)
{
	starspec_array_t in = ramp(NULL), out = ramp(NULL);
	starspec_chain_t chain;
	assert_ok(starspec_chain_create(&chain));
	assert_ok(starspec_fft_forward(out, in, &(struct starspec_fft_spec){.destroy_input = destroys},
				       &(struct starspec_options){.chain = chain}));
	assert_ok(starspec_chain_submit(chain, NULL));
	value_t *expected = transformed_ramp();
	assert_values(out, expected, 2e-15);
	free(expected);
	char *description = description_of(chain, NULL);
	size_t bytes = number_after(description, ", of ");
	free(description);
	assert_ok(starspec_chain_destroy(chain));
	destroy_arrays(in, out);
	return bytes;
}

static void a_destroyed_input_takes_the_place_of_buffers(void **state)
{
	(void)state;
	size_t share = sizeof(double complex) * N * N * N / (size_t)rank_count;
	size_t kept = buffer_bytes_of_transform(false), destroyed = buffer_bytes_of_transform(true);
	/* Where a GPU may run the tasks, they pack their pieces and borrow no tile. */
	assert_in_range(kept - destroyed, starpu_cuda_worker_get_count() ? 0 : share, share);
}

static void tags_are_used_again(void **state)
{
	(void)state;
	/* Two ranks send each other a piece in each of two exchanges. */
	const int64_t messages = 4;
	starspec_array_t in = ramp(&(struct starspec_mpi_distribution){.first_tag = 100, .tag_count = messages + 1});
	starspec_array_t out = ramp(&(struct starspec_mpi_distribution){.first_tag = 101, .tag_count = messages});
	starspec_array_t cramped = ramp(&(struct starspec_mpi_distribution){.first_tag = 7, .tag_count = 1});
	const struct starspec_fft_spec unit = {.norm = STARSPEC_NORM_N};
	for (int i = 0; i < 2; i++) {
		assert_ok(starspec_fft_forward(out, in, NULL, NULL));
		assert_ok(starspec_fft_backward(in, out, &unit, NULL));
		assert_ok(starspec_fft_forward(out, in, NULL, NULL));
	}
	value_t *expected = transformed_ramp();
	assert_values(out, expected, 1e-14);
	assert_refused(starspec_fft_forward(cramped, cramped, NULL, NULL), ERANGE, "tag_count is 1");
	free(expected);
	assert_ok(starspec_array_destroy(in));
	assert_ok(starspec_array_destroy(out));
	assert_ok(starspec_array_destroy(cramped));
}

static void one_ranks_bad_argument_reaches_all(void **state)
{
	(void)state;
	starspec_array_t u = ramp(NULL), v = ramp(NULL), refused;
	bool odd = rank == 1;
	const struct starspec_convolve_spec circular = {.mode = STARSPEC_CONVOLVE_CIRCULAR};
	const struct starspec_arg args[] = {{.name = "u", .array = u}, {0}};
	assert_refused(starspec_fft_forward(v, odd ? NULL : u, NULL, NULL), EINVAL, "rank 1: in is NULL");
	assert_refused(starspec_fft_forward(v, u, &(struct starspec_fft_spec){.axes = odd ? 8 : 1}, NULL), EINVAL,
		       "rank 1: spec.axes");
	assert_refused(starspec_fft_forward(v, u, &(struct starspec_fft_spec){.axes = odd ? 2 : 1}, NULL), EINVAL,
		       "same call");
	assert_refused(starspec_assign(odd ? "u = (" : "u = 1", args, NULL), EINVAL, "rank 1: line 1");
	assert_refused(starspec_copy(v, u, odd ? &(struct starspec_options){.where = STARPU_OPENCL} : &anywhere),
		       ENODEV, "rank 1");
	assert_refused(starspec_convolve(v, u, odd ? NULL : u, &circular, NULL), EINVAL, "rank 1: kernel is NULL");
	assert_refused(starspec_correlate(v, u, u, odd ? NULL : &circular, NULL), EINVAL, "rank 1: out has shape");
	assert_refused(starspec_mpi_array_create(&refused, STARSPEC_F32, odd ? 2 : 3, cube, NULL, MPI_COMM_WORLD, NULL),
		       EINVAL, "same call");
	assert_refused(starspec_mpi_array_register(&refused, rank ? &refused : NULL, STARSPEC_F32, 0, NULL, NULL,
						   MPI_COMM_WORLD, NULL),
		       EINVAL, "rank 0: local is NULL");
	const struct starspec_tiling thirds = {.tile = {N / 3}};
	const struct starspec_mpi_distribution apart = {.ranks = (int[]){0, 1, 0}},
					       beyond = {.ranks = (int[]){0, 99, 0}};
	float memory[N];
	assert_refused(
		starspec_mpi_array_register(&refused, memory, STARSPEC_F32, 1, cube, &thirds, MPI_COMM_WORLD, &apart),
		EINVAL, "do not form a box");
	assert_refused(starspec_mpi_array_create(&refused, STARSPEC_F32, 1, cube, &thirds, MPI_COMM_WORLD, &beyond),
		       EINVAL, "ranks[1] is 99");

	value_t *expected = transformed_ramp();
	assert_ok(starspec_fft_forward(v, u, NULL, NULL));
	assert_values(v, expected, 1e-14);
	free(expected);
	assert_ok(starspec_array_destroy(u));
	assert_ok(starspec_array_destroy(v));
}

static void one_ranks_bad_recording_reaches_all(void **state)
{
	(void)state;
	starspec_array_t u = ramp(NULL);
	struct starspec_options record = {0};
	assert_ok(starspec_chain_create(&record.chain));
	assert_refused(starspec_fft_forward(u, rank == 1 ? NULL : u, NULL, &record), EINVAL, "rank 1: in is NULL");
	assert_ok(starspec_fft_forward(u, u, NULL, &record));
	assert_ok(starspec_chain_submit(record.chain, NULL));
	value_t *expected = transformed_ramp();
	assert_values(u, expected, 1e-14);
	free(expected);
	assert_ok(starspec_chain_destroy(record.chain));
	assert_ok(starspec_array_destroy(u));
}

static void ranks_split_into_communicators(void **state)
{
	(void)state;
	starspec_array_t u, everywhere = ramp(NULL);
	assert_ok(starspec_mpi_array_create(&u, STARSPEC_C128, 3, cube, NULL, half, NULL));
	assert_refused(starspec_copy(u, everywhere, NULL), EINVAL, "different communicators");
	fill_ramp(u);
	assert_ok(starspec_fft_forward(u, u, NULL, NULL));
	value_t *expected = transformed_ramp();
	assert_values(u, expected, 1e-14);
	assert_ok(starspec_mpi_wait(half));
	free(expected);
	assert_ok(starspec_array_destroy(u));
	assert_ok(starspec_array_destroy(everywhere));
}

static void a_failed_task_reaches_all(void **state)
{
	(void)state;
	starspec_array_t u = ramp(NULL), total = array_of(STARSPEC_C128, 0, NULL, NULL);
	const struct starspec_arg args[] = {{.name = "u", .array = u}, {.name = "total", .array = total}, {0}};
	double complex sum, all[N * N * N];
	/* Only the last slab's index is out of range. */
	assert_ok(starspec_assign("u = take(u, 0, index(2) + 1)", args, NULL));
	assert_refused(starspec_mpi_wait(MPI_COMM_WORLD), ERANGE, "out of range");
	assert_ok(starspec_assign("total = sum(u)", args, NULL));
	assert_refused(starspec_array_read(total, &sum), ERANGE, "out of range");
	assert_refused(starspec_array_read(u, all), ERANGE, "out of range");
	assert_refused(starspec_mpi_wait(MPI_COMM_WORLD), ERANGE, "out of range");

	assert_ok(starspec_assign("u = 2; total = sum(u)", args, NULL));
	assert_ok(starspec_array_read(total, &sum));
	assert_true(sum == 2 * N * N * N);
	assert_ok(starspec_mpi_wait(MPI_COMM_WORLD));
	assert_ok(starspec_array_destroy(u));
	assert_ok(starspec_array_destroy(total));
}

static void an_operators_fault_reaches_all(void **state)
{
	(void)state;
	starspec_array_t u = ramp(NULL), d = ramp(NULL), bins = array_of(STARSPEC_C128, 1, cube, NULL);
	const struct starspec_arg args[] = {
		{.name = "u", .array = u}, {.name = "d", .array = d}, {.name = "e", .array = bins}, {0}};
	double complex all[N * N * N];
	/* Only the last slab's index is out of range. */
	assert_ok(starspec_assign("e = bincount(index(2) + 1, u)", args, NULL));
	assert_refused(starspec_array_read(bins, all), ERANGE, "bincount(): an index is out of range");
	assert_refused(starspec_mpi_wait(MPI_COMM_WORLD), ERANGE, "out of range");

	/* The lines cross all the ranks, and one of them starts with a zero. */
	assert_ok(starspec_assign("d = index(0) == 2 && index(1) == 5 ? 0 : 1 + index(2)**2 * 9", args, NULL));
	assert_ok(starspec_assign("u = 1", args, NULL));
	assert_ok(starspec_tridiagonal_solve(u, u, d, u, u, &(struct starspec_tridiagonal_spec){.axis = 2}, NULL));
	assert_refused(starspec_array_read(u, all), EDOM, "zero pivot on the line (2, 5, :)");
	assert_refused(starspec_mpi_wait(MPI_COMM_WORLD), EDOM, "zero pivot");
	destroy_arrays(u, d);
	assert_ok(starspec_array_destroy(bins));
}

static void ask_for_no_worker(struct starpu_task *task, void *arg)
{
	(void)arg;
	task->where = STARPU_OPENCL;
}

static void a_task_that_starpu_refuses_reaches_all(void **state)
{
	(void)state;
	starspec_array_t u = ramp(NULL);
	double complex all[N * N * N];
	const struct starspec_options options = {.customize = rank == 1 ? ask_for_no_worker : NULL};
	assert_int_equal(starspec_fft_forward(u, u, NULL, &options), rank == 1 ? -ENODEV : 0);
	assert_refused(starspec_array_read(u, all), ENODEV, "StarPU refused");
	assert_refused(starspec_mpi_wait(MPI_COMM_WORLD), ENODEV, "StarPU refused");
	assert_ok(starspec_array_destroy(u));
}

static void ranks_that_pass_different_arrays_are_told(void **state)
{
	(void)state;
	starspec_array_t twins[2];
	for (unsigned i = 0; i < 2; i++)
		assert_ok(starspec_mpi_array_create(&twins[i], STARSPEC_F64, 3, cube, NULL, MPI_COMM_WORLD, NULL));
	const struct starspec_arg own[] = {{.name = "u", .array = twins[rank % 2]}, {0}};
	assert_refused(starspec_assign("u = 1", own, NULL), EINVAL, "same arguments and arrays");
	fill_ramp(twins[0]);
	fill_ramp(twins[1]);
	assert_refused(starspec_copy(twins[rank % 2], twins[1 - rank % 2], NULL), EINVAL, "same arguments and arrays");
	destroy_arrays(twins[0], twins[1]);
}

static void a_wrapped_handle_with_no_copy_here_is_refused(void **state)
{
	(void)state;
	double values[N] = {1}, found[N];
	starpu_data_handle_t handle;
	starspec_array_t x;
	starpu_vector_data_register(&handle, rank ? -1 : STARPU_MAIN_RAM, rank ? 0 : (uintptr_t)values, N,
				    sizeof *values);
	starpu_mpi_data_register(handle, 7, 0);
	assert_ok(starspec_array_wrap(&x, handle, STARSPEC_F64, 0, NULL));
	const struct starspec_arg args[] = {{.name = "x", .array = x}, {0}};
	if (rank) {
		assert_refused(starspec_assign("x *= 2", args, NULL), ENODATA, "no valid copy");
		assert_refused(starspec_array_read(x, found), ENODATA, "no valid copy");
	} else {
		assert_ok(starspec_assign("x *= 2", args, NULL));
	}
	starpu_mpi_get_data_on_all_nodes_detached(MPI_COMM_WORLD, handle);
	assert_ok(starspec_assign("x += 1", args, NULL));
	assert_ok(starspec_array_read(x, found));
	assert_true(found[0] == 3 && found[N - 1] == 1);
	assert_ok(starspec_array_destroy(x));
	starpu_data_unregister(handle);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(arrays_sit_on_local_memory),
					   cmocka_unit_test(a_read_may_fill_an_acquired_array),
					   cmocka_unit_test(a_destroyed_input_takes_the_place_of_buffers),
					   cmocka_unit_test(tags_are_used_again),
					   cmocka_unit_test(one_ranks_bad_argument_reaches_all),
					   cmocka_unit_test(a_failed_task_reaches_all),
					   cmocka_unit_test(an_operators_fault_reaches_all),
					   cmocka_unit_test(a_task_that_starpu_refuses_reaches_all),
					   cmocka_unit_test(one_ranks_bad_recording_reaches_all),
					   cmocka_unit_test(ranks_split_into_communicators),
					   cmocka_unit_test(ranks_that_pass_different_arrays_are_told),
					   cmocka_unit_test(a_wrapped_handle_with_no_copy_here_is_refused),
					   cmocka_unit_test(random_transforms),
					   cmocka_unit_test(random_assignments),
					   cmocka_unit_test(random_rearrangements),
					   cmocka_unit_test(random_functions),
					   cmocka_unit_test(random_chains),
					   cmocka_unit_test(random_mixtures),
					   cmocka_unit_test(random_cosines_and_sines),
					   cmocka_unit_test(random_padded_and_cut_transforms),
					   cmocka_unit_test(random_long_axes),
					   cmocka_unit_test(random_axis_operators)};
	world_start(argc, argv);
	if (MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half))
		return EXIT_FAILURE;
	return world_stop(cmocka_run_group_tests(tests, NULL, NULL));
}
