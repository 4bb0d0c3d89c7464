/* Distributed arrays on simulated GPUs. It runs on two ranks, and every rank makes every check. */
#include "tests/simulated/fixture.h"
#include "tests/simulated/messages.h"

#include <starspec_mpi.h>
#include <stdlib.h>

enum { LENGTH = 256, STEPS = 4, SHARE_BYTES = 16 * LENGTH * LENGTH * LENGTH / 2 };

static const size_t shape[] = {LENGTH, LENGTH, LENGTH};
static const struct starspec_tiling slabs = {.tile = {0, 0, LENGTH / 8}}, rows = {.tile = {0, LENGTH / 8}};

enum mpi_kind { PLAIN_MPI, CUDA_AWARE_MPI };

/* The ranks start in turn, since they share StarPU's files. */
static void start_ranks(enum mpi_kind mpi, const char *host_mib)
{
	int rank;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int turn = 0; turn < 2; turn++) {
		if (turn == rank)
			start_simulated(&(struct computer){
				.gpus = {h100, h100},
				.settings = {"STARPU_MPI_GPUDIRECT", mpi == CUDA_AWARE_MPI ? "1" : "0",
					     host_mib ? "STARPU_LIMIT_CPU_MEM" : NULL, host_mib}});
		MPI_Barrier(MPI_COMM_WORLD);
	}
	assert_int_equal(starpu_mpi_init_comm(NULL, NULL, 0, MPI_COMM_WORLD), 0);
	if (mpi == CUDA_AWARE_MPI && !simulated_mpi_was_asked()) {
		print_message("this StarPU-MPI does not ask whether MPI is CUDA-aware\n");
		skip();
	}
}

static int stop_ranks(void **state)
{
	const int status = starpu_mpi_shutdown();
	return stop_simulated(state) || status ? -1 : 0;
}

static starspec_array_t filled(const struct starspec_tiling *tiling, const int *ranks)
{
	starspec_array_t array;
	assert_ok(starspec_mpi_array_create(&array, STARSPEC_C128, 3, shape, tiling, MPI_COMM_WORLD,
					    &(struct starspec_mpi_distribution){.ranks = ranks}));
	assert_ok(starspec_assign("a = 1", (struct starspec_arg[]){{.name = "a", .array = array}, {0}}, NULL));
	return array;
}

/* If the other rank's tiles counted, all of this one's would have one home. */
static void each_rank_shares_its_tiles_among_its_gpus(void **state)
{
	const int *const owners[] = {NULL, (int[]){0, 1, 0, 0, 0, 1, 1, 1}};
	(void)state;
	start_ranks(PLAIN_MPI, NULL);
	for (unsigned i = 0; i < 2; i++) {
		starspec_array_t u = filled(&slabs, owners[i]);
		assert_memory_equal(activity_so_far().launches, ((size_t[]){2, 2}), 2 * sizeof(size_t));
		destroy_arrays(u);
	}
}

static struct activity activity_of_transforms(void)
{
	starspec_array_t u = filled(&slabs, NULL), s = filled(&rows, NULL);
	for (int step = 0; step < STEPS; step++)
		assert_ok(step % 2 ? starspec_fft_backward(u, s, NULL, NULL) : starspec_fft_forward(s, u, NULL, NULL));
	assert_ok(starspec_mpi_wait(MPI_COMM_WORLD));
	const struct activity activity = activity_so_far();
	destroy_arrays(u, s);
	return activity;
}

/* Half of a share goes to the other rank, and half of the rest to the other GPU. */
static void only_messages_pass_through_the_host(void **state)
{
	(void)state;
	start_ranks(PLAIN_MPI, NULL);
	const struct activity activity = activity_of_transforms();
	assert_int_equal(activity.to_host, STEPS * (SHARE_BYTES / 2));
	assert_int_equal(activity.to_gpus, STEPS * (SHARE_BYTES / 2));
	assert_int_equal(activity.between_gpus, STEPS * (SHARE_BYTES / 4));
}

