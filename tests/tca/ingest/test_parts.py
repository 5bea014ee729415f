from collections import Counter

import polars as pl
import pytest

from tca.ingest.formats.format import Format, Part


@pytest.fixture
def vendor(monkeypatch):
    def provide(*parts):
        only = Format("test", lambda file: file.head == b"VENDOR", lambda file, options: list(parts))
        monkeypatch.setattr("tca.ingest.formats.executions.FORMATS", [only])
        return b"VENDOR"

    return provide


def part(table, *frames, **rest):
    return Part(table, lambda: iter(frames), **rest)


def test_all_parts_are_read_whatever_table_is_named(ingest, vendor):
    fills = part("fills", ingest.frame(source_line=[7]), left_out=Counter(duplicate=2), markets={"": "FX"})
    (first, rows), (second, none) = ingest.read_all(vendor(fills, part("orders", is_derived=True)), "fills")
    assert (rows["source_line"].item(), first.left_out, first.markets) == (7, {"duplicate": 2}, {"": "FX"})
    assert (second.table.name, second.is_derived, len(none)) == ("orders", True, 0)


@pytest.mark.parametrize(("zone", "tz", "hour"), [(None, None, 13), ("UTC", None, 9), ("UTC", "Asia/Tokyo", 0)])
def test_zone(ingest, vendor, zone, tz, hour):
    assert ingest.read(vendor(part("fills", ingest.frame(), zone=zone)), tz=tz)["time"].dt.hour().item() == hour


@pytest.mark.parametrize("table", ["fills", "trades"])
def test_a_problem_is_a_fault_of_its_row(ingest, vendor, table):
    bad = ingest.frame(table).clear(1).with_columns(source_line=9, problem=pl.lit("it is torn."))
    content = vendor(part(table, ingest.frame(table, source_line=[3]), bad))
    assert (ingest.refusal(content).line, ingest.refusal(content).problem) == (9, "it is torn.")
    rows = ingest.read(content, keep_going=True)
    assert (len(rows), "source_line" in rows, "problem" in rows) == (1, table == "fills", False)
    assert ingest.source.rejected == [(9, "it is torn.")]


@pytest.mark.parametrize("price", ["1.234", "1,234"])
def test_the_decimal_flag_reaches_only_a_part_with_commas(ingest, vendor, price):
    assert ingest.read(vendor(part("fills", ingest.frame(price=[price]))), decimal="comma")["price"].item() == 1.234
