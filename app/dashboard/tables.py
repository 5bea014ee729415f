"""Tables, with their headers, formats and tooltips taken from the schema."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import polars as pl
import streamlit as st
from polars import col

from app.charts.formats import UNKNOWN, decimals
from app.charts.palette import BAD, GOOD, tint
from tca.metrics.formulas import ratio
from tca.schema import Column, Unit

_UNITS = {Unit.BPS: " (bps)", Unit.SECONDS: " (s)", Unit.RATE: " (%)"}
_ROW_HEIGHT = 30
# Streamlit styles a table cell by cell, in Python.
_MOST_TINTED_CELLS = 20_000
_MOST_ROWS_SENT = 5_000


def _config(column: Column, values: pl.Series, pinned: bool) -> Any:
    label = column.label + _UNITS.get(column.unit, "")
    if not values.dtype.is_numeric():
        is_amount = column.unit is Unit.MONEY
        return st.column_config.TextColumn(
            label, help=column.meaning, pinned=pinned, alignment="right" if is_amount else None
        )
    return st.column_config.NumberColumn(label, help=column.meaning, format=f"%,.{decimals(values, column.unit)}f")


def _shown(column: Column, values: pl.Series) -> pl.Expr:
    if column.unit is Unit.RATE:
        return col(column.name) * 100
    if values.dtype.is_float():
        # A value that rounds to nothing would show as "-0".
        is_nothing = col(column.name).round(decimals(values, column.unit)) == 0
        return pl.when(is_nothing).then(0.0).otherwise(column.name).alias(column.name)
    return col(column.name)


def _tint(goodness: float) -> str:
    """`goodness` runs from -1 to 1. The colour is deeper for the values that matter more."""
    colour = tint(GOOD if goodness > 0 else BAD, 0.04 + 0.42 * abs(goodness) ** 0.6)
    return f"background-color: {colour}" if goodness else ""


def _tinted(frame: pl.DataFrame, columns: Sequence[Column]) -> Any:
    """`frame` with its good and bad numbers coloured, those of one unit on one scale."""
    table = frame.to_pandas()
    if frame.height * frame.width > _MOST_TINTED_CELLS:
        return table
    signed = [column for column in columns if column.good_sign and frame[column.name].dtype.is_float()]
    styles = {}
    for column in signed:
        largest = pl.max_horizontal(col(other.name).abs().max() for other in signed if other.unit is column.unit)
        goodness = frame.select(ratio(col(column.name) * column.good_sign, largest).fill_null(0.0)).to_series()
        styles[column.name] = [_tint(value) for value in goodness]
    return table.style.apply(lambda _: pd.DataFrame(styles), axis=None, subset=list(styles)).format(na_rep=UNKNOWN)


def show_table(
    frame: pl.DataFrame,
    columns: Sequence[Column],
    name: str,
    *,
    extras: Sequence[str] = (),
    most_rows: int = 15,
    click_key: str | None = None,
) -> int | None:
    """Show `columns` and then the user's own `extras`. With `click_key`, return the row that was clicked."""
    config = {column.name: _config(column, frame[column.name], column is columns[0]) for column in columns}
    shown = frame.select(*(_shown(column, frame[column.name]) for column in columns))
    # Numbered, because some names mean something to Polars or Streamlit.
    shown = shown.with_columns(frame[extra].alias(f"extra_{i}") for i, extra in enumerate(extras))
    config |= {f"extra_{i}": st.column_config.TextColumn(extra) for i, extra in enumerate(extras)}
    look: dict[str, Any] = {
        "column_config": config,
        "hide_index": True,
        "placeholder": UNKNOWN,
        "row_height": _ROW_HEIGHT,
        "height": "content" if frame.height <= most_rows else _ROW_HEIGHT * most_rows + 50,
        "alt": name,
    }
    if click_key:
        state = st.dataframe(
            _tinted(shown, columns), key=click_key, on_select="rerun", selection_mode="single-cell", lazy=False, **look
        )
        return next((row for row, _ in state.selection.cells), None)
    is_long = frame.height > _MOST_ROWS_SENT
    st.dataframe(shown if is_long else _tinted(shown, columns), lazy=is_long, **look)
    return None
