"""The days that a unit of work needs, and the sweep through their ticks."""

from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.backend import Device
from gpu_kernels.hours import Hours
from tca.market.arrays import as_arrays, offsets_of
from tca.market.tape import Tape
from tca.market.ticks import StoredTicks
from tca.settings import Settings

R = TypeVar("R")


class Days:
    """`frame` has a symbol and its `SESSIONS` columns in each row, sorted by symbol and date."""

    def __init__(
        self, frame: pl.DataFrame, trades: StoredTicks, quotes: StoredTicks, settings: Settings, device: Device
    ) -> None:
        self.frame, self._settings, self._device = frame, settings, device
        self._trades, self._quotes = trades.locate(frame), quotes.locate(frame)
        self.has_quotes = self._quotes.rows > 0
        runs_on = (col("symbol").shift(-1) == col("symbol")) & (col("open").shift(-1) == col("close"))
        lunch = [col(name).fill_null(col("close")) for name in ("break_start", "break_end")]
        self._starts_symbol, *self._hours = as_arrays(
            frame,
            col("symbol").is_first_distinct(),
            "day_start",
            "open",
            *lunch,
            "close",
            "day_end",
            runs_on.fill_null(False),
        )

    def sweep(self, work: Callable[[Tape], R]) -> list[R]:
        """`work` on tapes of a few whole symbols each, side by side, so that only so many ticks are held at once."""
        firsts = np.flatnonzero(self._starts_symbol)
        ticks_before = offsets_of(self._trades.rows + self._quotes.rows)[firsts]
        _, starts = np.unique(ticks_before // self._device.ticks_at_once, return_index=True)
        spans = [range(*span) for span in pairwise([*firsts[starts].tolist(), self.frame.height])]
        return self._device.map(lambda days: work(self._tape(days)), spans)

    def _tape(self, days: range) -> Tape:
        rows = slice(days.start, days.stop)
        hours = Hours(*(self._device.put(column[rows]) for column in self._hours))
        return Tape(days, hours, self._trades.take(rows), self._quotes.take(rows), self._settings, self._device)
