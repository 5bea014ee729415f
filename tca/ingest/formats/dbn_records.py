"""A Databento DBN file's records in bulk. The maker's package gives the metadata and each record's layout."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from tca.errors import InputError
from tca.ingest.formats.format import InputFile

CHUNK_RECORDS = 2**20
_PREFIX_BYTES = 8
_LENGTH_UNIT = 4
_DAY = 86_400 * 10**9
_RECORD_TYPES = {
    "trades": "TradeMsg",
    **dict.fromkeys(("mbp-1", "tbbo"), "MBP1Msg"),
    "mbp-10": "MBP10Msg",
    **dict.fromkeys(("bbo-1s", "bbo-1m"), "BBOMsg"),
    **dict.fromkeys(("cmbp-1", "tcbbo"), "CMBP1Msg"),
    **dict.fromkeys(("cbbo-1s", "cbbo-1m"), "CBBOMsg"),
    **dict.fromkeys(("ohlcv-1s", "ohlcv-1m", "ohlcv-1h", "ohlcv-1d"), "OHLCVMsg"),
    "definition": "InstrumentDefMsg",
}


class DbnRecords:
    def __init__(self, file: InputFile) -> None:
        try:
            import databento_dbn as dbn
        except ImportError:
            remedy = "Install it with: pip install 'fillscope[databento]'"
            raise InputError(file.name, "reading DBN needs Databento's package.", remedy) from None
        self._file = file
        self._start = _PREFIX_BYTES + int.from_bytes(file.head[4:_PREFIX_BYTES], "little")
        if self._start > file.path.stat().st_size:
            raise self._damaged("its metadata is incomplete")
        try:
            with file.path.open("rb") as raw:
                metadata = dbn.Metadata.decode(raw.read(self._start))
            self._mappings = _mappings(metadata.mappings)
        except (dbn.DBNError, ValueError) as error:
            raise self._damaged(str(error)) from None
        self.dataset: str = metadata.dataset
        self.schema = "mixed" if metadata.schema is None else str(metadata.schema)
        if self.schema not in _RECORD_TYPES:
            words = f"DBN files of {self.schema} records cannot be loaded."
            raise InputError(file.name, words, f"Request one of these schemas: {', '.join(_RECORD_TYPES)}.")
        # Decoding upgrades the metadata to the newest version, but the records stay in that of the file.
        version = getattr(dbn, f"v{file.head[3]}")
        sent = [("ts_out", "u8")] if metadata.ts_out else []
        self._dtype = np.dtype([*getattr(version, _RECORD_TYPES[self.schema])._dtypes, *sent]).newbyteorder("<")

    def chunks(self, fields: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Those fields, with `symbol`, and the record's number as `source_line`. Unset numbers are null."""
        size, done = self._dtype.itemsize, 0
        dated_by = "ts_event" if self.schema.startswith("ohlcv") else "ts_recv"
        with self._file.path.open("rb") as raw:
            raw.seek(self._start)
            while block := raw.read(CHUNK_RECORDS * size):
                records = np.frombuffer(block, self._dtype, len(block) // size)
                if (misfits := np.flatnonzero(records["length"] != size // _LENGTH_UNIT)).size:
                    raise self._damaged(f"record {done + misfits[0] + 1:,} is not of the {self.schema} schema")
                if len(block) % size:
                    raise self._damaged(f"record {done + len(records) + 1:,} is incomplete")
                names = dict.fromkeys([*fields, "instrument_id", dated_by])
                try:
                    rows = pl.DataFrame([_column(name, records[name]) for name in names])
                except pl.exceptions.ComputeError:
                    raise self._damaged("a record has text that is not UTF-8") from None
                yield self._with_symbols(rows, dated_by).with_columns(source_line=pl.int_range(pl.len()) + done + 1)
                done += len(records)

    def _with_symbols(self, rows: pl.DataFrame, dated_by: str) -> pl.DataFrame:
        """An instrument's number stands for a symbol only between two UTC dates."""
        keys = ["instrument_id", "day"]
        rows = rows.with_columns(day=(pl.col(dated_by) // _DAY).cast(pl.Int32).cast(pl.Date))
        symbols = (
            rows.select(keys)
            .unique()
            .join(self._mappings, on="instrument_id")
            .filter(pl.col("day").is_between(pl.col("start"), pl.col("end"), "left"))
            .group_by(keys)
            .agg(pl.col("symbol").min())
        )
        return rows.join(symbols, on=keys, how="left", maintain_order="left")

    def _damaged(self, cause: str) -> InputError:
        return InputError(self._file.name, f"the file is damaged or cut short ({cause}).", "Download it again.")


def _column(name: str, values: np.ndarray) -> pl.Series:
    if values.dtype.kind == "S":
        return pl.Series(name, values).cast(pl.String).str.strip_chars_end("\0").replace("", None)
    column = pl.Series(name, np.ascontiguousarray(values))
    return column.set(column == np.iinfo(values.dtype).max, None)


def _mappings(intervals: Mapping[str, Sequence[Mapping[str, Any]]]) -> pl.DataFrame:
    """A request by instrument number has the numbers as its keys, and any other has them as its values."""
    rows = [
        (given, interval["symbol"], interval["start_date"], interval["end_date"])
        for given, found in intervals.items()
        for interval in found
    ]
    schema = {"given": pl.String, "found": pl.String, "start": pl.Date, "end": pl.Date}
    number = pl.col("found").cast(pl.UInt32, strict=False)
    return pl.DataFrame(rows, schema, orient="row").select(
        "start",
        "end",
        instrument_id=number.fill_null(pl.col("given").cast(pl.UInt32, strict=False)),
        symbol=pl.when(number.is_null()).then("found").otherwise("given").replace("", None),
    )
