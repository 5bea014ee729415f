"""Rows that a report puts among its data: empty ones, totals, and the header again."""

import polars as pl

from tca.ingest.cells.text import read_text
from tca.ingest.readers.reader import Chunk

# Sum is matched in this case only, as SUM is a ticker.
_TOTAL = r"(?i:\b(sub-?)?totals?\b|^(summe|gesamt))|^Sum:?$"


def find_furniture(chunk: Chunk, header: list[str], timeless: pl.Series) -> dict[str, pl.Series]:
    """The rows of each kind. Only a row that is `timeless`, with neither a time nor a side, can be a total."""
    text = pl.DataFrame([read_text(cells) for cells in chunk.cells])
    repeats = (pl.col(position).fill_null("") == header[int(position)] for position in text.columns)
    kinds = text.select(
        empty=pl.all_horizontal(pl.all().is_null()),
        total=pl.coalesce(pl.all()).str.contains(_TOTAL).fill_null(False) & timeless,
        header=pl.all_horizontal(repeats),
    )
    return kinds.to_dict()
