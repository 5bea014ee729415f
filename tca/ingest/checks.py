"""What is wrong with which rows. Checks only record faults; the caller decides what becomes of the rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

Wording = str | Callable[[int], str]
"""A message, or what makes one for the row at an index."""


@dataclass(frozen=True)
class Fault:
    """One thing wrong with some rows."""

    rows: pl.Series
    column: str | None
    """Our name for the column, or None when the row as a whole is at fault."""
    problem: Wording
    """`{value}` stands for the cell, in quotes."""
    remedy: str
    needs_flag: bool = False
    """Whether the file leaves something open that a flag settles. Such rows are sound, and are never set aside."""

    def problem_in(self, row: int) -> str:
        return self.problem if isinstance(self.problem, str) else self.problem(row)

    def gather(self, index: pl.Series) -> "Fault":
        """The same fault among rows that were picked from these by `index`."""
        rows = self.rows.gather(index).fill_null(False)
        return replace(self, rows=rows, problem=lambda row: self.problem_in(index[row]))


class Checks:
    """The faults of one chunk of rows. Of several in a row, the one found first is the cause."""

    def __init__(self, *faults: Fault) -> None:
        self.faults = [fault for fault in faults if fault.rows.any()]

    def refuse(
        self, rows: pl.Series, column: str | None, problem: Wording, remedy: str, *, needs_flag: bool = False
    ) -> None:
        """Record a fault where `rows` is true; null counts as false."""
        if rows.any():
            self.faults.append(Fault(rows.fill_null(False), column, problem, remedy, needs_flag))

    def first(self) -> tuple[int, Fault]:
        """The earliest faulty row's index, and its cause."""
        return min(((fault.rows.arg_true()[0], fault) for fault in self.faults), key=lambda found: found[0])
