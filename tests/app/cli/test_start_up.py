import subprocess
import sys

import tca
from tests.desks import fills


def modules_after(*arguments):
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules)); from app.cli import main; main()"
    return set(subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert not modules_after("--help") & {"polars", "numpy", "numba", "duckdb", "streamlit", "openpyxl"}


def test_analyze_imports_no_calendar_and_sql_no_kernels():
    tca.load(fills=fills({}))
    assert not modules_after("analyze", "--force") & {"exchange_calendars", "pandas", "duckdb", "pyarrow"}
    assert not modules_after("sql", "FROM fills") & {"exchange_calendars", "numba"}
