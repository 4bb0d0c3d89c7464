"""The step of examples/navier-stokes in CuPy and in JAX: the seconds a step, and the enstrophy at t = 0.1.

Usage: peers_navier_stokes.py cupy|jax SIZE...
"""

import argparse
import importlib
from typing import Any

from peers import Array, Peer, Step

VISCOSITY = 0.000625
DT = 0.01
STEPS = 10
SPACE = (1, 2, 3)  # axis 0 numbers the components, and the last is x


class Flow:
    """The Taylor-Green vortex on n^3 points, written for any NumPy-like module."""

    def __init__(self, xp: Any, n: int) -> None:
        self.xp = xp
        self.n = n
        signed = xp.fft.fftfreq(n, 1 / n)
        self.k = (xp.fft.rfftfreq(n, 1 / n)[None, None, :], signed[None, :, None], signed[:, None, None])

    def make_tables(self) -> tuple[Array, Array, Array]:
        """JAX fuses these into their users if it sees how they are made, so they are not stored."""
        kx, ky, kz = self.k
        limit = 2 * (self.n // 2 + 1) / 3
        square = kx * kx + ky * ky + kz * kz
        kept = (abs(kx) < limit) & (abs(ky) < limit) & (abs(kz) < limit)
        return VISCOSITY * square, 1 / self.xp.maximum(square, 1), kept

    def start(self) -> Array:
        xp = self.xp
        angle = xp.arange(self.n) * (2 * xp.pi / self.n)
        x, y, z = angle[None, None, :], angle[None, :, None], angle[:, None, None]
        along_x = xp.sin(x) * xp.cos(y) * xp.cos(z)
        along_y = -xp.cos(x) * xp.sin(y) * xp.cos(z)
        return xp.fft.rfftn(xp.stack([along_x, along_y, xp.zeros_like(along_x)]), axes=SPACE)

    def cross(self, a: Any, b: Any) -> Array:
        return self.xp.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])

    def physical(self, spectrum: Array) -> Array:
        return self.xp.fft.irfftn(spectrum, s=(self.n,) * 3, axes=SPACE)

    def vorticity(self, u: Array) -> Array:
        return self.physical(self.cross([1j * k for k in self.k], u))

    def rate(self, u: Array) -> Array:
        damping, inverse_square, kept = self.make_tables()
        advection = self.xp.fft.rfftn(self.cross(self.physical(u), self.vorticity(u)), axes=SPACE) * kept
        kx, ky, kz = self.k
        pressure = (kx * advection[0] + ky * advection[1] + kz * advection[2]) * inverse_square
        return advection - self.xp.stack([k * pressure for k in self.k]) - damping * u

    def step(self, u: Array) -> Array:
        first = self.rate(u)
        second = self.rate(u + DT / 2 * first)
        third = self.rate(u + DT / 2 * second)
        fourth = self.rate(u + DT * third)
        return u + DT / 6 * (first + fourth + 2 * (second + third))

    def enstrophy(self, u: Array) -> float:
        return float((self.vorticity(u) ** 2).sum()) / (2 * self.n**3)


