"""Each fill's quote and six markouts, on a tape that is already on the device: CPU threads against CUDA."""

import argparse
from collections.abc import Callable

import numpy as np

from benchmarks.timing import call, describe_machine, race
from gpu_kernels.arrays import SECOND
from gpu_kernels.backend import CudaUnavailableError, Device, cpu, cuda
from gpu_kernels.fills import FillQuotes, Fills, quote_fills
from gpu_kernels.hours import Hours
from gpu_kernels.quotes import Quotes

SESSION = 23_400 * SECOND
HORIZONS = np.array([SECOND // 20, SECOND, 15 * SECOND, 60 * SECOND, 300 * SECOND, 1800 * SECOND])


def workload(symbols: int, quotes: int, fills: int) -> tuple[Hours, Quotes, Fills]:
    rng = np.random.default_rng(0)

    def stamps(count: int) -> np.ndarray:
        times = np.sort(rng.integers(1, SESSION, (symbols, count // symbols)))
        times[:, 0] = 0
        return times.ravel()

    bid = 100 + np.cumsum(rng.integers(-1, 2, (symbols, quotes // symbols), dtype=np.int8), axis=1).ravel() / 100
    opens, closes = np.zeros(symbols, np.int64), np.full(symbols, SESSION)
    return (
        Hours(opens, opens, closes, closes, closes, 2 * closes, np.zeros(symbols, bool)),
        Quotes(np.arange(symbols + 1) * (quotes // symbols), stamps(quotes), bid, bid + 0.02),
        Fills(
            np.repeat(np.arange(symbols), fills // symbols),
            stamps(fills),
            rng.uniform(99, 101, fills),
            rng.choice([-1.0, 1.0], fills),
        ),
    )


def expected(quotes: Quotes, fills: Fills) -> np.ndarray:
    """By one search of a key that holds both symbol and time."""
    stride = 2 * SESSION
    keys = np.repeat(np.arange(len(quotes.offsets) - 1) * stride, np.diff(quotes.offsets)) + quotes.time
    rows = np.searchsorted(keys, fills.day * stride + np.minimum(fills.time + HORIZONS[:, None], SESSION), "right") - 1
    return 1e4 * fills.sign * ((quotes.bid[rows] + quotes.ask[rows]) / 2 / fills.price - 1)


def resident(device: Device, hours: Hours, quotes: Quotes, fills: Fills) -> tuple[Callable[[], None], np.ndarray]:
    """A call that runs the kernel and waits for it, and the array that it fills."""
    count, xp = len(fills.day), device.xp
    tape = [type(group)(*map(device.put, group)) for group in (hours, quotes, fills)]
    auction, horizons, own_quotes = xp.zeros(count, np.int64), device.put(HORIZONS), FillQuotes(*xp.zeros((5, count)))
    out = xp.full((len(HORIZONS), count), np.nan)

    def run() -> None:
        device.run(quote_fills, count, *tape, auction, horizons, own_quotes, out)
        device.get(out[0, :1])

    return run, out


def main(symbols: int, quotes: int, fills: int, rounds: int) -> None:
    devices: list[Device] = [cpu()]
    try:
        devices.append(cuda())
    except CudaUnavailableError as error:
        print(f"No GPU: {error}")
    hours, *tape = workload(symbols, quotes, fills)
    runs = {device: resident(device, hours, *tape) for device in devices}
    print(describe_machine())
    entrants = {device.describe(): call(run) for device, (run, _) in runs.items()}
    race(f"Six markouts for {fills:,} fills on {quotes:,} resident quotes", entrants, rounds, [cpu().describe()])
    right = expected(*tape)
    for device, (_, out) in runs.items():
        np.testing.assert_allclose(device.get(out), right, rtol=1e-9, atol=1e-9)
    print("\nAll markouts agree with NumPy to 1e-9.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--symbols", type=int, default=500)
    parser.add_argument("--quotes", type=int, default=100_000_000)
    parser.add_argument("--fills", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=15)
    main(**vars(parser.parse_args()))
