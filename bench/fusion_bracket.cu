/* The nonlinear term of a plasma code: four real inverse transforms, a*b - c*d, and one forward transform. */
#include "fusion.h"

constexpr unsigned FIELDS = 4;

/* The four fields lie end to end, and the result replaces the first. */
static __global__ void bracket(double2 *f, size_t pairs)
{
	size_t i = size_t{blockIdx.x} * BLOCK + threadIdx.x;
	if (i >= pairs)
		return;
	const double2 a = f[i], b = f[i + pairs], c = f[i + 2 * pairs], d = f[i + 3 * pairs];
	f[i] = {a.x * b.x - c.x * d.x, a.y * b.y - c.y * d.y};
}

/* Modes, and the padded grid's, with x the halved axis. */
constexpr unsigned MODES_X = 64, MODES_Y = 128, GRID = 192, PADDED_X = GRID / 2 + 1;

static __global__ void pad(double2 *padded, const double2 *modes, unsigned count)
{
	unsigned i = blockIdx.x * BLOCK + threadIdx.x;
	unsigned x = i % PADDED_X, y = i / PADDED_X % GRID, plane = i / PADDED_X / GRID;
	bool low = y < MODES_Y / 2, kept = x < MODES_X && (low || y > GRID - MODES_Y / 2);
	if (i < count)
		padded[i] =
			kept ? modes[(plane * MODES_Y + (low ? y : y - (GRID - MODES_Y))) * MODES_X + x] : double2{};
}

static __global__ void cut(double2 *modes, const double2 *padded, unsigned count)
{
	unsigned i = blockIdx.x * BLOCK + threadIdx.x;
	unsigned x = i % MODES_X, y = i / MODES_X % MODES_Y, plane = i / MODES_X / MODES_Y;
	unsigned row = y < MODES_Y / 2 ? y : y + (GRID - MODES_Y);
	if (i < count)
		modes[i] = y == MODES_Y / 2 ? double2{} : padded[(plane * GRID + row) * PADDED_X + x];
}

/* Spectra of real data, since cuFFT's result is undefined for others. The baseline gets them end to end. */
static std::vector<starspec_array_t> make_spectra(Chain &chain, std::vector<size_t> shape, unsigned axes,
						  const Buffer &baseline)
{
	const std::vector<size_t> modes = shape;
	const starspec_fft_spec spec = along(axes);
	const size_t bytes = baseline.bytes / FIELDS;
	shape[0] = 2 * (modes[0] - 1);
	starspec_array_t signal = chain.array(STARSPEC_F64, shape);
	starspec_arg args[2]{};
	args[0].name = "x";
	args[0].array = signal;
	std::vector<starspec_array_t> spectra;
	for (unsigned i = 0; i < FIELDS; i++) {
		spectra.push_back(chain.array(STARSPEC_C128, modes));
		MUST(starspec_assign("x = 11*x - floor(11*x) - 0.5", args, nullptr));
		MUST(starspec_fft_forward(spectra[i], signal, &spec, nullptr));
		copy_to_device(baseline.as<char>() + i * bytes, spectra[i], bytes);
	}
	return spectra;
}

static void record_bracket(Chain &chain, starspec_array_t out, const std::vector<starspec_array_t> &spectra,
			   const std::vector<size_t> &grid, unsigned axes)
{
	const starspec_fft_spec spec = along(axes);
	starspec_array_t f[FIELDS], product = chain.temporary(STARSPEC_F64, grid);
	for (unsigned i = 0; i < FIELDS; i++) {
		f[i] = chain.temporary(STARSPEC_F64, grid);
		MUST(starspec_fft_backward(f[i], spectra[i], &spec, &chain.record));
	}
	chain.assign("p = a*b - c*d", {{"p", product}, {"a", f[0]}, {"b", f[1]}, {"c", f[2]}, {"d", f[3]}});
	MUST(starspec_fft_forward(out, product, &spec, &chain.record));
}

