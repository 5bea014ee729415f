"""What a total leaves out, in plain words."""

import polars as pl
from polars import col

from tca.schema import FLAGS

_NO_SHORTFALL = ("from_log", "no_quotes", "no_arrival_price", "no_end_mid")
_NO_BENCHMARK = {
    "arrival": ("from_log", "no_quotes", "no_arrival_price"),
    "vwap": ("zero_window", "no_trades", "no_volume"),
    "twap": ("zero_window", "no_quotes", "no_twap"),
    "open": ("no_quotes", "no_open_price"),
    "close": ("no_trades", "no_close_price"),
}


def _has(flag: str) -> pl.Expr:
    return col("flags").cast(pl.String).str.split(", ").list.contains(flag)


def _first_of(flags: tuple[str, ...]) -> pl.Expr:
    return pl.coalesce(pl.when(_has(flag)).then(pl.lit(flag)) for flag in flags)


def _left_out(orders: pl.DataFrame, unknown: pl.Expr, what: str, reason: pl.Expr) -> list[str]:
    counts = orders.filter(unknown).group_by(reason=reason).len().sort("len", "reason", descending=True)
    if counts.is_empty():
        return []
    why = " ".join(f"{FLAGS.get(flag, 'See their flags.')[:-1]} ({count:,})." for flag, count in counts.iter_rows())
    return [f"**{what} leaves out {counts['len'].sum():,} of {orders.height:,} orders.** {why}"]


def unmeasured(orders: pl.DataFrame) -> list[str]:
    """Markdown that counts, by reason, the orders that each total has to leave out."""
    no_cost = col("benchmark_cost").is_null() & (col("filled_quantity") > 0)
    no_weight = col("fill_rate").is_null() | col("ordered_notional").is_null()
    by_benchmark = (pl.when(col("benchmark") == name).then(_first_of(flags)) for name, flags in _NO_BENCHMARK.items())
    return [
        *_left_out(orders, col("shortfall").is_null(), "Shortfall", _first_of(_NO_SHORTFALL)),
        *_left_out(orders, no_cost, "Cost vs benchmark", pl.coalesce(_first_of(("unknown_benchmark",)), *by_benchmark)),
        *_left_out(orders, no_weight, "Fill rate", _first_of(("inferred_order", *_NO_SHORTFALL))),
    ]


def shortfall_basis(measured: pl.DataFrame) -> str:
    """Which of these orders' shortfalls run from arrival, or are before fees."""
    bases = {
        "no decision price, so no delay cost": col("decision_price").is_null(),
        "before fees": col("fees").is_null(),
    }
    counts = {basis: measured.filter(holds).height for basis, holds in bases.items()}
    return " ".join(f"{count:,} of {measured.height:,} orders: {basis}." for basis, count in counts.items() if count)
