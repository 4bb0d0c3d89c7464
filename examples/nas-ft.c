/* The FT kernel of the NAS Parallel Benchmarks: a diffusion equation, solved by 3-D transforms. */
#include "example.h"

#include <complex.h>
#include <starspec_tuning.h>
#include <string.h>
#include <strings.h>

/* How the grid is cut: axis 0 never, and the other two into this many parts. 0 slabs: as starspec proposes. */
struct cuts {
	size_t rows, slabs;
};

static int rank, rank_count = 1;

/* Built with NAS_FT_MPI, the same program spreads its tiles over the ranks. */
#ifdef NAS_FT_MPI
#include <starspec_mpi.h>

static int start_starpu(void)
{
	return starpu_mpi_init_conf(NULL, NULL, 1, MPI_COMM_WORLD, NULL) ||
	       starpu_mpi_comm_rank(MPI_COMM_WORLD, &rank) || starpu_mpi_comm_size(MPI_COMM_WORLD, &rank_count);
}

static void stop_starpu(void)
{
	starpu_mpi_shutdown();
}

static void create_grid(starspec_array_t *array, const size_t *shape, const struct starspec_tiling *tiling)
{
	CHECK(starspec_mpi_array_create(array, STARSPEC_C128, 3, shape, tiling, MPI_COMM_WORLD, NULL));
}
#else
static int start_starpu(void)
{
	return starpu_init(NULL);
}

static void stop_starpu(void)
{
	starpu_shutdown();
}

static void create_grid(starspec_array_t *array, const size_t *shape, const struct starspec_tiling *tiling)
{
	CHECK(starspec_array_create(array, STARSPEC_C128, 3, shape, tiling));
}
#endif

enum { STEPS = 6, CHECKSUM_TERMS = 1024, MAX_EXTENT = 256 };

struct problem {
	const char *name;
	size_t shape[3];
	double checksums[STEPS][2]; /* as published with NPB 3.4 */
};

static const struct problem problems[] = {
	{"S",
	 {64, 64, 64},
	 {{554.6087004964, 484.5363331978},
	  {554.6385409189, 486.5304269511},
	  {554.6148406171, 488.3910722336},
	  {554.5423607415, 490.1273169046},
	  {554.4255039624, 491.7475857993},
	  {554.2683411902, 493.2597244941}}},
	{"W",
	 {128, 128, 32},
	 {{567.3612178944, 529.3246849175},
	  {563.1436885271, 528.2149986629},
	  {559.4024089970, 527.0996558037},
	  {556.0698047020, 526.0027904925},
	  {553.0898991250, 524.9400845633},
	  {550.4159734538, 523.9212247086}}},
	{"A",
	 {256, 256, 128},
	 {{504.6735008193, 511.4047905510},
	  {505.9412319734, 509.8809666433},
	  {506.9376896287, 509.8144042213},
	  {507.7892868474, 510.1336130759},
	  {508.5233095391, 510.4914655194},
	  {509.1487099959, 510.7917842803}}},
};

/* The benchmark's generator: multiplication by 5^13, modulo 2^46. */
static const uint64_t multiplier = 1220703125, mask = (UINT64_C(1) << 46) - 1;

static uint64_t state_after(size_t draws)
{
	uint64_t state = 314159265;
	for (uint64_t factor = multiplier; draws; draws /= 2, factor *= factor)
		state *= draws % 2 ? factor : 1;
	return state;
}

static void fill_tile(double *values, const size_t *start, const size_t *end, const size_t *n)
{
	for (size_t z = start[2]; z < end[2]; z++)
		for (size_t y = start[1]; y < end[1]; y++) {
			uint64_t state = state_after(2 * n[0] * (y + n[1] * z));
			for (size_t i = 0; i < 2 * n[0]; i++) {
				state = state * multiplier & mask;
				*values++ = (double)state * 0x1p-46;
			}
		}
}

/* In host memory. A rank gets the handles of its own tiles only. */
static void fill(starspec_array_t grid, const size_t *n)
{
	struct starspec_array_info info;
	CHECK(starspec_array_get_info(grid, &info));
	size_t rows = (n[1] + info.tile[1] - 1) / info.tile[1];
	for (size_t i = 0; i < info.tile_count; i++) {
		starpu_data_handle_t handle;
		if (starspec_array_handle(grid, i, &handle))
			continue;
		size_t start[3] = {0, i % rows * info.tile[1], i / rows * info.tile[2]}, end[3];
		for (unsigned d = 0; d < 3; d++)
			end[d] = start[d] + info.tile[d] < n[d] ? start[d] + info.tile[d] : n[d];
		CHECK(starpu_data_acquire_on_node(handle, STARPU_MAIN_RAM, STARPU_W));
		fill_tile(starpu_data_handle_to_pointer(handle, STARPU_MAIN_RAM), start, end, n);
		starpu_data_release_on_node(handle, STARPU_MAIN_RAM);
	}
}

