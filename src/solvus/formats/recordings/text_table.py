"""Rows of numbers in text, below any preamble, with a time column or a stated rate."""

from collections.abc import Iterator
from dataclasses import replace

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording
from solvus.formats.recordings.columns import Columns
from solvus.formats.recordings.lines import MAX_LINE, MAX_PREAMBLE, batches
from solvus.formats.recordings.names import rate_in
from solvus.formats.recordings.source import Source
from solvus.formats.recordings.text_layout import find_head
from solvus.formats.recordings.text_rows import Rows


def read(source: Source) -> Iterator[Recording]:
    lines: list[str] = []
    stream = batches(source)
    for batch in stream:
        lines += batch.lines
        if (batch.lines or batch.last) and (head := find_head(lines[:MAX_PREAMBLE], batch.last)):
            break
        if batch.last or len(lines) > MAX_PREAMBLE or sum(map(len, lines)) > 4 * MAX_LINE:
            raise SolvusError("it is no known format of recording, and no rows of numbers were found in it.")
        yield Recording({})
    assert head is not None
    rows = Rows(head)
    values = rows.parse(replace(batch, lines=lines[head.first :], first=head.first + 1))
    if not len(values):
        raise SolvusError("it is no known format of recording, and no rows of numbers were found in it.")
    columns = Columns(source, rows.names, values, rate_in(lines[: head.first]))
    yield Recording.of(columns.push(values))
    for batch in stream:
        yield Recording.of(columns.push(rows.parse(batch)))
    yield Recording.of(columns.finish(), [*columns.notes, *rows.notes()])
