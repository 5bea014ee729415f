"""Files and frames in, validated tables out.

A reader (`readers/`) cuts one format into rows of cells. `columns` says which cell is which, `cells/` gives
them their types and `rules` checks what they mean, in the same way for every format.
"""

from tca.ingest.options import ReadOptions, Zones
from tca.ingest.readers import Input
from tca.ingest.source import Source, open_source

__all__ = ["Input", "ReadOptions", "Source", "Zones", "open_source"]
