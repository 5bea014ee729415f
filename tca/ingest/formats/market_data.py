"""The formats of market data."""

from tca.ingest.formats.daily_taq import DAILY_TAQ
from tca.ingest.formats.databento import DATABENTO
from tca.ingest.formats.format import Format
from tca.ingest.formats.lean import LEAN
from tca.ingest.formats.lobster import LOBSTER
from tca.ingest.formats.ninjatrader import NINJATRADER

FORMATS: list[Format] = [DATABENTO, DAILY_TAQ, LEAN, LOBSTER, NINJATRADER]
