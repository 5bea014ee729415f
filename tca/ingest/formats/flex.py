"""Interactive Brokers Flex statements as fills, busts and instruments."""

from collections import Counter

import polars as pl
from polars import col, lit, when

from tca.errors import InputError
from tca.ingest.formats.flex_files import csv_records, is_flex_csv, is_flex_xml, xml_records
from tca.ingest.formats.format import NOT_A_TRADE, Format, InputFile, Part
from tca.ingest.formats.whole import parts_of

BROKER = "IBKR"
_ASSET_CLASSES = {"STK": "equity", "OPT": "option", "FOP": "option", "FUT": "future", "CASH": "fx", "WAR": "warrant"}
_LISTINGS = """
    XNYS NYSE NASDAQ ARCA AMEX BATS IEX, XTSE TSE, XLON LSE LSEETF, XETR IBIS IBIS2, XFRA FWB FWB2, XPAR SBF,
    XAMS AEB, XSWX EBS, XMIL BVME, XMAD BM, XSTO SFB, XHKG SEHK, XTKS TSEJ, XASX ASX
"""
_MARKETS = {listing: market for market, *listings in map(str.split, _LISTINGS.split(",")) for listing in listings}
_ZONES = {"EST": "-05:00", "EDT": "-04:00", "UTC": "+00:00", "GMT": "+00:00", "CET": "+01:00", "CEST": "+02:00"}
_NUMBERS = {"quantity": "quantity", "price": "price", "commission": "commission", "taxes": "tax"}
# Assignment, exercise and expiry.
_NOT_TRADED = r"(^|;)(A|Ex|Ep|AEx|MEx)(;|$)"


def _parts(file: InputFile, records: pl.DataFrame) -> list[Part]:
    is_cancel = col("transaction").eq_missing("TradeCancel") | col("buy_sell").str.contains(r"\(Ca").fill_null(False)
    is_execution = col("detail").str.to_uppercase().fill_null("EXECUTION") == "EXECUTION"
    is_traded = (
        col("transaction")
        .is_in(["ExchTrade", "FracShare", "TradeCorrect"])
        .fill_null(~col("codes").fill_null("").str.contains(_NOT_TRADED))
    )
    executions = records.filter(is_execution & (is_traded | is_cancel))
    if executions.is_empty() and records["detail"].eq("ORDER").any():
        raise InputError(file.name, "the statement has orders but no executions.", "Tick Executions in the Flex query.")
    fills, busts = executions.filter(~is_cancel), executions.filter(is_cancel)
    instruments = _instruments(fills)
    untimed = len(fills.filter(_trade_time().is_null() & _fill_time().is_not_null()))
    note = f"Fills with no time of their own were given their order's: {untimed:,}. Add Date/Time to the Flex query."
    return parts_of(
        {"fills": _fills(fills), "corrections": _busts(busts)},
        {"instruments": instruments},
        Counter({NOT_A_TRADE: len(records) - len(executions)}),
        notes=[note] if untimed else [],
        markets=dict(instruments.select("symbol", "market").drop_nulls().iter_rows()),
        # One statement has one clock, whatever markets it covers.
        zone="America/New_York",
    )


def _fills(records: pl.DataFrame) -> pl.DataFrame:
    quantity, taxes = _number("quantity"), _number("taxes").fill_null(0)
    signed_side = when(quantity < 0).then(lit("sell")).otherwise(lit("buy"))
    fee_currency = pl.coalesce("commission_currency", "currency")
    # Taxes are in the trade's currency.
    taxes = when((taxes == 0) | fee_currency.eq_missing(col("currency"))).then(taxes)
    unreadable = (
        when(col(name).is_not_null() & _number(name).is_null()).then(lit(f"the {words} is not a number."))
        for name, words in _NUMBERS.items()
    )
    no_time = "the trade has no time of day. Add Date/Time to the Flex query."
    return records.select(
        "source_line",
        "order_id",
        "symbol",
        "venue",
        "account",
        "currency",
        # A cancellation names the trade's id, not the execution's.
        fill_id=pl.coalesce("trade_id", "exec_id"),
        broker=lit(BROKER),
        side=pl.coalesce(col("buy_sell").str.to_lowercase(), signed_side),
        time=_fill_time(),
        quantity=when(col("buy_sell") == "BUY").then(quantity).otherwise(quantity.abs()),
        price=_number("price"),
        fees=0 - _number("commission") - taxes,
        fee_currency=fee_currency,
        order_time=_time(col("order_time")),
        problem=pl.coalesce("problem", *unreadable, when(_fill_time().is_null()).then(lit(no_time))),
    )


