"""Readers never block a load and never see half of one; writers never lose each other's work."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import duckdb

import tca
from tca.store import Store
from tests.desks import fills

COUNTS = """
    SELECT (SELECT count(*) FROM fills), (SELECT count(*) FROM fill_tca), (SELECT sum(fill_count) FROM order_tca),
        (SELECT sum(executed_quantity) / 100 FROM intervals), (SELECT sum(rows_loaded) FROM loads)
"""
LOADS = """
import sys, tca
from tests.desks import fills
for n in range(1, 9):
    tca.load(store=sys.argv[1], fills=fills(*({"order_id": f"{sys.argv[2]}{n}-{i}"} for i in range(5))))
"""


def analysts_own(store):
    db = duckdb.connect()
    db.execute((store / "views.sql").read_text(encoding="utf-8"))
    return db


def test_readers_see_only_whole_loads_while_two_processes_load(tmp_path, pytestconfig):
    tca.load(store=tmp_path, fills=fills(*({"order_id": str(i)} for i in range(5))))
    held_open = analysts_own(tmp_path)
    loaders = [
        subprocess.Popen([sys.executable, "-c", LOADS, tmp_path, name], cwd=pytestconfig.rootpath) for name in "AB"
    ]
    seen = set()
    while any(loader.poll() is None for loader in loaders):
        assert held_open.execute(COUNTS).fetchone() == (5,) * 5
        for db in (tca.connect(tmp_path), analysts_own(tmp_path)):
            (count,) = set(db.execute(COUNTS).fetchone())
            seen.add(count)
    assert [loader.returncode for loader in loaders] == [0, 0]
    assert {count % 5 for count in seen} == {0}
    assert analysts_own(tmp_path).execute(COUNTS).fetchone() == (85,) * 5


def test_a_writer_that_loses_the_race_does_its_work_again(tmp_path):
    rivals = iter(["B", "C"])

    def let_a_rival_commit(doing, done, total):
        if doing.startswith("Loading") and (rival := next(rivals, None)):
            with ThreadPoolExecutor() as pool:
                pool.submit(tca.load, store=tmp_path, fills=fills({"order_id": rival})).result()

    tca.load(store=tmp_path, fills=fills({"order_id": "A"}), progress=let_a_rival_commit)
    assert tca.sql("SELECT order_id FROM order_tca ORDER BY 1", tmp_path).to_series().to_list() == ["A", "B", "C"]
    listed = {file.path for commit in (1, 2, 3) for file in Store(tmp_path).manifest(commit).files}
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("data/*/*")} == listed
