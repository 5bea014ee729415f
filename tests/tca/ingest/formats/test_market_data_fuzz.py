"""A damaged file gives rows or a refusal, and nothing else. TCA_FUZZ_ROUNDS makes the run longer."""

import os
import random
from collections import Counter

import pytest

from tca.errors import InputError
from tca.ingest import ReadOptions, Zones, open_sources
from tests.market_files import EXAMPLES, book_event, dbn_file, write

ROUNDS = int(os.environ.get("TCA_FUZZ_ROUNDS", "15"))
PATTERNS = ("*_US_ALL_*.psv", "*_Tick.csv", "*.Last.txt")
SEEDS = {
    **{path.name: {path.name: path.read_bytes()} for pattern in PATTERNS for path in sorted(EXAMPLES.glob(pattern))},
    "lobster": {path.name: path.read_bytes() for path in sorted(EXAMPLES.glob("LOBX_*"))},
    "lean minutes": {"20240314_a_minute_trade.csv": b"34200000,20000,40000,10000,30000,500\n" * 3},
    "lean hours": {"hour/a.csv": b"20240314 10:00,2,4,1,3,500\n20240314 11:00,2,4,1,3,500\n"},
    "dbn": {"a.dbn": dbn_file("mbp-1", [book_event(), book_event("T"), book_event()])},
}
SCRAPS = [
    *b', | ; " - . nan inf 1e308 99999999999999999999 END \x00 \xff\xfe \xc3\xa9'.split(),
    b"\n",
    b"\r",
    b" ",
    b"",
]


def mutated(content, rng):
    data = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        match rng.randrange(8):
            case 0:
                del data[at:]
            case 1 | 2 | 3:
                data[at : at + 1] = rng.choice([rng.randbytes(1), str(rng.randrange(10)).encode()])
            case _:
                data[at : at + rng.randrange(9)] = rng.choice(SCRAPS)
    return bytes(data)


def outcome(folder, keep_going):
    try:
        for source in open_sources(folder, None, ReadOptions(keep_going=keep_going)):
            for rows in source.batches(Zones("UTC")):
                assert all(rows[name].null_count() == 0 for name in ("symbol", "time") if name in rows)
    except InputError:
        return "refused"
    return "read"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_damaged_file_is_read_or_refused(tmp_path, seed):
    files, rng, outcomes = SEEDS[seed], random.Random(seed), Counter()
    for attempt in range(ROUNDS):
        damaged = rng.choice(list(files))
        for name, content in files.items():
            write(tmp_path, name, mutated(content, rng) if name == damaged else content)
        outcomes[outcome(tmp_path, keep_going=attempt % 2 == 1)] += 1
    assert outcomes.keys() == {"read", "refused"}
