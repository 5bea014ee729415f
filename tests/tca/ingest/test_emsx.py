import datetime

HISTORY = """\
OrderId,RouteId,FillId,CorrectedFillId,ExecType,Ticker,Exchange,Side,Amount,FillShares,FillPrice,DateTimeOfFill,LastMarket,Liquidity
70,1,1,0,FILL,IBM,US,B,500,100,10.5,2024-03-14T09:30:00.5-04:00,XNYS,A
71,1,1,0,FILL,IBM,US,S,200,200,10.6,2024-03-14T09:31:00-04:00,XNYS,M
70,1,2,1,CORRECT,IBM,US,B,500,90,10.5,2024-03-14T09:32:00-04:00,XNYS,
71,1,2,1,CANCEL,IBM,US,S,200,200,10.6,2024-03-14T09:33:00-04:00,XNYS,
70,1,3,0,DFD,IBM,US,B,500,0,0,2024-03-14T16:00:00-04:00,,
"""


def test_history_gives_fills_and_corrections(ingest):
    (source, fills), (_, corrections) = ingest.read_all(HISTORY)
    assert fills["fill_id", "quantity", "order_quantity", "venue", "liquidity"].rows() == [
        ("70-1-1", 100, 500, "XNYS", "auction"),
        ("71-1-1", 200, 200, "XNYS", "added"),
    ]
    assert corrections["corrected_fill_id", "action", "quantity", "source_line"].rows() == [
        ("70-1-1", "correct", 90, 4),
        ("71-1-1", "bust", 200, 5),
    ]
    assert source.left_out == {"not_a_trade": 1}


def test_an_unknown_kind_of_row_is_no_fill(ingest):
    (source, fills), _ = ingest.read_all(HISTORY.replace("FILL", "PENDING", 1), keep_going=True)
    assert (len(fills), source.rejected[0][0]) == (1, 2)


def test_routes_count_seconds_from_midnight(ingest):
    names = "SEQUENCE TICKER SIDE FILL_ID LAST_SHARES LAST_PRICE LAST_FILL_DATE LAST_FILL_TIME_MICROSEC"
    header = ",".join(f"EMSX_{name}" for name in names.split())
    fills = ingest.read(f"Routes\n{header}\n70,IBM US Equity,BUY,1,100,10.5,20240314,34200.000123\n", None)
    assert fills["fill_id", "time"].row(0) == ("70-1", datetime.datetime(2024, 3, 14, 13, 30, 0, 123, datetime.UTC))


def test_orders(ingest):
    header = "EMSX_SEQUENCE,EMSX_TICKER,EMSX_SIDE,EMSX_AMOUNT,EMSX_DATE,EMSX_TIME_STAMP,EMSX_LIMIT_PRICE"
    orders = ingest.read(f"{header}\n70,IBM US Equity,SHRT,500,20240314,36000,0\n", None)
    arrival = datetime.datetime(2024, 3, 14, 14, tzinfo=datetime.UTC)
    assert orders.row(0) == ("70", "IBM US Equity", "sell", 500, arrival, None, 2)
