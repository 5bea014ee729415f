import datetime
import errno
import json
import os
import shutil

import duckdb
import polars as pl
import pytest

import tca
from tca.schema import TABLES
from tca.store import Store, cleanup
from tests.desks import contents, fills


@pytest.fixture
def store(tmp_path):
    tca.load(store=tmp_path / "store", fills=fills({}))
    return tmp_path / "store"


def prints(*times):
    return pl.DataFrame({"symbol": "X", "time": [f"2024-03-14 {time}" for time in times], "price": 10.0, "size": 1})


def test_every_table_is_a_view_with_its_declared_types_even_when_empty(store):
    for name, table in TABLES.items():
        rows = tca.sql(f"FROM {name}", store).with_columns(pl.col(pl.Datetime).dt.convert_time_zone("UTC"))
        assert rows.schema == table.schema, name


def test_sql_keeps_nanoseconds_and_shows_the_markets_zone(store):
    tca.load(store=store, fills=fills({"time": "11:00:00.123456789"}))
    time = tca.sql("SELECT max(time) FROM fills", store).to_series()
    assert time.dt.to_string("%H:%M:%S%.9f %Z").item() == "11:00:00.123456789 EDT"


def test_a_moved_store_opens_and_its_views_follow(store, tmp_path):
    moved = shutil.move(store, tmp_path / "o'brien [*] date=2020-01-01")
    assert tca.sql("SELECT date FROM fill_tca", moved).item() == datetime.date(2024, 3, 14)
    db = duckdb.connect()
    db.execute((moved / "views.sql").read_text(encoding="utf-8"))
    assert db.execute("SELECT sum(quantity) FROM fills").fetchone() == (100,)


def test_a_newer_format_is_refused(store):
    (commit,) = (store / "commits").iterdir()
    commit.write_text(json.dumps({"format_version": 99, "files": "something new"}))
    with pytest.raises(tca.StoreError, match="store format 99"):
        tca.connect(store)


def test_a_missing_store_says_what_to_do(tmp_path):
    with pytest.raises(tca.StoreError, match="tca load"):
        tca.connect(tmp_path / "nowhere")
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize("files_that_fit", [0, 2, 5])
def test_a_full_disk_leaves_the_store_as_it_was(store, monkeypatch, files_that_fit):
    before, write, room = contents(store), pl.DataFrame.write_parquet, iter(range(files_that_fit))

    def until_full(rows, stream, **options):
        write(rows, stream, **options)
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pl.DataFrame, "write_parquet", until_full)
    with pytest.raises(tca.StoreError, match="No space left"):
        tca.load(store=store, fills=fills({"time": "11:00:00"}))
    assert contents(store) == before


def test_superseded_ticks_go_after_the_grace_but_fills_and_results_stay(store, monkeypatch):
    tca.load(store=store, trades=[prints("09:59"), prints("10:00")])
    early = Store(store).snapshot()
    tca.load(store=store, trades=prints("10:01"), fills=fills({"time": "11:00:00"}))
    assert all((store / file.path).exists() for file in early.manifest.files)

    monkeypatch.setattr(cleanup, "GRACE", datetime.timedelta(0))
    tca.load(store=store, trades=prints("10:02"))
    gone = {file.table for file in early.manifest.files if not (store / file.path).exists()}
    assert "trades" in gone
    assert not gone & {"fills", "order_tca", "fill_tca", "intervals"}
    assert tca.sql("SELECT count(*) FROM trades", store).item() == 4


def test_a_killed_writers_files_are_swept_but_not_a_committed_ones(store, monkeypatch):
    orphan = store / "data" / "fills" / "2024-03-14-0123456789ab-0.parquet"
    orphan.touch()
    (store / "pending" / "0123456789ab.2").touch()
    (store / "pending" / f"{Store(store).manifest(1).transaction}.1").touch()
    monkeypatch.setattr(cleanup, "GRACE", datetime.timedelta(seconds=-60))
    tca.load(store=store, trades=prints("10:00"))
    assert not orphan.exists()
    assert tca.sql("SELECT count(*) FROM fills", store).item() == 1


def test_doctor_names_a_damaged_file(store):
    assert {check.result for check in tca.doctor(store)} <= {"ok", "absent"}
    (damaged,) = (store / "data" / "fills").iterdir()
    damaged.write_bytes(damaged.read_bytes()[:100])
    (failed,) = (check for check in tca.doctor(store) if check.result == "failed")
    assert damaged.name in failed.detail
    with pytest.raises(tca.StoreError, match="tca doctor"):
        tca.analyze(store, force=True)
    damaged.unlink()
    with pytest.raises(tca.StoreError, match="tca doctor"):
        tca.connect(store)