def _busts(records: pl.DataFrame) -> pl.DataFrame:
    no_id = "the cancellation does not name its trade. Add Orig Trade ID to the Flex query."
    return records.select(
        "source_line",
        "symbol",
        corrected_fill_id="original_trade_id",
        action=lit("bust"),
        broker=lit(BROKER),
        # A cancellation carries its trade's time, which is also the surest way to find the trade.
        time=pl.coalesce(_trade_time(), _time(pl.coalesce("report_date", "trade_date") + ";120000")),
        problem=when(col("original_trade_id").is_null()).then(lit(no_id)),
    )


def _instruments(fills: pl.DataFrame) -> pl.DataFrame:
    category = col("category")
    listed = col("listing").replace_strict(_MARKETS, default=None, return_dtype=pl.String)
    return (
        fills.drop_nulls("symbol")
        .unique("symbol", keep="first", maintain_order=True)
        .select(
            "source_line",
            "symbol",
            "currency",
            market=when(category == "CASH").then(lit("FX")).when(category == "STK").then(listed),
            asset_class=category.replace_strict(_ASSET_CLASSES, default=category.str.to_lowercase()),
            multiplier=when(_number("multiplier") > 0).then(_number("multiplier")),
        )
    )


def _number(name: str) -> pl.Expr:
    value = col(name).str.replace_all(r",(\d{3})\b", "${1}").cast(pl.Float64, strict=False)
    return when(value.is_finite()).then(value)


def _trade_time() -> pl.Expr:
    return pl.coalesce(_time(col("date_time")), _time(col("trade_date") + ";" + col("trade_time")))


def _fill_time() -> pl.Expr:
    """Some statements have no time but the order's, which will not do for an order placed on an earlier day."""
    ordered = _time(col("order_time"))
    trade_day = _time(pl.coalesce("trade_date", "date_time") + ";000000").str.split(" ").list.first()
    return pl.coalesce(_trade_time(), when(ordered.str.starts_with(trade_day)).then(ordered))


def _time(text: pl.Expr) -> pl.Expr:
    """`date time` as text, for the validation to read, or null where there is no time of day."""
    date = r"(?<date>\d{8}|\d{4}-\d\d-\d\d|\d\d?[/-](?:\d\d?|[A-Za-z]{3})[/-](?:\d{4}|\d\d))"
    parts = text.str.extract_groups(rf"^{date}[;, T]*(?<h>\d\d):?(?<m>\d\d):?(?<s>\d\d) ?(?<zone>[A-Z]+)?$").struct
    day = parts["date"].str.replace(r"^(\d{4})(\d\d)(\d\d)$", "${1}-${2}-${3}")
    stamp = day + " " + parts["h"] + ":" + parts["m"] + ":" + parts["s"] + parts["zone"].replace(_ZONES).fill_null("")
    return pl.coalesce(stamp, when(~text.str.contains(f"^{date}$")).then(text))


FLEX_XML = Format("Interactive Brokers Flex XML", is_flex_xml, lambda file, _: _parts(file, xml_records(file)))
FLEX_CSV = Format("Interactive Brokers Flex CSV", is_flex_csv, lambda file, _: _parts(file, csv_records(file)))
