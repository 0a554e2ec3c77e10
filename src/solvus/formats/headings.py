"""One name for each column, from a header of up to three rows."""

import re
from collections import Counter

from solvus.formats.blocks import Block
from solvus.formats.grid import Grid, cell_text
from solvus.formats.sheets import unguarded
from solvus.metallurgy.elements import element_columns
from solvus.metallurgy.headers import split_header
from solvus.metallurgy.units import PERCENT_PER, is_unit, standard

# Names that say nothing without the title above them.
_PART = re.compile(r"(?i)mean|avg\.?|average|s\.?d\.?|std\.?|stdev|min\.?|max\.?|value|#?\d|평균")


def headings(grid: Grid, block: Block, width: int) -> tuple[list[str], list[str], list[str]]:
    """For each column its distinct name, its name without regard to the others, and the title above it."""
    band, names, units = (_cells(grid, row, width) for row in (block.band, block.names, block.units))
    if block.names is not None and names[0].startswith(("# ", "% ")) and not is_unit(names[0]):
        names[0] = names[0][2:] if len(names[0].split()) > 1 and " of " not in names[0] else names[0]
    titles = _spread(band, names)
    plain = [
        _with_unit(name or above, "" if unit == name else unit)
        for name, above, unit in zip(
            names, band if len(set(band)) > 2 or not band[0] else [""] * width, units, strict=True
        )
    ]
    # A lone title is that of the whole table, unless it stands further right, over names that need it.
    spans = len(set(band) - {""}) > 1 or (not band[0] and max(map(len, band)) < 40)
    repeats, shares = Counter(split_header(name).label for name in plain), element_columns(plain)
    is_dense, full = all(band), []
    for name, title in zip(plain, titles, strict=True):
        (label, unit), (heading, shared) = split_header(name), split_header(title)
        continues = is_dense and name[:1].islower() and title[:1].isupper()  # "Grain" over "size"
        needs_title = (
            name and title not in ("", name) and spans and (repeats[label] > 1 or continues or _PART.fullmatch(label))
        )
        is_share = standard(shared) in PERCENT_PER
        if not unit and is_unit(shared) and (name in shares if is_share and not needs_title else spans):
            name = _with_unit(name, shared)
        if needs_title and heading != label:
            name = f"{heading if is_unit(shared) else title} {name}"
        full.append(name)
    return _distinct(full, "Column" if block.names is None else "Unnamed"), plain, titles


def _cells(grid: Grid, row: int | None, width: int) -> list[str]:
    cells = [] if row is None else [cell_text(cell) for cell in grid.rows[row][:width]]
    return [unguarded(cell) if grid.separator else cell for cell in cells] + [""] * (width - len(cells))


def _spread(band: list[str], names: list[str]) -> list[str]:
    """A title holds for the columns to its right, up to the next title or gap."""
    titles, title = [], ""
    for above, name in zip(band, names, strict=True):
        title = above or title
        titles.append(title)
        if name in ("", above):
            title = ""
    return titles


def _with_unit(name: str, unit: str) -> str:
    unit = unit[1:-1].strip() if re.fullmatch(r"\(.*\)|\[.*\]", unit) else unit
    has_unit = split_header(name).unit == unit or (is_unit(split_header(name).unit) and name.endswith((")", "]")))
    return f"{name} ({unit})" if name and unit not in ("", "-") and not has_unit else name


def _distinct(names: list[str], nameless: str) -> list[str]:
    distinct: dict[str, None] = {}
    seen, given = Counter[str](), set(names)
    for place, name in enumerate(names, 1):
        wanted = option = name or f"{nameless} {place}"
        while option in distinct or (option != name and option in given):
            seen[wanted] += 1
            option = f"{wanted} #{seen[wanted] + 1}"
        distinct[option] = None
    return list(distinct)
