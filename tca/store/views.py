"""The SQL that shows a commit to DuckDB.

Each view names its files. One that globbed a folder could see a load half done, and a shared database file
would let one analyst's lock block the nightly load.
"""

import glob
import json
from pathlib import Path
from typing import TYPE_CHECKING

from tca.schema import TABLES, Table, Unit
from tca.store.snapshot import Snapshot, unreadable

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_SQL_TYPES = {
    Unit.TEXT: "VARCHAR",
    Unit.DATE: "DATE",
    Unit.TIME: "TIMESTAMPTZ_NS",
    Unit.BOOLEAN: "BOOLEAN",
    Unit.COUNT: "BIGINT",
    Unit.CURVE: "DOUBLE[]",
}


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def _name(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _view(snapshot: Snapshot, table: Table) -> str:
    types = {column.name: _SQL_TYPES.get(column.unit, "DOUBLE") for column in table}
    types |= dict.fromkeys(snapshot.manifest.extra_columns.get(table.name, ()), "VARCHAR")
    if files := snapshot.files(table):
        paths = ",".join(f"\n  {_text(glob.escape((snapshot.root / file.path).as_posix()))}" for file in files)
        # With the schema given, a file may lack a column, and no footer is read until a query needs it.
        schema = ",".join(
            f"\n  {_text(name)}: {{name: {_text(name)}, type: '{kind}', default_value: NULL}}"
            for name, kind in types.items()
        )
        rows = f"FROM read_parquet([{paths}\n], hive_partitioning = false, schema = MAP {{{schema}\n}})"
    else:
        rows = f"SELECT {', '.join(f'NULL::{kind} AS {_name(name)}' for name, kind in types.items())} WHERE false"
    return f"CREATE OR REPLACE VIEW {table.name} AS {rows};\nCOMMENT ON VIEW {table.name} IS {_text(table.meaning)};\n"


def views_header(root: Path, commit: int) -> str:
    return f"-- Commit {commit} of {json.dumps(str(root))}. Rewritten after each commit: do not edit.\n"


def views_script(snapshot: Snapshot) -> str:
    zone = f"SET TimeZone = {_text(snapshot.manifest.time_zone)};\n"
    return zone + "".join(_view(snapshot, table) for table in TABLES.values())


def connect(snapshot: Snapshot) -> "DuckDBPyConnection":
    import duckdb

    db = duckdb.connect()
    db.execute("SET GLOBAL parquet_metadata_cache = true")
    try:
        db.execute(views_script(snapshot))
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        raise unreadable(snapshot.root, error) from error
    # Cursors start from the global value.
    db.execute(f"SET GLOBAL TimeZone = {_text(snapshot.manifest.time_zone)}")
    return db
