import sys
from typing import NamedTuple

import pytest

from app.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Runs `tca ...` in this process, in a folder of its own, on the store `./store`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TCA_STORE", "store")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tca", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Outcome(stopped.value.code, *capfd.readouterr())

    return run
