import pytest

HEADER = "symbol,side,time,Qty,price\n"
GOOD = "IBM,buy,2024-03-14 09:30:00,100,10\n"


@pytest.mark.parametrize("table", ["fills", "trades"])
def test_every_row_is_loaded_left_out_or_rejected(ingest, table):
    text = "Report\n" + HEADER + GOOD + GOOD.replace("100", "lots") + HEADER + "IBM,buy\n\n" + GOOD + "Total,,,200,\n"
    source = ingest.open(text, table, keep_going=True)
    for _ in range(2):
        assert sum(map(len, source.batches(ingest.zones))) == 2
        assert dict(source.left_out) == {"not_a_trade": 3}
        assert [line for line, _ in source.rejected] == [4, 6]
        assert source.rejected[0][1] == 'column "Qty": "lots" is not a number.'


def test_all_rows_may_be_rejected(ingest):
    assert ingest.read(ingest.csv(side=["up", "down"]), keep_going=True).is_empty()
    assert len(ingest.source.rejected) == 2


@pytest.mark.parametrize(
    ("cells", "flag"),
    [
        ({"time": ["03/04/2024 09:30"]}, "--date-order"),
        ({"time": ["09:30:00"], "date": ["03/04/2024"]}, "--date-order"),
        ({"time": ["09:30:00"]}, "--date "),
        ({"time": ["2024-11-03 01:30"]}, "--ambiguous-time"),
        ({"quantity": ["1,234"]}, "--decimal"),
    ],
)
def test_what_a_flag_settles_is_never_rejected(ingest, cells, flag):
    assert flag in ingest.refusal(ingest.csv(**cells), keep_going=True).remedy


def test_a_saved_mapping_is_found_by_the_header(ingest):
    text = "Title\nWhat,Hand,When,N,At,Other\nIBM,buy,2024-03-14 09:30,100,10,11\n"
    columns = {"What": "symbol", "Hand": "side", "When": "time", "N": "quantity", "At": "price"}
    saved = {ingest.open(text, columns=columns).header_key: columns}
    assert ingest.read(text.upper(), None, saved_maps=saved)["price"].item() == 10
    assert any("mapping saved" in note for note in ingest.notes)
    assert ingest.read(text, None, saved_maps=saved, columns={"Other": "price"})["price"].item() == 11
    assert "fit no table" in ingest.refusal(text.replace("Other", "Else"), None, saved_maps=saved).problem
