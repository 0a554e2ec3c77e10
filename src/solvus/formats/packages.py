"""What the workbook reader does not tell of a zipped workbook: the memory that it would take, and its percentages."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from solvus.formats import limits

_CELL = rb"<(?:\w+:)?c"
_PLACE = rb"""\br=["']([A-Za-z]+)([0-9]+)["']"""
_PLACED_CELL = re.compile(_CELL + rb"\s[^<>]*?" + _PLACE + rb"[^<>]*(?<!/)>")
_UNPLACED_CELL = re.compile(_CELL + rb"(?:>|/>|\s(?![^<>]*?\br=))")  # it stands next to the one before
_ROW = re.compile(rb"""<(?:\w+:)?row\b(?:[^<>]*?\br=["']([0-9]+))?""")
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]*><(?:\w+:)?v>([0-9]+)""")
_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated=["']([0-9]+)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?:\s[^<>]*)?)>")
_PERCENT_FORMATS = {"9", "10"}  # built into Excel
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # a percent sign in these is only shown, and scales nothing
_LARGEST_PART = 2**25  # bytes of the styles, or of the list of sheets


def check_package(package: ZipFile, source: str) -> None:
    """The reader lays a sheet out in full, so one cell in the far corner would take all memory."""
    members = package.infolist()
    limits.within(sum(member.file_size for member in members), limits.MAX_UNPACKED, source, "bytes when unpacked")
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise ValueError("unknown compression")
    cells = 0
    for member in members:
        areas = _ods_areas if member.filename == "content.xml" else _excel_areas
        area = 0
        for area in areas(_chunks(package, member.filename)):
            limits.within(cells + area, limits.MAX_LOOSE_CELLS, source, "cells or more, counting blank ones between")
        cells += area
    sizes = _text_sizes(package)
    if max(sizes, default=0) * cells > limits.MAX_UNPACKED:  # the reader copies a shared text into each of its cells
        chunks = (chunk for member in members for chunk in _chunks(package, member.filename))
        places = (int(place) for chunk in chunks for place in _SHARED_TEXT.findall(chunk))
        size = sum(sizes[place] for place in places if place < len(sizes))
        limits.within(size, limits.MAX_UNPACKED, source, "bytes of text when unpacked")


def percent_cells(package: ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    """The rows and columns, from 0, of the cells of an .xlsx sheet that show 0.12 as 12%."""
    styles = _tree(package, "xl/styles.xml")
    codes = {own.get("numFmtId"): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/*")}
    percents = _PERCENT_FORMATS | {number for number, code in codes.items() if "%" in _LITERAL.sub("", code)}
    marked = [
        b"%d" % place
        for place, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if style.get("numFmtId") in percents
    ]
    if not marked:
        return
    own = next(
        entry for entry in _tree(package, "xl/workbook.xml").iterfind("{*}sheets/*") if entry.get("name") == sheet
    )
    link = next(value for key, value in own.items() if key.endswith("}id"))
    target = next(to.attrib["Target"] for to in _tree(package, "xl/_rels/workbook.xml.rels") if to.get("Id") == link)
    cell = re.compile(_CELL + rb"""(?=\s)(?=[^<>]*?\ss=["'](?:%s)["'])[^<>]*?""" % b"|".join(marked) + _PLACE)
    for chunk in _chunks(package, posixpath.join("xl", target).lstrip("/")):
        yield from ((int(row) - 1, _column(letters) - 1) for letters, row in cell.findall(chunk))


def _text_sizes(package: ZipFile) -> list[int]:
    sizes, name = [0], "xl/sharedStrings.xml"
    for chunk in _chunks(package, name) if name in package.namelist() else ():
        first, *others = map(len, _TEXT_END.split(chunk))
        sizes[-1] += first
        sizes += others
    return sizes


def _tree(package: ZipFile, name: str) -> ElementTree.Element:
    if name not in package.namelist():
        return ElementTree.Element("absent")
    with package.open(name) as content:
        return ElementTree.fromstring(content.read(_LARGEST_PART))


def _chunks(package: ZipFile, name: str) -> Iterator[bytes]:
    """Pieces in which no tag is cut."""
    rest = b""
    with package.open(name) as content:
        while chunk := content.read(2**20):
            chunk = rest + chunk
            cut = place if (place := chunk.rfind(b"<", -1000)) >= 0 else len(chunk)
            yield chunk[:cut]
            rest = chunk[cut:]
    yield rest


def _column(letters: bytes) -> int:
    return sum((code - 64) * 26**power for power, code in enumerate(letters.upper()[::-1]))


def _excel_areas(chunks: Iterator[bytes]) -> Iterator[int]:
    """How many cells the sheet spans, after each chunk."""
    width = height = row = run = 0
    for chunk in chunks:
        placed = _PLACED_CELL.findall(chunk)
        width = max([width, *map(_column, {letters for letters, _ in placed})])
        height = max([height, *(int(number) for _, number in placed)])
        if not placed:
            start, *parts = _ROW.split(chunk)
            run += len(_UNPLACED_CELL.findall(start))
            width = max(width, run)
            for number, cells in zip(parts[::2], parts[1::2], strict=True):
                row, run = int(number or row + 1), len(_UNPLACED_CELL.findall(cells))
                width, height = max(width, run), max(height, row if run else 0)
        yield width * height


def _ods_areas(chunks: Iterator[bytes]) -> Iterator[int]:
    """The same for all sheets of an ODS file, in which one row or cell can stand for a million."""
    before = width = height = row = column = 0
    for chunk in chunks:
        for tag, attributes in _ODS_TAG.findall(chunk):
            count = int(found[1]) if (found := _REPEATS.search(attributes)) else 1
            if tag == b"table":
                before, width, height, row = before + width * height, 0, 0, 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    width, height = max(width, column), row
        yield before + width * height
