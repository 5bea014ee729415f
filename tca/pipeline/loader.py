"""Input files and frames into a draft of the store."""

import datetime
from collections.abc import Iterator, Sequence

import polars as pl
from polars import col

from tca.ingest import Source
from tca.market.sessions import Sessions
from tca.pipeline.instruments import Instruments
from tca.pipeline.merge_fills import merge_fills
from tca.pipeline.merge_orders import merge_order_events, merge_orders
from tca.pipeline.merge_ticks import merge_ticks
from tca.pipeline.progress import Progress
from tca.pipeline.tally import Tally
from tca.schema import FILLS, INPUT_TABLES, INSTRUMENTS, LOADS, ORDERS, QUOTES, SESSIONS, TRADES
from tca.store import Draft

_OTHER_ORDER_TIMES = ("start_time", "end_time", "done_time", "decision_time")


class Loader:
    def __init__(self, draft: Draft, market: str | None, synthetic: bool = False) -> None:
        self._draft, self._synthetic = draft, synthetic
        self._instruments = Instruments(draft, market)
        self._sessions = Sessions(draft.read(SESSIONS))

    def load(self, sources: Sequence[Source], progress: Progress) -> pl.DataFrame:
        """Merge `sources` into the draft, and return their `LOADS` rows."""
        draft, hours_before = self._draft, self._sessions.frame
        earlier, records = draft.read(LOADS), []
        # Instruments come first and orders next, as they say which zone the other tables' times are in.
        for done, source in enumerate(sorted(sources, key=lambda source: list(INPUT_TABLES).index(source.table.name))):
            progress(f"Loading {source.name}", done, len(sources))
            tally = self._merge(source)
            records.append(
                {
                    "load_id": draft.manifest.commit + 1,
                    "loaded_at": datetime.datetime.now(datetime.UTC),
                    "table_name": source.table.name,
                    **self._provenance(source),
                    "rows_read": tally.loaded + tally.duplicate,
                    "rows_loaded": tally.loaded,
                    "rows_duplicate": tally.duplicate,
                    "rows_replaced": tally.replaced,
                }
            )
        self._instruments.save()
        if not self._sessions.frame.equals(hours_before):
            draft.replace(SESSIONS, None, self._sessions.frame)
            zones = self._sessions.frame["time_zone"].unique()
            draft.time_zone = zones[0] if len(zones) == 1 else "UTC"
        loads = pl.DataFrame(records, schema=LOADS.schema)
        draft.replace(LOADS, None, pl.concat([earlier, loads]))
        return loads

    def _provenance(self, source: Source) -> dict[str, str | bool | None]:
        digest = source.sha256 if self._draft.is_kept else None
        return {"source_file": source.name, "source_sha256": digest, "synthetic": self._synthetic}

    def _merge(self, source: Source) -> Tally:
        draft, table = self._draft, source.table
        orders = dict(draft.read(ORDERS, columns=["order_id", "symbol"]).iter_rows()) if "symbol" not in table else {}
        batches = source.batches(self._instruments.zones(orders))
        if table in (TRADES, QUOTES):
            return merge_ticks(draft, table, self._dated(batches, source))
        if table is INSTRUMENTS:
            return self._instruments.describe(pl.concat(batches), source.name)
        tally = Tally()
        if table in (ORDERS, FILLS):
            provenance = [
                pl.lit(value, table.schema[name]).alias(name) for name, value in self._provenance(source).items()
            ]
            for rows in pl.concat(self._dated(batches, source)).with_columns(provenance).partition_by("date"):
                tally += (merge_orders if table is ORDERS else merge_fills)(draft, rows["date"][0], rows)
            return tally
        # These name no symbol, and so no market: they are filed by UTC date.
        events = pl.concat(batches).with_columns(date=col("time").dt.date())
        for rows in events.partition_by("date"):
            tally += merge_order_events(draft, table, rows["date"][0], rows)
        return tally

    def _dated(self, batches: Iterator[pl.DataFrame], source: Source) -> Iterator[pl.DataFrame]:
        for batch in batches:
            time = col("arrival_time" if source.table is ORDERS else "time")
            others = [name for name in _OTHER_ORDER_TIMES if name in batch and name in source.table]
            yield self._sessions.with_dates(batch, self._instruments.markets(batch, source.name), time, *others)
