import datetime as dt

import numpy as np
import polars as pl
import pytest

from tca.errors import InputError
from tca.ingest import ReadOptions, Zones
from tca.schema import UTC_TIME

DAY = dt.date(2024, 3, 14)


def utc(*stamps):
    return [None if stamp is None else int(np.datetime64(stamp, "ns").astype(int)) for stamp in stamps]


def times(rows, column="time"):
    assert rows[column].dtype == UTC_TIME
    return rows[column].to_physical().to_list()


SPELLINGS = {
    "2024-03-14 09:30:00": "13:30",
    "2024-03-14T09:30": "13:30",
    "2024-03-14T09:30:00.123456789": "13:30:00.123456789",
    "2024-03-14 09:30:00,5": "13:30:00.5",
    "2024-03-14 09:30:00:250": "13:30:00.25",
    "2024-03-14T09:30:00Z": "09:30",
    "2024-03-14T09:30:00.1+05:30": "04:00:00.1",
    "2024-03-14 09:30:00-04": "13:30",
    "2024-03-14 09:30:00 -0500": "14:30",
    "2024-03-14 09:30:00 UTC": "09:30",
    "2024-03-14 09:30:00 GMT+1": "08:30",
    "2024-03-14 09:30:00 EST": "13:30",
    "2024-03-14 09:30:00 Asia/Tokyo": "00:30",
    "2024-03-14 09:30:00 America/Chicago": "14:30",
    "20240314-09:30:00.123": "13:30:00.123",
    "2024.03.14D09:30:00.000000001": "13:30:00.000000001",
    "2024/03/14 9:30:00": "13:30",
    "2024-03-14-09.30.00.5": "13:30:00.5",
    "20240314;093000": "13:30",
    "20240314T093000Z": "09:30",
    "20240314093000": "13:30",
    "20240314093000123": "13:30:00.123",
    "14/03/2024 09:30": "13:30",
    "14.03.24 09:30:00": "13:30",
    "3/14/2024 1:30:00 PM": "17:30",
    "3/14/24 12:05 am": "04:05",
    "3/14/2024 12:05 p.m.": "16:05",
    "14-Mar-24 09:30": "13:30",
    "14MAR2024 09:30": "13:30",
    "Thursday, March 14th, 2024 at 9:30 AM": "13:30",
    " 2024-03-14\u00a009:30:00 ": "13:30",
    "45365.3958333333": "13:30",
    "45365,395834757": "13:30:00.123",
    "1710423000": "13:30",
    "1710423000.123456": "13:30:00.123456",
    "1710423000123": "13:30:00.123",
    "1710423000123456": "13:30:00.123456",
    "1710423000123456789": "13:30:00.123456789",
}


@pytest.mark.parametrize(("cell", "expected"), SPELLINGS.items())
def test_spelling(ingest, cell, expected):
    assert times(ingest.read(ingest.csv(time=[cell]))) == utc(f"2024-03-14T{expected}")


def test_spellings_mix_in_one_column(ingest):
    mixed = {cell: time for cell, time in SPELLINGS.items() if not cell.startswith("3/")}
    rows = ingest.read(ingest.csv("trades", time=list(mixed)), "trades")
    assert times(rows) == utc(*(f"2024-03-14T{time}" for time in mixed.values()))


@pytest.mark.parametrize(
    "cells",
    [
        pl.Series([dt.datetime(2024, 3, 14, 9, 30)], dtype=pl.Datetime("ms")),
        pl.Series([dt.datetime(2024, 3, 14, 22, 30)]).dt.replace_time_zone("Asia/Tokyo"),
        pl.Series([dt.time(9, 30)]),
        pl.Series([dt.timedelta(hours=9.5)]),
        pl.Series([1710423000], dtype=pl.UInt32),
        pl.Series([1710423000000.0]),
        pl.Series([45365 + 9.5 / 24]),
        pl.Series(["2024-03-14 09:30:00"], dtype=pl.Categorical),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_typed_column(ingest, cells):
    assert times(ingest.read(ingest.frame(time=cells), date=DAY)) == utc("2024-03-14T13:30")


@pytest.mark.parametrize("date", ["2024-03-14", "20240314", "14/03/2024", "45365", "2024-03-14 00:00:00"])
@pytest.mark.parametrize("time", ["09:30:00", "9:30 AM", "093000", "0D09:30:00.000000000", "0.3958333333"])
def test_date_and_time_in_two_columns(ingest, date, time):
    rows = ingest.read(ingest.csv(**{"Trade Date": [date]}, time=[time]))
    assert times(rows) == utc("2024-03-14T13:30")
    assert "trade_date" not in rows.columns
    assert "input_trade_date" not in rows.columns


def test_each_time_of_an_order_takes_its_own_date_else_the_orders(ingest):
    clocks = {"arrival_time": ["09:30"], "start_time": ["10:00"], "end_time": ["11:00"]}
    rows = ingest.read(ingest.csv("orders", date=["2024-03-14"], end_date=["2024-03-15"], **clocks), "orders")
    assert times(rows, "start_time") == utc("2024-03-14T14:00")
    assert times(rows, "end_time") == utc("2024-03-15T15:00")


def test_a_date_column_is_read_only_for_rows_that_need_it(ingest):
    text = ingest.csv(date=["soon", "2024-03-15", "later"], time=["2024-03-14 09:30", "09:30", "09:30"])
    error = ingest.refusal(text)
    assert (error.line, error.column, error.problem) == (4, "date", '"later" has no date that can be read.')


def test_a_lone_date_column_holds_the_whole_time(ingest):
    assert times(ingest.read(ingest.csv(time=None, Date=["2024-03-14 09:30"]))) == utc("2024-03-14T13:30")


def test_a_date_alone_ends_an_order_with_that_day(ingest):
    rows = ingest.read(ingest.csv("orders", end_time=["2024-03-14", "", "2024-03-14 16:00", "NaT"]), "orders")
    assert times(rows, "end_time") == utc("2024-03-15T03:59:59.999999999", None, "2024-03-14T20:00", None)
    typed = ingest.read(ingest.frame("orders", done_time=[DAY]), "orders")
    assert times(typed, "done_time") == utc("2024-03-15T03:59:59.999999999")


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("yesterday", "is not a time"),
        ("28:21.3", "is not a time"),
        ("2024-02-30 09:30:00", "has no date"),
        ("2024-03-14 25:00:00", "is not a time"),
        ("2024-03-14 13:00 AM", "is not a time"),
        ("2024-03-14 09:30:00 CST", "is not a time"),
        ("1.71042E+12", "is not a time"),
        ("0", "is not a time"),
        ("2024-03-14", "no time of day"),
        ("20240314", "no time of day"),
        ("09:30:00", "--date"),
        ("1969-12-31 09:30:00", "1970 to 2200"),
        ("2700-03-14 09:30:00", "1970 to 2200"),
        ("9999999999", "is not a time"),
        ("8000000000", "1970 to 2200"),
        ("2024-03-10 02:30:00", "does not exist in America/New_York"),
        ("2024-11-03 01:30:00", "--ambiguous-time"),
        ("", "no value"),
    ],
)
def test_refused(ingest, cell, words):
    error = ingest.refusal(ingest.csv(time=["2024-03-14 09:30:00", cell]))
    assert (error.line, error.column) == (3, "time")
    assert words in str(error)


