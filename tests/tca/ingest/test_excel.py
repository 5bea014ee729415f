import datetime
import io

import openpyxl
import pytest

HEADER = ["symbol", "side", "time", "quantity", "price"]
TIME = datetime.datetime(2024, 3, 14, 9, 30, 0, 123000)
ROW = ["IBM", "buy", TIME, 100, 10.5]


def workbook(**sheets):
    book, content = openpyxl.Workbook(write_only=False), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_typed_and_text_cells_under_a_title(ingest):
    text = ["IBM", "buy", "2024-03-14 09:30:00.123", "100", "10.5"]
    rows = [[], [], ["Blotter"], HEADER, ROW, [], text, ["Total", None, None, 200]]
    fills = ingest.read(workbook(Fills=[[None, *row] if row else row for row in rows]), None)
    expected = ("IBM", "buy", TIME.replace(hour=13, tzinfo=datetime.UTC), 100, 10.5)
    assert fills.rows() == [(*expected, 5), (*expected, 7)]
    assert ingest.source.left_out == {"not_a_trade": 2}


def test_dates_and_times_in_columns_of_their_own(ingest):
    row = ["IBM", "buy", TIME.time(), 100, 10.5, TIME.date()]
    assert ingest.read(workbook(S=[[*HEADER, "date"], row]))["time"].item() == TIME.replace(
        hour=13, tzinfo=datetime.UTC
    )
    assert "no time of day" in ingest.refusal(workbook(S=[HEADER, ["IBM", "buy", TIME.date(), 1, 1]])).problem


def test_numbers_keep_their_digits(ingest):
    fills = ingest.read(workbook(S=[[*HEADER, "fill_id"], [*ROW[:3], 1.234, 1.234567891e-7, "1234567890123456789"]]))
    assert fills["quantity", "price", "fill_id"].row(0) == (1.234, 1.234567891e-7, "1234567890123456789")


def test_a_long_identifier_held_as_a_number_is_refused(ingest):
    assert "rounded" in ingest.refusal(workbook(S=[[*HEADER, "fill_id"], [*ROW, 1234567890123456789]])).problem


def test_typed_numbers_among_text_with_decimal_commas(ingest):
    content = workbook(S=[HEADER, [*ROW[:4], 1.234], [*ROW[:4], "10,5"]])
    assert ingest.read(content)["price"].to_list() == [1.234, 10.5]
    assert ingest.read(workbook(S=[HEADER, [*ROW[:4], 1.234]]), decimal="comma")["price"].item() == 1.234


def test_every_sheet_that_fits_is_read(ingest):
    content = workbook(Cover=[["March"]], Blank=[], Fills=[HEADER, ROW], Map=[["alias", "symbol"], ["A", "B"]])
    sources = ingest.open_all(content)
    assert [source.table.name for source in sources] == ["fills", "symbol_map"]
    assert "[Cover]" in sources[0].notes[0]
    assert ingest.open(content, sheet="map").name.endswith("[Map]")
    assert "Cover, Blank, Fills, Map" in ingest.refusal(content, sheet="Other").remedy


def test_a_sheet_that_nearly_fits_is_named_with_what_it_lacks(ingest):
    source = ingest.open(workbook(March=[HEADER, ROW], April=[HEADER[:-1], ROW[:-1]]), "fills")
    assert "[April]: there is no price column" in source.notes[0]


@pytest.mark.parametrize(
    ("sheets", "words"),
    [
        ({"S": []}, "empty"),
        ({"S": [HEADER, {"XFD": 1}]}, "16,384 columns"),
        ({"S": [HEADER, ["A", "up"]]}, '2, column "side"'),
    ],
)
def test_refused(ingest, sheets, words):
    assert words in str(ingest.refusal(workbook(**sheets)))
