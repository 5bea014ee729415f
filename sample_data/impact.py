"""How the desk's fills move the price."""

import numpy as np

from sample_data.arrays import Floats, Ints
from sample_data.clock import SECOND
from sample_data.slicing import Children
from sample_data.stocks import BPS, Stock

# In daily volatilities: for each day's volume traded, and for the square root of that.
_PERMANENT = 1.0
_TRANSIENT = 0.45
# In half spreads. The price follows a fill that crosses and goes through one that rests, which shapes the markouts.
_SELECTION = 0.55
_TRANSIENT_LIFE = 300 * SECOND
_LEAK_LIFE = 2 * SECOND


def price_shift(stock: Stock, children: Children, time: Ints) -> Floats:
    """What the fills add to the log of the mid at each of the sorted `time`s."""
    share = children.quantity / stock.daily_volume
    permanent = np.cumsum(children.side * _PERMANENT * stock.volatility * share)
    push = _TRANSIENT * stock.volatility * np.sqrt(share) + _SELECTION * children.surprise * stock.spread_bps * BPS / 2
    transient = _decaying_sum(children.time, children.side * push)
    by_notice = np.argsort(children.seen)
    leak = (children.side * children.leak_bps * BPS)[by_notice]
    return (
        _latest(children.time, permanent, time)
        + _faded(children.time, transient, time, _TRANSIENT_LIFE)
        + _faded(children.seen[by_notice], leak, time, _LEAK_LIFE)
    )


def _decaying_sum(time: Ints, pushes: Floats) -> Floats:
    level, levels = 0.0, []
    for kept, push in zip(np.exp(-np.diff(time, prepend=0) / _TRANSIENT_LIFE).tolist(), pushes.tolist(), strict=True):
        level = level * kept + push
        levels.append(level)
    return np.array(levels)


def _latest(events: Ints, values: Floats | Ints, time: Ints) -> Floats:
    """The value of the last event at or before each time, and zero before the first."""
    spans = np.diff(np.searchsorted(time, events), prepend=0, append=len(time))
    return np.repeat(np.concatenate([[0.0], values]), spans)


def _faded(events: Ints, values: Floats, time: Ints, life: int) -> Floats:
    # The floor keeps exp away from its slow path for results that underflow.
    exponent = np.maximum((_latest(events, events, time) - time) / life, -30)
    return np.asarray(_latest(events, values, time) * np.exp(exponent))
