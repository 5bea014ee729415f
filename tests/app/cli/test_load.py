from pathlib import Path

import openpyxl
import pytest

from gpu_kernels.backend import CudaUnavailableError
from tca.pipeline import devices
from tests.desks import contents

ORDERS = "order_id,symbol,side,quantity,arrival_time\nA,X,buy,300,2024-03-14 10:00:00\n"
FILLS = "order_id,symbol,side,time,quantity,price\nA,X,buy,2024-03-14 10:00:05,100,10\n"
BAD_FILLS = {
    "missing column": ("symbol,side,time,quantity\nX,buy,2024-03-14 10:00:05,100\n", ["line 1", "price", "--map"]),
    "unknown side": (FILLS + "A,X,hold,2024-03-14 10:00:06,100,10\n", ["line 3", '"side"', "hold", "buy"]),
    "unreadable time": (FILLS + "A,X,buy,soon,100,10\n", ["line 3", '"time"', "soon"]),
}


@pytest.fixture(autouse=True)
def files(run):
    Path("orders.csv").write_text(ORDERS)
    Path("fills.csv").write_text(FILLS)
    Path("blotter.csv").write_text(FILLS.replace("order_id,", "fill_id,order_id,").replace("A,", "1,A,"))


def test_load_says_what_it_read_assumed_and_analysed(run):
    code, out, _ = run("load", "fills.csv", "orders.csv")
    assert code == 0
    assert out.splitlines()[1].split() == ["orders.csv", "orders", "1", "1"]
    assert "America/New_York" in out
    assert "Analysed 1 order, 1 fill and 1 interval of 2024-03-14 on CPU" in out
    assert "X       trades and quotes" in run("status").out


@pytest.mark.parametrize(("text", "said"), BAD_FILLS.values(), ids=BAD_FILLS)
def test_bad_input_exits_with_2_and_leaves_the_store_as_it_was(run, text, said):
    Path("bad.csv").write_text(text)
    assert run("load", "--orders", "orders.csv", "--fills", "bad.csv").code == 2
    assert not Path("store").exists()

    run("load", "fills.csv")
    before = contents(Path("store"))
    code, out, err = run("load", "--orders", "orders.csv", "--fills", "bad.csv")
    assert (code, out) == (2, "")
    assert err.startswith("bad.csv, ")
    assert [words for words in [*said, "Nothing was loaded."] if words not in err] == []
    assert contents(Path("store")) == before


def test_flags_supply_what_a_file_lacks(run):
    Path("odd.csv").write_text("way,time,lots,price\nbuy,10:00:05,100,10\n")
    flags = [
        "--symbol",
        "X",
        "--date",
        "2024-03-14",
        "--tz",
        "Europe/London",
        "--map",
        "way=side",
        "--map",
        "lots=quantity",
    ]
    assert run("load", "--fills", "odd.csv", *flags).code == 0
    assert run("sql", "SELECT symbol, hour(time), quantity FROM fills").out.splitlines()[1] == "X,6,100.0"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["load"], "nothing to load"),
        (["load", "absent.csv"], "absent.csv"),
        (["load", "fills.csv", "--market", "XLOM"], "Did you mean XLON?"),
        (["load", "fills.csv", "--map", "qty"], "THEIRS=OURS"),
        (["load", "fills.csv", "--store", "orders.csv"], "cannot be written"),
        (["load", "--trades", "blotter.csv"], "--fills"),
        (["analyze"], "There is no store"),
    ],
)
def test_refusals_name_the_cause(run, arguments, said):
    code, _, err = run(*arguments)
    assert code == 2
    assert said in err


def test_cuda_without_a_gpu_is_an_error(run, monkeypatch):
    def no_gpu():
        raise CudaUnavailableError("there is none")

    monkeypatch.setattr(devices, "cuda", no_gpu)
    code, _, err = run("load", "fills.csv", "--device", "cuda")
    assert code == 2
    assert "--device cuda needs a usable GPU" in err


def test_status_writes_what_is_missing_for_a_vendor(run):
    run("load", "fills.csv")
    assert run("status", "-o", "missing.csv").code == 0
    assert Path("missing.csv").read_text() == "date,symbol,missing,orders\n2024-03-14,X,trades and quotes,1\n"


def test_rejected_rows_are_counted_in_the_summary_and_the_workbook_until_unloaded(run):
    Path("bad.csv").write_text(BAD_FILLS["unknown side"][0])
    assert "Left out 1 unreadable row" in run("load", "bad.csv", "--keep-going", "--alias", "X=Y").out
    run("report", "-o", "report.xlsx")
    assert ("Rejected rows", 1) in [row[:2] for row in openpyxl.load_workbook("report.xlsx")["Summary"].values]
    assert "bad.csv" in run("unload", 1).out
    assert run("sql", "SELECT count(*) AS n FROM fills").out.split() == ["n", "0"]
