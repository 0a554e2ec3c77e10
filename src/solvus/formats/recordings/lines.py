"""Lines of text from bytes that come in chunks, and the numbers and times of day in them."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.source import Source
from solvus.formats.text import encoding_of

MAX_LINE = 2**22  # characters
MAX_PREAMBLE = 10_000  # lines
_SAMPLE_BYTES = 2**15
_DAY = 86400
_TIME_OF_DAY = re.compile(
    r"(?:[\d./ -]{6,14}[ T])?(오전|오후)? ?(?:(\d{1,4}):)?(\d\d?):(\d\d(?:[.,]\d+)?) ?([AP]M)?(?:Z|[-+]\d\d:?\d\d)?",
    re.I,
)


@dataclass(frozen=True)
class Batch:
    lines: list[str]
    first: int  # the number of its first line in the file
    last: bool  # no batch follows
    unended: bool = False  # its last line has no line break, and so may be cut short


def batches(source: Source) -> Iterator[Batch]:
    """The complete lines of each chunk, and at the end whatever is left."""
    decoder, undecoded, rest, number = None, b"", "", 1
    for chunk in source.chunks():
        undecoded += chunk
        # Plain ASCII is the same in every code page, so the choice waits for the first whole line that is not.
        if decoder is None and undecoded.isascii() and b"\0" not in undecoded and not source.encoding:
            text, undecoded = undecoded.decode(), b""
        elif decoder := decoder or _decoder(source, undecoded, last=False):
            text, undecoded = decoder.decode(undecoded), b""
        else:
            text = ""
        lines, rest = _split(rest + text)
        if len(rest) + len(undecoded) > MAX_LINE:
            raise SolvusError(f"line {number:,} is longer than {MAX_LINE:,} characters. It is not a text recording.")
        yield Batch(lines, number, False)
        number += len(lines)
    if undecoded and (decoder := _decoder(source, undecoded, last=True)):
        rest += decoder.decode(undecoded, True)
    lines, rest = _split(rest)
    yield Batch(lines, number, False)
    lines, number = [rest.rstrip("\r")] if rest.strip() else [], number + len(lines)
    yield Batch(lines, number, True, bool(lines) and not rest.endswith("\r"))


def _split(text: str) -> tuple[list[str], str]:
    """A carriage return at the very end may be half of a line break, and is kept back."""
    held = "\r" if text.endswith("\r") else ""
    if "\r" in text:
        text = text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n")
    lines = text.replace("\ufeff", "").split("\n")
    return lines, lines.pop() + held


def _decoder(source: Source, content: bytes, last: bool) -> codecs.IncrementalDecoder | None:
    if source.encoding:
        try:
            "".encode(source.encoding)  # refuses codecs that are not of text, such as zip
            return codecs.getincrementaldecoder(source.encoding)("replace")
        except LookupError:
            raise SolvusError(f'there is no encoding "{source.encoding}".') from None
    if not last:
        odd = re.search(rb"[^\x01-\x7f]", content)
        begin = odd.start() if odd else 0
        end = max(content.rfind(mark, begin, begin + _SAMPLE_BYTES) for mark in (b"\n", b"\r")) + 1
        if not end and len(content) < begin + _SAMPLE_BYTES:
            return None
        end = end or begin + _SAMPLE_BYTES
        content = content[: end - end % 2 if b"\0" in content[:end] else end]
    if (encoding := encoding_of(content)) is None:
        raise SolvusError(
            "it is no known format, nor text in a Western or Korean encoding. If text, give its encoding."
        )
    return codecs.getincrementaldecoder(encoding)("replace")


def numbers_in(cells: list[str], line: int) -> np.ndarray:
    """For instruments that write a decimal point or comma, and never group digits."""
    try:
        return np.array([cell.replace(",", ".") for cell in cells], float)
    except ValueError as error:
        raise SolvusError(f"line {line:,} has {str(error).partition(': ')[2][:40]} where a number belongs.") from None


def time_of_day(cell: str) -> float | None:
    """The seconds in `13:05:02.5` or `05:02.5`. A date before it is ignored: its day and month are ambiguous."""
    if not (found := _TIME_OF_DAY.fullmatch(cell)):
        return None
    korean, hours, minutes, seconds, western = found.groups()
    if half := (korean or western or "").upper():
        if hours is None:
            hours, minutes, seconds = minutes, seconds.replace(",", "."), "0"
        hours = int(hours) % 12 + (12 if half in ("오후", "PM") else 0)
    return int(hours or 0) * 3600 + float(minutes) * 60 + float(seconds.replace(",", "."))


class DayClock:
    """Turns times of day into seconds since the first, through midnight."""

    def __init__(self) -> None:
        self._first: float | None = None
        self._latest, self._days = 0.0, 0

    def __call__(self, seconds: float) -> float:
        self._first = seconds if self._first is None else self._first
        self._days += seconds < self._latest - _DAY / 2
        self._latest = seconds
        return round(seconds + self._days * _DAY - self._first, 9)
