from datetime import UTC, datetime

import polars as pl
import pytest

from app.charts.timeline import Timeline
from tests.app.charts.awkward_desk import at, every


def test_labels_are_in_the_markets_zone_and_skip_lunch(awkward):
    timeline, _, _ = awkward("lunch")
    assert list(timeline.ticks.values()) == [
        "10:30",
        "10:45",
        "11:00",
        "11:15",
        "12:30",
        "12:45",
        "13:00",
        "13:15",
        "13:30",
    ]
    assert "Asia/Tokyo" in timeline.axis_note


@pytest.mark.parametrize(("order_id", "hours"), [("lunch", 2), ("overnight", 3.5), ("after-hours", 4.25)])
def test_closed_hours_take_almost_no_width(awkward, order_id, hours):
    timeline, order, _ = awkward(order_id)
    assert timeline.sessions.height == 2
    assert timeline.width == pytest.approx(hours * 3600, rel=0.02)
    assert timeline.intervals["executed_quantity"].sum() == order["filled_quantity"]


def test_each_day_is_named_where_it_starts(awkward):
    timeline, _, _ = awkward("overnight")
    named = {position: label for position, label in timeline.ticks.items() if "\n" in label}
    assert named == dict(zip(timeline.sessions["left"], ["14:00\nThu 14 Mar", "09:30\nFri 15 Mar"], strict=True))


def test_labels_follow_a_change_of_clocks():
    friday, monday = datetime(2024, 3, 8, 20, tzinfo=UTC), at("13:30", 11)
    starts = pl.concat([every(10, friday, friday.replace(hour=21)), every(10, monday, at("14:30", 11))])
    timeline = Timeline({"time_zone": "America/New_York", "flags": ""}, starts.to_frame("interval_start"), 10)
    assert {"15:00\nFri 8 Mar", "09:30\nMon 11 Mar"} <= set(timeline.ticks.values())


def test_a_fill_stamped_after_the_close_lies_at_the_close(awkward):
    timeline, _, fills = awkward("auction")
    assert timeline.position(fills["time"]).to_list() == [timeline.width]


def test_a_fill_lies_within_its_interval(awkward):
    timeline, _, fills = awkward("overnight")
    traded = timeline.intervals.filter(pl.col("executed_quantity") > 0)
    assert (timeline.position(fills["time"]) - traded["left"]).to_list() == pytest.approx([1] * fills.height, abs=1e-3)
