"""How well fills fit the tape: as stamped, at other times, and at other units of price."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpu_kernels.arrays import Array

SECOND = 1_000_000_000
HOUR = 3600 * SECOND
LEAST_FILLS = 30
RIVAL_RATE = 0.6
"""A shift is clear only if no other time, the stamped one included, fits this share of the fills."""

_OLDEST_TICK = 900 * SECOND
_TYPICAL_TICKS = 1000
_SHIFTS = np.arange(-28, 29) * (HOUR // 2)
_FACTORS, _FACTOR_SLACK = (100.0, 0.01), 0.25
# A block, an average price or a few quiet minutes stay near one level, which the market may pass at any time of day.
_LEAST_MOVES = 6
_LEAST_SHIFTED_RATE = 0.8

_TENTHS = np.concatenate([np.arange(1, 100), np.arange(100, 300, 5), np.arange(300, 1201, 10)])
# Latest first, to win ties: a quote stands for a while before a fill takes it, and is often gone just after.
_SKEWS = np.concatenate([_TENTHS[::-1], [0], -_TENTHS]) * (SECOND // 10)
_GOOD_RATE, _LEAST_SKEWED_RATE, _LEAST_SIGMAS = 0.9, 0.85, 3.5


class Prices:
    """A symbol's quotes of one date. A print stands in as a quote with no spread."""

    def __init__(self, time: Array, bid: Array, ask: Array, *, are_quotes: bool) -> None:
        self._time, self._bid, self._ask, self.are_quotes = time, bid, ask, are_quotes
        step = len(time) // _TYPICAL_TICKS + 1
        mid = (bid[::step] + ask[::step]) / 2
        self.level = float(np.median(mid))
        moves = np.abs(np.add(*self._quote_before(time[::step] + 2 * SECOND)) / 2 - mid)
        moves = moves[moves > 0]
        # Prints bounce across the spread, which only their larger moves show.
        usual_move = np.quantile(moves, 0.5 if are_quotes else 0.8) if len(moves) else 0
        self.tolerance = 1.001 * float(max(np.median(ask[::step] - bid[::step]), usual_move, self.level * 1e-6))
        """How far from the mid a fill may well be: the usual spread, or the usual move in two seconds."""

    def _quote_before(self, time: Array) -> tuple[Array, Array]:
        row = np.searchsorted(self._time, time) - 1
        known = (row >= 0) & (time - self._time[row] <= _OLDEST_TICK)
        return np.where(known, self._bid[row], np.nan), np.where(known, self._ask[row], np.nan)

    def is_near(self, time: Array, price: Array, tolerance: float) -> Array:
        """Measured from the mid, since the wide quotes of the night would hold any price."""
        bid, ask = self._quote_before(time)
        return np.asarray(np.abs(price - (bid + ask) / 2) <= tolerance)

    def is_inside(self, time: Array, price: Array) -> Array:
        bid, ask = self._quote_before(time)
        slack = self.tolerance / 100
        return (bid - slack <= price) & (price <= ask + slack)


@dataclass(frozen=True)
class Sample:
    """Some fills of one symbol and date."""

    time: Array
    price: Array

    def at(self, offsets: Array) -> tuple[Array, Array]:
        """Times with a row for each offset, and the prices."""
        return self.time + offsets[:, None], self.price


def fit_as_stamped(sample: Sample, prices: Prices) -> int:
    """How many fills are near the mid or inside the quote."""
    time, price = sample.time, sample.price
    return int((prices.is_near(time, price, prices.tolerance) | prices.is_inside(time, price)).sum())


def find_factor(samples: Sequence[tuple[Sample, Prices]]) -> tuple[float, int] | None:
    """What the tape's prices must be multiplied by to give the fills', and how many fills say so."""
    for factor in _FACTORS:
        count = sum(int((abs(some.price / tape.level / factor - 1) < _FACTOR_SLACK).sum()) for some, tape in samples)
        if count >= LEAST_FILLS:
            return factor, count
    return None


def _count_moves(prices: Array, tolerance: float) -> int:
    """How often `prices` go to a level that the same mid could not fit. The first counts as one."""
    moves, level = 0, -np.inf
    for price in prices.tolist():
        if abs(price - level) > 1.9 * tolerance:
            moves, level = moves + 1, price
    return moves


def find_shift(samples: Sequence[tuple[Sample, Sequence[Prices]]]) -> tuple[int, int] | None:
    """The one shift that makes the fills fit, and how many then do. Each sample has the dates that it could reach."""
    # A neighbouring date may hold only a few wide quotes from the night, whose own tolerance would fit anything.
    strict = [(some, tapes, min(tape.tolerance for tape in tapes)) for some, tapes in samples]
    fits = [
        np.any([tape.is_near(*some.at(_SHIFTS), tolerance) for tape in tapes], axis=0)
        for some, tapes, tolerance in strict
    ]
    together = np.hstack(fits)
    counts = together.sum(axis=1)
    best = int(counts.argmax())
    count, rival = int(counts[best]), np.delete(counts, best).max()
    if count < max(LEAST_FILLS, _LEAST_SHIFTED_RATE * together.shape[1]) or rival > RIVAL_RATE * count:
        return None
    moves = sum(
        _count_moves(some.price[fit[best]], tolerance) for (some, _, tolerance), fit in zip(strict, fits, strict=True)
    )
    return (int(_SHIFTS[best]), count) if _SHIFTS[best] and moves >= _LEAST_MOVES else None


def find_skew(samples: Sequence[tuple[Sample, Prices]]) -> int | None:
    """The offset, from a second to two minutes, at which clearly more of the fills lie inside the quote."""
    quoted = [(some, tape) for some, tape in samples if tape.are_quotes]
    moves = sum(_count_moves(some.price, tape.tolerance) for some, tape in quoted)
    if moves < _LEAST_MOVES or sum(len(some.time) for some, _ in quoted) < LEAST_FILLS:
        return None
    stamped = np.hstack([tape.is_inside(some.time, some.price) for some, tape in quoted])
    if stamped.mean() >= _GOOD_RATE:
        return None
    fits = np.hstack([tape.is_inside(*some.at(_SKEWS)) for some, tape in quoted])
    best = int(fits.sum(axis=1).argmax())
    # A burst of fills meets one quote, so each second has one vote in this sign test.
    times = np.hstack([some.time for some, _ in quoted])
    votes = np.sign(np.bincount(np.unique(times // SECOND, return_inverse=True)[1], fits[best].astype(int) - stamped))
    is_clear = fits[best].mean() >= _LEAST_SKEWED_RATE and votes.sum() > _LEAST_SIGMAS * np.sqrt(np.abs(votes).sum())
    # Stamps that were cut to whole seconds or minutes are early by up to that much.
    cut_to = max((unit for unit in (SECOND, 60 * SECOND) if not (times % unit).any()), default=0)
    skew = int(_SKEWS[best])
    return skew if is_clear and (skew <= -SECOND or skew >= SECOND + cut_to) else None
