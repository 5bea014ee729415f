"""Files and frames in, validated tables out.

`opening` finds the files. A vendor's format (`formats/`) or a plain reader (`readers/`) cuts each into rows of
cells. `columns` says which cell is which, `cells/` gives them their types and `rules` checks what they mean, in
the same way for every format.
"""

from tca.ingest.opening import Input, open_sources
from tca.ingest.options import ReadOptions, Zones
from tca.ingest.source import Source

__all__ = ["Input", "ReadOptions", "Source", "Zones", "open_sources"]
