#include "cufft-baseline.h"

#include <cmath>
#include <cstdlib>

constexpr unsigned ROUNDS = 7;

Chain::Chain()
{
	MUST(starspec_chain_create(&record.chain));
}

Chain::~Chain()
{
	MUST(starspec_chain_destroy(record.chain));
	for (starspec_array_t array : arrays)
		MUST(starspec_array_destroy(array));
}

starspec_array_t Chain::array(starspec_type type, const std::vector<size_t> &shape)
{
	arrays.push_back(bench_array(type, shape.size(), shape.data(), nullptr, STARPU_CUDA));
	return arrays.back();
}

starspec_array_t Chain::temporary(starspec_type type, const std::vector<size_t> &shape) const
{
	starspec_array_t array;
	MUST(starspec_chain_temporary(&array, record.chain, type, shape.size(), shape.data(), nullptr));
	return array;
}

void Chain::assign(const char *statements, const std::vector<std::pair<const char *, starspec_array_t>> &names) const
{
	std::vector<starspec_arg> args(names.size() + 1);
	for (size_t i = 0; i < names.size(); i++) {
		args[i].name = names[i].first;
		args[i].array = names[i].second;
	}
	MUST(starspec_assign(statements, args.data(), &record));
}

void Chain::submit() const
{
	MUST(starspec_chain_submit(record.chain, nullptr));
}

starspec_fft_spec along(unsigned axes, starspec_norm norm)
{
	starspec_fft_spec spec{};
	spec.axes = axes;
	spec.norm = norm;
	return spec;
}

void copy_to_device(void *to, starspec_array_t from, size_t bytes)
{
	const struct Target {
		void *data;
		size_t bytes;
	} target{to, bytes};
	starspec_function copy{};
	copy.cuda = [](const starspec_tile *tiles, const void *arg, void *stream) {
		const auto *place = static_cast<const Target *>(arg);
		cudaError_t result = cudaMemcpyAsync(place->data, tiles[0].data, place->bytes, cudaMemcpyDeviceToDevice,
						     static_cast<cudaStream_t>(stream));
		return result == cudaSuccess ? 0 : -EIO;
	};
	copy.arg = &target;
	copy.arg_size = sizeof target;
	const starspec_operand operand{from, STARPU_R, {}};
	MUST(starspec_apply(&copy, 1, &operand, nullptr));
	MUST(starspec_wait());
}

template <class T> static __global__ void sum_squares(const T *result, const T *baseline, size_t count, double2 *sums)
{
	double error = 0, norm = 0;
	for (size_t i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK) {
		double expected = baseline[i], difference = result[i] - expected;
		error += difference * difference;
		norm += expected * expected;
	}
	sums[blockIdx.x * BLOCK + threadIdx.x] = {error, norm};
}

void check_against(const Buffer &baseline, starspec_array_t result, bool single, const std::string &name)
{
	constexpr unsigned BLOCKS = 512;
	std::vector<double2> host(BLOCKS * BLOCK);
	const Buffer copy(baseline.bytes), sums(host.size() * sizeof(double2));
	copy_to_device(copy.data, result, copy.bytes);
	if (single)
		sum_squares<<<BLOCKS, BLOCK>>>(copy.as<float>(), baseline.as<float>(), copy.bytes / 4,
					       sums.as<double2>());
	else
		sum_squares<<<BLOCKS, BLOCK>>>(copy.as<double>(), baseline.as<double>(), copy.bytes / 8,
					       sums.as<double2>());
	MUST(cudaGetLastError());
	MUST(cudaMemcpy(host.data(), sums.data, sums.bytes, cudaMemcpyDeviceToHost));
	double2 total{};
	for (const double2 &sum : host)
		total = {total.x + sum.x, total.y + sum.y};
	const double error = std::sqrt(total.x / total.y);
	if (!(error < (single ? 2e-6 : 4e-15))) {
		fprintf(stderr, "%s differs from its baseline by %g\n", name.c_str(), error);
		std::_Exit(EXIT_FAILURE);
	}
}

static void run_and_wait(void *function)
{
	(*static_cast<std::function<void()> *>(function))();
	MUST(cudaGetLastError());
	MUST(starspec_wait());
	MUST(cudaDeviceSynchronize());
}

std::vector<double> race(const std::vector<std::function<void()>> &contenders, unsigned repeats)
{
	std::vector<std::function<void()>> functions;
	for (const auto &function : contenders)
		functions.emplace_back([&] {
			for (unsigned i = 0; i < repeats; i++)
				function();
		});
	std::vector<contender> entries;
	std::vector<double> seconds;
	for (auto &function : functions)
		entries.push_back({run_and_wait, &function, 0});
	bench_race(entries.data(), entries.size(), ROUNDS);
	for (const contender &entry : entries)
		seconds.push_back(entry.seconds / repeats);
	return seconds;
}
