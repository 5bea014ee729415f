import datetime
from functools import cache

import numpy as np
import polars as pl
import pytest
from polars import col

import tca
from sample_data import generate_desk
from tca.errors import InputError
from tca.pipeline.clock_check import check_fills
from tca.schema import FILLS
from tca.store import Store

HOUR = 3600


@cache
def desk():
    return generate_desk(seed=2, days=2, symbols=6, orders_per_day=12).tables()


def moved(fills, seconds, which=True):
    later = col("time") + pl.duration(milliseconds=round(seconds * 1000), time_unit="ns")
    return fills.with_columns(time=pl.when(which).then(later).otherwise("time"))


@pytest.fixture
def check(tmp_path):
    def run(*, refuse=True, **tables):
        tca.load(store=tmp_path / "store", accept_mismatch=True, **tables)
        snapshot = Store(tmp_path / "store").snapshot()
        return check_fills(snapshot, snapshot.dates(FILLS), refuse=refuse)

    return run


@pytest.fixture
def ibm(shared):
    folder = shared / "cases" / "ibm-20131008"
    time = col("time").str.to_datetime(time_unit="ns").dt.replace_time_zone("America/New_York")
    return {
        "orders": pl.read_csv(folder / "orders.csv"),
        "fills": pl.read_csv(folder / "fills.csv").with_columns(time),
        "trades": pl.read_parquet(folder / "trades.parquet"),
        "quotes": pl.read_parquet(folder / "quotes.parquet"),
    }


def test_the_sample_desk_passes_with_its_fills_outside_the_quote(check):
    assert check(**desk()) == []


@pytest.mark.parametrize(
    ("hours", "said"),
    [
        (0.5, "30 min earlier"),
        (1, "1 h earlier"),
        (-1, "1 h later.*--tz America/Chicago"),
        (5, "5 h earlier.*--tz UTC"),
        (-5, "5 h later.*taken for UTC.*--tz America/New_York"),
        (10.5, "10.5 h earlier.*--tz Asia/Kolkata"),
        (14, "14 h earlier.*--tz Asia/Tokyo"),
    ],
)
def test_a_shift_is_refused_with_the_likely_zone(check, hours, said):
    with pytest.raises(InputError, match=f"(?s)^fills frame: .* fills checked .* only {said}.*--accept-mismatch"):
        check(**desk() | {"fills": moved(desk()["fills"], hours * HOUR)})


def test_a_shift_onto_a_date_without_ticks_is_found(check):
    fills = desk()["fills"].filter(col("time").dt.date() == col("time").dt.date().max())
    with pytest.raises(InputError, match="14 h earlier"):
        check(fills=moved(fills, 14 * HOUR), quotes=desk()["quotes"])


def test_prints_serve_where_there_are_no_quotes(check):
    with pytest.raises(InputError, match="1 h earlier"):
        check(fills=moved(desk()["fills"], HOUR), trades=desk()["trades"])


@pytest.mark.parametrize(("factor", "said"), [(100, "100 times.*The fills"), (0.01, "1/100 of.*The market data")])
def test_a_wrong_unit_is_refused(check, factor, said):
    with pytest.raises(InputError, match=f"(?s){said} may be in pence or cents"):
        check(**desk() | {"fills": desk()["fills"].with_columns(col("price") * factor)})


def test_an_accepted_mismatch_is_a_note(check):
    (note,) = check(refuse=False, **desk() | {"fills": moved(desk()["fills"], HOUR)})
    assert note.endswith("fills checked fit the market's prices only 1 h earlier than stamped.")


def test_an_accepted_mismatch_stops_no_later_load_but_a_new_one_does(tmp_path):
    store, fills = tmp_path / "store", desk()["fills"]
    tca.load(store=store, fills=moved(fills.gather_every(2), HOUR), quotes=desk()["quotes"], accept_mismatch=True)
    assert any("1 h earlier" in note for note in tca.load(store=store, trades=desk()["trades"]).notes)
    moved(fills.gather_every(2, 1), 2 * HOUR).write_parquet(tmp_path / "more.parquet")
    with pytest.raises(InputError, match=r"more\.parquet: .* 2 h earlier"):
        tca.load(store=store, fills=tmp_path / "more.parquet")


