"""Column mappings that are given once, and found again by a file's header."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import polars as pl

from tca.ingest import Source
from tca.schema import SAVED_MAPS
from tca.store import Draft, Store


def saved_maps(store: Store) -> dict[str, dict[str, str]]:
    maps: dict[str, dict[str, str]] = {}
    for _, header_key, theirs, ours in store.snapshot().read(SAVED_MAPS).iter_rows() if store.head() else ():
        maps.setdefault(header_key, {})[theirs] = ours
    return maps


def save_map(draft: Draft, sources: Sequence[Source], columns: Mapping[str, str], name: str | None) -> list[str]:
    """Keep `columns` for the header of each source that they bear on, by default under its file's name."""
    rows = [
        (name or PurePath(source.name).stem, source.header_key, theirs, ours)
        for source in sources
        for theirs, ours in columns.items()
        if source.header_key and ours in source.table
    ]
    if not rows:
        return []
    new = pl.DataFrame(rows, schema=SAVED_MAPS.schema, orient="row").unique(
        ["header_key", "theirs"], maintain_order=True
    )
    kept = (
        draft.read(SAVED_MAPS)
        .join(new, on=["header_key", "ours"], how="anti")
        .join(new, on=["header_key", "theirs"], how="anti")
    )
    draft.replace(SAVED_MAPS, None, pl.concat([kept, new]))
    return [
        f'The mapping is saved as "{saved}", for files with the same header.' for saved in new["name"].unique().sort()
    ]
