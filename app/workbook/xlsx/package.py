"""Puts the rows into the file that openpyxl wrote without them."""

import re
from collections.abc import Iterable, Mapping
from html import unescape
from pathlib import Path
from typing import BinaryIO, NamedTuple
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

_NO_ROWS = re.compile(r"<sheetData\s*/>|<sheetData></sheetData>")
_REFERENCE = re.compile(r"<f>([^<]*)</f>")


class Rows(NamedTuple):
    """One sheet's rows, as XML."""

    cell_range: str
    size: int
    chunks: Iterable[bytes]
    links: Mapping[str, str]
    """The sheet that each linked cell leads to."""


def _write_sheet(archive: ZipFile, name: str, outline: str, rows: Rows) -> None:
    before, after = _NO_ROWS.split(outline)
    before = before.replace("<sheetViews>", f'<dimension ref="{rows.cell_range}"/><sheetViews>')
    if rows.links:
        links = "".join(f"""<hyperlink ref="{cell}" location="'{to}'!A1"/>""" for cell, to in rows.links.items())
        after = after.replace("<pageMargins", f"<hyperlinks>{links}</hyperlinks><pageMargins")
    # Excel would offer to turn each numeric identifier into a number, and drop its digits after the 15th.
    ignored = f'<ignoredErrors><ignoredError sqref="{rows.cell_range}" numberStoredAsText="1"/></ignoredErrors>'
    after = re.sub(r"(?=<drawing|</worksheet>)", ignored, after, count=1)
    with archive.open(name, "w", force_zip64=rows.size + 2 * len(outline) > ZIP64_LIMIT) as part:
        part.write(f"{before}<sheetData>".encode())
        for chunk in rows.chunks:
            part.write(chunk)
        part.write(f"</sheetData>{after}".encode())


def assemble(outline: BinaryIO, sheets: Mapping[str, Rows], caches: Mapping[str, str], path: Path) -> None:
    """Copy `outline` to `path`, with the rows of each sheet's part and the values behind each chart's references."""
    with ZipFile(outline) as parts, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
        for name in parts.namelist():
            xml = parts.read(name).decode()
            if name in sheets:
                _write_sheet(archive, name, xml, sheets[name])
            elif name.startswith("xl/charts/"):
                archive.writestr(name, _REFERENCE.sub(lambda found: found[0] + caches[unescape(found[1])], xml))
            else:
                archive.writestr(name, xml)