/* The terms are at (j, 3j, 5j). With nx = ny, those of a row along axis 0 all have one position in it. */
static void locate_terms(const size_t *n, starspec_array_t *position, starspec_array_t *repeats)
{
	static int32_t positions[MAX_EXTENT], counts[MAX_EXTENT * MAX_EXTENT];
	memset(counts, 0, sizeof counts);
	for (size_t j = 1; j <= CHECKSUM_TERMS; j++) {
		positions[3 * j % n[1]] = (int32_t)(j % n[0]);
		counts[3 * j % n[1] + n[1] * (5 * j % n[2])]++;
	}
	CHECK(starspec_array_create(position, STARSPEC_I32, 2, (size_t[]){1, n[1]}, NULL));
	CHECK(starspec_array_create(repeats, STARSPEC_I32, 3, (size_t[]){1, n[1], n[2]}, NULL));
	CHECK(starspec_array_write(*position, positions));
	CHECK(starspec_array_write(*repeats, counts));
}

/* One step. The field is cut like the spectrum when it is computed from it, and like the grid once transformed. */
static starspec_chain_t record_step(const size_t *n, starspec_array_t spectrum, const struct starspec_tiling *tiling,
				    starspec_array_t checksum)
{
	starspec_chain_t chain;
	starspec_array_t field, position, repeats;
	CHECK(starspec_chain_create(&chain));
	CHECK(starspec_chain_temporary(&field, chain, STARSPEC_C128, 3, n, tiling));
	locate_terms(n, &position, &repeats);
	const struct starspec_options options = {.chain = chain};
	const struct starspec_arg args[] = {{.name = "u", .array = field},
					    {.name = "spectrum", .array = spectrum},
					    {.name = "position", .array = position},
					    {.name = "repeats", .array = repeats},
					    {.name = "checksum", .array = checksum},
					    {.name = "t"},
					    {.name = "n", .value = (double)(n[0] * n[1] * n[2])},
					    {0}};
	CHECK(starspec_assign("k2 = freq(0, extent(0))**2 + freq(1, extent(1))**2 + freq(2, extent(2))**2\n"
			      "u = spectrum * exp(-4e-6 * pi**2 * t * k2)",
			      args, &options));
	CHECK(starspec_fft_backward(field, field, NULL, &options));
	CHECK(starspec_assign("checksum = sum(take(u, 0, position) * repeats) / n", args, &options));
	CHECK(starspec_array_destroy(position));
	CHECK(starspec_array_destroy(repeats));
	return chain;
}

/* The spectrum holds the last axis whole, which saves a transpose each way. */
static void choose_tilings(const size_t *n, struct cuts cuts, struct starspec_tiling *grid,
			   struct starspec_tiling *spectrum)
{
	if (!cuts.slabs) {
		struct starspec_tiling_spec spec = {.whole_axes = 1, .processes = (unsigned)rank_count};
		CHECK(starspec_tiling_propose(grid, STARSPEC_C128, 3, n, &spec));
		spec.whole_axes = 4;
		CHECK(starspec_tiling_propose(spectrum, STARSPEC_C128, 3, n, &spec));
		return;
	}
	*grid = (struct starspec_tiling){
		.tile = {0, (n[1] + cuts.rows - 1) / cuts.rows, (n[2] + cuts.slabs - 1) / cuts.slabs}};
	*spectrum = (struct starspec_tiling){
		.tile = {(n[0] + cuts.rows - 1) / cuts.rows, (n[1] + cuts.slabs - 1) / cuts.slabs}};
}

