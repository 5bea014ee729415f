import datetime

import pytest

from tca.errors import InputError
from tests.market_files import EXAMPLES, clock, parts_of, problems, rows_of, write

BARS = EXAMPLES / "NINX.Last.txt"


def test_stamps_are_the_ends_of_minutes_in_utc():
    [part] = parts_of(BARS)
    rows = rows_of(part)
    assert clock(rows) == ["2024-03-14 13:30:00", "2024-03-14 13:31:00", "2024-03-14 19:59:00"]
    assert rows.select("symbol", "open", "high", "low", "close", "volume").row(0) == (
        "NINX",
        40.1,
        40.3,
        40,
        40.2,
        12000,
    )
    assert part.zone == "UTC"
    assert "end of a one-minute bar" in part.notes[0]


def test_flags_give_the_symbol_and_the_zone(tmp_path):
    [part] = parts_of(write(tmp_path, "bars.csv", BARS.read_text()), symbol="SPY", tz="America/Chicago")
    assert (part.zone, set(rows_of(part)["symbol"])) == ("America/Chicago", {"SPY"})


@pytest.mark.parametrize(("name", "words"), [("bars.csv", "--symbol"), ("SPY.Bid.txt", "bars of the bid")])
def test_bars_of_no_symbol_or_of_quotes_are_refused(tmp_path, name, words):
    with pytest.raises(InputError, match=words):
        parts_of(write(tmp_path, name, BARS.read_text()))


def test_dates_alone_make_daily_bars(tmp_path):
    [part] = parts_of(write(tmp_path, "A.Last.txt", "20240314;1;3;1;2;9\n20240332;1;3;1;2;9\n"))
    rows = rows_of(part)
    assert (part.table, rows["date"][0]) == ("daily_bars", datetime.date(2024, 3, 14))
    assert problems(rows) == {2: "the time cannot be read."}
