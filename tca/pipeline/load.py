"""`tca.load`, and `tca.measure`, which does the same without a store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict, Unpack, cast

import polars as pl

from tca.errors import FillscopeError
from tca.ingest import Input, ReadOptions, Source, open_source
from tca.metrics.results import Results
from tca.pipeline.analyser import Analyser, Analysis
from tca.pipeline.devices import DeviceName, choose_device
from tca.pipeline.loader import Loader
from tca.pipeline.progress import Progress, quiet
from tca.schema import INPUT_TABLES, RESULT_TABLES
from tca.settings import Settings
from tca.store import Draft, MemoryDraft, Store, StorePath

Inputs = Input | Sequence[Input] | None


class Tables(TypedDict, total=False):
    """Each is a file, a frame (Polars, pandas, Arrow or cuDF), or a list of them."""

    orders: Inputs
    fills: Inputs
    trades: Inputs
    quotes: Inputs
    schedule: Inputs
    amendments: Inputs
    instruments: Inputs


@dataclass(frozen=True)
class LoadReport:
    loads: pl.DataFrame
    """This load's rows of the `loads` table."""
    notes: list[str]
    """What was assumed in reading the files."""
    analysis: Analysis


def _open(files: Sequence[Input], tables: Tables, options: ReadOptions | None) -> list[Source]:
    if unknown := tables.keys() - INPUT_TABLES.keys():
        raise TypeError(f"Unknown tables {sorted(unknown)}; the tables are {', '.join(INPUT_TABLES)}.")
    named: list[tuple[Input, str | None]] = [(file, None) for file in files]
    for table, given in cast(dict[str, Inputs], tables).items():
        named += [(one, table) for one in (given if isinstance(given, list | tuple) else [given]) if one is not None]
    if not named:
        raise FillscopeError(
            "There is nothing to load.\nName some files, or give --orders, --fills, --trades or --quotes."
        )
    return [open_source(one, table, options or ReadOptions()) for one, table in named]


def load(
    *files: Input,
    store: StorePath = None,
    market: str | None = None,
    options: ReadOptions | None = None,
    device: DeviceName = "auto",
    synthetic: bool = False,
    progress: Progress = quiet,
    **tables: Unpack[Tables],
) -> LoadReport:
    """Load into a store and analyse what changed, in one commit. Each of `files` is recognised by its columns."""
    sources, chosen = _open(files, tables, options), choose_device(device)

    def change(draft: Draft, settings: Settings) -> LoadReport:
        loads = Loader(draft, market, synthetic).load(sources, progress)
        notes = list(dict.fromkeys(f"{source.name}: {note}" for source in sources for note in source.notes))
        return LoadReport(loads, notes, Analyser(draft, settings, chosen, progress).run())

    return Store(store).transact(change)


def measure(
    *files: Input,
    market: str | None = None,
    options: ReadOptions | None = None,
    settings: Settings | None = None,
    device: DeviceName = "auto",
    **tables: Unpack[Tables],
) -> Results:
    """`order_tca`, `fill_tca` and `intervals` as frames, with nothing written to disk."""
    sources, chosen, draft = _open(files, tables, options), choose_device(device), MemoryDraft()
    Loader(draft, market).load(sources, quiet)
    Analyser(draft, settings or Settings(), chosen, quiet).run()
    return Results(*(draft.read(table) for table in RESULT_TABLES.values()))
