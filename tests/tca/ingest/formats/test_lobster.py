import gzip
import zipfile

import pytest

from tca.errors import InputError
from tca.ingest import ReadOptions, Zones, open_sources
from tca.ingest.formats import fixed_layout
from tests.market_files import EXAMPLES, clock, parts_of, problems, rows_of, write

MESSAGES = EXAMPLES / "LOBX_2024-03-14_34200000_57660000_message_1.csv"
BOOK = EXAMPLES / "LOBX_2024-03-14_34200000_57660000_orderbook_1.csv"


def with_book(folder, text):
    write(folder, BOOK.name, text)
    return parts_of(write(folder, MESSAGES.name, MESSAGES.read_text()))


@pytest.mark.parametrize("block_bytes", [1, 60, 2**20])
def test_each_message_gives_its_time_to_a_row_of_the_book(monkeypatch, block_bytes):
    monkeypatch.setattr(fixed_layout, "BLOCK_BYTES", block_bytes)
    rows = rows_of(parts_of(MESSAGES)[0])
    assert rows["bid"].to_list() == [30] * 5 + [None]
    assert rows["ask"].to_list() == [None] * 2 + [30.02] * 4
    assert rows["ask_size"].to_list() == [None, None, 200, 150, 150, 150]
    assert clock(rows)[::3] == ["2024-03-14 09:30:00.000000001", "2024-03-14 09:30:02.123456789"]


def test_executions_and_crosses_are_trades():
    assert rows_of(parts_of(MESSAGES)[1]).select("symbol", "price", "size", "condition").rows() == [
        ("LOBX", 30.01, 2500, "OX"),
        ("LOBX", 30.02, 50, None),
        ("LOBX", 30.01, 30, None),
        ("LOBX", 30.01, 7000, "6X"),
    ]


def test_the_book_file_gives_no_rows_of_its_own():
    [part] = parts_of(BOOK)
    assert sum(map(len, part.chunks())) == 0
    assert MESSAGES.name in part.notes[0]


@pytest.mark.parametrize("packing", ["folder", "gzip", "zip"])
def test_a_pair_gives_each_row_once_however_it_is_packed(tmp_path, packing):
    for file in (MESSAGES, BOOK):
        if packing == "zip":
            with zipfile.ZipFile(tmp_path / "pair.zip", "a") as archive:
                archive.write(file, f"day/{file.name}")
        elif packing == "gzip":
            write(tmp_path, f"{file.name}.gz", gzip.compress(file.read_bytes()))
        else:
            write(tmp_path, file.name, file.read_bytes())
    sources = open_sources(tmp_path, None, ReadOptions())
    counts = [(source.table.name, sum(map(len, source.batches(Zones("UTC"))))) for source in sources]
    assert counts == [("quotes", 6), ("trades", 4), ("quotes", 0)]


def test_deeper_levels_are_ignored(tmp_path):
    quotes, _ = with_book(tmp_path, BOOK.read_text().replace("\n", ",400000,1,200000,1\n"))
    assert rows_of(quotes).equals(rows_of(parts_of(MESSAGES)[0]))


@pytest.mark.parametrize(("given", "missing"), [(MESSAGES, BOOK), (BOOK, MESSAGES)])
def test_half_a_pair_is_refused(tmp_path, given, missing):
    with pytest.raises(InputError, match=f"{missing.name} is not beside"):
        parts_of(write(tmp_path, given.name, given.read_text()))


@pytest.mark.parametrize("count", [5, 7])
def test_files_of_different_lengths_are_refused(tmp_path, count):
    with pytest.raises(InputError, match="one row for each row"):
        rows_of(with_book(tmp_path, "2,1,1,1\n" * count)[0])


def test_an_unreadable_row_of_the_book_is_marked(tmp_path):
    quotes, _ = with_book(tmp_path, BOOK.read_text().replace(",200,", ",x,"))
    assert problems(rows_of(quotes)) == {3: "in the order book file, the ask size is not a number."}
