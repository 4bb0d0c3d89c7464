// Existing Thrust code between two FFT tasks: it only has to be told the worker's stream.
#include "example.h"

#include <thrust/complex.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform.h>

#include <cmath>
#include <cstring>
#include <vector>

namespace
{

using Complex = thrust::complex<double>;

// The code that was there before StarPU: one step of the heat equation, on a halved spectrum.
struct Diffuse {
	double time;

	__device__ Complex operator()(Complex mode, size_t k) const
	{
		return mode * exp(-time * double(k) * double(k));
	}
};

template <class Policy> void diffuse(const Policy &policy, Complex *modes, size_t count, double time)
{
	thrust::transform(policy, modes, modes + count, thrust::counting_iterator<size_t>(0), modes, Diffuse{time});
}

// par_nosync keeps Thrust from waiting for the stream, so the task stays asynchronous. No exception may reach C.
int diffuse_tile(const starspec_tile *tiles, const void *time, void *stream)
{
	try {
		diffuse(thrust::cuda::par_nosync.on(static_cast<cudaStream_t>(stream)),
			static_cast<Complex *>(tiles[0].data), tiles[0].layout.shape[0],
			*static_cast<const double *>(time));
		return 0;
	} catch (const std::exception &) {
		return -EIO;
	}
}

void solve(std::vector<double> &u, double time)
{
	const size_t n = u.size(), modes = n / 2 + 1;
	starspec_array_t field, spectrum;
	CHECK(starspec_array_register(&field, u.data(), STARSPEC_F64, 1, &n, nullptr));
	CHECK(starspec_array_create(&spectrum, STARSPEC_C128, 1, &modes, nullptr));

	starspec_function function = {};
	function.cuda = diffuse_tile;
	function.arg = &time;
	function.arg_size = sizeof time;
	const starspec_operand operand = {spectrum, STARPU_RW, {}};
	starspec_fft_spec backward = {};
	backward.norm = STARSPEC_NORM_N;

	CHECK(starspec_fft_forward(spectrum, field, nullptr, nullptr));
	CHECK(starspec_apply(&function, 1, &operand, nullptr));
	CHECK(starspec_fft_backward(field, spectrum, &backward, nullptr));
	CHECK(starspec_wait());
	CHECK(starspec_array_destroy(field));
	CHECK(starspec_array_destroy(spectrum));
}

double exact(size_t i, size_t n, double time)
{
	const double x = 2 * M_PI * double(i) / double(n);
	return exp(-time) * sin(x) + exp(-25 * time) * cos(5 * x);
}

} // namespace

int main(int argc, char **argv)
{
	constexpr double time = 0.1;
	constexpr int no_gpu = 77;
	char *end = nullptr;
	const long n = argc > 1 ? strtol(argv[1], &end, 10) : 1 << 20;
	if (argc > 2 || (end && *end) || n < 12 || n > 1 << 28) {
		const bool help = !strcmp(argv[1], "--help");
		fputs("Usage: thrust-filter [POINTS]\nSolves the heat equation on 12 to 2^28 points (default 2^20).\n",
		      help ? stdout : stderr);
		return help ? EXIT_SUCCESS : 2;
	}
	CHECK(starpu_init(nullptr));
	if (!starpu_cuda_worker_get_count()) {
		puts("thrust-filter: skipped, since there is no GPU");
		starpu_shutdown();
		return no_gpu;
	}
	CHECK(starspec_init());
	std::vector<double> u(n);
	for (size_t i = 0; i < u.size(); i++)
		u[i] = exact(i, n, 0);
	solve(u, time);
	CHECK(starspec_shutdown());
	starpu_shutdown();

	double squares = 0;
	for (size_t i = 0; i < u.size(); i++)
		squares += pow(u[i] - exact(i, n, time), 2);
	const double error = sqrt(squares / double(n));
	printf("error against the exact solution: %.1e: %s\n", error, error < 1e-13 ? "ok" : "WRONG");
	return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}