def cupy_step(n: int) -> Step:
    """Flow.step in CuPy, written for speed.

    Buffers and batched cuFFT plans are made once, and one kernel does all that lies between two transforms. The modes
    that the 2/3 rule drops start as zeros, up to rounding, and stay so. The kernels therefore never read them.
    """
    # JAX must also run where there is no CuPy.
    cupy, fft = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.fft")
    cufft = cupy.cuda.cufft
    width = n // 2 + 1
    modes = n * n * width
    spectra, fields = cupy.empty((6, n, n, width), "complex128"), cupy.empty((6, n, n, n), "float64")
    advection, stage, total = cupy.empty((3, 3, n, n, width), "complex128")
    velocity, vorticity, product = tuple(fields[:3]), tuple(fields[3:]), fields[:3]
    to_fields = fft.get_fft_plan(spectra, (n, n, n), SPACE, "C2R")
    to_modes = fft.get_fft_plan(product, (n, n, n), SPACE, "R2C")

    def on_modes(name: str, inputs: str, outputs: str, if_kept: str, always: str = "") -> Any:
        """A thread takes all components of a mode. Its wave vector costs less to compute than to load."""
        return cupy.ElementwiseKernel(
            *(", ".join(f"raw complex128 {array}" for array in arrays.split()) for arrays in (inputs, outputs)),
            f"""
            const unsigned place = i;
            const int x = place % {width}, y = place / {width} % {n}, z = place / {width * n};
            const double k[3] = {{double(x), double(2 * y < {n} ? y : y - {n}), double(2 * z < {n} ? z : z - {n})}};
            const ptrdiff_t at[3] = {{i, i + {modes}, i + {2 * modes}}};
            const complex<double> zero(0, 0);
            complex<double> next[3] = {{zero, zero, zero}};
            if (3 * fmax(k[0], fmax(fabs(k[1]), fabs(k[2]))) < {2 * width}) {{
                {if_kept}
            }}
            {always}
            """,
            name,
        )

    # The inverse transform overwrites its input, so the zeros are written again each time.
    spread = f"""
        for (int c = 0; c < 3; c++) {{
            const complex<double> curl = k[(c + 1) % 3] * next[(c + 2) % 3] - k[(c + 2) % 3] * next[(c + 1) % 3];
            spectra[at[c]] = next[c];
            spectra[at[c] + {3 * modes}] = complex<double>(-curl.imag(), curl.real());
        }}
    """

    def advance(state: str, so_far: str, weight: float, stores: str) -> str:
        """All loads come before the stores, which the compiler must assume to alias them."""
        # cuFFT does not scale, so both factors of the advection are n^3 times too large.
        return f"""
            const double square = k[0] * k[0] + k[1] * k[1] + k[2] * k[2];
            complex<double> start[3], rate[3], sum[3], pressure = zero;
            for (int c = 0; c < 3; c++) {{
                const complex<double> force = {1 / n**6} * advection[at[c]];
                start[c] = u[at[c]];
                sum[c] = {so_far}[at[c]];
                rate[c] = force - ({VISCOSITY} * square) * {state}[at[c]];
                pressure += k[c] * force;
            }}
            pressure = (1 / fmax(square, 1.0)) * pressure;
            for (int c = 0; c < 3; c++) {{
                rate[c] -= k[c] * pressure;
                sum[c] += {weight} * rate[c];
                {stores}
            }}
        """

    def inner_stage(name: str, state: str, so_far: str, weight: float, ahead: float) -> Any:
        stores = f"total[at[c]] = sum[c]; stage[at[c]] = next[c] = start[c] + {ahead} * rate[c];"
        return on_modes(name, "advection u", "stage total spectra", advance(state, so_far, weight, stores), spread)

    begin = on_modes("begin_step", "u", "spectra", "for (int c = 0; c < 3; c++) next[c] = u[at[c]];", spread)
    inner_stages = (
        inner_stage("first_stage", "u", "u", DT / 6, DT / 2),
        inner_stage("second_stage", "stage", "total", DT / 3, DT / 2),
        inner_stage("third_stage", "stage", "total", DT / 3, DT),
    )
    last = on_modes("last_stage", "advection stage total", "u", advance("stage", "total", DT / 6, "u[at[c]] = sum[c];"))
    cross = cupy.ElementwiseKernel(
        "float64 wx, float64 wy, float64 wz",
        "float64 ux, float64 uy, float64 uz",
        """
        const double x = uy * wz - uz * wy, y = uz * wx - ux * wz, z = ux * wy - uy * wx;
        ux = x; uy = y; uz = z;
        """,
        "cross_in_place",
    )

    def advect() -> None:
        to_fields.fft(spectra, fields, cufft.CUFFT_INVERSE)
        cross(*vorticity, *velocity)
        to_modes.fft(product, advection, cufft.CUFFT_FORWARD)

    def step(u: Array) -> Array:
        begin(u, spectra, size=modes)
        for kernel in inner_stages:
            advect()
            kernel(advection, u, stage, total, spectra, size=modes)
        advect()
        last(advection, stage, total, u, size=modes)
        return u

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a Navier-Stokes RK4 step in CuPy or JAX.")
    parser.add_argument("peer", choices=("cupy", "jax"))
    parser.add_argument("sizes", type=int, nargs="+")
    arguments = parser.parse_args()
    peer = Peer(arguments.peer)
    for n in arguments.sizes:
        flow = Flow(peer.xp, n)
        step = peer.module.jit(flow.step) if peer.is_jax else cupy_step(n)
        peer.report(f"navier-stokes step {n}^3", step, flow.start(), STEPS, flow.enstrophy)


if __name__ == "__main__":
    main()
