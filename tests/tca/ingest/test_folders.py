import gc
import gzip
import hashlib
import io
import tempfile
import zipfile

import pyarrow as pa
import pytest

FILLS = b"symbol,side,time,quantity,price\nIBM,buy,2024-03-14 09:30:00,100,10\n"
QUOTES = b"symbol,time,bid,ask\nIBM,2024-03-14 09:30:00,10,11\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.mark.parametrize("pattern", ["", "**", "*"])
def test_a_folder_gives_each_file_once_in_order(ingest, tmp_path, pattern):
    litter = ["README.txt", "notes.md", "a/.DS_Store", "~$book.xlsx", "store/commits/1.json", "store/views.sql"]
    write(tmp_path, {"b.csv": FILLS, "a/q.csv": QUOTES} | dict.fromkeys(litter, b"x"))
    (tmp_path / "a/loop").symlink_to(tmp_path / "b.csv")
    sources = ingest.open_all(tmp_path / pattern)
    assert sorted(source.table.name for source in sources) == ["fills", "quotes"]
    assert [source.name for source in sources] == sorted(source.name for source in sources)
    assert sources[0].notes[0].startswith("Skipped as not input")


def test_a_link_back_to_the_folder_is_followed_once(ingest, tmp_path):
    write(tmp_path, {"a.csv": FILLS})
    (tmp_path / "again").symlink_to(tmp_path)
    assert len(ingest.open_all(tmp_path)) == 1


def test_a_pattern_that_matches_nothing(ingest, tmp_path):
    assert "no file matches" in ingest.refusal(tmp_path / "*.csv").problem


def test_a_file_that_fits_nothing(ingest, tmp_path):
    write(tmp_path, {"a.csv": FILLS, "b.txt": b"milk,eggs\n"})
    assert ingest.refusal(tmp_path, None).source.endswith("b.txt")
    _, (source, rows) = ingest.read_all(tmp_path, keep_going=True)
    ((line, reason),) = source.rejected
    assert (line, len(rows)) == (None, 0)
    assert "fit no table" in reason
    assert "milk" not in reason
    assert "fit no table" in ingest.refusal(tmp_path / "b.txt", None, keep_going=True).problem


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        zstd,
        lambda content: zipped({"../x.csv": content, "__MACOSX/._x.csv": b"\0"}),
        lambda content: zipped({"x.gz": gzip.compress(content)}),
        lambda content: gzip.compress(zipped({"x": content})),
    ],
)
def test_packed_files_have_the_hash_of_the_outer_file(ingest, pack):
    content = pack(FILLS)
    assert ingest.read(content, None).equals(ingest.read(FILLS))
    assert ingest.open(content).sha256 == hashlib.sha256(content).hexdigest()


def test_gzipped_parquet(ingest):
    content = io.BytesIO()
    ingest.frame(price=[7]).write_parquet(content)
    assert ingest.read(gzip.compress(content.getvalue()))["price"].to_list() == [7]


def test_unpacked_copies_last_as_long_as_their_sources(ingest, scratch):
    sources = ingest.open_all(zipped({"b/q.csv": QUOTES, "a.csv": FILLS}))
    assert [source.name.partition("input.csv/")[2] for source in sources] == ["a.csv", "b/q.csv"]
    del sources[0]
    gc.collect()
    assert len(next(sources[0].batches(ingest.zones))) == 1
    del sources
    gc.collect()
    assert not list(scratch.iterdir())


def test_gzipped_text_is_not_copied(ingest, scratch):
    assert len(ingest.read(gzip.compress(QUOTES), None)) == 1
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("pack", [gzip.compress, zstd, lambda content: zipped({"x": content})])
def test_expansion_is_limited(ingest, monkeypatch, pack):
    monkeypatch.setattr("tca.ingest.limits.ANY_EXPANSION_BYTES", 1000)
    assert "200 times" in ingest.refusal(pack(FILLS + b"\n" * 10**6)).problem


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: zipped({"a": zipped({"b": zipped({"c": FILLS})})}), "within an archive"),
        (lambda: zipped(dict.fromkeys(map(str, range(10_001)), b"")), "over 10,000 files"),
        (lambda: zipped({}), "no files"),
        (lambda: zstd(FILLS)[:-9], "cut short"),
        (lambda: FILLS + b"x" * (2**20 + 1), "line is longer"),
        (lambda: FILLS * 2000 + b"x" * (2**20 + 1) + b"\n" + FILLS, "line is longer"),
        (lambda: b"symbol" + b",x" * 1000, "1,001 columns"),
    ],
)
def test_limits_and_damage(ingest, content, words):
    assert words in ingest.refusal(content()).problem


def test_lines_that_end_in_cr_are_not_one_long_line(ingest, monkeypatch):
    monkeypatch.setattr("tca.ingest.limits.LINE_BYTES", 100)
    monkeypatch.setattr("tca.ingest.readers.delimited.BLOCK_BYTES", 150)
    rows = ingest.read(ingest.csv(quantity=range(1, 50)).replace("\n", "\r"))
    assert rows["quantity"].to_list() == (rows["source_line"] - 1).to_list() == list(range(1, 50))
