"""The Polars peer's three tables in DuckDB. Usage: IN OUT CODEC.

An ASOF join takes any row among equal stamps. The workload has next to none, so the peer is spared settling them.
"""

import sys
from pathlib import Path

import duckdb

SEC = 10**9
BUCKET = 10 * SEC
HORIZONS = {"50ms": SEC // 20, "1s": SEC, "15s": 15 * SEC, "1m": 60 * SEC, "5m": 300 * SEC}
_MARKOUTS = ", ".join(
    f"1e4 * sign_of(side) * (later_{k} - price) / price AS markout_{name}_bps" for k, name in enumerate(HORIZONS, 1)
)

# Every look-up of a quote goes through one ASOF join, so the 20M quotes are sorted once.
_PREPARE = f"""
CREATE MACRO ratio(a, b) AS CASE WHEN b != 0 THEN a / b END;
CREATE MACRO sign_of(side) AS CASE WHEN side = 'buy' THEN 1 ELSE -1 END;
CREATE TABLE orders AS
SELECT *, row_number() OVER () AS o, epoch_ns(arrival_time) AS t0, epoch_ns(end_time) AS t1 FROM in_orders;
CREATE TYPE sym AS ENUM (SELECT DISTINCT symbol FROM orders);
CREATE TABLE fills AS SELECT *, row_number() OVER () AS f, epoch_ns(time) AS t FROM in_fills;

CREATE TABLE looked_up AS
WITH quotes AS (
    SELECT symbol::sym AS symbol, epoch_ns(time) AS t, bid, ask FROM in_quotes
), probes AS (
    SELECT f AS id, k, symbol::sym AS symbol, t + [-1, {", ".join(map(str, HORIZONS.values()))}][k + 1] AS t
    FROM fills, range(6) r(k)
    UNION ALL SELECT o, 6, symbol::sym, t0 FROM orders
    UNION ALL SELECT o, 7, symbol::sym, t1 FROM orders
)
SELECT id, k, bid, ask, (bid + ask) / 2 AS mid, q.t AS since FROM probes p ASOF LEFT JOIN quotes q USING (symbol, t);

CREATE TABLE fill_tca AS
WITH wide AS (
    SELECT id AS f, any_value(bid) FILTER (k = 0) AS bid, any_value(ask) FILTER (k = 0) AS ask,
        {", ".join(f"any_value(mid) FILTER (k = {k}) AS later_{k}" for k in range(1, 6))}
    FROM looked_up WHERE k < 6 GROUP BY id
)
SELECT fills.*, bid, ask, (bid + ask) / 2 AS mid,
    {_MARKOUTS},
    CASE WHEN bid <= ask THEN if(side = 'buy', ask - price, price - bid) END AS price_improvement_per_share,
    CASE WHEN bid <= ask THEN 2e4 * sign_of(side) * (price - mid) / mid END AS effective_spread_bps
FROM fills JOIN wide USING (f);

CREATE TABLE areas AS
WITH running AS (
    SELECT symbol, t, mid, sum(part) OVER (PARTITION BY symbol ORDER BY t ROWS UNBOUNDED PRECEDING) AS area
    FROM (
        SELECT symbol::sym AS symbol, epoch_ns(time) AS t, (bid + ask) / 2 AS mid,
            coalesce(lag((bid + ask) / 2) OVER () * (epoch_ns(time) - lag(epoch_ns(time)) OVER ()), 0)
                * (symbol = lag(symbol, 1, '') OVER ())::INT AS part
        FROM in_quotes
    )
), ends AS (
    SELECT o, k, symbol::sym AS symbol, since AS t, if(k = 6, t0, t1) AS asked
    FROM looked_up JOIN orders ON o = id WHERE k >= 6
)
SELECT o, k, any_value(mid) AS mid, any_value(area + mid * (asked - t)) AS area
FROM ends JOIN running USING (symbol, t) GROUP BY o, k;

CREATE TABLE edges AS
WITH tape AS (
    SELECT symbol::sym AS symbol, epoch_ns(time) AS t, sum(size) OVER w AS volume, sum(size * price) OVER w AS value
    FROM in_trades WINDOW w AS (PARTITION BY symbol::sym ORDER BY time)
), grid AS (
    SELECT o, symbol::sym AS symbol, "left", if("left" + {BUCKET} < t1, "left" + {BUCKET} - 1, t1) AS t
    FROM (SELECT *, unnest(range(t0 // {BUCKET} * {BUCKET}, t1, {BUCKET})) AS "left" FROM orders)
    UNION ALL SELECT o, symbol::sym, NULL, t0 - 1 FROM orders
)
SELECT o, "left", grid.t, coalesce(volume, 0) AS volume, coalesce(value, 0) AS value
FROM grid ASOF LEFT JOIN tape USING (symbol, t);

CREATE TABLE own AS
SELECT o, least(t, t1 - 1) // {BUCKET} * {BUCKET} AS "left", sum(f.quantity) AS q, sum(f.quantity * price) AS paid,
    sum(fees) AS fees, sum(price_improvement_per_share * f.quantity) AS gain,
    sum(f.quantity) FILTER (price_improvement_per_share IS NOT NULL) AS quoted
FROM fill_tca f JOIN orders USING (order_id) GROUP BY ALL;
"""

_ORDER_TCA = """
WITH totals AS (
    SELECT o, sum(q) AS q, sum(paid) AS paid, sum(fees) AS fees, sum(gain) AS gain, sum(quoted) AS quoted
    FROM own GROUP BY o
), market AS (
    SELECT o, max(volume) - min(volume) AS market_volume, max(value) - min(value) AS value FROM edges GROUP BY o
)
SELECT orders.*, coalesce(q, 0) AS filled_quantity, ratio(paid, q) AS avg_price, a.mid AS arrival_price, market_volume,
    ratio(value, market_volume) AS interval_vwap, (b.area - a.area) / (t1 - t0) AS interval_twap,
    ratio(gain, quoted) AS price_improvement_per_share, ratio(filled_quantity, market_volume) AS participation_rate,
    1e4 * sign_of(side) * (avg_price / a.mid - 1) AS arrival_cost_bps,
    1e4 * sign_of(side) * (avg_price / interval_vwap - 1) AS vwap_cost_bps,
    1e4 * sign_of(side) * (avg_price / interval_twap - 1) AS twap_cost_bps,
    sign_of(side) * quantity * (a.mid - decision_price) AS delay_cost,
    sign_of(side) * (coalesce(paid, 0) - filled_quantity * a.mid) AS trading_cost,
    sign_of(side) * (quantity - filled_quantity) * (b.mid - a.mid) AS opportunity_cost,
    1e4 * (delay_cost + trading_cost + opportunity_cost + coalesce(fees, 0)) / (quantity * decision_price)
        AS shortfall_bps
FROM orders LEFT JOIN totals USING (o) JOIN market USING (o)
LEFT JOIN (FROM areas WHERE k = 6) a USING (o) LEFT JOIN (FROM areas WHERE k = 7) b USING (o)
"""

_INTERVALS = """
WITH running AS (
    SELECT o, "left", t, coalesce(q, 0) AS executed_quantity, gain, quoted,
        sum(coalesce(q, 0)) OVER w AS cum_executed_quantity, sum(gain) OVER w AS cum_gain,
        sum(quoted) OVER w AS cum_quoted, volume - first_value(volume) OVER w AS cum_market_volume,
        volume - lag(volume) OVER w AS market_volume, lag(t) OVER w AS before
    FROM edges LEFT JOIN own USING (o, "left") WINDOW w AS (PARTITION BY o ORDER BY t ROWS UNBOUNDED PRECEDING)
)
SELECT order_id, make_timestamp_ns("left") AS interval_start, executed_quantity, cum_executed_quantity,
    if(algo = 'TWAP', quantity * ((least(t + 1, t1) - t0) / (t1 - t0)),
        least(quantity, target_rate * cum_market_volume)) AS cum_scheduled_quantity,
    cum_scheduled_quantity - if(algo = 'TWAP', quantity * ((before + 1 - t0) / (t1 - t0)),
        least(quantity, target_rate * (cum_market_volume - market_volume))) AS scheduled_quantity,
    ratio(cum_executed_quantity - cum_scheduled_quantity, cum_scheduled_quantity) AS cum_gap_rate,
    market_volume, cum_market_volume, ratio(executed_quantity, market_volume) AS participation_rate,
    ratio(cum_executed_quantity, cum_market_volume) AS cum_participation_rate,
    ratio(gain, quoted) AS price_improvement_per_share, ratio(cum_gain, cum_quoted) AS cum_price_improvement_per_share
FROM running JOIN orders USING (o) WHERE "left" IS NOT NULL
"""


def run(inputs: Path, outputs: Path, codec: str) -> None:
    with duckdb.connect() as db:
        for name in ("orders", "fills", "trades", "quotes"):
            db.read_parquet(str(inputs / f"{name}.parquet")).create_view(f"in_{name}")
        db.execute(_PREPARE)
        db.execute("SET preserve_insertion_order = false")
        for name, query in (("order_tca", _ORDER_TCA), ("fill_tca", "FROM fill_tca"), ("intervals", _INTERVALS)):
            db.execute(f"COPY ({query}) TO ? (COMPRESSION {codec})", [str(outputs / f"{name}.parquet")])


if __name__ == "__main__":
    run(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
