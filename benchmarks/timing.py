"""Timing calls and whole processes."""

import os
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

# A child inherits its parent's peak memory, so the command is started from a small process that reports on it.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0


def call(function: Callable[[], object]) -> Callable[[], Cost]:
    def timed() -> Cost:
        start = time.perf_counter()
        function()
        return Cost(time.perf_counter() - start)

    return timed


def process(*command: object) -> Callable[[], Cost]:
    def timed() -> Cost:
        watched = [sys.executable, "-c", _WATCHER, *map(str, command)]
        seconds, peak = subprocess.run(watched, check=True, stdout=subprocess.PIPE).stdout.split()
        return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024))

    return timed


def race(
    title: str, entrants: Mapping[str, Callable[[], Cost]], rounds: int, peers: Sequence[str] = ()
) -> dict[str, Cost]:
    """Print and return each entrant's median over `rounds`, after one round that warms up."""
    costs = {}
    for name, run in entrants.items():
        os.sync()  # Nobody pays for flushing what the entrant before has written.
        seconds, megabytes = zip(*[run() for _ in range(rounds + 1)][1:], strict=True)
        costs[name] = Cost(statistics.median(seconds), max(megabytes))
    print(f"\n{title} (median of {rounds})")
    for name, cost in costs.items():
        line = f"  {name:<44}{cost.seconds:9.4f} s" + (f"{cost.megabytes:8,.0f} MB" if cost.megabytes else "")
        if peers and name not in peers:
            line += f"{min(costs[peer].seconds for peer in peers) / cost.seconds:8.1f}× the faster peer"
        print(line, flush=True)
    return costs


def describe_machine() -> str:
    import duckdb
    import numba
    import polars

    libraries = ", ".join(f"{module.__name__} {module.__version__}" for module in (polars, duckdb, numba))
    return f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}"
