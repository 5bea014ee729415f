import decimal

import polars as pl
import pytest


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(c, 1234.5) for c in ("1234.5", " 1,234.50 ", "$1,234.5", "1.234,5", "1\u00a0234,5 €", "CHF 1'234.50")],
        *[(c, -1.25) for c in ("-1.25", "(1.25)", "1.25-", "−1.25", "-$1.25", "($1.25)", "-125e-2", "-1,25")],
        ("1,234,567", 1234567),
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("0,125", 0.125),
        ("1.234", 1.234),
        *[(c, None) for c in ("", "NaN", "n/a", "NULL", "-")],
    ],
)
def test_number(ingest, cell, expected):
    assert ingest.read(ingest.csv(fees=[cell]))["fees"].to_list() == [expected]


@pytest.mark.parametrize("cell", ["ten", "10k", "1,2,3", "12 5", "#REF!", "inf", "1e999", "250 GBp", "5%", "--1"])
@pytest.mark.parametrize("table", ["fills", "trades"])
def test_not_a_number(ingest, table, cell):
    error = ingest.refusal(ingest.csv(table, price=["10.5", cell]), table)
    assert (error.line, error.column) == (3, "price")


@pytest.mark.parametrize(("separator", "cell"), [(",", "1,234"), (";", "1,234"), (";", "1.234")])
@pytest.mark.parametrize("table", ["fills", "trades"])
def test_decimal_mark_or_thousands(ingest, table, separator, cell):
    text = ingest.csv(table, separator, price=[cell])
    assert "--decimal" in ingest.refusal(text, table).remedy
    as_mark, as_thousands = ("comma", "point") if "," in cell else ("point", "comma")
    assert ingest.read(text, table, decimal=as_mark)["price"].item() == 1.234
    assert ingest.read(text, table, decimal=as_thousands)["price"].item() == 1234


def test_another_column_settles_the_decimal_mark(ingest):
    assert ingest.read(ingest.csv(quantity=["1,234"], price=["10.5"]))["quantity"].item() == 1234
    assert ingest.read(ingest.csv(quantity=["1.234"], price=["10,5"]))["quantity"].item() == 1234


def test_the_odd_decimal_mark_out_is_refused(ingest):
    error = ingest.refusal(ingest.csv(quantity=["1", "2", "12,5"], price=["10.5", "10.25", "11.5"]))
    assert (error.line, error.column) == (4, "quantity")


@pytest.mark.parametrize("cells", [pl.Series([179.57], dtype=pl.Float32), pl.Series([decimal.Decimal("179.57")])])
def test_other_types_of_number_keep_their_digits(ingest, cells):
    assert ingest.read(ingest.frame(price=cells))["price"].item() == 179.57


def test_identifiers_are_text(ingest):
    ids = ["007", "1234567890123456789", "1.10", '="0042"', " A ", "1E5", ""]
    rows = ingest.read(ingest.csv(order_id=ids, symbol=["NA", "nan", "0005", "brk.b", "NULL", "TRUE", "X"]))
    assert rows["order_id"].to_list() == ["007", "1234567890123456789", "1.10", "0042", "A", "1E5", None]
    assert rows["symbol"].to_list() == ["NA", "nan", "0005", "brk.b", "NULL", "TRUE", "X"]


@pytest.mark.parametrize("ids", [["1.23457E+18"], [1.2345678901234568e18]])
def test_a_rounded_identifier_is_refused(ingest, ids):
    assert "rounded" in ingest.refusal(ingest.frame(order_id=ids)).problem


def test_tick_symbols_are_trimmed_categories(ingest):
    rows = ingest.read(ingest.csv("quotes", symbol=["IBM ", "IBM", "e\u0301", "é"]), "quotes")
    assert rows["symbol"].dtype == pl.Categorical
    assert rows["symbol"].to_list() == ["IBM", "IBM", "é", "é"]


def test_sides(ingest):
    buys = ["Buy", "B", "BOT", "buy to cover", "BUY_TO_OPEN", "1", "+1", "1.0"]
    sells = ["SELL", "s", "SS", "SLD", "Sell Short", "sell-short exempt", "-1", "2", "5", "6"]
    rows = ingest.read(ingest.csv(side=buys + sells))
    assert rows["side"].to_list() == ["buy"] * len(buys) + ["sell"] * len(sells)
    assert ingest.read(ingest.frame(side=[1, -1]))["side"].to_list() == ["buy", "sell"]


