import datetime

import polars as pl
import pytest

from tca.errors import InputError
from tca.ingest import ReadOptions, Zones, open_sources
from tca.ingest.formats import fixed_layout
from tests.market_files import EXAMPLES, clock, formats_of, parts_of, problems, rows_of, write

QUOTES = EXAMPLES / "20240314_lnx_Quote_Tick.csv"


def test_trades_are_scaled_and_suspicious_ones_left_out():
    [part] = parts_of(EXAMPLES / "20240314_lnx_Trade_Tick.csv")
    rows_of(part)
    rows = rows_of(part)
    assert rows.select("symbol", "price", "size", "condition", "source_line").rows() == [
        ("LNX", 25.1, 4000, "O", 1),
        ("LNX", 25.11, 100, "F", 2),
        ("LNX", 25.2, 9000, "6", 4),
        ("LNX", 25.2, 9000, "M", 5),
    ]
    assert clock(rows)[2] == "2024-03-14 16:01:04.221"
    assert part.left_out == {"not_a_trade": 1}


def test_a_zone_given_for_other_files_does_not_move_the_ticks():
    [source] = open_sources(QUOTES, None, ReadOptions(tz="Europe/London"))
    assert clock(pl.concat(source.batches(Zones("Asia/Tokyo"))))[0] == "2024-03-14 13:30:00"


def test_condition_bits_become_taq_characters(tmp_path):
    expected = {"1": "@", "2": "C", "4": "N", "8": "R", "100": "5", "2400": "T", "4800": "LZ", "20040200": "4V"}
    expected |= {"100000": "B", "20200080": "6X", "400000": "H", "2000000": "P", "4000000": "Q", "80000000": "I"}
    expected |= {"0": None, "": None}
    text = "".join(f"34200000,10000,1,N,{mask},0\n" for mask in expected)
    [part] = parts_of(write(tmp_path, "20240314_a_Trade_Tick.csv", text))
    assert rows_of(part)["condition"].to_list() == list(expected.values())


@pytest.mark.parametrize("block_bytes", [1, 2**20])
def test_each_side_of_a_quote_is_held_until_it_changes(monkeypatch, block_bytes):
    monkeypatch.setattr(fixed_layout, "BLOCK_BYTES", block_bytes)
    rows = rows_of(*parts_of(QUOTES))
    assert rows.select("bid", "bid_size", "ask", "ask_size", "source_line").rows() == [
        (25.09, 300, 0, 0, 1),
        (25.09, 300, 25.11, 200, 2),
        (25.1, 100, 25.11, 200, 4),
    ]
    assert "venue" not in rows


def test_an_unreadable_quote_is_not_held_and_an_empty_one_withdraws(tmp_path):
    text = "1,10000,1,0,0,N,1,0\nx,20000,1,0,0,N,1,0\n3,0,0,30000,1,N,1,0\n4,0,0,0,0,N,1,0\n"
    rows = rows_of(*parts_of(write(tmp_path, QUOTES.name, text)))
    assert problems(rows) == {2: "the time is not a number."}
    assert rows.select("bid", "ask").rows()[2:] == [(1, 3), (0, 0)]


@pytest.mark.parametrize(
    ("name", "stamp"),
    [
        ("20240314_brk.b_minute_trade.csv", "36000000"),
        ("20240314_brk.b_second_trade.csv", "36000000"),
        ("hour/brk.b.csv", "20240314 10:00"),
    ],
)
def test_bars_shorter_than_a_day(tmp_path, name, stamp):
    [part] = parts_of(write(tmp_path, name, f"{stamp},20000,40000,10000,30000,500\n"))
    rows = rows_of(part)
    assert (part.table, clock(rows)) == ("bars", ["2024-03-14 10:00:00"])
    assert rows.select("symbol", "open", "high", "low", "close", "volume").rows() == [("BRK.B", 2, 4, 1, 3, 500)]


def test_daily_bars_are_known_by_their_place(tmp_path):
    line = "20240314 00:00,20000,40000,10000,30000,500\n"
    [part] = parts_of(write(tmp_path, "abc.zip/abc.csv", line))
    assert part.table == "daily_bars"
    assert rows_of(part).select("symbol", "date", "close").rows() == [("ABC", datetime.date(2024, 3, 14), 3)]
    assert formats_of(write(tmp_path, "prices.csv", line))[1] == []


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("20240314_a_minute_quote.csv", "0,1,1,1,1,1,2,2,2,2,1", "quote bars"),
        ("20240314_btcusd_minute_trade.csv", "0,610.5,611,610,611,2", "US equities"),
        ("crypto/gdax/minute/btcusd/20240314_btcusd_minute_trade.csv", "0,610,611,610,611,2", "US equities"),
        ("20241314_a_minute_trade.csv", "0,1,1,1,1,1", "is no date"),
    ],
)
def test_files_that_would_be_misread_are_refused(tmp_path, name, line, words):
    with pytest.raises(InputError, match=words):
        parts_of(write(tmp_path, name, line))
