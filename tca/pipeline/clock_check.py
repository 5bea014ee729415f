"""Fills whose clock or unit of price is not the tape's."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from polars import col

from gpu_kernels.backend import cpu
from tca.errors import InputError
from tca.market.days import Days
from tca.market.tape import Tape
from tca.market.ticks import StoredTicks
from tca.pipeline.tape_fit import (
    HOUR,
    LEAST_FILLS,
    RIVAL_RATE,
    SECOND,
    Prices,
    Sample,
    find_factor,
    find_shift,
    find_skew,
    fit_as_stamped,
)
from tca.schema import FILLS, INSTRUMENTS, ORDERS, QUOTES, SESSIONS, TRADES
from tca.settings import Settings
from tca.store import Draft, Snapshot

_DAY, _FILE = ("symbol", "date"), ("source_file", "source_sha256")
_GROUP = (*_FILE, "broker")
_SAMPLE_FILLS, _LEAST_DAYS_EACH, _MOST_DAYS = 400, 2, 16
_LONG_WEEKEND = datetime.timedelta(days=5)
_COMMON_ZONES = (
    *("UTC", "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "Europe/London"),
    *("Europe/Paris", "Asia/Dubai", "Asia/Kolkata", "Asia/Hong_Kong", "Asia/Tokyo", "Australia/Sydney"),
)
_OVERRIDE = "If both are right, add --accept-mismatch."

_Samples = dict[tuple[str, datetime.date], Sample]


@dataclass(frozen=True)
class _Mismatch:
    """`fitting` of the `checked` fills fit the tape `shift` nanoseconds later, or at `factor` times its price."""

    fitting: int = field(compare=False)
    checked: int = field(compare=False)
    shift: int = 0
    factor: float = 1


class _Market:
    """The ticks on and around some dates, each symbol's read when it is first asked for."""

    def __init__(self, snapshot: Snapshot, dates: Iterable[datetime.date]) -> None:
        loaded = sorted({*snapshot.dates(QUOTES), *snapshot.dates(TRADES)})
        self.reach = {date: _within_reach(date, loaded) for date in dates}
        reached = sorted({date for some in self.reach.values() for date in some})
        self._trades, self._quotes = (StoredTicks(snapshot, table, reached) for table in (TRADES, QUOTES))
        self._days = {day for ticks in (self._trades, self._quotes) for day in ticks.index.select(_DAY).iter_rows()}
        self._markets: dict[str, str] = dict(snapshot.read(INSTRUMENTS, columns=["symbol", "market"]).iter_rows())
        self._sessions = snapshot.read(SESSIONS)
        self._read: dict[tuple[str, datetime.date], Prices | None] = {}

    def has_ticks(self, symbol: str, date: datetime.date) -> bool:
        return (symbol, date) in self._days

    def zone(self, symbol: str) -> str:
        return str(self._sessions.filter(market=self._markets[symbol])["time_zone"][0])

    def on(self, symbol: str, date: datetime.date) -> Prices | None:
        if self.has_ticks(symbol, date) and (symbol, date) not in self._read:
            hours = self._sessions.filter(market=self._markets[symbol], date=date).with_columns(symbol=pl.lit(symbol))
            (self._read[symbol, date],) = Days(hours, self._trades, self._quotes, Settings(), cpu()).sweep(_prices)
        return self._read.get((symbol, date))

    def around(self, symbol: str, date: datetime.date) -> list[Prices]:
        return [prices for other in self.reach[date] if (prices := self.on(symbol, other))]


def _within_reach(date: datetime.date, loaded: list[datetime.date]) -> list[datetime.date]:
    """`date` and its neighbours, as far as they are `loaded`: a wrong clock can put a fill on another date."""
    near = [other for other in loaded if abs(other - date) <= _LONG_WEEKEND]
    return [*(d for d in near if d == date), *[d for d in near if d < date][-1:], *[d for d in near if d > date][:1]]


def _prices(tape: Tape) -> Prices | None:
    quotes = tape.quotes
    if (usable := (quotes.bid > 0) & (quotes.ask > 0)).any():
        return Prices(quotes.time[usable], quotes.bid[usable], quotes.ask[usable], are_quotes=True)
    prints = tape.prints
    if (usable := ((prints.marks & prints.excluded) == 0) & (prints.price > 0)).any():
        return Prices(prints.time[usable], prints.price[usable], prints.price[usable], are_quotes=False)
    return None


