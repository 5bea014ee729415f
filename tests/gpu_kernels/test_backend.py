"""A map, a scatter and a reduction on each back end, against plain NumPy. Outputs start out poisoned."""

import numpy as np
import pytest

from gpu_kernels import backend
from gpu_kernels.arrays import SECOND, Floats
from gpu_kernels.best_quotes import best_quotes
from gpu_kernels.quote_time import BLOCK_ROWS, block_count, sum_quote_blocks
from gpu_kernels.quotes import Quotes, mid_at

POISON = -777.0


@pytest.fixture
def device(device_name):
    return getattr(backend, device_name)()


def random_quotes(rng, days, most_rows=700):
    counts = rng.integers(0, most_rows, days)
    time = np.concatenate([np.sort(rng.integers(0, 300, count)) for count in counts]) * SECOND
    bid = rng.integers(9_990, 10_000, len(time)) / 100
    ask = bid + rng.integers(0, 5, len(time)) / 100
    return Quotes(np.concatenate([[0], counts.cumsum()]), time, np.where(rng.random(len(time)) < 0.1, 0, bid), ask)


def on(device, quotes):
    return Quotes(*map(device.put, quotes))


@pytest.mark.parametrize("seed", range(3))
def test_map_finds_the_last_quote_of_the_right_day(device, seed):
    rng = np.random.default_rng(seed)
    quotes, day, time = random_quotes(rng, 40), rng.integers(0, 40, 3000), rng.integers(0, 300, 3000) * SECOND
    out = device.xp.full(3000, POISON)
    device.run(mid_at, 3000, on(device, quotes), device.put(day), device.put(time), out)

    day_of_row, expected = np.repeat(np.arange(40), np.diff(quotes.offsets)), []
    for d, t in zip(day, time, strict=True):
        rows = np.flatnonzero((day_of_row == d) & (quotes.time <= t))
        usable = len(rows) and quotes.bid[rows[-1]]
        expected.append((quotes.bid[rows[-1]] + quotes.ask[rows[-1]]) / 2 if usable else np.nan)
    np.testing.assert_array_equal(device.get(out), expected)


@pytest.mark.parametrize("seed", range(3))
def test_scatter_keeps_a_book_for_each_day(device, seed):
    rng = np.random.default_rng(seed)
    quotes = random_quotes(rng, 200, most_rows=40)
    venue = rng.integers(0, 4, len(quotes.time))
    bid, ask = device.xp.full((2, len(venue)), POISON)
    device.run(best_quotes, 200, on(device, quotes), device.put(venue), device.xp.full((200, 8), POISON), bid, ask)

    expected = []
    for first, stop in zip(quotes.offsets, quotes.offsets[1:], strict=False):
        book = {}
        for row in range(first, stop):
            book[venue[row]] = quotes.bid[row], quotes.ask[row]
            expected.append((max(b for b, _ in book.values()) or np.nan, min(a for _, a in book.values())))
    np.testing.assert_array_equal(np.c_[device.get(bid), device.get(ask)], expected)


@pytest.mark.parametrize("seed", range(3))
def test_reduction_sums_fixed_blocks(device, seed):
    quotes = random_quotes(np.random.default_rng(seed), 100)
    blocks = device.xp.full((block_count(len(quotes.time)), 3), POISON)
    device.run(sum_quote_blocks, len(blocks), on(device, quotes), blocks)

    rows = len(blocks) * BLOCK_ROWS
    stood = (np.diff(quotes.time) * (quotes.bid[:-1] != 0))[:rows].reshape(-1, BLOCK_ROWS)
    mid = ((quotes.bid + quotes.ask) / 2)[:rows].reshape(-1, BLOCK_ROWS)
    expected = np.c_[(mid * stood).sum(axis=1), stood.sum(axis=1), np.zeros(len(blocks))]
    np.testing.assert_allclose(device.get(blocks), expected, rtol=1e-9)


def test_a_kernel_from_elsewhere_runs_and_is_never_cached(device):
    def scaled_by(factor):
        @backend.kernel
        def scale(start: int, stop: int, step: int, values: Floats, out: Floats) -> None:
            for i in range(start, stop, step):
                out[i] = values[i] * factor

        out = device.xp.full(1000, POISON)
        device.run(scale, 1000, device.put(np.arange(1000.0)), out)
        return device.get(out)

    np.testing.assert_array_equal(scaled_by(2.0), np.arange(1000) * 2)
    np.testing.assert_array_equal(scaled_by(3.0), np.arange(1000) * 3)


@pytest.mark.parametrize("time", [np.zeros(4, np.int32), np.zeros(8, np.int64)[::2], np.zeros((4, 1), np.int64)])
def test_an_array_of_another_layout_is_refused(time):
    quotes = random_quotes(np.random.default_rng(0), 1)
    with pytest.raises(TypeError, match="time must be contiguous"):
        backend.cpu().run(mid_at, 4, quotes, np.zeros(4, np.int64), time, np.empty(4))
