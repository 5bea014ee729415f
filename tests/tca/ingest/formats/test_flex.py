import datetime
import gzip
import re
from pathlib import Path

import polars as pl
import pytest

import sample_data
from tca.errors import InputError
from tca.ingest import ReadOptions, open_sources
from tca.ingest.options import Zones

EXAMPLES = Path(sample_data.__file__).parent / "examples"
XML, CSV = ((EXAMPLES / f"flex.{kind}").read_text() for kind in ("xml", "csv"))
FIRST_TIME = datetime.datetime(2024, 3, 4, 14, 35, 10, tzinfo=datetime.UTC)


def read_path(path, **options):
    sources = open_sources(path, None, ReadOptions(**options))
    return {source.table.name: pl.concat(source.batches(Zones("Asia/Tokyo"))) for source in sources}, sources[0]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / ("statement.xml" if text.startswith("<") else "statement.csv")
        path.write_text(text, encoding)
        return read_path(path, **options)[0]

    return read


@pytest.mark.parametrize(("kind", "first_line"), [("xml", 5), ("csv", 2)])
def test_the_examples(kind, first_line):
    tables, source = read_path(EXAMPLES / f"flex.{kind}")
    fills = tables["fills"]
    assert fills["fill_id", "order_id", "side", "quantity", "price", "fees", "fee_currency"].rows() == [
        ("101", "9001", "buy", 300, 50.02, 1.5, "USD"),
        ("102", "9001", "buy", 200, 50.12, 1, "USD"),
        ("103", "9002", "sell", 2, 0.85, -0.1, "USD"),
        ("104", "9003", "sell", 10000, 1.0855, 1.84, "EUR"),
    ]
    assert fills["source_line", "time", "order_time"].row(0) == (
        first_line,
        FIRST_TIME,
        FIRST_TIME.replace(minute=30, second=0),
    )
    assert tables["corrections"]["corrected_fill_id", "action", "broker"].rows() == [("102", "bust", "IBKR")]
    assert tables["instruments"]["market", "asset_class", "currency", "multiplier"].rows() == [
        ("XNYS", "equity", "USD", 1),
        (None, "option", "USD", 100),
        ("FX", "fx", "USD", 1),
    ]
    assert source.left_out == {"not_a_trade": 1}


@pytest.mark.parametrize(
    "spelling",
    [
        'dateTime="2024-03-04;09:35:10"',
        'dateTime="2024-03-04, 09:35:10"',
        'dateTime="20240304 093510"',
        'dateTime="20240304093510"',
        'dateTime="04-Mar-24;093510"',
        'dateTime="03/04/2024;09:35:10"',
        'dateTime="20240304;103510 EDT"',
        'tradeDate="20240304" tradeTime="093510"',
    ],
)
def test_spellings_of_time(read, spelling):
    text = XML.replace('dateTime="20240304;093510"', spelling)
    assert read(text, date_order="mdy")["fills"]["time"][0] == FIRST_TIME


def test_the_zone_can_be_given(read):
    assert read(XML, tz="UTC")["fills"]["time"][0] == FIRST_TIME.replace(hour=9)


def test_the_orders_time_stands_in_only_on_the_day_of_the_trade(read):
    text = XML.replace('dateTime="20240304;093510"', 'tradeDate="20240304"')
    assert read(text)["fills"]["time"][0] == FIRST_TIME.replace(minute=30, second=0)
    with pytest.raises(InputError, match=r"line 5: the trade has no time of day"):
        read(text.replace('tradeDate="20240304"', 'tradeDate="20240305"'))


def test_taxes_count_as_fees(read):
    assert read(XML.replace('tradeID="101"', 'tradeID="101" taxes="-2"'))["fills"]["fees"][0] == 3.5


def test_lines_are_true_far_into_a_file(read):
    assert read(XML.replace("<Trades>", "<Trades>" + "\n" * 70_000))["fills"]["source_line"][0] == 70_005


@pytest.mark.parametrize("text", [XML, CSV], ids=["xml", "csv"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings(read, text, encoding):
    assert read(text, encoding)["fills"].equals(read(text)["fills"])


@pytest.mark.parametrize("padding", [0, 70_000])
def test_a_dtd_is_refused(read, padding):
    declaration = '<!DOCTYPE FlexQueryResponse [<!ENTITY a "ACME">]>'
    with pytest.raises(InputError, match="DTD or entities"):
        read(f"<!-- <FlexQueryResponse> {' ' * padding} -->{declaration}" + XML.replace('"ACME"', '"&a;"'))


def test_a_statement_that_is_cut_short_is_refused(read):
    with pytest.raises(InputError, match="cut short"):
        read(XML[: XML.index("</Trades>")])
    with pytest.raises(InputError, match=r"line 7: the row has 18 cells"):
        read(CSV[: CSV.rindex(",")])


def test_a_statement_of_orders_alone_is_refused(read):
    with pytest.raises(InputError, match="Tick Executions"):
        read(CSV.replace("EXECUTION", "ORDER"))


def test_csv_with_several_sections_and_section_codes(read):
    header, *rows = CSV.splitlines()
    cash = ['"HEADER","CTRN","ClientAccountID","Symbol","Amount"', '"DATA","CTRN","U0000001","ACME","12"']
    trades = [f'"HEADER","TRNT",{header}', *(f'"DATA","TRNT",{row}' for row in rows)]
    text = "\n".join(['"BOF","U0000001"', *cash, '"BOS","TRNT"', *trades, '"EOS","TRNT"', *cash, '"EOF","U0000001"'])
    assert read(text)["fills"].drop("source_line").equals(read(CSV)["fills"].drop("source_line"))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("eTax_report_anonymised_2025.xml.gz", 662),
        ("testIBFlexStatementFile01.xml", 14),
        ("testIBFlexStatementFile09.xml", 1),
        ("testIBFlexStatementFile20.xml", 1),
    ],
)
def test_real_statements_against_a_plain_reading(shared, name, count):
    path = shared / "data/ib-flex" / name
    text = (gzip.decompress(path.read_bytes()) if name.endswith(".gz") else path.read_bytes()).decode()
    trades = [
        (number, dict(re.findall(r'(\w+)="([^"]*)"', line)))
        for number, line in enumerate(text.split("\n"), 1)
        if "<Trade " in line and "ExchTrade" in line
    ]
    expected = [(n, t["tradeID"], abs(float(t["quantity"])), -float(t["ibCommission"])) for n, t in trades]
    tables, _ = read_path(path)
    assert len(expected) == count
    assert tables["fills"]["source_line", "fill_id", "quantity", "fees"].rows() == expected
    assert ("corrections" in tables) == ("TradeCancel" in text)
