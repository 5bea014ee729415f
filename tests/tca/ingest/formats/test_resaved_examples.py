"""The example statements, saved again as a spreadsheet or a script would."""

import csv
import io
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import sample_data
import tca

EXAMPLES = Path(sample_data.__file__).parent / "examples"


def written(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


WAYS = {
    "semicolons": lambda rows: written(rows, delimiter=";"),
    "tabs": lambda rows: written(rows, delimiter="\t"),
    "old line ends": lambda rows: written(rows, lineterminator="\r"),
    "padded header": lambda rows: written([[f" {name} " for name in rows[0]], *rows[1:]]),
    "capitals": lambda rows: written([[name.upper() for name in rows[0]], *rows[1:]]),
    "title and blank line": lambda rows: "Monday\r\n" + written([*rows[:2], ["  "], *rows[2:]]),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["flex.csv", "tcapy_trades.csv"])
def test_the_fills_are_the_same(tmp_path, name, way):
    rows = list(csv.reader((EXAMPLES / name).read_text().splitlines()))
    (tmp_path / name).write_bytes(WAYS[way](rows).encode())
    clean, resaved = (tca.measure(folder / name).fill_tca.drop("^source_.*$") for folder in (EXAMPLES, tmp_path))
    assert clean.height
    assert_frame_equal(resaved, clean)


def test_a_vendors_file_with_old_line_ends_keeps_its_rows(tmp_path):
    name = "EQY_US_ALL_TRADE_20240314.psv"
    (tmp_path / name).write_bytes((EXAMPLES / name).read_bytes().replace(b"\n", b"\r"))
    clean, resaved = (tca.load(folder / name, store=tmp_path / folder.name).loads for folder in (EXAMPLES, tmp_path))
    assert resaved["rows_loaded"].item() == clean["rows_loaded"].item() > 0
