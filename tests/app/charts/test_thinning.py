import numpy as np
import polars as pl
import pytest

from app.charts import thinning
from app.charts.timeline import MOST_STEPS, Timeline
from tests.app.charts.awkward_desk import at, every


@pytest.fixture(scope="module")
def long():
    starts = pl.concat([every(10, at("00:00", 10), at("12:00", 16)), every(10, at("00:00", 18), at("00:00", 25))])
    values = np.random.default_rng(0).standard_cauchy(len(starts))
    intervals = pl.DataFrame({"interval_start": starts, "value": values, "quantity": np.abs(values)})
    assert intervals.height > 100_000
    return Timeline({"time_zone": "UTC", "flags": ""}, intervals, 10)


def test_sums_are_kept(long):
    bars = thinning.sums(long, "quantity")
    assert bars.height <= MOST_STEPS + long.sessions.height
    assert bars["y"].sum() == pytest.approx(long.intervals["quantity"].sum())


@pytest.mark.parametrize("thin", [thinning.line, thinning.extremes])
def test_extremes_are_kept(long, thin):
    drawn, values = thin(long, "value")["y"], long.intervals["value"]
    assert drawn.len() <= 3 * (MOST_STEPS + long.sessions.height)
    assert (drawn.min(), drawn.max()) == (values.min(), values.max())


def test_nothing_is_drawn_across_a_break(long):
    closes, opens = long.sessions["right"][0], long.sessions["left"][1]
    assert thinning.sums(long, "quantity").filter(pl.col("left") < opens, pl.col("right") > closes).is_empty()
    points = thinning.line(long, "quantity", from_zero=True)
    assert points["piece"].to_list() == (points["x"] > closes).cast(int).to_list()


def test_a_line_is_broken_where_its_value_is_unknown():
    intervals = pl.DataFrame({"interval_start": every(10, at("10:00"), at("10:00:40")), "mid": [1.0, 2.0, None, 3.0]})
    points = thinning.line(Timeline({"time_zone": "UTC", "flags": ""}, intervals, 10), "mid")
    assert points.rows() == [(10, 1, 0), (20, 2, 0), (40, 3, 1)]


def test_the_highest_lowest_and_largest_fills_are_kept(long):
    fills = long.intervals.select(time="interval_start", price="value", quantity=pl.col("quantity").reverse())
    drawn = thinning.fill_points(long, fills).drop("x")
    assert drawn.height <= thinning.MOST_FILLS
    assert drawn.max().drop("time").equals(fills.max().drop("time"))
    assert drawn["price"].min() == fills["price"].min()
    assert drawn.join(fills, on=fills.columns, how="anti").is_empty()
