import csv
import io

import polars as pl
import pytest

from tca.errors import InputError
from tca.ingest import ReadOptions, Zones, open_sources

NEW_YORK = Zones("America/New_York")
VALID_ROWS = {
    "orders": {"order_id": "A", "symbol": "IBM", "side": "buy", "quantity": "100", "arrival_time": "2024-03-14 09:30"},
    "fills": {"symbol": "IBM", "side": "buy", "time": "2024-03-14 09:30:00", "quantity": "100", "price": "10"},
    "trades": {"symbol": "IBM", "time": "2024-03-14 09:30:00", "price": "10", "size": "100"},
    "quotes": {"symbol": "IBM", "time": "2024-03-14 09:30:00", "bid": "10", "ask": "11"},
    "schedule": {"order_id": "A", "time": "2024-03-14 09:30:00", "scheduled_quantity": "0"},
    "amendments": {"order_id": "A", "time": "2024-03-14 09:30:00"},
    "instruments": {"symbol": "IBM"},
}


class Ingest:
    """Reads a test's text or bytes as a file, and anything else as it is."""

    def __init__(self, folder):
        self.path = folder / "input.csv"
        self.notes, self.zones = [], NEW_YORK

    def open_all(self, content, table=None, **options):
        if isinstance(content, str | bytes):
            self.path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = self.path
        return open_sources(content, table, ReadOptions(**options))

    def read_all(self, content, table=None, **options):
        """Each source with its rows."""
        return [(source, pl.concat(source.batches(NEW_YORK))) for source in self.open_all(content, table, **options)]

    def open(self, content, table=None, **options):
        (self.source,) = self.open_all(content, table, **options)
        return self.source

    def read(self, content, table="fills", zones=NEW_YORK, **options):
        source = self.open(content, table, **options)
        rows = pl.concat(source.batches(zones))
        self.notes = source.notes
        return rows

    def refusal(self, content, table="fills", **options):
        with pytest.raises(InputError) as raised:
            self.read(content, table, **options)
        return raised.value

    def frame(self, table="fills", **columns):
        """Valid rows of `table`, but for the given columns; None leaves a column out."""
        given = pl.DataFrame({name: cells for name, cells in columns.items() if cells is not None})
        rest = {name: [cell] * max(len(given), 1) for name, cell in VALID_ROWS[table].items() if name not in columns}
        return pl.DataFrame(rest | given.to_dict())

    def csv(self, table="fills", separator=",", **columns):
        frame, text = self.frame(table, **columns), io.StringIO()
        csv.writer(text, delimiter=separator, lineterminator="\n").writerows([frame.columns, *frame.rows()])
        return text.getvalue()


@pytest.fixture
def ingest(tmp_path):
    return Ingest(tmp_path)
