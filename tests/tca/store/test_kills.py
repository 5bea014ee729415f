"""A loader killed at any moment leaves the last good state. Set TCA_KILLS for more kills than the usual few."""

import os
import random
import subprocess
import sys
import time

import tca
from tca.store import Store

LOAD_FOR_EVER = """
import itertools, sys, polars as pl, tca
from tests.desks import fills
for n in itertools.count():
    name, day = f"{sys.argv[2]}-{n}", f"2024-03-{11 + n % 5}"
    rows = fills(*({"symbol": name, "order_id": f"{name}-{i}"} for i in range(5)), day=day)
    tca.load(store=sys.argv[1], fills=rows, trades=rows.select("symbol", "time", "price", size="quantity"))
    print(name, flush=True)
"""
COUNTS = """
    SELECT (SELECT count(*) FROM fills), (SELECT count(*) FROM fill_tca), (SELECT sum(fill_count) FROM order_tca),
        (SELECT sum(executed_quantity) / 100 FROM intervals), (SELECT count(*) FROM trades),
        (SELECT sum(rows_loaded) / 2 FROM loads)
"""


def test_kills_lose_nothing_that_was_acknowledged_and_leave_no_half_load(tmp_path, pytestconfig):
    rng, acknowledged = random.Random(0), set()
    for kill in range(int(os.environ.get("TCA_KILLS", 4))):
        command = [sys.executable, "-c", LOAD_FOR_EVER, tmp_path, str(kill)]
        with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as loader:
            first = loader.stdout.readline()
            assert first, "the load after a kill failed"
            time.sleep(rng.uniform(0, 0.3))
            loader.kill()
            acknowledged |= {first.strip(), *loader.stdout.read().split()}
        with tca.connect(tmp_path) as db:
            assert set(db.execute(COUNTS).fetchall()[0]) == {5 * Store(tmp_path).head()}
            assert acknowledged <= set(db.sql("SELECT symbol FROM fill_tca").pl()["symbol"])
    assert tca.analyze(tmp_path).dates == []
