"""The periodic solver of examples/channel/pressure.c in CuPy, with a tridiagonal kernel of its own.

It prints the seconds of a solve on SIZE^3 cells, and a checksum of the pressure.
Usage: peers_poisson.py SIZE...
"""

import argparse

import cupy
import numpy
from cupy.cuda import cufft
from cupyx.scipy.fft import get_fft_plan
from peers import Array, Peer, Step, along

SOLVES = 20
BLOCK = 128

# Thomas's algorithm, with the pivots known. Neighbouring threads take neighbouring real or imaginary parts, so accesses
# coalesce. There are too few lines to hide the memory's latency, so each thread loads several rows before it uses them.
THOMAS = """
extern "C" __global__ void thomas(double *modes, const double *__restrict__ inverse_pivots,
                                  const double *__restrict__ lower, const double *__restrict__ upper)
{
    const int ROWS = 16, line = blockIdx.x * blockDim.x + threadIdx.x;
    if (line >= LINES)
        return;
    double *x = modes + line, values[ROWS], inverses[ROWS], carried = 0;
    const double *inverse = inverse_pivots + line / 2;
    for (int first = 0; first < N; first += ROWS) {
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            const size_t k = min(first + j, N - 1);
            values[j] = x[k * LINES];
            inverses[j] = inverse[k * (LINES / 2)];
        }
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            const int k = first + j;
            if (k < N)
                x[(size_t)k * LINES] = carried = (values[j] * (1.0 / N / N) - lower[k] * carried) * inverses[j];
        }
    }
    for (int first = N - 2; first >= 0; first -= ROWS) {
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            const size_t k = max(first - j, 0);
            values[j] = x[k * LINES];
            inverses[j] = inverse[k * (LINES / 2)];
        }
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            const int k = first - j;
            if (k >= 0)
                x[(size_t)k * LINES] = carried = values[j] - upper[k] * inverses[j] * carried;
        }
    }
}
"""


def factorise(n: int) -> tuple[Array, Array, Array]:
    """The inverse pivots of every mode's system, and the weights of the cells below and above."""
    faces = numpy.tanh(1.5 * (2 * numpy.arange(n + 1) / n - 1)) / numpy.tanh(1.5)
    heights, gaps = numpy.diff(faces), numpy.diff((faces[:-1] + faces[1:]) / 2)
    lower, upper = numpy.append(0, 1 / (heights[1:] * gaps)), numpy.append(1 / (heights[:-1] * gaps), 0)
    squares = (2 * n * numpy.sin(numpy.pi * numpy.arange(n) / n)) ** 2
    k2 = squares[: n // 2 + 1] + along(squares, 1)
    inverses = numpy.empty((n, *k2.shape))
    # The mean mode's system is singular, so its first row also asks for a pressure of 0.
    inverses[0] = 1 / (-upper[0] - numpy.where(k2 == 0, upper[0] + 1, k2))
    for k in range(1, n):
        inverses[k] = 1 / (-lower[k] - upper[k] - k2 - lower[k] * upper[k - 1] * inverses[k - 1])
    return inverses, lower, upper


def solver(field: Array) -> Step:
    """Each step solves for the same field, so that their number does not change the checksum."""
    n = len(field)
    modes = cupy.empty((n, n, n // 2 + 1), "complex128")
    to_modes, to_cells = get_fft_plan(field, (n, n), (1, 2), "R2C"), get_fft_plan(modes, (n, n), (1, 2), "C2R")
    lines = 2 * n * (n // 2 + 1)
    thomas = cupy.RawKernel(f"const int N = {n}, LINES = {lines};{THOMAS}", "thomas")
    arguments = (modes, *map(cupy.asarray, factorise(n)))

    def solve(pressure: Array) -> Array:
        to_modes.fft(field, modes, cufft.CUFFT_FORWARD)
        thomas(((lines + BLOCK - 1) // BLOCK,), (BLOCK,), arguments)
        to_cells.fft(modes, pressure, cufft.CUFFT_INVERSE)
        return pressure

    return solve


def report(n: int) -> None:
    i, j, k = (along(cupy.arange(n, dtype="float64"), axis) for axis in range(3))
    field = cupy.cos(i * i + 2 * i * j + 3 * j * k + k)

    def checksum(pressure: Array) -> float:
        return float((pressure * pressure * (2 + cupy.cos(i + 2 * j + 3 * k))).sum())

    Peer("cupy").report(f"Poisson {n}^3, Fourier", solver(field), field, SOLVES, checksum)


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a Poisson solve in CuPy.")
    parser.add_argument("sizes", type=int, nargs="+")
    for n in parser.parse_args().sizes:
        report(n)


if __name__ == "__main__":
    main()