/* cuFFT's side: the four inverse transforms are one batch, and may destroy their input. */
struct Baseline {
	size_t points;
	Buffer fields;
	Plan backward, forward;

	Baseline(const std::vector<int> &lengths, size_t batch, size_t all_points)
	    : points(all_points), fields(FIELDS * points * sizeof(double)),
	      backward(CUFFT_Z2D, lengths, FIELDS * batch), forward(CUFFT_D2Z, lengths, batch)
	{
	}
	void run(const Buffer &in, const Buffer &out) const
	{
		backward.run(in.data, fields.data, CUFFT_INVERSE);
		bracket<<<blocks_for(points / 2), BLOCK>>>(fields.as<double2>(), points / 2);
		forward.run(fields.data, out.data, CUFFT_FORWARD);
	}
};

/* The check comes first, while the baseline's input is intact. */
static void compare(const std::string &name, const Chain &chain, starspec_array_t out,
		    const std::function<void()> &baseline, const Buffer &expected, double target)
{
	chain.submit();
	baseline();
	check_against(expected, out, false, name);
	const std::vector<double> seconds = race({[&] { chain.submit(); }, baseline});
	bench_report(name.c_str(), seconds[0], "cuFFT and kernels", seconds[1], target);
}

static void on_lines(size_t n, size_t lines)
{
	const std::string name = "bracket " + std::to_string(n) + "x" + std::to_string(lines) + " f64";
	if (!bench_wanted(name.c_str()))
		return;
	const std::vector<size_t> modes{n / 2 + 1, lines};
	const Buffer result(modes[0] * lines * sizeof(double2)), spectra(FIELDS * result.bytes);
	const Baseline baseline({static_cast<int>(n)}, lines, n * lines);
	Chain chain;
	starspec_array_t out = chain.array(STARSPEC_C128, modes);
	record_bracket(chain, out, make_spectra(chain, modes, 1, spectra), {n, lines}, 1);
	compare(
		name, chain, out, [&] { baseline.run(spectra, result); }, result, 2.5);
}

static void on_padded_planes(size_t planes)
{
	const std::string name = "bracket, padded, 64x128x" + std::to_string(planes) + " f64";
	if (!bench_wanted(name.c_str()))
		return;
	const std::vector<size_t> modes{MODES_X, MODES_Y, planes}, padded_modes{PADDED_X, GRID, planes};
	const size_t count = MODES_X * MODES_Y * planes, padded_count = PADDED_X * GRID * planes;
	const Buffer result(count * sizeof(double2)), spectra(FIELDS * result.bytes);
	const Buffer padded(FIELDS * padded_count * sizeof(double2));
	const Baseline baseline({GRID, GRID}, planes, GRID * GRID * planes);

	Chain chain;
	starspec_resize_spec resize{};
	resize.halved = 1;
	resize.odd = true;
	std::vector<starspec_array_t> inputs;
	for (starspec_array_t spectrum : make_spectra(chain, modes, 3, spectra)) {
		inputs.push_back(chain.temporary(STARSPEC_C128, padded_modes));
		MUST(starspec_spectrum_pad(inputs.back(), spectrum, &resize, &chain.record));
	}
	starspec_array_t out = chain.array(STARSPEC_C128, modes), wide = chain.temporary(STARSPEC_C128, padded_modes);
	record_bracket(chain, wide, inputs, {GRID, GRID, planes}, 3);
	MUST(starspec_spectrum_truncate(out, wide, &resize, &chain.record));

	auto by_hand = [&] {
		pad<<<blocks_for(FIELDS * padded_count), BLOCK>>>(padded.as<double2>(), spectra.as<double2>(),
								  FIELDS * padded_count);
		baseline.run(padded, padded);
		cut<<<blocks_for(count), BLOCK>>>(result.as<double2>(), padded.as<double2>(), count);
	};
	compare(name, chain, out, by_hand, result, 1.8);
}

void bracket_cases()
{
	on_lines(64, 512000);
	on_lines(96, 512000);
	on_padded_planes(4096);
}
