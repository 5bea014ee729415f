import datetime
import sys

import databento_dbn as dbn
import pytest

from tca.errors import InputError
from tca.ingest.formats import dbn_records
from tests.market_files import NOON, book_event, clock, dbn_file, parts_of, problems, rows_of, write

DAY = 86_400 * 10**9


@pytest.fixture
def read(tmp_path):
    return lambda content: parts_of(write(tmp_path, "data.dbn", content))


@pytest.mark.parametrize("chunk_records", [1, 100])
def test_book_events_give_quotes_and_the_trades_among_them(read, monkeypatch, chunk_records):
    monkeypatch.setattr(dbn_records, "CHUNK_RECORDS", chunk_records)
    quotes, trades = read(dbn_file("mbp-1", [book_event(ask=dbn.UNDEF_PRICE), book_event("T", NOON + 1)]))
    assert rows_of(quotes).select("symbol", "bid", "ask", "bid_size", "source_line").rows() == [
        ("ESM4", 5000.25, None, 10, 1),
        ("ESM4", 5000.25, 5000.5, 10, 2),
    ]
    assert rows_of(trades).select("price", "size").rows() == [(5000.5, 3)]
    assert clock(rows_of(trades)) == ["2024-03-14 12:00:00.000000001"]
    assert (quotes.markets, quotes.is_derived, trades.is_derived) == ({"": "CMES"}, False, True)


def test_a_number_stands_for_a_symbol_only_on_its_dates(read):
    events = [book_event(time=NOON + days * DAY) for days in range(3)]
    quotes, _ = read(dbn_file("mbp-1", events, "XNAS.ITCH", [("AAA", 7, 14, 15), ("BBB", 7, 15, 16)]))
    assert rows_of(quotes)["symbol"].to_list() == ["AAA", "BBB", None]
    assert list(problems(rows_of(quotes))) == [3]
    assert quotes.markets == {"": "XNYS"}


def test_a_sampled_quote_has_the_time_of_the_sample(read):
    levels = dbn.BidAskPair(bid_px=10**9, ask_px=2 * 10**9)
    sample = dbn.BBOMsg(
        dbn.RType.BBO_1S, 1, 7, dbn.UNDEF_TIMESTAMP, dbn.UNDEF_PRICE, 0, dbn.Side.NONE, NOON, levels=levels
    )
    rows = rows_of(*read(dbn_file("bbo-1s", [sample])))
    assert (clock(rows), rows["bid"][0], rows["ask"][0]) == (["2024-03-14 12:00:00"], 1, 2)


def test_bars_go_to_the_table_of_their_length(read):
    bar = dbn.OHLCVMsg(dbn.RType.OHLCV_1M, 1, 7, NOON, 2 * 10**9, 4 * 10**9, 10**9, 3 * 10**9, 50)
    [minutes] = read(dbn_file("ohlcv-1m", [bar]))
    assert (minutes.table, clock(rows_of(minutes))) == ("bars", ["2024-03-14 12:00:00"])
    assert rows_of(minutes).select("open", "high", "low", "close", "volume").rows() == [(2, 4, 1, 3, 50)]
    [days] = read(dbn_file("ohlcv-1d", [bar]))
    assert (days.table, rows_of(days)["date"][0]) == ("daily_bars", datetime.date(2024, 3, 14))


@pytest.mark.parametrize(("size", "display_factor", "tick_value"), [(50, 0.01, 0.125), (5000, 1, 12.5)])
def test_the_last_definition_gives_the_instrument(read, size, display_factor, tick_value):
    def definition(currency):
        return dbn.InstrumentDefMsg(
            publisher_id=1,
            instrument_id=7,
            ts_event=NOON,
            ts_recv=NOON,
            min_price_increment=250_000_000,
            display_factor=round(display_factor * 1e9),
            min_price_increment_amount=round(tick_value * 1e9),
            unit_of_measure_qty=size * 10**9,
            raw_symbol="ESM4",
            asset="ES",
            security_type="FUT",
            instrument_class=dbn.InstrumentClass.FUTURE,
            security_update_action=dbn.SecurityUpdateAction.ADD,
            currency=currency,
        )

    [part] = read(dbn_file("definition", [definition("EUR"), definition("USD")]))
    rows = rows_of(part).select("symbol", "market", "asset_class", "currency", "multiplier", "tick_size")
    assert rows.rows() == [("ESM4", "CMES", "future", "USD", 50, 0.25)]
    assert part.left_out == {"superseded": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (dbn_file("mbp-1", [book_event()] * 2)[:-1], "record 2 is incomplete"),
        (dbn_file("mbp-1", [])[:50], "metadata is incomplete"),
        (dbn_file("trades", [book_event()]), "not of the trades schema"),
        (dbn_file("mbo", []), "mbo records cannot be loaded"),
    ],
    ids=["record", "metadata", "mixed", "schema"],
)
def test_files_that_cannot_be_read_are_refused(read, content, words):
    with pytest.raises(InputError, match=words):
        rows_of(read(content)[0])


def test_a_record_with_damaged_text_is_refused(read):
    _, trades = read(dbn_file("mbp-1", [bytes(book_event("T")).replace(b"TB", b"\xffB")]))
    with pytest.raises(InputError, match="not UTF-8"):
        rows_of(trades)


def test_without_the_package_the_refusal_says_what_to_install(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "databento_dbn", None)
    with pytest.raises(InputError, match=r"pip install 'fillscope\[databento\]'"):
        read(dbn_file("trades", []))
