"""The steps of peers_simulations.py in CuPy, written for speed.

Buffers and cuFFT plans are made once, complex transforms work in place, one kernel does all that lies between two
transforms, and scales and masks are folded into the tables.
"""

import cupy
from cupy.cuda import cufft
from cupyx.scipy.fft import get_fft_plan
from peers import Array, Step


def vorticity(kx: Array, ky: Array, kept: Array, half: Array, whole: Array, *weights: Array) -> Step:
    n = ky.size
    q, f1, f2, f3 = (weight * kept / n**2 for weight in weights)
    spectra = cupy.empty((4, n, n // 2 + 1), "complex128")
    r0, r1, r2, r3 = cupy.empty_like(spectra)
    fields, product = cupy.empty((4, n, n), "float64"), cupy.empty((n, n), "float64")
    to_fields = get_fft_plan(spectra, (n, n), (1, 2), "C2R")
    to_modes = get_fft_plan(product, (n, n), (0, 1), "R2C")
    each_spectrum, each_field = tuple(spectra), tuple(fields)

    def stage(name: str, inputs: str, state: str) -> Array:
        return cupy.ElementwiseKernel(
            f"float64 kx, float64 ky, complex128 w{inputs}",
            "complex128 u, complex128 v, complex128 wx, complex128 wy",
            f"""
            const complex<double> s = {state}, turned(-s.imag(), s.real());
            const double k2 = kx * kx + ky * ky, inverse = 1 / (k2 == 0 ? 1 : k2);
            u = (ky * inverse) * turned; v = (-kx * inverse) * turned; wx = kx * turned; wy = ky * turned;
            """,
            name,
        )

    # CUDA's headers have a type called half.
    tables = ", float64 decay, float64 q, complex128 r"
    first = stage("first_stage", "", "w")
    middle = stage("middle_stage", tables, "decay * w + q * r")
    last = stage("last_stage", tables + ", complex128 r2", "decay * (decay * w + q * r) + q * (2.0 * r2 - r)")
    advect = cupy.ElementwiseKernel(
        "float64 u, float64 v, float64 wx, float64 wy", "float64 p", "p = -(u * wx + v * wy)", "advect"
    )
    combine = cupy.ElementwiseKernel(
        "float64 whole, float64 f1, float64 f2, float64 f3, complex128 r0, complex128 r1, complex128 r2, complex128 r3",
        "complex128 w",
        "w = whole * w + f1 * r0 + (2 * f2) * (r1 + r2) + f3 * r3",
        "combine",
    )

    def advection(rate: Array, kernel: Array, *inputs: Array) -> None:
        kernel(kx, ky, *inputs, *each_spectrum)
        to_fields.fft(spectra, fields, cufft.CUFFT_INVERSE)
        advect(*each_field, product)
        to_modes.fft(product, rate, cufft.CUFFT_FORWARD)

    def step(w: Array) -> Array:
        advection(r0, first, w)
        advection(r1, middle, w, half, q, r0)
        advection(r2, middle, w, half, q, r1)
        advection(r3, last, w, half, q, r0, r2)
        return combine(whole, f1, f2, f3, r0, r1, r2, r3, w)

    return step


def split_step(dt: float, trap: Array, kinetic: Array) -> Step:
    plan = get_fft_plan(kinetic)
    scaled = kinetic / kinetic.size
    rotate = cupy.ElementwiseKernel(
        "float64 dt, float64 trap",
        "complex128 psi",
        """
        const complex<double> z = psi;
        double sine, cosine;
        sincos(-dt * (trap + 10 * (z.real() * z.real() + z.imag() * z.imag())), &sine, &cosine);
        psi = z * complex<double>(cosine, sine);
        """,
        "rotate_phase",
    )

    def step(psi: Array) -> Array:
        rotate(dt, trap, psi)
        plan.fft(psi, psi, cufft.CUFFT_FORWARD)
        psi *= scaled
        plan.fft(psi, psi, cufft.CUFFT_INVERSE)
        return psi

    return step


def bands(count: int, potential: Array) -> Step:
    n = potential.shape[0] // 2
    padded = cupy.empty((count, *potential.shape), "complex128")
    plan = get_fft_plan(padded, axes=(1, 2, 3))
    scaled = potential / potential.size

    def resize(name: str, old: int, new: int) -> Array:
        """Gives the modes below the smaller spectrum's Nyquist mode, and zeros elsewhere."""
        return cupy.ElementwiseKernel(
            "raw complex128 source",
            "complex128 mode",
            f"""
            unsigned rest = i, place = 0, stride = 1;
            bool kept = true;
            for (int axis = 0; axis < 3; axis++, rest /= {new}, stride *= {old}) {{
                const unsigned k = rest % {new};
                kept = kept && (k < {n // 2} || k > {new - n // 2});
                place += stride * (k < {n // 2} ? k : k + {old} - {new});
            }}
            mode = kept ? source[place + stride * rest] : complex<double>(0, 0);
            """,
            name,
        )

    pad, truncate = resize("pad_modes", n, 2 * n), resize("truncate_modes", 2 * n, n)
    multiply = cupy.ElementwiseKernel("float64 v", "complex128 p", "p = v * p", "apply_potential")

    def step(modes: Array) -> Array:
        pad(modes.ravel(), padded)
        plan.fft(padded, padded, cufft.CUFFT_INVERSE)
        multiply(scaled, padded)
        plan.fft(padded, padded, cufft.CUFFT_FORWARD)
        return truncate(padded.ravel(), modes)

    return step
