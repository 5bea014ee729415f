"""The formats of execution logs and broker statements."""

from tca.ingest.formats.fix.log import FIX
from tca.ingest.formats.flex import FLEX_CSV, FLEX_XML
from tca.ingest.formats.format import Format
from tca.ingest.formats.tcapy import TCAPY_ORDERS, TCAPY_TRADES

FORMATS: list[Format] = [FLEX_XML, FLEX_CSV, TCAPY_TRADES, TCAPY_ORDERS, FIX]