def test_a_typed_year_out_of_range_is_refused(ingest):
    error = ingest.refusal(ingest.frame(time=[dt.datetime(2024, 3, 14), dt.datetime(2700, 3, 14)]))
    assert str(error).startswith('fills frame, row 2, column "time": "2700-03-14')


@pytest.mark.parametrize("cell", ["34200.5", "133000123"])
def test_a_count_since_midnight_is_not_taken_for_another_year(ingest, cell):
    assert "over a year" in ingest.refusal(ingest.csv(time=[cell]), date=DAY).problem


@pytest.mark.parametrize(("choice", "expected"), [("earliest", "05:30"), ("latest", "06:30")])
def test_an_hour_that_occurs_twice(ingest, choice, expected):
    rows = ingest.read(ingest.csv(time=["2024-11-03 01:30:00"]), ambiguous_time=choice)
    assert times(rows) == utc(f"2024-11-03T{expected}")


def test_times_across_changes_of_the_clocks(ingest):
    rows = ingest.read(ingest.csv(time=["2024-01-02 09:30:00", "2024-07-01 09:30:00", "2024-12-02 09:30:00"]))
    assert times(rows) == utc("2024-01-02T14:30", "2024-07-01T13:30", "2024-12-02T14:30")


def test_day_or_month_first(ingest):
    text = ingest.csv(**{"Trade Date": ["03/04/2024"]}, time=["09:30"])
    assert str(ingest.refusal(text)).endswith(
        'line 2, column "Trade Date": "03/04/2024" could be 3 April or March 4, and no other row settles it.\n'
        "Add --date-order dmy or --date-order mdy."
    )
    assert times(ingest.read(text, date_order="dmy")) == utc("2024-04-03T13:30")
    assert times(ingest.read(text, date_order="mdy")) == utc("2024-03-04T14:30")
    assert times(ingest.read(ingest.csv(time=["04/04/2024 09:30"]))) == utc("2024-04-04T13:30")


def test_another_column_settles_the_order_of_dates(ingest):
    rows = ingest.read(ingest.csv("orders", arrival_time=["03/04/2024 09:30"], end_time=["15/04/2024"]), "orders")
    assert times(rows, "arrival_time") == utc("2024-04-03T13:30")


def test_both_orders_of_date_in_one_file_are_refused(ingest):
    assert ingest.refusal(ingest.csv(time=["14/03/2024 09:30", "03/15/2024 09:30", "16/03/2024 09:30"])).line == 3


@pytest.mark.parametrize("table", ["fills", "quotes"])
def test_each_symbol_is_read_in_its_markets_zone(ingest, table):
    text, zones = ingest.csv(table, symbol=["IBM", "7203"]), Zones("America/New_York", {"7203": "Asia/Tokyo"})
    assert times(ingest.read(text, table, zones)) == utc("2024-03-14T13:30", "2024-03-14T00:30")
    assert ingest.notes == [f"Times with no zone were read as {z}." for z in ("America/New_York", "Asia/Tokyo")]
    assert times(ingest.read(text, table, zones, tz="UTC")) == utc("2024-03-14T09:30") * 2


def test_a_schedule_is_read_in_its_orders_zone(ingest):
    rows = ingest.read(ingest.csv("schedule"), "schedule", Zones("UTC", by_order={"A": "Asia/Tokyo"}))
    assert times(rows) == utc("2024-03-14T00:30")


def test_times_with_a_zone_need_no_note(ingest):
    ingest.read(ingest.csv(time=["2024-03-14T09:30:00Z"]))
    assert ingest.notes == []


def test_unknown_zone():
    with pytest.raises(InputError, match="Did you mean America/New_York"):
        ReadOptions(tz="america/newyork")
