"""Reads the tags of messages about orders, and says what each message means.

Only the tags named here leave the text, and logons are not looked at, so no password is in any result.
"""

from collections.abc import Mapping

import polars as pl
from polars import col, lit, when

from tca.ingest.formats.fix.messages import SOH
from tca.ingest.formats.fix.tags import read_tags

KIND = pl.Enum(["new", "request", "ack", "fill", "bust", "correct", "replace", "done", "done_for_day", "reject"])
PASSWORD_TAGS = frozenset({"96", "553", "554", "925", "1402", "1404"})

_TAG_LIST = """
    message_type 35, sender 49, target 56, on_behalf_of 115, deliver_to 128, sequence 34, checksum 10,
    sending_time 52, first_sending_time 122, transact_time 60, possible_duplicate 43, possible_resend 97,
    exec_type 150, trans_type 20, status 39, exec_id 17, corrected_id 19, reject_reason 103, rejected_id 379,
    client_order_id 11, original_id 41, broker_order_id 37, link_id 583, secondary_order_id 526, account 1,
    symbol 55, suffix 65, security_id 48, security_type 167, multiplier 231, currency 15, leg_type 442,
    side_code 54, order_quantity 38, limit_price 44, type_code 40, time_in_force_code 59,
    effective_time 168, expire_time 126, strategy 847, participation 849,
    last_quantity 32, last_price 31, venue 30, liquidity_code 851,
    commission 12, commission_type 13, commission_currency 479, other_fee 137
"""
_TAGS = {name: int(tag) for name, tag in map(str.split, _TAG_LIST.split(","))}
_TEXT = col("text")
IS_TRADE = col("kind").is_in(["fill", "bust", "correct"])
IS_REPORT = ~col("kind").is_in(["new", "request"])
IS_RESEND = col("possible_duplicate").eq_missing("Y") | col("possible_resend").eq_missing("Y")


def read_events(messages: pl.DataFrame, own_tags: Mapping[str, int]) -> pl.DataFrame:
    """A row for each message about an order, with its `kind` (null if it changes nothing), `time` and tags as text."""
    messages = messages.filter(_TEXT.str.contains(f"{SOH}35=[8DGj]{SOH}"))
    tags = read_tags(messages["text"], {**_TAGS, **own_tags})
    fee_text = when(col("other_fee").is_not_null()).then(_TEXT)
    return (
        messages.hstack(tags)
        .lazy()
        .with_columns(kind=_kind(), has_checksum=col("checksum").is_not_null())
        .with_columns(
            **_parties(),
            time=utc_time(_time_text()),
            symbol=_symbol(),
            sequence=when(col("exec_id").is_null()).then("sequence"),
            other_fees=_repeated(137, fee_text),
            other_fee_currencies=_repeated(138, fee_text),
            has_fee_basis=fee_text.str.contains(f"{SOH}891=[12]"),
        )
        .drop("text", "checksum", "sender", "target", "on_behalf_of", "deliver_to", "trans_type", "rejected_id")
        .drop("transact_time", "first_sending_time", "sending_time", "suffix", "security_id", "other_fee")
        .collect(engine="in-memory")
    )


def utc_time(text: pl.Expr) -> pl.Expr:
    # Nanoseconds cannot hold other centuries.
    in_range = when(text.is_between(lit("1970"), lit("2200"))).then(text)
    return in_range.str.to_datetime("%Y%m%d-%H:%M:%S%.f", time_unit="ns", time_zone="UTC", strict=False, cache=False)


def number(name: str) -> pl.Expr:
    value = col(name).cast(pl.Float64, strict=False)
    return when(value.is_finite()).then(value)


def side() -> pl.Expr:
    code = col("side_code")
    return when(code.is_in(["1", "3"])).then(lit("buy")).when(code.is_in(["2", "4", "5", "6"])).then(lit("sell"))


def is_sized_in_quote_currency() -> pl.Expr:
    """In FX, tag 15 names the currency that the quantity and the side refer to."""
    is_fx = col("security_type").is_in(["FOR", "FXSPOT", "FXFWD", "FXNDF"])
    return (is_fx & col("symbol").str.ends_with("/" + col("currency"))).fill_null(False)


def _repeated(tag: int, text: pl.Expr) -> pl.Expr:
    return text.str.extract_all(f"{SOH}{tag}=[^{SOH}]+").list.eval(pl.element().str.strip_prefix(f"{SOH}{tag}="))


def _kind() -> pl.Expr:
    message_type, trans_type, exec_type = col("message_type"), col("trans_type"), pl.coalesce("exec_type", "status")
    is_execution, is_empty = exec_type.is_in(["F", "1", "2"]), number("last_quantity").eq_missing(0)
    is_correction = exec_type.eq("G") | (trans_type.eq("2") & (is_execution | (number("last_quantity") > 0)))
    replaces = col("original_id").is_not_null()
    cases = (
        (message_type == "D", "new"),
        (message_type == "G", "request"),
        (message_type == "j", "reject"),
        (message_type != "8", None),
        (trans_type.eq("3") | exec_type.is_in(["I", "D"]), None),
        (trans_type.eq("1") | exec_type.eq("H") | (is_correction & is_empty), "bust"),
        (is_correction, "correct"),
        (is_execution & ~is_empty, "fill"),
        (exec_type.eq("5") | (exec_type.eq("0") & replaces), "replace"),
        (exec_type.is_in(["0", "A"]) & ~replaces, "ack"),
        (exec_type.is_in(["4", "C"]), "done"),
        (exec_type == "3", "done_for_day"),
        # With tag 41, or another status, it is a replacement that was rejected and the order lives on.
        (exec_type.eq("8") & ~replaces & col("status").fill_null("8").eq("8"), "reject"),
    )
    kind = lit(None, KIND)
    for applies, name in reversed(cases):
        kind = when(applies).then(lit(name, KIND)).otherwise(kind)
    return kind


def _time_text() -> pl.Expr:
    sent = pl.coalesce("first_sending_time", "sending_time")
    # Tag 60 of a bust or correction is often the fill's own time.
    return (
        when(col("kind").is_in(["bust", "correct"]))
        .then(pl.coalesce(sent, "transact_time"))
        .otherwise(pl.coalesce("transact_time", sent))
    )


def _symbol() -> pl.Expr:
    with_suffix = col("symbol") + "." + col("suffix")
    return when(col("symbol") != "[N/A]").then(pl.coalesce(with_suffix, "symbol")).otherwise("security_id")


def _parties() -> dict[str, pl.Expr]:
    """The broker is whoever sends the reports, and behind a hub it is named by tags 115 and 128."""
    is_report = IS_REPORT.fill_null(True)
    return {
        "server": when(is_report).then("sender").otherwise("target"),
        "client": when(is_report).then("target").otherwise("sender"),
        "broker": when(is_report)
        .then(pl.coalesce("on_behalf_of", "sender"))
        .otherwise(pl.coalesce("deliver_to", "target")),
        "client_order_id": pl.coalesce("client_order_id", "rejected_id"),
    }
