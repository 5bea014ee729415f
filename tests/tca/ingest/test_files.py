import gzip
import hashlib
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from tca.errors import InputError

HEADER = "symbol,side,time,quantity,price,broker\n"
ROW = "IBM,buy,2024-03-14 09:30:00,1200,179.57,Société\n"
CLEAN = HEADER + ROW + "NA,sell,2024-03-14 09:31:00,50,12.5,\n"

SAVED_AS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", ", ").replace("Société", '"Société"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "titles": "Executions, March\nAccount,7\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "total": CLEAN + "Total,,,1250,,\n",
    "short total": CLEAN + "Grand total:,1250\n",
    "header again": HEADER + ROW + CLEAN.replace(ROW, ""),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.replace("179.57", "€179.57").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("tca.ingest.readers.delimited.BLOCK_BYTES", 150)
    monkeypatch.setattr("tca.ingest.source.BATCH_ROWS", 10)


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_saved_another_way(ingest, content):
    assert_frame_equal(ingest.read(content).drop("source_line"), ingest.read(CLEAN).drop("source_line"))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["€", "£", "ñ", "É", "“x”"])
def test_a_lone_sign_among_numbers_keeps_its_encoding(ingest, text, encoding):
    content = "broker," + ingest.csv(price=[1.5] * 40).replace("\nIBM", f"\n{text},IBM")
    assert set(ingest.read(content.encode(encoding))["broker"]) == {text}


def test_skipped_totals_are_reported(ingest):
    ingest.read(CLEAN + "Total,,,1250,,\n")
    assert "Skipped totals on line 4." in ingest.notes


def test_a_faulty_row_is_not_taken_for_a_total(ingest):
    assert ingest.refusal(CLEAN + "TOTAL,buy,,100,50,\n").line == 4
    assert ingest.refusal(ingest.csv("trades", symbol=["TOTAL"], time=["2024-03-14 25:00"]), "trades").line == 2


def test_data_above_the_header_is_refused(ingest):
    assert ingest.refusal(ROW + CLEAN).line == 1


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("seed", range(5))
def test_lines_are_true_across_blocks(ingest, seed):
    choose, text, expected = random.Random(seed).choice, "Title\n\n" + HEADER, []
    for _ in range(40):
        broker = choose(["A", "A", "", "B, C", "two\nlines", "many\n" * 50 + "lines", '5" disk'])
        expected.append((text.count("\n") + 1, broker or None))
        cell = f'"{broker}"' if "," in broker or "\n" in broker else broker
        text += ROW.replace("Société", cell) + choose(["", "", "", "\n"])
    assert ingest.read(text).select("source_line", "broker").rows() == expected
    assert ingest.refusal(text + "IBM,buy\n" + ROW * 5).line == text.count("\n") + 1


@pytest.mark.parametrize(
    "row",
    [
        "IBM,buy,2024-03-14 09:30:00,100,10\n",
        'IBM,buy,2024-03-14 09:30:00,100,"1,000.5"\n',
        "IBM,buy,2024-03-14 09:30:00,1,200,10,\n",
        'IBM,buy,2024-03-14 09:30:00,100,10,"open\n',
    ],
)
@pytest.mark.parametrize("after", ["", ROW])
@pytest.mark.parametrize("table", ["fills", "trades"])
def test_ragged_rows_and_open_quotes(ingest, row, after, table):
    error = ingest.refusal(HEADER + ROW + row + after, table)
    assert (error.line, error.column) == (3, None)


@pytest.mark.usefixtures("small_blocks")
def test_ticks_come_in_batches_and_a_late_row_settles_their_conventions(ingest):
    cells = {"time": ["03/04/2024 09:30"] * 49 + ["15/04/2024 09:30"], "price": ["1.234"] * 49 + ["1,5"]}
    source = ingest.open(ingest.csv("trades", ";", size=list(range(50)), **cells), "trades")
    batches = list(source.batches(ingest.zones))
    rows = pl.concat(batches)
    assert len(batches) > 2
    assert rows["size"].to_list() == list(range(50))
    assert (rows["time"][0].month, rows["price"][0]) == (4, 1234)


@pytest.mark.usefixtures("small_blocks")
def test_a_late_tick_is_refused_by_its_line(ingest):
    assert ingest.refusal(ingest.csv("trades", size=[1] * 40 + [-1]), "trades").line == 42


@pytest.mark.parametrize("table", ["orders", "fills", "quotes", "schedule"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_header_only(ingest, table, end):
    text = ingest.csv(table)
    assert_frame_equal(ingest.read(text.splitlines()[0] + end, table), ingest.read(text, table).clear())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (gzip.compress(b""), "empty"),
        (bytes(range(256)), "neither text"),
        (b"\0\1\2" * 9, "neither text"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        (b"PAR1 and no more", "damaged"),
        (b"PK\x03\x04....", "damaged"),
    ],
    ids=range(9),
)
def test_unreadable_file(ingest, content, words):
    assert words in ingest.refusal(content).problem


def test_missing_file_and_empty_folder(ingest, tmp_path):
    assert "no such file" in ingest.refusal(tmp_path / "absent.csv").problem
    assert "folder" in ingest.refusal(tmp_path).problem


def test_name_and_hash(ingest):
    source = ingest.open(CLEAN)
    assert (source.name, source.sha256) == (str(ingest.path), hashlib.sha256(CLEAN.encode()).hexdigest())


def test_damaged_text_gives_rows_or_a_refusal(ingest):
    rng, outcomes = random.Random(0), set()
    for _ in range(60):
        content = bytearray(CLEAN.encode())
        for _ in range(2):
            content[rng.randrange(len(content))] = rng.choice(b'",;\n\r\0\xff -.:9')
        try:
            outcomes.add(len(ingest.read(bytes(content))))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {2, "refused"}
