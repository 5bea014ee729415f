"""The core of the three result tables in Polars, for TWAP and POV orders within one day. Usage: IN OUT CODEC."""

import sys
from pathlib import Path
from typing import Any

import polars as pl
from polars import col as c

SEC = 10**9
HORIZONS = {"50ms": SEC // 20, "1s": SEC, "15s": 15 * SEC, "1m": 60 * SEC, "5m": 300 * SEC}


def analyse(folder: Path, bucket: int = 10 * SEC) -> dict[str, pl.DataFrame]:
    def scan(name: str) -> pl.LazyFrame:
        return pl.scan_parquet(folder / f"{name}.parquet").with_columns(
            c(pl.Datetime).dt.epoch("ns"), c("symbol").cast(pl.Categorical)
        )

    def over(a: pl.Expr, b: pl.Expr) -> pl.Expr:
        return pl.when(b != 0).then(a / b)

    def step(name: str) -> pl.Expr:
        return (c(name) - c(name).shift(fill_value=0)).over("o")

    sign = pl.when(c("side") == "buy").then(1).otherwise(-1)

    def asof(left: pl.LazyFrame, right: pl.LazyFrame, at: pl.Expr) -> pl.LazyFrame:
        right = right.rename({"time": "_t"})
        return (
            left.with_columns(_t=at)
            .sort("symbol", "_t")
            .join_asof(right, on="_t", by="symbol", check_sortedness=False)
            .drop("_t")
        )

    quotes = scan("quotes").select("symbol", "time", "bid", "ask", mid=(c("bid") + c("ask")) / 2).collect().lazy()
    area = quotes.select(
        "symbol",
        "time",
        "mid",
        since="time",
        area=(c("mid").shift() * c("time").diff()).fill_null(0).cum_sum().over("symbol"),
    )
    tape = (
        scan("trades")
        .select(
            "symbol",
            "time",
            volume=c("size").cum_sum().over("symbol"),
            value=(c("size") * c("price")).cum_sum().over("symbol"),
        )
        .collect()
        .lazy()
    )

    fills = asof(scan("fills"), quotes, c("time") - 1).collect().lazy()
    for name, h in HORIZONS.items():
        fills = fills.with_columns(_t=c("time") + h).join_asof(
            quotes.select("symbol", _t="time", later="mid"), on="_t", by="symbol", check_sortedness=False
        )
        fills = fills.with_columns(
            (1e4 * sign * (c("later") - c("price")) / c("price")).alias(f"markout_{name}_bps")
        ).drop("later", "_t")
    usable = c("bid") <= c("ask")
    fills = (
        fills.with_columns(
            price_improvement_per_share=pl.when(usable).then(
                pl.when(sign > 0).then(c("ask") - c("price")).otherwise(c("price") - c("bid"))
            ),
            effective_spread_bps=pl.when(usable).then(2e4 * sign * (c("price") - c("mid")) / c("mid")),
        )
        .collect()
        .lazy()
    )
    sums = {
        "q": c("quantity").sum(),
        "gain": (c("price_improvement_per_share") * c("quantity")).sum(),
        "quoted": c("quantity").filter(usable).sum(),
    }

    orders = scan("orders").with_row_index("o")
    ends = pl.concat(
        [orders.select("o", "symbol", at="arrival_time", lag=1), orders.select("o", "symbol", at="end_time", lag=0)]
    )
    ends = asof(asof(ends, area, c("at")), tape, c("at") - c("lag")).with_columns(
        c("volume", "value").fill_null(0), area=c("area") + c("mid") * (c("at") - c("since"))
    )
    ends = ends.select("o", "lag", "mid", "area", "volume", "value").collect().lazy()
    orders = orders.join(ends.filter(lag=1), on="o").join(ends.filter(lag=0), on="o", suffix="_end").collect().lazy()
    totals = fills.group_by("order_id").agg(**sums, paid=(c("quantity") * c("price")).sum(), fees=c("fees").sum())
    order_tca = (
        orders.join(totals, on="order_id", how="left")
        .with_columns(c("q", "paid", "fees").fill_null(0))
        .with_columns(
            filled_quantity="q",
            avg_price=over(c("paid"), c("q")),
            arrival_price="mid",
            market_volume=c("volume_end") - c("volume"),
            interval_vwap=over(c("value_end") - c("value"), c("volume_end") - c("volume")),
            interval_twap=(c("area_end") - c("area")) / (c("end_time") - c("arrival_time")),
            price_improvement_per_share=over(c("gain"), c("quoted")),
            delay_cost=sign * c("quantity") * (c("mid") - c("decision_price")),
            trading_cost=sign * (c("paid") - c("q") * c("mid")),
            opportunity_cost=sign * (c("quantity") - c("q")) * (c("mid_end") - c("mid")),
        )
        .with_columns(
            *(
                (1e4 * sign * (c("avg_price") / c(b) - 1)).alias(f"{n}_cost_bps")
                for n, b in (("arrival", "mid"), ("vwap", "interval_vwap"), ("twap", "interval_twap"))
            ),
            participation_rate=over(c("q"), c("market_volume")),
            shortfall_bps=1e4
            * pl.sum_horizontal("delay_cost", "trading_cost", "opportunity_cost", "fees")
            / (c("quantity") * c("decision_price")),
        )
    )

    start, end = c("arrival_time"), c("end_time")
    grid = orders.select(
        "o",
        "order_id",
        "symbol",
        "quantity",
        "target_rate",
        start,
        end,
        twap=c("algo") == "TWAP",
        before="volume",
        left=pl.int_ranges(start // bucket * bucket, end, bucket),
    ).explode("left")
    grid = asof(
        grid.with_columns(right=pl.when(c("left") + bucket < end).then(c("left") + bucket).otherwise(end + 1)),
        tape.drop("value"),
        c("right") - 1,
    )
    own = (
        fills.join(orders.select("order_id", "o", "end_time"), on="order_id")
        .group_by("o", left=pl.min_horizontal("time", end - 1) // bucket * bucket)
        .agg(**sums)
    )
    grid = (
        grid.join(own, on=["o", "left"], how="left")
        .sort("o", "left")
        .with_columns(c("q", "gain", "quoted").fill_null(0), cum_market_volume=c("volume").fill_null(0) - c("before"))
    )
    intervals = grid.with_columns(
        cum_executed_quantity=c("q").cum_sum().over("o"),
        market_volume=step("cum_market_volume"),
        cum_price_improvement_per_share=over(c("gain").cum_sum(), c("quoted").cum_sum()).over("o"),
        cum_scheduled_quantity=pl.when("twap")
        .then(c("quantity") * ((pl.min_horizontal("right", end) - start) / (end - start)))
        .otherwise(pl.min_horizontal("quantity", c("target_rate") * c("cum_market_volume"))),
    ).select(
        "order_id",
        "cum_executed_quantity",
        "cum_scheduled_quantity",
        "market_volume",
        "cum_market_volume",
        "cum_price_improvement_per_share",
        interval_start=c("left").cast(pl.Datetime("ns", "UTC")),
        executed_quantity="q",
        scheduled_quantity=step("cum_scheduled_quantity"),
        cum_gap_rate=over(c("cum_executed_quantity") - c("cum_scheduled_quantity"), c("cum_scheduled_quantity")),
        participation_rate=over(c("q"), c("market_volume")),
        cum_participation_rate=over(c("cum_executed_quantity"), c("cum_market_volume")),
        price_improvement_per_share=over(c("gain"), c("quoted")),
    )
    return dict(zip(("order_tca", "fill_tca", "intervals"), pl.collect_all([order_tca, fills, intervals]), strict=True))


def run(inputs: Path, outputs: Path, codec: Any) -> None:
    for name, frame in analyse(inputs).items():
        frame.write_parquet(outputs / f"{name}.parquet", compression=codec)


if __name__ == "__main__":
    run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
