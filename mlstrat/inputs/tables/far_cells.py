"""Workbooks with a cell far from the others, such as a stray space in XFD5000.

Calamine keeps every cell between the first and the last, which would then take gigabytes. It has no other way to
read, so the empty stretches are taken out of the workbook before it gets it.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree

from mlstrat import limits
from mlstrat.errors import MlstratError

# An Excel cell's start tag, unless it closes itself: such a cell has a style and no value.
_CELL = re.compile(rb"""(<(?:\w+:)?c\s(?:[^<>]{0,200}?\s)??r=["'])([A-Z]{1,3})(\d{1,9})(?=["'][^<>/]*>)""")
_SMALL = 100_000
"""A sheet that spans this many cells is cheap however empty it is."""
_ODS_EMPTY_CELL = rb"<table:table-cell(?![^<>]*office:value)[^<>]*"
_ODS_FAR_COLUMNS = re.compile(
    _ODS_EMPTY_CELL + rb'number-columns-repeated="\d{4,}"[^<>]*/>(.*?)(?=</table:table-row>)', re.DOTALL
)
_ODS_FAR_ROWS = re.compile(
    rb'(number-rows-repeated=")\d{4,}(?="[^<>]*>(?:' + _ODS_EMPTY_CELL + rb"/>)*</table:table-row>)"
)


@dataclass(frozen=True)
class Compacted:
    content: bytes
    row_numbers: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For each sheet that lost its empty rows, the number that each remaining row has in the user's file."""
    scattered: Sequence[str] = ()
    """The sheets that are still too large."""
    remarks: tuple[str, ...] = ()


def compact(content: bytes, name: str) -> Compacted:
    if not content.startswith(b"PK"):  # the old .xls has at most 256 columns
        return Compacted(content)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(part.file_size for part in archive.infolist())
            if size > min(limits.FILE_BYTES, limits.WORKBOOK_BYTES + 200 * len(content)):
                raise MlstratError(f"{name}: unpacks to {size >> 20:,} MB. Save the table as CSV or Parquet.")
            if "xl/workbook.xml" in archive.namelist():
                return _excel(archive, content)
            return (
                _open_document(archive, content, name)
                if "content.xml" in archive.namelist()
                else Compacted(content)
            )
    except (
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        LookupError,
        ValueError,
        EOFError,
        OSError,
        RuntimeError,
    ) as error:
        raise MlstratError(f"{name}: not a readable workbook ({error}). Save it again, or as CSV.") from error


def _excel(archive: zipfile.ZipFile, content: bytes) -> Compacted:
    """Closes up the empty rows and columns of each sheet that is mostly empty. No value is lost."""
    changed, row_numbers, scattered = {}, {}, []
    for title, part in _sheet_parts(archive).items():
        xml = archive.read(part)
        letters, rows, cells = set(), set(), 0
        for cell in _CELL.finditer(xml):
            letters.add(cell[2])
            rows.add(cell[3])
            cells += 1
        columns, numbers = sorted(letters, key=_column_number), sorted(set(map(int, rows)))
        if not cells or _column_number(columns[-1]) * numbers[-1] <= _SMALL + 2 * cells:
            continue
        if limits.too_sparse(len(columns) * len(numbers), cells):
            scattered.append(title)
        else:
            changed[part], row_numbers[title] = _closed_up(xml, columns, numbers), numbers
    return Compacted(_with_parts(archive, changed) if changed else content, row_numbers, scattered)


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Each sheet's file in the archive, by the sheet's title."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: str(PurePosixPath("/xl", link.attrib["Target"]))[1:] for link in links}
    parts = {part.lower(): part for part in archive.namelist()}
    return {
        sheet.attrib["name"]: parts[targets[link].lower()]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id") and targets.get(link, "").lower() in parts
    }


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"XFD")
    (1, 16384)
    """
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _closed_up(xml: bytes, columns: list[bytes], rows: list[int]) -> bytes:
    from xlsxwriter.utility import xl_col_to_name

    new_column = {letters: xl_col_to_name(position).encode() for position, letters in enumerate(columns)}
    new_row = {number: b"%d" % position for position, number in enumerate(rows, 1)}
    return _CELL.sub(lambda cell: cell[1] + new_column[cell[2]] + new_row[int(cell[3])], xml)


def _open_document(archive: zipfile.ZipFile, content: bytes, name: str) -> Compacted:
    """Cells have no addresses here. A row ends at a thousand empty cells, and a thousand empty rows become one."""
    xml = archive.read("content.xml")
    beyond = b"".join(_ODS_FAR_COLUMNS.findall(xml))
    shorter = _ODS_FAR_ROWS.sub(rb"\g<1>1", _ODS_FAR_COLUMNS.sub(b"<table:table-cell/>", xml))
    remarks: tuple[str, ...] = ()
    if text := re.sub(rb"<[^<>]*>", b" ", beyond).decode(errors="replace").split():
        remarks = (f'{name}: cells far to the right of the table were left out, such as "{text[0][:40]}".',)
    return Compacted(
        content if shorter == xml else _with_parts(archive, {"content.xml": shorter}), remarks=remarks
    )


def _with_parts(archive: zipfile.ZipFile, changed: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for part in dict.fromkeys(archive.namelist()):
            copy.writestr(part, changed[part] if part in changed else archive.read(part))
    return buffer.getvalue()
