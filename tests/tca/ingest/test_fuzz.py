"""Damaged and mixed input gives rows or a refusal. TCA_FUZZ_ROUNDS makes the run longer."""

import gzip
import io
import os
import random
import zipfile

import openpyxl
import pytest

from tca.errors import InputError

SAMPLES = [
    "fill_id,symbol,side,time,qty,price,order_time\n1,A,buy,2024-03-14 09:30:00,100,10.5,2024-03-14 09:00",
    "order_id,symbol,side,qty,arrival_time,end_time,pov\n1,A,S,100,2024-03-14 09:30,2024-03-14,10%",
    "corrected_fill_id,action,symbol,time,price\n1,correct,A,2024-03-14 10:00,5",
    "Sym,date,time,TotExec,SchdQty,intvol,side\nA,2024-03-14,9:30:00,5,5,9,1\nA,2024-03-14,9:30:10,1,5,9,1",
    "DATE,TIME_M,BID,BIDSIZ,ASK,ASKSIZ,SYM_ROOT,SYM_SUFFIX\n20240314,9:30:00,10,3,11,3,BRK,B",
    "symbol,time,price,size,corr\nA,1710423000123,10,5,0",
    "symbol,time,high,low,close,volume\nA,2024-03-14 09:30,3,1,2,5",
    "symbol,date,close,volume\nA,14/03/2024,2,5",
    "symbol,date,ratio\nA,2024-03-14,4:1",
    "date,pair,rate\n2024-03-14,EURUSD,1.1",
    "alias,symbol\nA,B",
    "OrderId,FillId,CorrectedFillId,ExecType,Ticker,Side,FillShares,FillPrice,DateTimeOfFill\n"
    "7,1,0,FILL,A,B,1,2,2024-03-14T09:30:00Z\n7,2,1,CANCEL,A,B,1,2,2024-03-14T09:31:00Z",
    "EMSX_SEQUENCE,EMSX_TICKER,EMSX_SIDE,EMSX_AMOUNT,EMSX_DATE,EMSX_TIME_STAMP\n7,A,BUY,5,20240314,36000",
]
ODD_CELLS = [
    "",
    " ",
    "0",
    "-1",
    "1e999",
    "nan",
    "9" * 30,
    "1,5",
    "Total",
    "0000-00-00",
    "9999-12-31",
    "24:00",
    '"',
    "é",
]
CELLS = ODD_CELLS + [cell for sample in SAMPLES for cell in sample.replace("\n", ",").split(",")]


def as_text(rows):
    return "\n".join(map(",".join, rows)).encode()


def as_zip(rows):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("a.csv"), as_text(rows))
    return content.getvalue()


def as_workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(content)
    return content.getvalue()


def damaged(rng):
    rows = [line.split(",") for line in rng.choice(SAMPLES).split("\n")]
    rows += [list(rng.choice(rows)) for _ in range(rng.randrange(3))]
    for row in rng.choices(rows, k=rng.randrange(4)):
        row[rng.randrange(len(row))] = rng.choice(rng.choice([CELLS, ODD_CELLS]))
    if rng.random() < 0.2:
        rows.insert(rng.randrange(len(rows)), rng.choice(rng.choice(SAMPLES).split("\n")).split(","))
    pack = rng.choice([as_text, as_text, as_zip, as_workbook, lambda rows: gzip.compress(as_text(rows), mtime=0)])
    content = bytearray(pack(rows))
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        content[rng.randrange(len(content))] = rng.randrange(256)
    return bytes(content)


@pytest.mark.parametrize("keep_going", [False, True])
def test_rows_or_a_refusal(ingest, keep_going):
    rng, outcomes = random.Random(keep_going), set()
    for _ in range(int(os.environ.get("TCA_FUZZ_ROUNDS", 60))):
        try:
            for source, rows in ingest.read_all(damaged(rng), keep_going=keep_going):
                required = [c.name for c in source.table if c.required and c.name not in ("bid", "ask")]
                assert not any(rows[name].has_nulls() for name in required)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
