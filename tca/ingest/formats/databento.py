"""Databento's DBN files: trades, the top of the book, bars and instrument definitions."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import polars as pl

from tca.ingest.formats.dbn_records import DbnRecords
from tca.ingest.formats.format import SUPERSEDED, Format, InputFile, Part
from tca.ingest.options import ReadOptions
from tca.schema import UTC_TIME

_US_EQUITIES = "ARCX BATS BATY DBEQ EDGA EDGX EPRL EQUS IEXG MEMX XASE XBOS XCHI XCIS XNAS XNYS XPSX"
_MARKETS = {"GLBX": "CMES", "IFUS": "IEPA", "XCBF": "XCBF", "XEUR": "XEUR"} | dict.fromkeys(
    _US_EQUITIES.split(), "XNYS"
)
_ASSET_CLASSES = {"K": "equity", "F": "future", "C": "option", "P": "option", "B": "bond", "X": "fx"}
_BOOK = {"bid_px_00": "bid", "ask_px_00": "ask", "bid_sz_00": "bid_size", "ask_sz_00": "ask_size"}
_BAR_PRICES = ("open", "high", "low", "close")
_DEFINITION_PRICES = ("min_price_increment", "min_price_increment_amount", "display_factor", "unit_of_measure_qty")
_UNMAPPED = "the file's metadata gives no symbol for the record's instrument on that date."
_PLACE = (pl.col("symbol", "source_line"), pl.when(pl.col("symbol").is_null()).then(pl.lit(_UNMAPPED)).alias("problem"))

Chunks = Iterator[pl.DataFrame]


def _read(file: InputFile, options: ReadOptions) -> list[Part]:
    records = DbnRecords(file)
    market = _MARKETS.get(records.dataset.partition(".")[0])

    def part(table: str, read: Callable[[DbnRecords], Chunks], *notes: str, is_derived: bool = False) -> Part:
        markets = {"": market} if market else {}
        return Part(table, partial(read, records), is_derived=is_derived, markets=markets, notes=list(notes))

    match records.schema:
        case "trades":
            return [part("trades", _trades)]
        case "mbp-1" | "mbp-10" | "cmbp-1":
            return [part("quotes", _quotes), part("trades", _trades, is_derived=True)]
        case "tbbo" | "tcbbo":
            note = "It has a quote only at each trade, so quotes between trades may be stale."
            return [part("trades", _trades), part("quotes", _quotes, note, is_derived=True)]
        case "bbo-1s" | "bbo-1m" | "cbbo-1s" | "cbbo-1m":
            return [part("quotes", _quotes, "Its quotes are samples, so quotes between them may be stale.")]
        case "ohlcv-1d":
            return [part("daily_bars", _bars, "Databento's daily bars cover UTC days, not trading sessions.")]
        case "definition":
            return [_instruments(records, market)]
        case _:
            return [part("bars", _bars)]


def _price(*names: str) -> pl.Expr:
    return (pl.col(*names) / 1e9).round(9)


def _time(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64, strict=False).cast(UTC_TIME).alias("time")


def _venue(records: DbnRecords) -> pl.Expr:
    """A dataset may hold the books of several publishers."""
    return (pl.lit(f"{records.dataset}/") + pl.col("publisher_id").cast(pl.String)).alias("venue")


def _trades(records: DbnRecords) -> Chunks:
    has_other_events = "mbp" in records.schema
    for rows in records.chunks(["ts_event", "price", "size", "action", "publisher_id"]):
        if has_other_events:
            rows = rows.filter(pl.col("action") == "T", pl.col("symbol").is_not_null())
        yield rows.select(_time("ts_event"), _price("price"), pl.col("size").cast(pl.Float64), _venue(records), *_PLACE)


def _quotes(records: DbnRecords) -> Chunks:
    # A sample's ts_event is that of the last trade, if there was one.
    stamp = "ts_recv" if "bbo-" in records.schema else "ts_event"
    is_consolidated = records.schema.startswith(("c", "tc"))
    venue = [] if is_consolidated else [_venue(records)]
    for rows in records.chunks([stamp, "publisher_id", *_BOOK]):
        if records.schema.startswith("t"):
            rows = rows.filter(pl.col("symbol").is_not_null())
        sizes = pl.col("bid_size", "ask_size").cast(pl.Float64)
        yield rows.rename(_BOOK).select(_time(stamp), _price("bid", "ask"), sizes, *venue, *_PLACE)


def _bars(records: DbnRecords) -> Chunks:
    start = pl.col("day").alias("date") if records.schema == "ohlcv-1d" else _time("ts_event")
    for rows in records.chunks([*_BAR_PRICES, "volume"]):
        yield rows.select(start, _price(*_BAR_PRICES), pl.col("volume").cast(pl.Float64), *_PLACE)


def _instruments(records: DbnRecords, market: str | None) -> Part:
    left_out: Counter[str] = Counter()

    def chunks() -> Chunks:
        fields = ["raw_symbol", "currency", "instrument_class", "contract_multiplier", *_DEFINITION_PRICES]
        latest, count = None, 0
        for rows in records.chunks(fields):
            count += len(rows)
            rows = rows.with_columns(_price(*_DEFINITION_PRICES)).select(
                "source_line",
                "currency",
                # The trades of the same request go by its symbols, which may be continuous ones such as ES.c.0.
                symbol=pl.coalesce("symbol", "raw_symbol"),
                market=pl.lit(market, pl.String),
                asset_class=pl.col("instrument_class").replace_strict(_ASSET_CLASSES, default=None),
                multiplier=_multiplier(),
                tick_size="min_price_increment",
            )
            latest = (rows if latest is None else pl.concat([latest, rows])).unique("symbol", keep="last")
        if latest is not None:
            left_out[SUPERSEDED] = count - len(latest)
            yield latest.sort("source_line")

    return Part("instruments", chunks, left_out, markets={"": market} if market else {})


def _multiplier() -> pl.Expr:
    """The contract's size, or a hundredth of it where the value of a tick shows a price in cents or percent of par."""
    size, stated = pl.col("unit_of_measure_qty"), pl.col("contract_multiplier")
    by_tick = pl.col("min_price_increment_amount") / pl.col("display_factor") / pl.col("min_price_increment")
    in_hundredths = (by_tick * 100 / size - 1).abs() < 1e-3
    return pl.when(in_hundredths).then(size / 100).when(size > 0).then(size).when(stated > 0).then(stated)


def _matches(file: InputFile) -> bool:
    """The fourth byte is the version, which keeps out text that begins with these letters."""
    return file.head[:3] == b"DBN" and b"\x01" <= file.head[3:4] < b"\t"


DATABENTO = Format("Databento DBN", _matches, _read)
