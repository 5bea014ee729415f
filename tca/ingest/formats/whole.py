"""Parts for formats that are read whole, because a row's meaning depends on other rows."""

from collections import Counter
from collections.abc import Mapping, Sequence

import polars as pl

from tca.ingest.formats.format import Part


def parts_of(
    counted: Mapping[str, pl.DataFrame],
    derived: Mapping[str, pl.DataFrame],
    left_out: Counter[str],
    *,
    notes: Sequence[str] = (),
    markets: Mapping[str, str] | None = None,
    zone: str | None = None,
) -> list[Part]:
    """A part for each table that has rows. The first is there even without, and accounts for what was left out."""

    def part(table: str, rows: pl.DataFrame) -> Part:
        return Part(table, lambda: iter([rows]), is_derived=table in derived, zone=zone, markets=dict(markets or {}))

    first, *others = {**counted, **derived}.items()
    parts = [part(*first), *(part(table, rows) for table, rows in others if not rows.is_empty())]
    parts[0].left_out, parts[0].notes = +left_out, list(notes)
    return parts
