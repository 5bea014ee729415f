"""Bringing a draft's results up to date with its inputs."""

import datetime
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import polars as pl
from polars import col

from gpu_kernels.backend import Device
from tca.market.days import Days
from tca.market.sessions import Sessions
from tca.market.ticks import StoredTicks
from tca.market.volume_curves import summarise_days
from tca.metrics.results import compute_results
from tca.pipeline.batches import Batch, dates_with_volume
from tca.pipeline.digest import digest
from tca.pipeline.instruments import instrument_terms
from tca.pipeline.log_batch import LogBatch
from tca.pipeline.plan import make_plan
from tca.pipeline.progress import Progress
from tca.pipeline.reference import Reference
from tca.schema import BARS, INTERVAL_LOG, INTERVALS, MARKET_DAYS, ORDER_TCA, QUOTES, RESULT_TABLES, SESSIONS, TRADES
from tca.settings import Settings
from tca.store import Draft


@dataclass(frozen=True)
class Analysis:
    """What was recomputed."""

    dates: list[datetime.date]
    orders: int
    fills: int
    intervals: int
    device: str


class _Due(NamedTuple):
    """All that makes one date's results."""

    date: datetime.date
    batch: Batch | None
    log: LogBatch | None

    def fingerprint(self) -> str:
        return " ".join(part.fingerprint() for part in (self.batch, self.log) if part)

    def history_dates(self) -> list[datetime.date]:
        return self.batch.history_dates() if self.batch else []


def _run_all(tasks: Iterable[Callable[[], None]], at_once: int) -> None:
    """Side by side, so that one unit's Python overlaps another's kernels. Tasks are made only as they are needed."""
    with ThreadPoolExecutor(at_once) as pool:
        running: deque[Future[None]] = deque()
        for task in tasks:
            running.append(pool.submit(task))
            if len(running) > at_once:
                running.popleft().result()
        for future in running:
            future.result()


class Analyser:
    def __init__(self, draft: Draft, settings: Settings, device: Device, progress: Progress) -> None:
        self._draft, self._settings, self._device, self._progress = draft, settings, device, progress
        self._sessions = Sessions(draft.read(SESSIONS))
        self._at_once = max(2, min(pl.thread_pool_size() // 2, 8))

    def _is_stale(self, kind: str, date: datetime.date, fingerprint: str) -> bool:
        before, self._draft.fingerprints[f"{kind} {date}"] = self._draft.fingerprints.get(f"{kind} {date}"), fingerprint
        return before != fingerprint

    def _summary_tasks(
        self, dates: Iterable[datetime.date], forced: set[datetime.date]
    ) -> Iterator[Callable[[], None]]:
        draft, settings = self._draft, self._settings
        markets = instrument_terms(draft).select("symbol", "market")
        for date in dates:
            paths = sorted(file.path for table in (TRADES, BARS) for file in draft.files(table, [date]))
            fingerprint = digest(paths, settings.excluded_conditions, settings.eligible_corrections)
            if self._is_stale("summaries", date, fingerprint) or date in forced:
                yield partial(self._summarise, date, markets.join(self._sessions.frame.filter(date=date), on="market"))

    def _summarise(self, date: datetime.date, hours: pl.DataFrame) -> None:
        trades, no_quotes = StoredTicks(self._draft, TRADES, [date]), StoredTicks(self._draft, QUOTES, [])
        bars = StoredTicks(self._draft, BARS, [date])
        days = hours.filter(col("symbol").is_in(pl.concat([trades.index, bars.index])["symbol"].implode()))
        summaries = summarise_days(Days(days.sort("symbol"), trades, no_quotes, self._settings, self._device, bars))
        self._draft.replace(MARKET_DAYS, date, summaries)

    def _stale_dates(self, forced: Callable[[datetime.date], bool]) -> list[_Due]:
        draft, plan = self._draft, make_plan(self._draft, self._sessions)
        by_date = {date: orders for (date,), orders in plan.orders.partition_by("date", as_dict=True).items()}
        logged = set(draft.dates(INTERVAL_LOG))
        for date in set(draft.dates(ORDER_TCA)) - by_date.keys() - logged:
            self._drop_results(date)
            del draft.fingerprints[f"results {date}"]
        groups = plan.groups.with_columns(starts=plan.orders["date"].gather(plan.groups["key"]))
        traded_on = dict(groups.group_by("starts").agg(col("date").unique().sort()).iter_rows())
        groups_on = groups.partition_by("date", as_dict=True)
        shared = draft, self._sessions, self._settings, Reference(draft)
        terms = instrument_terms(draft) if logged else pl.DataFrame()

        def due(date: datetime.date) -> _Due:
            orders = by_date.get(date, plan.orders.clear())
            traded = pl.concat([groups.clear(), *(groups_on[d,] for d in traded_on.get(date, ()))])
            batch = Batch(*shared, orders, traded) if orders.height else None
            return _Due(date, batch, LogBatch(*shared, date, terms, orders) if date in logged else None)

        dues = map(due, sorted(by_date.keys() | logged))
        return [due for due in dues if self._is_stale("results", due.date, due.fingerprint()) or forced(due.date)]

    def _drop_results(self, date: datetime.date) -> None:
        for table in RESULT_TABLES.values():
            self._draft.drop(self._draft.files(table, [date]))

    def _result_tasks(self, batches: deque[_Due]) -> Iterator[Callable[[], None]]:
        total = len(batches)
        while batches:  # Each batch is let go once it is done, so a month takes the memory of a day.
            date, batch, log = batches.popleft()
            self._progress(f"Analysing {date}", total - len(batches) - 1, total)
            self._drop_results(date)
            if batch:
                yield from (partial(self._compute, batch, unit) for unit in batch.units())
            if log:
                yield partial(self._compute_log, date, log)

    def _compute_log(self, date: datetime.date, log: LogBatch) -> None:
        if results := log.results():
            for table, rows in zip((ORDER_TCA, INTERVALS), results, strict=True):
                self._draft.add(table, date, rows, place=-1)

    def _compute(self, batch: Batch, unit: pl.DataFrame) -> None:
        results = compute_results(*batch.work(unit, self._device), self._settings)
        # The largest goes first, to reach the disk while the others are written.
        for table, rows in reversed(list(zip(RESULT_TABLES.values(), results, strict=True))):
            if rows.height:
                self._draft.add(table, batch.date, rows, place=unit["key"][0])

    def run(self, forced: Callable[[datetime.date], bool] = lambda date: False) -> Analysis:
        """`forced` says which dates to recompute even if nothing that they depend on has changed."""
        draft, printed = self._draft, dates_with_volume(self._draft)
        for date in set(draft.dates(MARKET_DAYS)) - set(printed):  # Their prints have been withdrawn.
            draft.drop(draft.files(MARKET_DAYS, [date]))
            del draft.fingerprints[f"summaries {date}"]
        batches = deque(self._stale_dates(forced))
        dates = [batch.date for batch in batches]
        history = {date for batch in batches for date in batch.history_dates()}
        redone = {date for batch in batches if forced(batch.date) for date in batch.history_dates()}
        # Without a store nobody can query the summaries, so only those that orders use are made.
        _run_all(self._summary_tasks(printed if draft.is_kept else sorted(history), redone), self._at_once)
        _run_all(self._result_tasks(batches), self._at_once)
        orders, fills, intervals = (sum(file.rows for file in draft.files(t, dates)) for t in RESULT_TABLES.values())
        return Analysis(dates, orders, fills, intervals, self._device.describe())
