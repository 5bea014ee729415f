"""The range of a value axis, chosen so that one wild value does not flatten the rest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

_REACH = 4
"""A value is wild when it lies this many times further out than nine in ten of the others."""
_MARGIN = 0.08


@dataclass(frozen=True)
class Limits:
    low: float
    high: float

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high


def _tame(values: pl.Series, centre: float) -> list[float]:
    """The lowest and highest of the values that are not wild."""
    known = values.drop_nulls().to_numpy()
    distances = np.abs(known - centre)
    away = distances[distances > abs(centre) * 1e-12]
    if away.size:
        known = known[distances <= _REACH * np.quantile(away, 0.9, method="lower")]
    return [float(known.min()), float(known.max())] if known.size else []


def limits_from_zero(values: pl.Series, showing: Iterable[float] = ()) -> Limits:
    """Limits that take in zero and all of `showing`."""
    ends = [0.0, *showing, *_tame(values, 0.0)]
    low, high = min(ends), max(ends)
    margin = _MARGIN * (high - low) or 1.0
    # A wild bar runs well past the tallest of the others.
    below = 4 if (values < low).any() else 1 if low else 0.2
    above = 4 if (values > high).any() else 1
    return Limits(low - below * margin, high + above * margin)


def price_limits(prices: pl.Series, showing: Iterable[float] = (), if_near: Iterable[float] = ()) -> Limits:
    """Limits for prices, which take in all of `showing`, and those of `if_near` that at most double the range."""
    ends = [*showing, *(_tame(prices, float(np.median(prices.to_numpy()))) if prices.len() else ())]
    low, high = min(ends), max(ends)
    ends += [price for price in if_near if 2 * low - high <= price <= 2 * high - low]
    low, high = min(ends), max(ends)
    margin = _MARGIN * (high - low) or abs(high) * 1e-4 or 1.0
    return Limits(low - margin, high + margin)
