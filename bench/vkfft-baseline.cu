#include "vkfft-baseline.h"

#include "cufft-baseline.h"

#define VKFFT_BACKEND 1 /* CUDA */
/* GCC gives this warning even in a system's header, once the code is inlined. */
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include <vkFFT.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace
{

/* VkFFT cannot do the case, or gets it wrong. */
struct Failure {
	std::string reason;
};

void require(VkFFTResult result)
{
	if (result == VKFFT_SUCCESS)
		return;
	/* Otherwise the next check of CUDA's state would meet VkFFT's error. */
	(void)cudaGetLastError();
	throw Failure{std::string("it gave ") + getVkFFTErrorString(result)};
}

bool is_single(starspec_type type)
{
	return type == STARSPEC_F32 || type == STARSPEC_C64;
}

bool is_complex(starspec_type type)
{
	return type == STARSPEC_C64 || type == STARSPEC_C128;
}

size_t product(const size_t *first, const size_t *last)
{
	return first == last ? 1 : *first * product(first + 1, last);
}

/* A case, with its arrays in device memory. A batch consists of items. */
struct Problem : vkfft_case {
	const size_t points = product(shape, shape + ndim), batch = product(shape + ndim, shape + 4);
	const size_t item_bytes = points * (is_single(type) ? 4 : 8) * (is_complex(type) ? 2 : 1);
	const Buffer x{batch * item_bytes}, y{x.bytes}, right{x.bytes}, k{item_bytes};

	explicit Problem(const vkfft_case &test) : vkfft_case(test)
	{
		copy_to_device(x.data, in, x.bytes);
		copy_to_device(right.data, expected, right.bytes);
		if (filter)
			copy_to_device(k.data, filter, k.bytes);
	}
};

VkFFTConfiguration configure(const Problem &problem)
{
	static const starspec_r2r_kind cosines[] = {STARSPEC_DCT1, STARSPEC_DCT2, STARSPEC_DCT3, STARSPEC_DCT4};
	static const starspec_r2r_kind sines[] = {STARSPEC_DST1, STARSPEC_DST2, STARSPEC_DST3, STARSPEC_DST4};
	VkFFTConfiguration config{};
	config.FFTdim = problem.ndim;
	for (unsigned d = 0; d < problem.ndim; d++) {
		config.size[d] = problem.shape[d];
		config.omitDimension[d] = d < problem.first_axis;
	}
	for (unsigned i = 0; i < 4; i++) {
		if (problem.kind == cosines[i])
			config.performDCT = i + 1;
		if (problem.kind == sines[i])
			config.performDST = i + 1;
	}
	/* VkFFT's cosines and sines take real data, so real and imaginary parts must be lines of their own. */
	if (problem.kind && is_complex(problem.type)) {
		if (problem.first_axis == 0)
			throw Failure{"it takes only real data"};
		config.size[0] *= 2;
	}
	config.doublePrecision = !is_single(problem.type);
	config.normalize = 1;
	return config;
}

/* VkFFT keeps pointers to these members, and reads the buffers' addresses through them at each launch. */
class Application
{
	CUdevice device;
	uint64_t bytes;
	void *input = nullptr, *output = nullptr, *kernel;
	VkFFTApplication app{};

public:
	Application(VkFFTConfiguration config, size_t size, void *filters = nullptr) : bytes(size), kernel(filters)
	{
		MUST(cuCtxGetDevice(&device));
		config.device = &device;
		config.bufferSize = config.inputBufferSize = config.kernelSize = &bytes;
		config.buffer = &output;
		config.inputBuffer = &input;
		config.kernel = &kernel;
		require(initializeVkFFT(&app, config));
	}
	Application(const Application &) = delete;
	~Application()
	{
		MUST(cudaDeviceSynchronize());
		deleteVkFFT(&app);
	}
	void run(void *from, void *to)
	{
		VkFFTLaunchParams launch{};
		input = from;
		output = to;
		require(VkFFTAppend(&app, app.configuration.makeInversePlanOnly ? 1 : -1, &launch));
	}
	bool does_each_axis_at_once() const
	{
		for (unsigned d = 0; d < app.configuration.FFTdim; d++)
			if (app.useBluesteinFFT[d] || app.localFFTPlan->numAxisUploads[d] > 1)
				return false;
		return true;
	}
};

VkFFTConfiguration forward(VkFFTConfiguration config)
{
	config.makeForwardPlanOnly = config.isInputFormatted = 1;
	return config;
}

VkFFTConfiguration inverse_in_place(VkFFTConfiguration config)
{
	config.makeInversePlanOnly = 1;
	return config;
}

/* One real number for each thread would not keep the memory busy. */
constexpr unsigned REALS_PER_THREAD = 4;

template <class T> __global__ void multiply_reals(T *data, const T *filter, unsigned n, unsigned count)
{
	const unsigned first = blockIdx.x * BLOCK * REALS_PER_THREAD + threadIdx.x;
	T products[REALS_PER_THREAD];
	for (unsigned j = 0, i = first; j < REALS_PER_THREAD; j++, i += BLOCK)
		products[j] = i < count ? data[i] * filter[i % n] : 0;
	for (unsigned j = 0, i = first; j < REALS_PER_THREAD; j++, i += BLOCK)
		if (i < count)
			data[i] = products[j];
}

template <class T, class Z> void apply_filter(const Problem &problem)
{
	const size_t n = problem.points, count = n * problem.batch;
	const Buffer &y = problem.y, &k = problem.k;
	if (is_complex(problem.type))
		multiply<<<blocks_for(count), BLOCK>>>(y.as<Z>(), k.as<Z>(), n, count, Z{1, 0});
	else
		multiply_reals<<<blocks_for(count / REALS_PER_THREAD + 1), BLOCK>>>(y.as<T>(), k.as<T>(), n, count);
}

template <class T> __global__ void add_squares(const T *result, const T *right, size_t count, float2 *sums)
{
	double error = 0, norm = 0;
	for (size_t i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK) {
		const double expected = right[i], difference = result[i] - expected;
		error += difference * difference;
		norm += expected * expected;
	}
	atomicAdd(&sums->x, static_cast<float>(error));
	atomicAdd(&sums->y, static_cast<float>(norm));
}

template <class T> double relative_error(const Problem &problem)
{
	const Buffer sums(sizeof(float2));
	float2 total;
	MUST(cudaMemset(sums.data, 0, sums.bytes));
	add_squares<<<512, BLOCK>>>(problem.y.as<T>(), problem.right.as<T>(), problem.y.bytes / sizeof(T),
				    sums.as<float2>());
	MUST(cudaMemcpy(&total, sums.data, sums.bytes, cudaMemcpyDeviceToHost));
	return std::sqrt(static_cast<double>(total.x) / total.y);
}

/* The bounds are loose, since VkFFT is not to lose a row over its rounding. */
double check_and_time(const Problem &problem, const std::function<void()> &work)
{
	const bool single = is_single(problem.type);
	MUST(cudaMemset(problem.y.data, 0, problem.y.bytes));
	work();
	const double error = single ? relative_error<float>(problem) : relative_error<double>(problem);
	if (!(error < (single ? 1e-4 : 1e-11))) {
		char reason[64];
		snprintf(reason, sizeof reason, "its result is wrong by %.2g", error);
		throw Failure{reason};
	}
	return race({work})[0];
}

double time_calls(const Problem &problem)
{
	void *x = problem.x.data, *y = problem.y.data;
	VkFFTConfiguration config = configure(problem);
	config.numberBatches = problem.batch;
	Application there(forward(config), problem.x.bytes);
	if (!problem.filter)
		return check_and_time(problem, [&] { there.run(x, y); });
	Application back(inverse_in_place(config), problem.x.bytes);
	return check_and_time(problem, [&] {
		there.run(x, y);
		(is_single(problem.type) ? apply_filter<float, float2> : apply_filter<double, double2>)(problem);
		back.run(y, y);
	});
}

void fill_with_copies(const Buffer &whole, const Buffer &item)
{
	char *data = whole.as<char>();
	MUST(cudaMemcpy(data, item.data, item.bytes, cudaMemcpyDeviceToDevice));
	for (size_t done = item.bytes; done < whole.bytes; done *= 2)
		MUST(cudaMemcpy(data + done, data, std::min(done, whole.bytes - done), cudaMemcpyDeviceToDevice));
}

/*
 * The fused convolution of VkFFT 1.3.4 works only in two dimensions. In one it divides by zero or reads the wrong part
 * of the filter, and in three it writes out of bounds, so a third axis gets plain transforms around it.
 *
 * It takes several planes only as "features", each with a filter of its own, and no more than a grid's third axis
 * holds. So a long batch takes several launches, of which the last may overlap another.
 */
double time_fused(const Problem &problem)
{
	const bool is_solid = problem.ndim == 3;
	const size_t planes = is_solid ? problem.shape[2] : 1, most = std::max<size_t>(65535 / planes, 1);
	const size_t launches = (problem.batch + most - 1) / most, items = (problem.batch + launches - 1) / launches;
	const Buffer filters(items * problem.item_bytes);
	fill_with_copies(filters, problem.k);

	VkFFTConfiguration across = configure(problem), within = across;
	within.FFTdim = 2;
	within.size[2] = 1;
	within.coordinateFeatures = items * planes;
	within.performConvolution = 1;
	within.isInputFormatted = !is_solid;
	Application convolution(within, filters.bytes, filters.data);
	if (!convolution.does_each_axis_at_once())
		throw Failure{"it would need the filter in an order of its own"};
	std::optional<Application> there, back;
	if (is_solid) {
		across.omitDimension[0] = across.omitDimension[1] = 1;
		across.numberBatches = items;
		there.emplace(forward(across), filters.bytes);
		back.emplace(inverse_in_place(across), filters.bytes);
	}
	return check_and_time(problem, [&] {
		for (size_t i = 0; i < launches; i++) {
			const size_t offset = std::min(i * items, problem.batch - items) * problem.item_bytes;
			char *x = problem.x.as<char>() + offset, *y = problem.y.as<char>() + offset;
			if (there)
				there->run(x, y);
			convolution.run(there ? y : x, y);
			if (back)
				back->run(y, y);
		}
	});
}

struct Best {
	const char *way = nullptr;
	double seconds = INFINITY;
};

Best measure(const char *name, const Problem &problem)
{
	Best best;
	auto attempt = [&](const char *way, double (*time)(const Problem &)) {
		try {
			const double seconds = time(problem);
			if (seconds < best.seconds)
				best = {way, seconds};
		} catch (const Failure &failure) {
			printf("%-44s left out: %s, since %s\n", name, way, failure.reason.c_str());
		}
	};
	attempt(problem.filter ? "VkFFT and a multiply" : "VkFFT", time_calls);
	if (problem.filter && !problem.kind && problem.ndim > 1)
		attempt("VkFFT's convolution", time_fused);
	return best;
}

} // namespace

void vkfft_report(const char *name, double seconds, const vkfft_case *test)
{
	/* bench_on_gpu() comes to each case twice, and must get the same rows. */
	static std::map<std::string, Best> known;
	if (!known.count(name))
		known[name] = measure(name, Problem(*test));
	if (known[name].way)
		bench_report(name, seconds, known[name].way, known[name].seconds, 0);
}
