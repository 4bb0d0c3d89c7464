"""The cases of bench/kernels in CuPy: as array expressions, and as one hand-written kernel where that differs.

Each row gives microseconds, and the share of the device's copy bandwidth. NumPy lists the contiguous axis last.
Usage: peers_kernels.py [PART_OF_A_NAME...]
"""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import cupy

MIB = 1 << 20
REPEATS = 32
ROUNDS = 5

Array = Any
Work = Callable[[], object]
Case = tuple[int, dict[str, Work]]  # the bytes that must move, and the ways to do the work


def seconds(work: Work) -> float:
    times = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for _ in range(REPEATS):
            work()
        cupy.cuda.Device().synchronize()
        times.append((time.perf_counter() - start) / REPEATS)
    return statistics.median(times[1:])


def noise(dtype: str, *shape: int) -> Array:
    values = cupy.random.random(shape) - 0.5
    return (values + 1j * cupy.random.random(shape) if dtype.startswith("complex") else values).astype(dtype)


def axpy(dtype: str, count: int) -> Case:
    x, y = noise(dtype, count), noise(dtype, count)
    kernel = cupy.ElementwiseKernel("T a, T x", "T y", "y = a * x + y", "axpy")
    return 3 * x.nbytes, {"expression": lambda: cupy.add(0.3 * x, y, out=y), "kernel": lambda: kernel(0.3, x, y)}


def multiply() -> Case:
    x, y, k = noise("complex128", 65536, 1024), noise("complex128", 65536, 1024), noise("complex128", 1024)
    return 2 * x.nbytes + k.nbytes, {"expression": lambda: cupy.multiply(x, k, out=y)}


def cross() -> Case:
    a, b, c = (noise("float64", 3, 32 * MIB) for _ in range(3))
    kernel = cupy.ElementwiseKernel(
        "T ax, T ay, T az, T bx, T by, T bz",
        "T cx, T cy, T cz",
        "cx = ay*bz - az*by; cy = az*bx - ax*bz; cz = ax*by - ay*bx",
        "cross_product",
    )
    return 3 * a.nbytes, {
        "expression": lambda: [cupy.subtract(a[i - 2] * b[i - 1], a[i - 1] * b[i - 2], out=c[i]) for i in range(3)],
        "kernel": lambda: kernel(*a, *b, *c),
    }


def total(dtype: str, *shape: int) -> Case:
    x = noise(dtype, *shape)
    return x.nbytes, {"expression": lambda: x.sum(axis=0 if x.ndim > 1 else None)}


def transpose(dtype: str, n: int) -> Case:
    x, y = noise(dtype, n, n), noise(dtype, n, n)
    return 2 * x.nbytes, {"expression": lambda: cupy.copyto(y, x.T)}


def stencil(dtype: str, shape: tuple[int, ...], axes: tuple[int, ...], shifts: list[tuple[int, ...]]) -> Case:
    f, y = noise(dtype, *shape), noise(dtype, *shape)
    weights = [1 / (4 + k) for k in range(len(shifts))]

    def term(weight: float, shift: tuple[int, ...]) -> str:
        moves = ""
        for axis, by in zip(axes, shift, strict=True):
            n, stride = shape[axis], f.strides[axis] // f.itemsize
            moves += f" + ((j / {stride} + {n + by}) % {n} - j / {stride} % {n}) * {stride}" if by else ""
        return f"{weight} * f[j{moves}]"

    def rolled() -> Array:
        return sum(w * cupy.roll(f, [-by for by in s], axes) for w, s in zip(weights, shifts, strict=True))

    source = "const unsigned j = i; y = " + " + ".join(map(term, weights, shifts))
    kernel = cupy.ElementwiseKernel("raw T f", "T y", source, "stencil")
    cupy.testing.assert_allclose(kernel(f, y).ravel()[::9973], rolled().ravel()[::9973], atol=1e-12)
    return 2 * f.nbytes, {"expression": rolled, "kernel": lambda: kernel(f, y)}


DIAMOND: list[tuple[int, ...]] = [(i, j) for i in range(-2, 3) for j in range(-2, 3) if abs(i) + abs(j) <= 2]
STAR: list[tuple[int, ...]] = [(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]
CASES: dict[str, Callable[[], Case]] = {
    "axpy f64, 1 GiB arrays": lambda: axpy("float64", 128 * MIB),
    "axpy f32, 256 MiB arrays": lambda: axpy("float32", 64 * MIB),
    "multiply c128 1024x65536 by 1024": multiply,
    "cross product f64, 256 MiB arrays": cross,
    "sum f64, 1 GiB": lambda: total("float64", 128 * MIB),
    "sum f32, 256 MiB": lambda: total("float32", 64 * MIB),
    "sum f64 1024x131072 over axis 1": lambda: total("float64", 131072, 1024),
    "transpose c128 8192x8192": lambda: transpose("complex128", 8192),
    "transpose f32 10001x10001": lambda: transpose("float32", 10001),
    "diamond stencil c128 70x32x24x24x32x2": lambda: stencil("complex128", (2, 32, 24, 24, 32, 70), (2, 3), DIAMOND),
    "7-point stencil f64 512x512x512": lambda: stencil("float64", (512, 512, 512), (0, 1, 2), STAR),
}


def main() -> None:
    source = noise("float64", 128 * MIB)
    copy = functools.partial(cupy.empty_like(source).data.copy_from_device_async, source.data, source.nbytes)
    bandwidth = 2 * source.nbytes / seconds(copy)
    for name, make in CASES.items():
        if any(part in name for part in sys.argv[1:] or [""]):
            traffic, ways = make()
            for way, work in ways.items():
                taken = seconds(work)
                share = traffic / taken / bandwidth
                print(f"{name:44} CuPy {way:10} {1e6 * taken:11.2f} us   {share:6.3f}x", flush=True)


if __name__ == "__main__":
    main()
