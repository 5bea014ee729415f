"""Damaged examples give a result or a refusal. TCA_FUZZ_ROUNDS makes the run longer."""

import os
import random
from collections import Counter
from pathlib import Path

import pytest

import sample_data
from tca.errors import InputError
from tca.ingest import ReadOptions, open_sources
from tca.ingest.options import Zones

EXAMPLES = Path(sample_data.__file__).parent / "examples"
PIECES = [b"", b"|", b"\x01", b"=", b"\n", b"\r", b",", b'"', b"<", b"&", b"\x00", b"\xff", b"-", b"0", b"9" * 30]
PIECES += [b"nan", b"1e999", b"8=FIX.4.2|", b"|41=C2|", b"|43=Y|", b"|442=2|", b"|136=1|137=x|", "é€".encode()]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.randbytes(1), data[other : other + rng.randrange(200)]])
        data = data[:at] + piece + data[at + rng.choice([0, 0, 1, 1, 3, 40, len(data)]) :]
    return data


@pytest.mark.parametrize("name", ["fix.log", "flex.xml", "flex.csv", "tcapy_orders.csv", "tcapy_trades.csv"])
def test_damage_gives_a_result_or_a_refusal(tmp_path, name):
    rng, path, outcomes = random.Random(0), tmp_path / name, Counter()
    for _ in range(int(os.environ.get("TCA_FUZZ_ROUNDS", 40))):
        path.write_bytes(mutated((EXAMPLES / name).read_bytes(), rng))
        try:
            for source in open_sources(path, None, ReadOptions()):
                list(source.batches(Zones("UTC")))
            outcomes["read"] += 1
        except InputError:
            outcomes["refused"] += 1
    assert set(outcomes) == {"read", "refused"}
