"""What the peers share: loading CuPy or JAX, timing a step, and the line that bench/peers.c reads."""

import importlib
import statistics
import time
from collections.abc import Callable
from typing import Any

REPEATS = 5

Array = Any
# A step gives the next state, and may overwrite the one that it takes.
Step = Callable[[Array], Array]


def along(values: Array, axis: int) -> Array:
    """Axis 0 is the fastest, as in starspec."""
    return values.reshape((-1,) + (1,) * axis)


class Peer:
    """CuPy or JAX, whose NumPy-like module is xp."""

    def __init__(self, name: str) -> None:
        self.is_jax = name == "jax"
        self.module = importlib.import_module(name)
        if self.is_jax:
            self.module.config.update("jax_enable_x64", True)
        self.xp = self.module.numpy if self.is_jax else self.module

    def finished(self, array: Array) -> Array:
        if self.is_jax:
            return array.block_until_ready()
        self.module.cuda.Device().synchronize()
        return array

    def report(self, case: str, step: Step, start: Array, steps: int, checksum: Callable[[Array], float]) -> None:
        """Prints the median seconds of a step, and the checksum of the state after that many."""
        state = self.finished(step(start.copy()))
        seconds = []
        for _ in range(REPEATS):
            state = self.finished(start.copy())
            began = time.perf_counter()
            for _ in range(steps):
                state = step(state)
            self.finished(state)
            seconds.append((time.perf_counter() - began) / steps)
        peer = "jax.jit" if self.is_jax else "cupy"
        print(f"{case}\t{peer}\t{statistics.median(seconds):.6g}\t{checksum(state):.15g}", flush=True)
