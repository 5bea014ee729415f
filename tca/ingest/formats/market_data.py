"""The formats of market data."""

from tca.ingest.formats.format import Format

FORMATS: list[Format] = []