def _read_fills(snapshot: Snapshot, dates: list[datetime.date]) -> pl.DataFrame:
    """A fill that names no broker has its order's."""
    fills = snapshot.read(FILLS, dates, [*_DAY, *_GROUP, "order_id", "time", "price", "liquidity"])
    fills = fills.filter(col("liquidity").ne_missing("auction"))
    if not fills["broker"].has_nulls():
        return fills
    key = ["date", "symbol", "order_id"]
    orders = snapshot.read(ORDERS, dates, [*key, "broker"]).drop_nulls("broker").unique(key, keep="none")
    return fills.join(orders, on=key, how="left").with_columns(col("broker").fill_null(col("broker_right")))


def _on_busiest_days(fills: pl.DataFrame, market: _Market) -> pl.DataFrame:
    """The fills of a bounded number of symbol-days, which each file and broker picks in turn."""
    counts = fills.group_by(*_GROUP, *_DAY).len()
    days = counts.select(_DAY).unique().rows()
    reached = [
        (symbol, date, market.has_ticks(symbol, date))
        for symbol, date in days
        if any(market.has_ticks(symbol, other) for other in market.reach[date])
    ]
    known = pl.DataFrame(reached, {"symbol": pl.String, "date": pl.Date, "has_ticks": pl.Boolean}, orient="row")
    picks = (
        counts.join(known, on=_DAY)
        .sort("has_ticks", "len", *_DAY, *_GROUP, descending=True)
        .with_columns(turn=pl.int_range(pl.len()).over(_GROUP), before=col("len").cum_sum().over(_GROUP) - col("len"))
        .filter((col("turn") < _LEAST_DAYS_EACH) | (col("before") < _SAMPLE_FILLS))
        .sort("turn", pl.int_range(pl.len()).over(_FILE), maintain_order=True)
    )
    chosen = picks.select(_DAY).unique(maintain_order=True).head(_MOST_DAYS + fills.n_unique(_FILE))
    return fills.join(chosen, on=_DAY, how="semi").sort(*_DAY, "time", "price")


def _samples(fills: pl.DataFrame) -> _Samples:
    """Spread evenly over `fills`, so that the same store always gives the same verdict."""
    rows = np.linspace(0, fills.height - 1, min(fills.height, _SAMPLE_FILLS)).round().astype(int)
    return {
        (symbol, date): Sample(some["time"].to_physical().to_numpy(), some["price"].to_numpy())
        for (symbol, date), some in fills.select(*_DAY, "time", "price")[rows].partition_by(_DAY, as_dict=True).items()
    }


def _on_own_dates(samples: _Samples, market: _Market) -> list[tuple[Sample, Prices]]:
    return [(sample, prices) for day, sample in samples.items() if (prices := market.on(*day))]


def _fits(samples: _Samples, market: _Market) -> bool:
    fitting = sum(fit_as_stamped(*pair) for pair in _on_own_dates(samples, market))
    return fitting > RIVAL_RATE * sum(len(sample.time) for sample in samples.values())


def _find_mismatch(samples: _Samples, market: _Market) -> _Mismatch | None:
    dated, checked = _on_own_dates(samples, market), sum(len(sample.time) for sample in samples.values())
    if factor := find_factor(dated):
        return _Mismatch(factor[1], checked, factor=factor[0])
    if _fits(samples, market):
        return None
    reached = [(sample, tapes) for day, sample in samples.items() if (tapes := market.around(*day))]
    shift = find_shift(reached) if reached else None
    return _Mismatch(shift[1], checked, shift=shift[0]) if shift else None


def _than_stamped(amount: str, offset: int) -> str:
    return f"{amount} {'later' if offset > 0 else 'earlier'} than stamped"


def _clock_remedy(shift: int, zone: str, stamp: datetime.datetime) -> str:
    def offset(name: str) -> int:
        return int((stamp.astimezone(ZoneInfo(name)).utcoffset() or datetime.timedelta()).total_seconds()) * SECOND

    if shift == -offset(zone):
        advice = f"If its times are local but were taken for UTC, load it with --tz {zone} and no Z or offset on them."
    elif likely := [name for name in _COMMON_ZONES if offset(name) == offset(zone) - shift]:
        advice = f"If its times were read as {zone}, they are probably in {likely[0]}: load it with --tz {likely[0]}."
    else:
        advice = "Name the zone of its times with --tz."
    return f"{advice} It may instead be the market data that has the wrong zone."


