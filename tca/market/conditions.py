"""Which prints are eligible.

A print's condition and correction are stored as one integer of marks, which depends on no setting. Kernels then
test it against the settings' mask, and never see text.
"""

from collections.abc import Callable
from typing import Any

import polars as pl
from polars import col

from gpu_kernels.marks import CONDITIONS
from tca.settings import Settings

_CORRECTION_CODES = 27
"""Codes from the last one up share its bit."""


def _condition_marks(condition: str) -> int:
    return sum(1 << CONDITIONS.index(character) for character in set(condition.upper()) if character in CONDITIONS)


def _correction_mark(code: int) -> int:
    return 1 << (len(CONDITIONS) + min(abs(code), _CORRECTION_CODES - 1))


def _marks(trades: pl.DataFrame, name: str, mark: Callable[[Any], int], absent: int) -> pl.Expr:
    if name not in trades or not trades[name].count():
        return pl.lit(absent, pl.Int64)
    marks = {value: mark(value) for value in trades[name].drop_nulls().unique()}
    return col(name).replace_strict(marks, default=absent, return_dtype=pl.Int64)


def print_marks(trades: pl.DataFrame) -> pl.Expr:
    """The `marks` of each print. One without a correction code is an uncorrected one."""
    conditions = _marks(trades, "condition", _condition_marks, 0)
    return (conditions | _marks(trades, "correction", _correction_mark, _correction_mark(0))).alias("marks")


def excluded_marks(settings: Settings) -> int:
    corrections = set(range(_CORRECTION_CODES)) - set(settings.eligible_corrections)
    return _condition_marks(settings.excluded_conditions) | sum(map(_correction_mark, corrections))
