"""Quote sizes that are given in lots."""

import datetime
from collections.abc import Callable

import polars as pl

from tca.ingest.spellings import name_key

_TAQ_SIZES = {"bidsiz", "asksiz", "ofrsiz", "bestbidsiz", "bestasksiz"}
ROUND_LOT = 100
# The US consolidated tape has given quote sizes in shares since then.
SHARES_FROM = datetime.datetime(2025, 11, 3, tzinfo=datetime.UTC)


def sizes_in_shares(
    quotes: pl.DataFrame, names: list[str], lot_size: float | None, note: Callable[[str], None]
) -> pl.DataFrame:
    """`names` are the file's own for the columns, by which TAQ is known."""
    sizes = [pl.col(name) for name in ("bid_size", "ask_size") if name in quotes]
    if sizes and lot_size is not None:
        note(f"Quote sizes were read as lots of {lot_size:g}.")
        return quotes.with_columns(size * lot_size for size in sizes)
    if _TAQ_SIZES & set(map(name_key, names)) and (in_lots := quotes["time"] < SHARES_FROM).any():
        note(f"TAQ quote sizes were read as round lots of {ROUND_LOT} shares; --lot-size gives another size.")
        return quotes.with_columns(pl.when(in_lots).then(size * ROUND_LOT).otherwise(size) for size in sizes)
    return quotes
