import polars as pl
import pytest

from tca.errors import InputError
from tca.schema import FILLS


def test_common_spellings(ingest):
    rows = ingest.read("ExecID,Sym,B/S,Transact Time,QTY,LastPx\n7,IBM,S,2024-03-14 09:30,5,10.5\n")
    assert rows.drop("time").to_dicts() == [
        {"fill_id": "7", "symbol": "IBM", "side": "sell", "quantity": 5, "price": 10.5, "source_line": 2}
    ]
    assert all(rows[name].dtype == FILLS[name].dtype for name in rows.columns)


def test_missing_column_is_refused_on_opening(ingest):
    with pytest.raises(InputError, match=r"line 3: there is no price column(.|\n)*--map THEIRS=price"):
        ingest.open("Fills\n\n" + ingest.csv(price=None), "fills")


def test_an_exact_name_beats_a_spelling_and_a_mapping_beats_both(ingest):
    text = ingest.csv(price=[1], LastPx=[2])
    assert ingest.read(text).select("price", "last_px").row(0) == (1, "2")
    assert any("LastPx" in note for note in ingest.notes)
    assert ingest.read(text, columns={"lastpx": "price"}).select("price", "input_price").row(0) == (2, "1")


def test_two_spellings_of_one_column(ingest):
    assert '--map "qty=quantity"' in ingest.refusal(ingest.csv(quantity=None, qty=[1], shares=[2])).remedy


def test_a_mapping_for_another_table_is_ignored_and_a_misspelt_one_refused(ingest):
    assert "time" in ingest.read(ingest.csv(), columns={"time": "arrival_time"}).columns
    assert "did you mean quantity" in ingest.refusal(ingest.csv(), columns={"n": "quantty"}).remedy


def test_symbol_option(ingest):
    assert ingest.read(ingest.csv("quotes", symbol=None), "quotes", symbol="X")["symbol"].to_list() == ["X"]
    assert ingest.read(ingest.csv("quotes"), "quotes", symbol="X")["symbol"].to_list() == ["IBM"]
    assert "--symbol" in ingest.refusal(ingest.csv("quotes", symbol=None), "quotes").remedy


def test_extras(ingest):
    names = "Client Name,clientName,_tag,Notional,source_file,date,,^a.*$,"
    rows = ingest.read(f"symbol,side,time,qty,px,{names}\nIBM,B,2024-03-14 09:30,1,2,a,b,c,007,e,f,g,h,\n")
    assert rows[:, 6:].to_dicts() == [
        {
            **{"client_name": "a", "client_name_2": "b", "tag": "c", "input_notional": "007"},
            **{"input_source_file": "e", "input_date": "f", "column_12": "g", "a": "h"},
        }
    ]


def test_typed_extras_become_text(ingest):
    rows = ingest.read(ingest.frame(**{"a": [1.0], "b": [True], "c": [[1, 2]], "*": [2.5], "e": pl.Series([None])}))
    assert rows[:, 6:].rows() == [("1", "true", "[1, 2]", "2.5", None)]


def test_ticks_keep_no_extras(ingest):
    rows = ingest.read(ingest.csv("trades", note=["x"], date=["2024-03-14"]), "trades")
    assert rows.columns == ["symbol", "time", "price", "size"]


@pytest.mark.parametrize(
    ("header", "table"),
    [
        ("order_id,symbol,side,qty,arrival_time,price", "orders"),
        ("order_id,symbol,side,qty,time,price,bid,ask,algo", "fills"),
        ("symbol,date,time,quantity,price", "fills"),
        ("DT,EX,SYMBOL,COND,SIZE,PRICE,CORR", "trades"),
        ("DT,EX,BID,BIDSIZ,OFR,OFRSIZ,SYMBOL", "quotes"),
        ("order_id,time,limit_price", "amendments"),
        ("order_id,time,scheduled_quantity", "schedule"),
        ("symbol,market,currency", "instruments"),
        ("ExecRefID,action,symbol,time,qty,price", "corrections"),
        ("Sym,time,TotExec,SchdQty,intvol", "interval_log"),
        ("order_id,symbol,side,time,executed_quantity,scheduled_quantity,market_volume,price", "interval_log"),
        ("ticker,timestamp,o,h,l,c,v,vw", "bars"),
        ("Symbol,Date,Open,High,Low,Close,Adj Close,Volume", "daily_bars"),
        ("symbol,ex_date,ratio", "splits"),
        ("date,pair,rate", "fx_rates"),
        ("date,from,to,rate", "fx_rates"),
        ("alias,symbol", "symbol_map"),
        ("symbol,timestamp,trade_id,price,qty,is_buyer_maker", "trades"),
        ("exchange,symbol,timestamp,local_timestamp,id,side,price,amount", "trades"),
    ],
)
def test_recognised(ingest, header, table):
    assert ingest.open(header).table.name == table


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("symbol,time,price,size,bid,ask", "--trades FILE or --quotes FILE"),
        ("fill_id,order_id,symbol,side,time,quantity", "nearest is fills, but there is no price"),
        ("symbol,side,time,size,price", "fit no table"),
        ("symbol,date,close,currency", "fit no table"),
        ("a,b", "The columns are: a, b."),
    ],
)
def test_not_recognised(ingest, header, words):
    assert words in str(ingest.refusal(header, None))
