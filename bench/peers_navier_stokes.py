"""The step of examples/navier-stokes in CuPy and in JAX: the seconds a step, and the enstrophy at t = 0.1.

Usage: peers_navier_stokes.py cupy|jax SIZE...
"""

import argparse
from typing import Any

from peers import Array, Peer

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
        # JAX fuses these into their users if it sees how they are made; CuPy would make them again at every stage.
        self.tables = None if xp.__name__.startswith("jax") else self.make_tables()

    def make_tables(self) -> tuple[Array, Array, Array]:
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
        damping, inverse_square, kept = self.tables or self.make_tables()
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


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a Navier-Stokes RK4 step in CuPy or JAX.")
    parser.add_argument("peer", choices=("cupy", "jax"))
    parser.add_argument("sizes", type=int, nargs="+")
    arguments = parser.parse_args()
    peer = Peer(arguments.peer)
    for n in arguments.sizes:
        flow = Flow(peer.xp, n)
        step = peer.module.jit(flow.step) if peer.is_jax else flow.step
        peer.report(f"navier-stokes step {n}^3", step, flow.start(), STEPS, flow.enstrophy)


if __name__ == "__main__":
    main()