def test_only_the_wrong_file_is_named(check, tmp_path):
    fills = desk()["fills"]
    fills.gather_every(2).write_parquet(tmp_path / "right.parquet")
    moved(fills.gather_every(2, 1), HOUR).write_parquet(tmp_path / "wrong.parquet")
    (note,) = check(refuse=False, **desk() | {"fills": [tmp_path / "right.parquet", tmp_path / "wrong.parquet"]})
    assert note.startswith(str(tmp_path / "wrong.parquet"))


def test_too_few_fills_pass(check):
    assert check(fills=desk()["fills"].head(29).with_columns(col("price") * 100), quotes=desk()["quotes"]) == []


def test_fills_without_ticks_pass(check):
    other = desk()["quotes"].with_columns(symbol=pl.lit("OTHER")).head(100)
    assert check(fills=desk()["fills"]) == []
    assert check(quotes=other) == []


def test_the_real_day_passes(check, ibm):
    assert check(**ibm) == []


@pytest.mark.parametrize(
    ("hours", "said"), [(0.5, "30 min earlier"), (-1, "1 h later"), (4, "4 h earlier"), (5, "5 h")]
)
def test_shifts_are_found_on_real_ticks(check, ibm, hours, said):
    with pytest.raises(InputError, match=f"only {said}"):
        check(**ibm | {"fills": moved(ibm["fills"], hours * HOUR)})


def of_broker(ibm, broker):
    return col("order_id").is_in(ibm["orders"].filter(broker=broker)["order_id"].implode())


def test_one_brokers_shift_is_laid_to_that_broker(check, ibm):
    with pytest.raises(InputError, match=r"fills of Broker B checked .* 1 h earlier"):
        check(**ibm | {"fills": moved(ibm["fills"], HOUR, of_broker(ibm, "Broker B"))})


@pytest.mark.parametrize(("seconds", "said"), [(2, "2.0 s earlier"), (-7.3, "7.3 s later")])
def test_a_skew_is_noted_for_its_broker(check, ibm, seconds, said):
    notes = check(**ibm | {"fills": moved(ibm["fills"], seconds, of_broker(ibm, "Broker A"))})
    assert notes == [f"fills frame: Fills of Broker A fit the quotes best {said} than stamped."]


AWKWARD = {
    "prints": col("price"),
    "midpoint": ((col("bid") + col("ask")) / 2).alias("price"),
    "average price": col("price").mean(),
    "running average": col("price").cum_sum() / col("price").cum_count(),
    "net of commission": col("price") * 1.0007,
    "auction": col("close").alias("price"),
    "booked at the close": col("closed").alias("time"),
    "whole seconds": col("time").dt.truncate("1s"),
    "whole minutes": col("time").dt.truncate("1m"),
}


def small_samples(ibm, change, seeds):
    """Prints from a few minutes or from hours, each sample under a broker of its own."""
    prints = (
        ibm["trades"]
        .filter(col("time").dt.time().is_between(datetime.time(13, 30), datetime.time(20)))
        .join_asof(ibm["quotes"].select("time", "bid", "ask"), on="time", allow_exact_matches=False)
        .with_columns(close=col("price").last(), closed=col("time").last())
    )
    samples = []
    for seed in range(seeds):
        random = np.random.default_rng(seed)
        span = int(random.choice([300, 1000, 3000, 20_000]))
        some = prints.slice(int(random.integers(prints.height - span)), span).sample(30 + 3 * seed, seed=seed)
        some = some.sort("time").with_columns(change, side=pl.lit("buy"), broker=pl.lit(str(seed)))
        samples.append(some.select("symbol", "side", "time", "price", "broker", quantity="size"))
    return pl.concat(samples)


@pytest.mark.parametrize("kind", AWKWARD)
def test_small_samples_of_correct_fills_pass(check, ibm, kind):
    assert check(fills=small_samples(ibm, AWKWARD[kind], 40), quotes=ibm["quotes"]) == []


def test_a_flat_market_one_tick_wide_passes(check, ibm):
    bid = (col("bid") * 4).floor() / 400 + 8
    quotes = ibm["quotes"].with_columns(bid=bid, ask=bid + 0.0025)
    fills = small_samples(ibm, col("price"), 40).sort("time")
    fills = fills.join_asof(quotes.select("time", "ask"), on="time", allow_exact_matches=False)
    # Every other sample pays a tick more than the offer, and so fits some other hour better than its own.
    fills = fills.with_columns(price=col("ask") + 0.0025 * (col("broker").cast(pl.Int64) % 2)).drop("ask")
    assert check(fills=fills, quotes=quotes) == []
