"""Times CuPy on the convolutions of bench/fusion: the same shapes, repeats and median."""

import statistics
import sys
import time
from typing import Any

LENGTHS = (32, 60, 64, 96, 128, 243, 256, 343, 512, 1000, 1024, 2048, 3000, 4096)
ELEMENTS = 1 << 26
REPEATS = 4
ROUNDS = 7
EXIT_SKIPPED = 77


def convolution_seconds(cupy: Any, length: int, real_type: str) -> float:
    def spread(*shape: int) -> Any:
        real, imaginary = (cupy.random.random(shape, dtype=real_type) - 0.5 for _ in range(2))
        return real + 1j * imaginary

    signal = spread(ELEMENTS // length, length)
    # With the scale folded into the filter, CuPy makes three passes and not four.
    scaled_filter = spread(length) / length
    times = []
    for _ in range(1 + ROUNDS):
        cupy.cuda.Device().synchronize()
        start = time.perf_counter()
        for _ in range(REPEATS):
            spectrum = cupy.fft.fft(signal)
            spectrum *= scaled_filter
            cupy.fft.ifft(spectrum, norm="forward")
        cupy.cuda.Device().synchronize()
        times.append((time.perf_counter() - start) / REPEATS)
    return statistics.median(times[1:])


def main(choices: list[str]) -> int:
    try:
        import cupy

        cupy.cuda.Device().synchronize()
    except (ImportError, RuntimeError) as error:
        print(f"peers_convolution: skipped, since CuPy cannot run: {error}")
        return EXIT_SKIPPED
    for length in LENGTHS:
        for type_name, real_type in (("c128", "float64"), ("c64", "float32")):
            name = f"convolution {length}x{ELEMENTS // length} {type_name}"
            if not choices or any(choice in name for choice in choices):
                print(f"{name:44} {1e6 * convolution_seconds(cupy, length, real_type):11.2f} us   CuPy", flush=True)
                cupy.fft.config.get_plan_cache().clear()
                cupy.get_default_memory_pool().free_all_blocks()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
