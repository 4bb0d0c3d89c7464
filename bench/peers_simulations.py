"""The steps of bench/simulations.c in CuPy or JAX: the seconds a step, and a checksum of the state after four.

Usage: peers_simulations.py cupy|jax NAME:SIZE...
"""

import argparse
import functools
import importlib
from collections.abc import Callable
from typing import Any

from peers import Array, Peer, Step, along

DT = 1e-3
VISCOSITY = 1e-3
BANDS = 64
STEPS = 4

Simulation = tuple[Step, Array]


def jitted(peer: Peer, step: Callable[..., Array], *tables: Array) -> Step:
    """The tables are arguments. Captured instead, they would be compiled into the step as constants."""
    compiled = peer.module.jit(step)
    return lambda state: compiled(state, *tables)


def cupy_steps() -> Any:
    """JAX must also run where there is no CuPy."""
    return importlib.import_module("peers_simulations_cupy")


def frequencies(xp: Any, n: int) -> Array:
    return xp.rint(xp.fft.fftfreq(n, 1 / n))


def vorticity(peer: Peer, n: int) -> Simulation:
    xp = peer.xp
    kx, ky = along(xp.arange(n // 2 + 1.0), 0), along(frequencies(xp, n), 1)

    def advection(w: Array) -> Array:
        k2 = kx * kx + ky * ky
        psi = w * (1 / xp.where(k2 == 0, 1, k2))
        spectra = (1j * ky * psi, -1j * kx * psi, 1j * kx * w, 1j * ky * w)
        u, v, wx, wy = (xp.fft.irfft2(s, (n, n), norm="forward") for s in spectra)
        return xp.where((kx < n / 3) & (abs(ky) < n / 3), xp.fft.rfft2(-(u * wx + v * wy), norm="forward"), 0)

    def step(w: Array, half: Array, whole: Array, q: Array, f1: Array, f2: Array, f3: Array) -> Array:
        r0 = advection(w)
        a = half * w + q * r0
        r1 = advection(a)
        r2 = advection(half * w + q * r1)
        r3 = advection(half * a + q * (2 * r2 - r0))
        return whole * w + f1 * r0 + 2 * f2 * (r1 + r2) + f3 * r3

    k2 = kx * kx + ky * ky
    z = -VISCOSITY * DT * k2
    half, whole = xp.exp(z / 2), xp.exp(z)
    series_and_closed_forms = (
        (1 / 2 + z / 8 + z * z / 48, (half - 1) / z),
        (1 / 6 + z / 6 + 3 * z * z / 40, (whole * (4 - 3 * z + z * z) - 4 - z) / z**3),
        (1 / 6 + z / 12 + z * z / 40, (whole * (z - 2) + 2 + z) / z**3),
        (1 / 6 - z * z / 120, (whole * (4 - z) - 4 - 3 * z - z * z) / z**3),
    )
    weights = (DT * xp.where(z > -0.01, *forms) for forms in series_and_closed_forms)
    kept = (kx < n / 3) & (abs(ky) < n / 3)
    start = xp.where((kx > 0) & kept, xp.exp(1j * (kx * kx + 3 * ky)) / (1 + k2), 0)
    tables = (half, whole, *weights)
    return jitted(peer, step, *tables) if peer.is_jax else cupy_steps().vorticity(kx, ky, kept, *tables), start


def split_step(ndim: int, peer: Peer, n: int) -> Simulation:
    xp = peer.xp

    def step(psi: Array, trap: Array, kinetic: Array) -> Array:
        psi = psi * xp.exp(-1j * DT * (trap + 10 * (psi.real**2 + psi.imag**2)))
        return xp.fft.ifftn(xp.fft.fftn(psi) * kinetic)

    x = 16 * xp.arange(n) / n - 8
    trap = sum(along(x * x, axis) for axis in range(ndim)) / 2
    k2 = (xp.pi / 8) ** 2 * sum(along(frequencies(xp, n) ** 2, axis) for axis in range(ndim))
    start, tables = xp.exp(-trap / 4 + 1j * x), (trap, xp.exp(-1j * DT * k2 / 2))
    return jitted(peer, step, *tables) if peer.is_jax else cupy_steps().split_step(DT, *tables), start


def bands(peer: Peer, n: int) -> Simulation:
    xp = peer.xp
    space = (1, 2, 3)

    def without_nyquist(modes: Array) -> Array:
        i, j, k = (along(xp.arange(n) != n // 2, axis) for axis in range(3))
        return xp.where(i & j & k, modes, 0)

    def step(modes: Array, potential: Array) -> Array:
        modes = without_nyquist(modes)
        for axis in space:
            low, high = xp.split(modes, 2, axis)
            modes = xp.concatenate([low, xp.zeros_like(modes), high], axis)
        modes = xp.fft.fftn(xp.fft.ifftn(modes, axes=space) * potential, axes=space)
        for axis in space:
            low, _, _, high = xp.split(modes, 4, axis)
            modes = xp.concatenate([low, high], axis)
        return without_nyquist(modes)

    k2 = sum(along(frequencies(xp, n) ** 2, axis) for axis in range(3))
    start = xp.exp(1j * (xp.arange(n) + along(xp.arange(BANDS), 3))) / (1 + k2)
    i, j, k = (along(xp.arange(2 * n), axis) for axis in range(3))
    potential = 1 + xp.cos(xp.pi * i / n) * xp.sin(2 * xp.pi * (j + 3 * k) / n) / 4
    return jitted(peer, step, potential) if peer.is_jax else cupy_steps().bands(BANDS, potential), start


def checksum(xp: Any, state: Array) -> float:
    angle = sum((axis + 1.0) * along(xp.arange(extent), axis) for axis, extent in enumerate(reversed(state.shape)))
    return float(((state.real + state.imag / 2) ** 2 * (2 + xp.cos(angle))).sum())


def main() -> None:
    simulations: dict[str, Callable[[Peer, int], Simulation]] = {
        "vorticity": vorticity,
        "condensate": functools.partial(split_step, 3),
        "pulse": functools.partial(split_step, 1),
        "bands": bands,
    }
    parser = argparse.ArgumentParser(description="Times steps of simulations in CuPy or JAX.")
    parser.add_argument("peer", choices=("cupy", "jax"))
    parser.add_argument("cases", nargs="+", metavar="NAME:SIZE", help=f"NAME is one of {', '.join(simulations)}")
    arguments = parser.parse_args()
    peer = Peer(arguments.peer)
    for case in arguments.cases:
        name, size = case.split(":")
        peer.report(case, *simulations[name](peer, int(size)), STEPS, functools.partial(checksum, peer.xp))


if __name__ == "__main__":
    main()
