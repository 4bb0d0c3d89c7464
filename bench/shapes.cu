/*
 * Complex transforms and convolutions of awkward shapes on one GPU, beside a device copy, cuFFT, and fusion off: first
 * chosen shapes, then random ones, whose names start with "sweep". Every result is checked against cuFFT's. The chosen
 * shapes are also beside VkFFT.
 */
#include "cufft-baseline.h"
#include "vkfft-baseline.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

constexpr size_t BATCH_BYTES = size_t{1} << 30, LEAST_SWEEP_BYTES = size_t{64} << 20;
constexpr unsigned SWEEP_SHAPES = 100;

enum class Work { TRANSFORM, CONVOLUTION };

struct Problem {
	Work work;
	bool single;
	std::vector<size_t> lengths;
	size_t batch;
	double most_copies; /* the target, or 0 */
	bool is_chosen = false;

	size_t points() const
	{
		size_t count = 1;
		for (size_t length : lengths)
			count *= length;
		return count;
	}
	size_t element_bytes() const
	{
		return single ? sizeof(float2) : sizeof(double2);
	}
	std::string name() const
	{
		std::string text = work == Work::CONVOLUTION ? "convolution " : "transform ";
		for (size_t length : lengths)
			text += std::to_string(length) + "x";
		return text + "(" + std::to_string(batch) + (single ? ") c64" : ") c128");
	}
};

/* Fusion is chosen when a chain is submitted. */
static void submit_unfused(const Chain &chain)
{
	MUST(starspec_set_fusion(false));
	chain.submit();
	MUST(starspec_set_fusion(true));
}

static void record(const Chain &chain, const Problem &problem, starspec_array_t out, starspec_array_t in,
		   starspec_array_t filter, const std::vector<size_t> &shape)
{
	const unsigned axes = (1U << problem.lengths.size()) - 1;
	const starspec_fft_spec forward = along(axes), backward = along(axes, STARSPEC_NORM_N);
	if (problem.work == Work::TRANSFORM) {
		MUST(starspec_fft_forward(out, in, &forward, &chain.record));
		return;
	}
	starspec_array_t spectrum = chain.temporary(problem.single ? STARSPEC_C64 : STARSPEC_C128, shape);
	MUST(starspec_fft_forward(spectrum, in, &forward, &chain.record));
	chain.assign("s *= k", {{"s", spectrum}, {"k", filter}});
	MUST(starspec_fft_backward(out, spectrum, &backward, &chain.record));
}

template <class Z> static void measure_in(const Problem &problem, const std::string &name)
{
	const starspec_type type = problem.single ? STARSPEC_C64 : STARSPEC_C128;
	const size_t points = problem.points(), count = points * problem.batch;
	std::vector<size_t> shape = problem.lengths;
	shape.push_back(problem.batch);
	/* Runs take two outputs in turn, so that no task waits for the host to see the one before it end. */
	Chain chains[2];
	starspec_array_t in = chains[0].array(type, shape), filter = chains[0].array(type, problem.lengths), out[2];
	for (unsigned i = 0; i < 2; i++)
		record(chains[i], problem, out[i] = chains[i].array(type, shape), in, filter, shape);

	const Buffer x(count * sizeof(Z)), y(x.bytes), k(points * sizeof(Z));
	const Plan plan(problem.single ? CUFFT_C2C : CUFFT_Z2Z,
			std::vector<int>(problem.lengths.rbegin(), problem.lengths.rend()), problem.batch);
	Z scale{};
	scale.x = 1.0 / points;
	copy_to_device(x.data, in, x.bytes);
	copy_to_device(k.data, filter, k.bytes);
	auto by_cufft = [&] {
		plan.run(x.data, y.data, CUFFT_FORWARD);
		if (problem.work == Work::TRANSFORM)
			return;
		multiply<<<blocks_for(count), BLOCK>>>(y.as<Z>(), k.as<Z>(), points, count, scale);
		plan.run(y.data, y.data, CUFFT_INVERSE);
	};
	/* Small problems run more often, so that the wait for the last run counts as little as for large ones. */
	const unsigned repeats = std::max<size_t>(4, 2 * BATCH_BYTES / x.bytes);
	unsigned turn = 0;
	const std::vector<double> seconds =
		race({[&] { chains[turn++ % 2].submit(); }, [&] { submit_unfused(chains[turn++ % 2]); },
		      [&] { MUST(cudaMemcpyAsync(y.data, x.data, x.bytes, cudaMemcpyDeviceToDevice)); }, by_cufft},
		     repeats);
	chains[0].submit();
	by_cufft();
	check_against(y, out[0], problem.single, name);
	bench_report(name.c_str(), seconds[0], "fusion off", seconds[1], 0.97);
	bench_report(name.c_str(), seconds[0], "a device copy", seconds[2],
		     problem.most_copies > 0 ? 1 / problem.most_copies : 0);
	bench_report(name.c_str(), seconds[0], "cuFFT", seconds[3], 0.95);
	if (!problem.is_chosen)
		return;
	/* The check above has shown that out[0] is cuFFT's result. */
	vkfft_case same{type,
			{1, 1, 1, 1},
			0,
			static_cast<unsigned>(problem.lengths.size()),
			{},
			in,
			problem.work == Work::CONVOLUTION ? filter : nullptr,
			out[0]};
	std::copy(shape.begin(), shape.end(), same.shape);
	vkfft_report(name.c_str(), seconds[0], &same);
}

