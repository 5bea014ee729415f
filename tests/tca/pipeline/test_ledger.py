"""Withdrawing, replacing and respelling what was loaded."""

import polars as pl
import pytest

import tca
from tests.desks import assert_same_results, fills, small_desk


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def saved(tmp_path, name, rows):
    rows.write_csv(tmp_path / name)
    return tmp_path / name


def prints(second=0, **more):
    times = [f"2024-03-14 10:{minute:02d}:{second:02d}" for minute in range(20)]
    return pl.DataFrame({"symbol": "X", "time": times, "price": 10.0, "size": 100} | more)


def volume(store):
    return tca.sql("SELECT sum(size) FROM trades", store).item()


def test_unloading_leaves_what_the_other_loads_would_have_made(store, tmp_path):
    desk = small_desk()
    rest = desk | {name: desk[name][: desk[name].height // 2] for name in ("fills", "quotes")}
    tca.load(store=tmp_path / "rest", **rest)
    tca.load(store=store, fills=desk["fills"], quotes=desk["quotes"])
    tca.load(store=store, **rest)
    assert tca.unload(1, store).loads["table_name"].to_list() == ["fills", "quotes"]
    assert_same_results(store, tmp_path / "rest")
    assert tca.sql("SELECT count(withdrawn_at) FROM loads", store).item() == 2
    with pytest.raises(tca.FillscopeError, match="no load 1"):
        tca.unload(1, store)


def test_a_file_that_two_loads_brought_stays_until_both_are_withdrawn(store, tmp_path):
    path = saved(tmp_path, "fills.csv", fills({}))
    for _ in range(2):
        tca.load(path, store=store)
    for load, left in [(1, 1), (2, 0)]:
        tca.unload(load, store)
        assert tca.sql("SELECT count(*) FROM fill_tca", store).item() == left


def test_after_an_unload_a_symbol_can_have_another_market(store, tmp_path):
    path = saved(tmp_path, "fills.csv", fills({}))
    tca.load(path, store=store)
    tca.unload(1, store)
    tca.load(path, store=store, market="XLON")
    assert tca.sql("SELECT currency FROM order_tca", store).item() == "GBP"


def test_an_old_file_loaded_again_does_not_undo_a_later_one(store, tmp_path):
    old, new = (saved(tmp_path, f"{price}.csv", fills({"fill_id": "1", "price": price})) for price in (10.0, 11.0))
    for path, options in [(old, None), (new, None), (old, None), (old, tca.ReadOptions(decimal="point"))]:
        tca.load(path, store=store, options=options)
    assert tca.sql("SELECT price FROM fill_tca", store).item() == 11


def test_a_file_read_again_in_another_zone_replaces_its_first_reading(store, tmp_path):
    path = saved(tmp_path, "fills.csv", fills({}))
    tca.load(path, store=store)
    tca.load(path, store=store, options=tca.ReadOptions(tz="America/Chicago"))
    assert tca.sql("SELECT hour(time) FROM fill_tca", store).item() == 11


def test_a_second_vendors_ticks_need_replace_and_give_way_again_at_unload(store):
    tca.load(store=store, trades=prints())
    with pytest.raises(tca.InputError, match="--replace"):
        tca.load(store=store, trades=prints(second=1))
    other = prints(second=1, size=7)
    assert tca.load(store=store, trades=[other[:10], other[10:]], replace=True).loads["rows_replaced"].sum() == 20
    assert volume(store) == 140
    tca.unload(2, store)
    assert volume(store) == 2000


def test_each_venue_may_come_in_a_file_of_its_own(store):
    tca.load(store=store, trades=[prints(venue="N"), prints(second=1, venue="Q")])
    assert volume(store) == 4000


@pytest.mark.parametrize("alias_first", [True, False])
def test_an_alias_joins_two_spellings_whenever_it_is_given(store, alias_first):
    alias = {"symbol_map": pl.DataFrame({"alias": ["BRK B", "BRK/B US Equity"], "symbol": "BRK.B"})}
    data = {
        "fills": fills({"symbol": "BRK/B US Equity"}, {"symbol": "BRK/B US Equity", "time": "10:01:00"}),
        "trades": prints(symbol="BRK B"),
    }
    reports = [tca.load(store=store, **tables) for tables in ([alias, data] if alias_first else [data, alias])]
    assert tca.sql("SELECT symbol, market_volume FROM order_tca", store).rows() == [("BRK.B", 200)]
    assert alias_first or '--alias "BRK/B US Equity=BRK B"' in " ".join(reports[0].notes)


def test_a_mapping_is_found_again_by_the_header(store, tmp_path):
    monday, tuesday = (
        saved(tmp_path, f"{d}.csv", fills({}, day=f"2024-03-{d}").rename({"price": "done at"})) for d in (11, 12)
    )
    tca.load(monday, store=store, options=tca.ReadOptions(columns={"done at": "price"}), map_name="our OMS")
    tca.load(tuesday, store=store)
    assert tca.sql("SELECT count(*) FROM fill_tca", store).item() == 2
    assert tca.sql("SELECT name FROM saved_maps", store).item() == "our OMS"


def test_keep_going_accounts_for_every_row(store, tmp_path):
    path = saved(tmp_path, "fills.csv", fills({"fill_id": "1"}, {"fill_id": "2", "side": "hold"}, {"fill_id": "1"}))
    path.write_text(path.read_text() + "Total,,,300,,\n")
    loads = tca.load(path, store=store, options=tca.ReadOptions(keep_going=True)).loads
    assert loads["rows_read", "rows_loaded", "rows_duplicate", "rows_not_a_trade", "rows_rejected"].row(0) == (
        4,
        1,
        1,
        1,
        1,
    )
    line, reason = tca.sql("SELECT source_line, reason FROM rejected_rows", store).row(0)
    assert line == 3
    assert "hold" in reason
    tca.unload(1, store)
    assert tca.sql("FROM rejected_rows", store).is_empty()


def test_the_daily_summary_goes_and_comes_back_with_its_prints(store):
    tca.load(store=store, trades=prints())
    tca.unload(1, store)
    assert tca.sql("FROM market_days", store).is_empty()
    tca.load(store=store, trades=prints())
    assert tca.sql("SELECT volume FROM market_days", store).item() == 2000