@pytest.mark.parametrize("cell", ["hold", "0", "8", "-2", "1.5"])
def test_unknown_side(ingest, cell):
    error = ingest.refusal(ingest.csv(side=["buy", cell]))
    assert (error.line, error.column, error.problem) == (3, "side", f'"{cell}" is not a side.')


def test_signed_quantities(ingest):
    expected = [("buy", 100), ("sell", 50)]
    for side in (None, ["B", "S"]):
        assert ingest.read(ingest.csv(side=side, quantity=[100, -50])).select("side", "quantity").rows() == expected


def test_quantities_that_are_all_positive_do_not_stand_in_for_the_side(ingest):
    error = ingest.refusal(ingest.csv(side=None))
    assert error.line == 1
    assert "no side column" in error.problem
    assert ingest.read(ingest.csv(side=None, quantity=None, signed_qty=[5]))["side"].item() == "buy"


def test_liquidity(ingest):
    rows = ingest.read(ingest.csv(liquidity=["A", "Maker", "1", "R", "taker", "2", "X", "3", "4", "Dark Mid", ""]))
    assert rows["liquidity"].to_list() == [
        *["added"] * 3,
        *["removed"] * 3,
        *["routed"] * 2,
        "auction",
        "dark mid",
        None,
    ]


def test_target_rate(ingest):
    rows = ingest.read(ingest.csv("orders", target_rate=["10%", "7 %", "0.15", "1", "12.5%", ""]), "orders")
    assert rows["target_rate"].to_list() == [0.1, 0.07, 0.15, 1, 0.125, None]
    assert "0.1 or 10%" in ingest.refusal(ingest.csv("orders", target_rate=["10"]), "orders").remedy


@pytest.mark.parametrize(
    ("table", "column", "cell"),
    [
        ("fills", "quantity", "0"),
        ("fills", "quantity", "-5"),
        ("fills", "quantity", "NaN"),
        ("fills", "price", "0"),
        ("fills", "symbol", " "),
        ("fills", "side", ""),
        ("orders", "order_id", ""),
        ("orders", "target_rate", "0"),
        ("orders", "end_time", "2024-03-14 09:29"),
        ("orders", "done_time", "2024-03-13"),
        ("orders", "end_time", "2025-03-16"),
        ("amendments", "quantity", "0"),
        ("schedule", "scheduled_quantity", "-1"),
        ("instruments", "multiplier", "0"),
        ("trades", "size", "-1"),
        ("trades", "price", "NaN"),
        ("trades", "correction", "1.5"),
        ("quotes", "bid", "inf"),
        ("quotes", "ask_size", "-1"),
    ],
)
def test_value_refused(ingest, table, column, cell):
    error = ingest.refusal(ingest.csv(table, **{column: [cell]}), table)
    assert (error.line, error.column) == (2, column)


def test_an_order_may_be_cancelled_but_not_end_before_it_starts(ingest):
    start, early = ["2024-03-14 11:00"], ["2024-03-14 10:00"]
    assert len(ingest.read(ingest.csv("orders", start_time=start, done_time=early), "orders")) == 1
    assert ingest.refusal(ingest.csv("orders", start_time=start, end_time=early), "orders").column == "end_time"


def test_a_schedule_is_a_running_total(ingest):
    times = ["2024-03-14 10:00", "2024-03-14 09:30", "2024-03-15 09:30"]
    assert len(ingest.read(ingest.csv("schedule", time=times, scheduled_quantity=[50, 10, 0]), "schedule")) == 3
    assert ingest.refusal(ingest.csv("schedule", time=times, scheduled_quantity=[5, 10, 0]), "schedule").line == 2


def test_zero_and_negative_prices(ingest):
    rows = ingest.read(ingest.csv("orders", limit_price=[0, -5], decision_price=[0, -4]), "orders")
    assert rows.select("limit_price", "decision_price").rows() == [(None, None), (-5, -4)]
    assert ingest.read(ingest.csv(price=[-37.63]))["price"].item() == -37.63


def test_withdrawn_quotes(ingest):
    rows = ingest.read(ingest.csv("quotes", bid=["", "NaN", "0", "9.5"]), "quotes")
    assert rows["bid"].to_list() == [None, None, 0, 9.5]


def test_the_earliest_fault_is_reported(ingest):
    error = ingest.refusal(ingest.csv(side=["buy", "hold"], price=["ten", "10"]))
    assert (error.line, error.problem) == (2, '"ten" is not a number.')