static void measure(const Problem &problem, const std::string &prefix = "")
{
	const std::string name = prefix + problem.name();
	if (bench_wanted(name.c_str()))
		(problem.single ? measure_in<float2> : measure_in<double2>)(problem, name);
}

static void chosen_shapes()
{
	const struct {
		Work work;
		std::vector<size_t> lengths;
		bool is_batched;
		double most_copies[2]; /* in double and in float */
	} rows[] = {
		{Work::CONVOLUTION, {1001}, true, {1.8, 1.8}},
		{Work::CONVOLUTION, {1021}, true, {5.5, 5.5}},
		{Work::CONVOLUTION, {16384}, true, {3.4, 2.4}},
		{Work::CONVOLUTION, {65536}, true, {3.5, 3.5}},
		{Work::CONVOLUTION, {1 << 20}, true, {4.8, 3.9}},
		{Work::CONVOLUTION, {32, 32}, true, {1.4, 1.4}},
		{Work::CONVOLUTION, {64, 64}, true, {1.8, 1.8}},
		{Work::CONVOLUTION, {4096, 4096}, false, {4.5, 4.5}},
		{Work::CONVOLUTION, {256, 256, 256}, false, {5, 5}},
		{Work::TRANSFORM, {1001}, true, {1.2, 0}},
		{Work::TRANSFORM, {1021}, true, {2.8, 0}},
		{Work::TRANSFORM, {198, 597, 418}, false, {6.5, 0}},
		{Work::TRANSFORM, {256, 256, 256}, false, {3, 0}},
	};
	for (const auto &row : rows)
		for (bool single : {false, true}) {
			Problem problem{row.work, single, row.lengths, 1, row.most_copies[single], true};
			if (row.is_batched)
				problem.batch = BATCH_BYTES / (problem.points() * problem.element_bytes());
			measure(problem);
		}
}

/* Powers of two, other fast lengths and any lengths are equally likely. STARSPEC_BENCH_SEED gives other shapes. */
static void random_shapes()
{
	const char *seed = std::getenv("STARSPEC_BENCH_SEED");
	std::mt19937 random(seed ? std::strtoul(seed, nullptr, 10) : 1);
	auto uniform = [&] { return std::ldexp(random(), -32); };
	for (unsigned i = 0; i < SWEEP_SHAPES; i++) {
		Problem problem{random() % 2 ? Work::CONVOLUTION : Work::TRANSFORM, random() % 2 == 0, {}, 1, 0};
		const unsigned ndim = 1 + random() % 3;
		for (unsigned d = 0; d < ndim; d++) {
			const double logarithm = 4 + uniform() * (24.0 / ndim - 4);
			const unsigned family = random() % 3;
			size_t length = std::exp2(family ? logarithm : std::round(logarithm));
			if (family == 1)
				MUST(starspec_next_fast_length(length, &length));
			problem.lengths.push_back(length);
		}
		problem.batch =
			std::ceil(LEAST_SWEEP_BYTES * (1 + uniform()) / (problem.points() * problem.element_bytes()));
		measure(problem, "sweep: ");
	}
}

int main(int argc, char **argv)
{
	bench_on_gpu(argc, argv, [] {
		chosen_shapes();
		random_shapes();
	});
	return 0;
}
