"""The formats of execution logs and broker statements."""

from tca.ingest.formats.format import Format

FORMATS: list[Format] = []
