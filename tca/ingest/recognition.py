"""Tells from its columns which table a file holds."""

from tca.errors import InputError
from tca.ingest.columns import describe_header, find_claims, missing_columns
from tca.ingest.options import ReadOptions
from tca.ingest.readers.reader import Reader
from tca.schema import INPUT_TABLES, Table

# These tables require so little that a faulty file of orders or fills would pass for one. The columns rule that out.
_NEVER_HAS = {
    "instruments": {"time", "arrival_time", "order_id", "side"},
    "amendments": {"symbol", "side", "price", "fill_id"},
    "trades": {"side", "order_id"},
    "quotes": {"side", "order_id"},
}
_SAYS_NOTHING_ALONE = ("instruments", "amendments")


def recognise(reader: Reader, options: ReadOptions) -> Table:
    claims = {name: find_claims(reader.header, table, options, borrowed=False) for name, table in INPUT_TABLES.items()}
    seen = {column for found in claims.values() for column in found}
    possible = [
        table
        for name, table in INPUT_TABLES.items()
        if not seen & _NEVER_HAS.get(name, set())
        and (name not in _SAYS_NOTHING_ALONE or any(c.name in claims[name] and not c.required for c in table))
    ]
    fitting = [table for table in possible if not missing_columns(claims[table.name], table, options)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        problem = f"the columns fit {' and '.join(table.name for table in fitting)} alike."
        remedy = f"Say which with {' or '.join(f'--{table.name} FILE' for table in fitting)}."
    else:
        nearest = max(possible, key=lambda table: len(claims[table.name]))
        missing = missing_columns(claims[nearest.name], nearest, options)
        problem = f"the columns fit no table. {describe_header(reader)}"
        if len(claims[nearest.name]) > len(missing):
            problem += f" The nearest is {nearest.name}, but there is no {' or '.join(missing)} column."
        remedy = "Name the table, as in --fills FILE or --orders FILE, and any column with --map THEIRS=OURS."
    raise InputError(reader.name, problem, remedy, line=reader.header_line)