def _refusal(mismatch: _Mismatch, fills: pl.DataFrame, broker: str | None, market: _Market) -> InputError:
    first = fills.row(0, named=True)
    which = f"{mismatch.fitting:,} of the {mismatch.checked:,} fills{f' of {broker}' if broker else ''} checked"
    if mismatch.shift:
        hours = abs(mismatch.shift) / HOUR
        amount = f"{hours:g} h" if hours >= 1 else "30 min"
        problem = f"{which} fit the market's prices only {_than_stamped(amount, mismatch.shift)}."
        remedy = _clock_remedy(mismatch.shift, market.zone(first["symbol"]), first["time"])
    else:
        times, small = ("100 times", "The fills") if mismatch.factor > 1 else ("1/100 of", "The market data")
        problem = f"{which} are priced at {times} the market's price."
        remedy = f"{small} may be in pence or cents: give fills, orders and market data in one unit."
    return InputError(first["source_file"], problem, f"{remedy} {_OVERRIDE}")


def _check_file(fills: pl.DataFrame, market: _Market) -> Iterator[InputError | str]:
    """Refusals and notes. A mismatch that all of the file's brokers share is the file's."""
    by_broker = {broker: some for (broker,), some in fills.partition_by("broker", as_dict=True).items()}
    samples = {broker: _samples(some) for broker, some in by_broker.items() if some.height >= LEAST_FILLS}
    mismatches = {broker: _find_mismatch(some, market) for broker, some in samples.items()}
    shared = _find_mismatch(_samples(fills), market) if len(by_broker) > 1 else None
    if shared and all(
        mismatch == shared if mismatch else not _fits(samples[broker], market)
        for broker, mismatch in mismatches.items()
    ):
        yield _refusal(shared, fills, None, market)
        return
    for broker, mismatch in mismatches.items():
        if mismatch:
            yield _refusal(mismatch, by_broker[broker], broker, market)
        elif skew := find_skew(_on_own_dates(samples[broker], market)):
            when = _than_stamped(f"{abs(skew) / SECOND:.1f} s", skew)
            yield f"{fills['source_file'][0]}: Fills{f' of {broker}' if broker else ''} fit the quotes best {when}."


def _findings(snapshot: Snapshot, dates: list[datetime.date]) -> Iterator[tuple[tuple[object, ...], InputError | str]]:
    """Each refusal or note, after the name and hash of its file."""
    busy = [date for date in dates if sum(file.rows for file in snapshot.files(FILLS, [date])) >= LEAST_FILLS]
    if not busy or not (snapshot.dates(QUOTES) or snapshot.dates(TRADES)):
        return
    market = _Market(snapshot, busy)
    if compared := [date for date in busy if market.reach[date]]:
        chosen = _on_busiest_days(_read_fills(snapshot, compared), market)
        for file, fills in chosen.partition_by(_FILE, as_dict=True).items():
            if fills.height >= LEAST_FILLS:
                yield from ((file, finding) for finding in _check_file(fills, market))


def _was_accepted(
    file: tuple[object, ...], refusal: InputError, snapshot: Snapshot, dates: list[datetime.date]
) -> bool:
    """A mismatch that is already committed must not stop every later load of its dates."""
    if not isinstance(snapshot, Draft):
        return False
    before = _findings(Snapshot(snapshot.root, snapshot.manifest), dates)
    problems = [finding.problem for known, finding in before if known == file and isinstance(finding, InputError)]
    # Frames share a name and have no hash, so only the very same finding shows that it is the same frame.
    return refusal.problem in problems if None in file else bool(problems)


def check_fills(snapshot: Snapshot, dates: Iterable[datetime.date], *, refuse: bool) -> list[str]:
    """Compare a sample of the fills of `dates` with the tape, for each file and broker, and return notes on them.

    Fills that fit only at a shift of half hours or a factor of 100 raise `InputError`, or without `refuse` are noted.
    """
    notes, days = [], sorted(set(dates))
    for file, finding in _findings(snapshot, days):
        if not isinstance(finding, InputError):
            notes.append(finding)
        elif refuse and not _was_accepted(file, finding, snapshot, days):
            raise finding
        else:
            notes.append(f"{finding.source}: {finding.problem}")
    return notes