/* StarPU-MPI chooses where a message lands. It takes a GPU if that has more room than the host. */
static void cuda_aware_messages_are_not_fetched_to_the_host(void **state)
{
	(void)state;
	start_ranks(CUDA_AWARE_MPI, "512");
	const struct activity activity = activity_of_transforms();
	const struct gpu_messages messages = simulated_take_messages();
	assert_int_equal(activity.to_host, 0);
	assert_int_equal(messages.sent, STEPS * (SHARE_BYTES / 2));
	assert_int_equal(messages.received + activity.to_gpus, STEPS * (SHARE_BYTES / 2));
}

/* The second message is awaited first, so StarPU-MPI keeps the first on the host until its receive is posted. */
static void a_message_that_comes_early_reaches_its_gpu(void **state)
{
	enum { COUNT = 1000, FIRST_TAG = 1, SECOND_TAG = 2 };
	starpu_data_handle_t first, second;
	int rank, nothing = 0;
	(void)state;
	start_ranks(CUDA_AWARE_MPI, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	starspec_array_t a = array_of(STARSPEC_F64, 1, &(size_t){COUNT}, NULL);
	assert_ok(
		starspec_assign("a = 1", (struct starspec_arg[]){{.name = "a", .array = a}, {0}},
				&(struct starspec_options){.customize = use_worker, .customize_arg = &(unsigned){1}}));
	assert_ok(starspec_array_handle(a, 0, &first));
	starpu_variable_data_register(&second, STARPU_MAIN_RAM, (uintptr_t)&nothing, sizeof nothing);
	(void)activity_so_far();
	(void)simulated_take_messages();
	const int context = simulated_context();
	if (rank) {
		assert_int_equal(starpu_mpi_isend_detached(first, 0, FIRST_TAG, MPI_COMM_WORLD, NULL, NULL), 0);
		assert_int_equal(starpu_mpi_send(second, 0, SECOND_TAG, MPI_COMM_WORLD), 0);
	} else {
		assert_int_equal(starpu_mpi_recv(second, 1, SECOND_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE), 0);
		assert_int_equal(starpu_mpi_irecv_detached(first, 1, FIRST_TAG, MPI_COMM_WORLD, NULL, NULL), 0);
	}
	assert_ok(starspec_mpi_wait(MPI_COMM_WORLD));
	assert_int_equal(simulated_context(), context);
	assert_int_equal(activity_so_far().to_gpus, rank ? 0 : COUNT * sizeof(double));
	assert_int_equal(simulated_take_messages().received, 0);
	starpu_data_unregister(second);
	destroy_arrays(a);
}

static int transform_with_host_of(const char *mib)
{
	int status = 0;
	start_ranks(PLAIN_MPI, mib);
	starspec_array_t u = filled(&slabs, NULL), s = filled(&rows, NULL);
	for (int step = 0; step < STEPS && !status; step++)
		status = starspec_fft_forward(s, u, NULL, NULL);
	assert_ok(starspec_mpi_wait(MPI_COMM_WORLD));
	destroy_arrays(u, s);
	return status;
}

static void the_host_needs_no_room_for_the_arrays(void **state)
{
	(void)state;
	assert_ok(transform_with_host_of("256"));
}

/* StarPU-MPI would wait for ever for the memory. */
static void messages_that_the_host_cannot_hold_are_refused(void **state)
{
	(void)state;
	assert_refused(transform_with_host_of("40"), ENOMEM, "host memory");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(each_rank_shares_its_tiles_among_its_gpus, stop_ranks),
		cmocka_unit_test_teardown(only_messages_pass_through_the_host, stop_ranks),
		cmocka_unit_test_teardown(cuda_aware_messages_are_not_fetched_to_the_host, stop_ranks),
		cmocka_unit_test_teardown(a_message_that_comes_early_reaches_its_gpu, stop_ranks),
		cmocka_unit_test_teardown(the_host_needs_no_room_for_the_arrays, stop_ranks),
		cmocka_unit_test_teardown(messages_that_the_host_cannot_hold_are_refused, stop_ranks),
	};
	int level, rank;
	/* A rank that went on after a failed check would leave the other waiting. Each case is counted once. */
	if (setenv("CMOCKA_TEST_ABORT", "1", 1) || MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) ||
	    MPI_Comm_rank(MPI_COMM_WORLD, &rank) || (rank && !freopen("/dev/null", "w", stdout)))
		return EXIT_FAILURE;
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	const int failures = cmocka_run_group_tests(tests, NULL, NULL);
	return MPI_Finalize() || failures;
}
