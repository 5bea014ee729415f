import pytest

WEEK = ["2024-02-26", "2024-02-27", "2024-02-28", "2024-02-29", "2024-03-01"]


def history(desk, dates, sizes):
    for date in dates:
        for time, size in sizes.items():
            desk.trade(f"{date} {time}", size, 50.0, {"09:30": "O", "16:01": "6"}.get(time))


def slices(desk, start="10:00", end="10:10", seconds=300, **settings):
    desk.tables.pop("orders", None)
    desk.order(start, end, algo="VWAP")
    return [row["scheduled_quantity"] for row in desk.measure(interval_seconds=seconds, **settings).intervals]


def test_the_schedule_follows_earlier_days_volume(desk):
    history(desk, WEEK, {"10:00": 300, "10:05": 100, "14:00": 600})
    assert slices(desk, seconds=150) == pytest.approx([375, 375, 125, 125])


def test_the_same_day_and_later_days_are_never_used(desk):
    history(desk, WEEK[:2], {"10:01": 300, "10:06": 100})
    before = slices(desk)
    history(desk, ["2024-03-05", "2024-03-06"], {"09:45": 5000, "10:06": 1e6})
    assert slices(desk) == before


def test_a_busy_day_counts_no_more_than_a_quiet_one(desk):
    history(desk, WEEK[:4], {"10:01": 300, "10:06": 100})
    history(desk, WEEK[4:], {"10:01": 1e6, "10:06": 3e6})
    assert slices(desk) == pytest.approx([(4 * 750 + 250) / 5, (4 * 250 + 750) / 5])


def test_only_the_latest_days_count(desk):
    history(desk, ["2024-02-23"], {"10:01": 100, "10:06": 900})
    history(desk, WEEK, {"10:01": 300, "10:06": 100})
    assert slices(desk, volume_curve_days=5) == pytest.approx([750, 250])


def test_the_auctions_are_due_at_the_open_and_the_close_and_extended_hours_are_not_counted(desk):
    history(desk, WEEK, {"08:00": 9999, "09:30": 100, "12:10": 600, "16:01": 300, "17:00": 9999})
    assert slices(desk, "09:00", "16:00", 1800) == pytest.approx([100, 0, 0, 0, 0, 600, 0, 0, 0, 0, 0, 0, 300])


def test_few_days_are_shrunk_toward_the_generic_curve(desk):
    generic = slices(desk, "09:30", "16:00", 1800)
    assert generic[0] > generic[6] < generic[-1]
    history(desk, WEEK[:2], {"12:10": 600})
    own = [1000 if half_hour == 5 else 0 for half_hour in range(13)]
    mixed = [2 / 5 * mine + 3 / 5 * usual for mine, usual in zip(own, generic, strict=True)]
    assert slices(desk, "09:30", "16:00", 1800) == pytest.approx(mixed)


def test_where_no_volume_is_expected_the_schedule_goes_by_time(desk):
    history(desk, WEEK, {"09:59": 300, "10:10": 100})
    assert slices(desk) == pytest.approx([500, 500])


def test_nothing_at_all_is_due_after_the_end_time(desk):
    desk.order("10:00", "10:00:20", algo="VWAP")
    desk.fill("10:00:25", 1000, 50.0)
    late = desk.measure().intervals[-1]
    assert (late["scheduled_quantity"], late["gap_rate"]) == (0, None)