/* Returns the seconds from the grid in host memory to the checksums. The steps share only the spectrum. */
static double solve(const size_t *n, struct cuts cuts, double complex sums[STEPS])
{
	struct starspec_tiling grid_tiling, spectrum_tiling;
	starspec_array_t grid, spectrum, checksums[STEPS];
	choose_tilings(n, cuts, &grid_tiling, &spectrum_tiling);
	create_grid(&grid, n, &grid_tiling);
	create_grid(&spectrum, n, &spectrum_tiling);
	for (int t = 0; t < STEPS; t++)
		CHECK(starspec_array_create(&checksums[t], STARSPEC_C128, 0, NULL, NULL));
	starspec_chain_t step = record_step(n, spectrum, &grid_tiling, checksums[0]);
	fill(grid, n);

	double start = starpu_timing_now();
	CHECK(starspec_fft_forward(spectrum, grid, &(struct starspec_fft_spec){.destroy_input = true}, NULL));
	CHECK(starspec_array_destroy(grid));
	for (int t = 0; t < STEPS; t++) {
		CHECK(starspec_chain_set(step, "t", t + 1, 0));
		CHECK(starspec_chain_rebind(step, checksums[0], checksums[t]));
		CHECK(starspec_chain_submit(step, &(struct starspec_options){.name = "evolve"}));
	}
	for (int t = 0; t < STEPS; t++) {
		CHECK(starspec_array_read(checksums[t], &sums[t]));
		CHECK(starspec_array_destroy(checksums[t]));
	}
	CHECK(starspec_wait());
	CHECK(starspec_chain_destroy(step));
	CHECK(starspec_array_destroy(spectrum));
	return 1e-6 * (starpu_timing_now() - start);
}

/* Every rank checks the sums, and the first prints them. */
static bool run(const struct problem *problem, struct cuts cuts)
{
	const size_t *n = problem->shape;
	double complex sums[STEPS];
	double seconds = solve(n, cuts, sums);
	if (!rank)
		printf("NAS FT class %s, %zux%zux%zu\n", problem->name, n[0], n[1], n[2]);
	bool verified = true;
	for (int t = 0; t < STEPS; t++) {
		double complex published = problem->checksums[t][0] + problem->checksums[t][1] * I;
		double error = cabs(sums[t] - published) / cabs(published);
		if (!rank)
			printf("  t = %d  checksum %.10f %.10f  error %.1e\n", t + 1, creal(sums[t]), cimag(sums[t]),
			       error);
		verified &= error <= 1e-12;
	}
	if (!rank || !verified)
		printf("  %s in %.3f s, planning and compiling included\n", verified ? "verified" : "FAILED", seconds);
	return verified;
}

static const struct problem *find_problem(const char *name)
{
	for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
		if (!strcasecmp(name, problems[i].name))
			return &problems[i];
	return NULL;
}

static bool read_cuts(const char *argument, struct cuts *cuts)
{
	static const char option[] = "--tiles=";
	if (strncmp(argument, option, strlen(option)) != 0)
		return false;
	const char *value = argument + strlen(option);
	*cuts = (struct cuts){1, 0};
	if (!strcmp(value, "auto"))
		return true;
	char *end;
	cuts->slabs = strtoul(value, &end, 10);
	if (*end == 'x') {
		cuts->rows = cuts->slabs;
		cuts->slabs = strtoul(end + 1, &end, 10);
	}
	return !*end && cuts->rows && cuts->slabs && cuts->rows <= MAX_EXTENT && cuts->slabs <= MAX_EXTENT;
}

static int print_usage(bool asked)
{
	(void)fprintf(asked ? stdout : stderr,
		      "Usage: nas-ft [--tiles=SLABS|ROWSxSLABS|auto] [S|W|A]...\n"
		      "Runs those classes of the NAS FT benchmark (S by default) and checks the published checksums.\n"
		      "--tiles cuts slabs, pencils, or what starspec proposes. The default is one slab a rank.\n"
		      "STARPU_NCPU=0 or STARPU_NCUDA=0 leaves out one kind of worker.\n");
	return asked ? EXIT_SUCCESS : 2;
}

int main(int argc, char **argv)
{
	struct cuts cuts = {0};
	bool has_class = false;
	for (int i = 1; i < argc; i++) {
		has_class |= find_problem(argv[i]) != NULL;
		if (!find_problem(argv[i]) && !read_cuts(argv[i], &cuts))
			return print_usage(!strcmp(argv[i], "--help"));
	}
	if (start_starpu()) {
		(void)fprintf(stderr, "nas-ft: StarPU could not start any worker\n");
		return EXIT_FAILURE;
	}
	CHECK(starspec_init());
	if (!cuts.rows)
		cuts = (struct cuts){1, (size_t)rank_count};
	bool verified = has_class || run(&problems[0], cuts);
	for (int i = 1; i < argc; i++)
		if (find_problem(argv[i]))
			verified &= run(find_problem(argv[i]), cuts);
	if (!rank)
		CHECK(starspec_cache_print(stdout));
	CHECK(starspec_shutdown());
	stop_starpu();
	return verified ? EXIT_SUCCESS : EXIT_FAILURE;
}
