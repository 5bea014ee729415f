"""Blotters with Bloomberg EMSX's field names: its history of fills, and its orders and routes.

EMSX numbers fills afresh for each order, counts times in seconds from midnight, has liquidity codes of its own,
and lists busts and corrections among the fills.
"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from tca.ingest.cells.text import read_text
from tca.ingest.checks import Checks
from tca.ingest.options import ReadOptions
from tca.ingest.readers.reader import Chunk, Reader, Wanted, join_chunks
from tca.ingest.spellings import name_key
from tca.schema import CORRECTIONS, FILLS, ORDERS, Table

# Without the prefix EMSX_. Of several names for one column, the first that the file has is taken.
_IN_BOTH = {
    "order_id": "sequence orderid",
    "symbol": "ticker",
    "side": "side",
    "broker": "broker",
    "account": "account",
}
_ORDER_NAMES = _IN_BOTH | {
    "quantity": "amount",
    "arrival_time": "timestampmicrosec timestamp",
    "date": "date",
    "limit_price": "limitprice",
    "order_type": "ordertype",
    "time_in_force": "tif",
    "algo": "strategytype",
    "trader": "trader",
}
_FILL_NAMES = _IN_BOTH | {
    "fill_id": "fillid",
    "time": "datetimeoffill filltime lastfilltimemicrosec lastfilltime",
    "date": "filldate lastfilldate",
    "quantity": "fillshares fillamount lastshares",
    "price": "fillprice lastprice",
    "venue": "lastmarket",
    "liquidity": "liquidity",
    "order_quantity": "amount",
    "order_time": "nyordercreateasofdatetime",
    "corrected_fill_id": "correctedfillid",
    "action": "exectype",
}
_LIQUIDITY = {"A": "auction", "R": "routed"}


class Rows(Reader):
    """The rows of a blotter that belong to one table."""

    def __init__(self, blotter: Reader, chunk: Chunk) -> None:
        self.name, self.path, self._chunk = blotter.name, blotter.path, chunk
        self.header, self.header_line, self.point_is_usual = blotter.header, blotter.header_line, blotter.point_is_usual

    def chunks(self, wanted: Wanted) -> Iterator[Chunk]:
        yield self._chunk


def is_emsx(header: list[str]) -> bool:
    keys = set(map(name_key, header))
    return "datetimeoffill" in keys or any(key.startswith("emsx") for key in keys)


def split_emsx(blotter: Reader, named: str | None, options: ReadOptions) -> list[tuple[Reader, Table, ReadOptions]]:
    """A reader for each table in the blotter, with the options that name its columns."""
    keys = [name_key(name).removeprefix("emsx") for name in blotter.header]
    is_fills = bool({"fillid", *_FILL_NAMES["price"].split()} & set(keys)) if named is None else named != "orders"
    found = _positions(keys, _FILL_NAMES if is_fills else _ORDER_NAMES, blotter.header, options)
    if "emsxrouteid" in map(name_key, blotter.header):
        # On a route, EMSX_AMOUNT is the route's own.
        found.pop("order_quantity", None)
    options = replace(options, columns={blotter.header[p]: ours for ours, p in found.items()} | dict(options.columns))
    chunk = join_chunks(list(blotter.chunks(dict.fromkeys(range(len(keys)), pl.String()))))
    cells = {ours: read_text(chunk.cells[str(position)]) for ours, position in found.items()}
    routes = read_text(chunk.cells[str(keys.index("routeid"))]) if "routeid" in keys else None
    rewritten = _rewritten(cells, routes)
    chunk = replace(chunk, cells=chunk.cells.with_columns(new.alias(str(found[n])) for n, new in rewritten.items()))

    is_correction, is_notice, checks = _kinds(cells, len(chunk.cells))
    chunk = replace(chunk, faults=(*chunk.faults, *checks.faults))
    main = Rows(blotter, chunk.without(is_correction | is_notice))
    main.notes, main.skipped_rows = blotter.notes, blotter.skipped_rows + int(is_notice.sum())
    parts: list[tuple[Reader, Table, ReadOptions]] = [(main, FILLS if is_fills else ORDERS, options)]
    if is_correction.any():
        parts.append((Rows(blotter, chunk.without(~is_correction)), CORRECTIONS, options))
    return parts


def _positions(keys: list[str], names: dict[str, str], header: list[str], options: ReadOptions) -> dict[str, int]:
    """Where each of our columns is. The user's mapping comes first."""
    mapped = {name_key(theirs): name_key(ours) for theirs, ours in options.columns.items()}
    meant = [mapped.get(name_key(name)) for name in header]
    found = {}
    for ours, theirs in names.items():
        candidates = [position for position, meaning in enumerate(meant) if meaning == name_key(ours)]
        candidates += [keys.index(key) for key in theirs.split() if key in keys and meant[keys.index(key)] is None]
        if candidates:
            found[ours] = candidates[0]
    return found


def _rewritten(cells: dict[str, pl.Series], routes: pl.Series | None) -> dict[str, pl.Series]:
    new: dict[str, pl.Series] = {name: _clock(cells[name]) for name in ("time", "arrival_time") if name in cells}
    if "liquidity" in cells:
        new["liquidity"] = cells["liquidity"].replace(_LIQUIDITY)
    owners = [owner for owner in (cells.get("order_id"), routes) if owner is not None]
    for name in cells.keys() & {"fill_id", "corrected_fill_id"}:
        number = cells[name].replace("0", None)
        whole = pl.concat_str(*map(pl.lit, owners), pl.lit(number), separator="-", ignore_nulls=True)
        new[name] = pl.select(pl.when(number.str.contains(r"^\d+$")).then(whole).otherwise(number)).to_series()
    return new


def _clock(times: pl.Series) -> pl.Series:
    """Seconds from midnight as a time of day. Anything else is unchanged, as is Excel's fraction of a day."""
    seconds = times.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    seconds = seconds.set(~seconds.is_between(1, 86_400, closed="left").fill_null(False), None)
    clock = ((seconds * 10**6).round().cast(pl.Int64) * 1000).cast(pl.Time, strict=False)
    return clock.dt.to_string("%H:%M:%S%.f").fill_null(times)


def _kinds(cells: dict[str, pl.Series], height: int) -> tuple[pl.Series, pl.Series, Checks]:
    """Which rows bust or correct a fill, and which only report on an order."""
    nothing = pl.Series(dtype=pl.String).clear(height)
    written = cells.get("action", nothing).fill_null("FILL")
    kind = written.str.to_uppercase()
    no_shares = cells.get("quantity", nothing).fill_null("0").str.contains(r"^0([.,]0*)?$")
    names_no_fill = cells.get("corrected_fill_id", nothing).fill_null("0") == "0"
    is_notice = (kind == "DFD") | ((kind == "CANCEL") & no_shares & names_no_fill)
    checks = Checks()
    checks.refuse(
        ~kind.is_in(["FILL", "CANCEL", "CORRECT", "DFD"]),
        None,
        lambda row: f"the ExecType {written[row][:40]!r} is not FILL, CANCEL, CORRECT or DFD.",
        "Correct or remove the row.",
    )
    return kind.is_in(["CANCEL", "CORRECT"]) & ~is_notice, is_notice, checks
