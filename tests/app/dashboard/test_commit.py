import shutil

import polars as pl

import tca
from app import queries
from app.dashboard.commit import open_commit, version


def load(store, day):
    fill = {"symbol": "X", "side": "buy", "time": f"2024-03-{day} 10:00:00", "quantity": 100, "price": 10.0}
    tca.load(store=store, device="cpu", fills=pl.DataFrame([fill]))


def days(commit):
    return [day.day for day in commit.read(queries.days)]


def test_a_run_keeps_its_commit_while_a_load_lands(tmp_path):
    load(tmp_path, 14)
    running = open_commit(tmp_path, version(tmp_path))
    load(tmp_path, 15)
    assert days(running) == [14]
    assert days(open_commit(tmp_path, version(tmp_path))) == [15, 14]


def test_a_store_built_again_is_not_answered_from_the_cache(tmp_path):
    store = tmp_path / "store"
    load(store, 14)
    assert days(open_commit(store, version(store))) == [14]
    shutil.rmtree(store)
    load(store, 15)
    assert days(open_commit(store, version(store))) == [15]
