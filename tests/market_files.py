"""Reads files through the market-data formats alone, before any validation."""

import datetime
from pathlib import Path
from types import SimpleNamespace

import databento_dbn as dbn
import polars as pl

import sample_data
from tca.ingest import ReadOptions
from tca.ingest.formats.format import InputFile
from tca.ingest.formats.market_data import FORMATS

EXAMPLES = Path(sample_data.__file__).parent / "examples"
NOON = 1_710_417_600 * 10**9
"""Of 2024-03-14, in UTC."""


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def formats_of(path):
    file = InputFile(path.as_posix(), path, path.read_bytes()[: 2**16])
    return file, [found for found in FORMATS if found.matches(file)]


def parts_of(path, **options):
    file, [found] = formats_of(path)
    return found.read(file, ReadOptions(**options))


def rows_of(part):
    return pl.concat(part.chunks())


def clock(rows):
    return rows["time"].dt.to_string("%F %T%.f").to_list()


def problems(rows):
    return dict(rows.drop_nulls("problem").select("source_line", "problem").rows())


def dbn_file(schema, records, dataset="GLBX.MDP3", symbols=(("ESM4", 7, 14, 15),)):
    """Each of `symbols` is a name, its number, and the days of March 2024 from and until which that holds."""

    def interval(number, start, end):
        dates = {"start_date": datetime.date(2024, 3, start), "end_date": datetime.date(2024, 3, end)}
        return SimpleNamespace(symbol=str(number), **dates)

    metadata = dbn.Metadata(
        dataset=dataset,
        start=NOON,
        stype_in=dbn.SType.RAW_SYMBOL,
        stype_out=dbn.SType.INSTRUMENT_ID,
        schema=dbn.Schema(schema),
        mappings=[SimpleNamespace(raw_symbol=name, intervals=[interval(*rest)]) for name, *rest in symbols],
    )
    return b"".join(map(bytes, [metadata, *records]))


def book_event(action="A", time=NOON, bid=5_000_250_000_000, ask=5_000_500_000_000, instrument=7):
    return dbn.MBP1Msg(
        publisher_id=1,
        instrument_id=instrument,
        ts_event=time,
        price=5_000_500_000_000,
        size=3,
        action=dbn.Action(action),
        side=dbn.Side.BID,
        depth=0,
        ts_recv=time + 1000,
        levels=dbn.BidAskPair(bid_px=bid, ask_px=ask, bid_sz=10, ask_sz=20),
    )
