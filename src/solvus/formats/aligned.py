"""Columns that are set apart by spaces. Where they line up, a cell's place says which column it is in."""

import re
from collections import Counter
from dataclasses import dataclass

from solvus.formats.grid import NUMBER, WORD, kinds_of

Span = tuple[int, int]
_WORD = re.compile(r'"[^"]*"|\S+')
_PHRASE = re.compile(r"\S+(?: \S+)*")


@dataclass(frozen=True)
class Aligned:
    spans: list[Span]  # empty when the columns do not line up
    width: int

    @classmethod
    def of(cls, sample: list[str]) -> "Aligned":
        counts = [kinds_of(line.split()).count(NUMBER) for line in sample]
        usual = Counter(count for count in counts if count).most_common(1)
        lines = [
            line.expandtabs() for line, count in zip(sample, counts, strict=True) if usual and count == usual[0][0]
        ]
        spans = _covered(lines, _WORD)
        widths = {len(_WORD.findall(line)) for line in lines}
        if not lines or not any("  " in line.strip() for line in lines):
            return cls([], max(widths, default=0))
        # Words with one space between them, such as "Alloy A", are one cell; numbers are not.
        phrases = _covered(lines, _PHRASE)
        crowded = any(kinds_of(found.split()).count(NUMBER) > 1 for line in lines for found in _PHRASE.findall(line))
        if not crowded and {len(_PHRASE.findall(line)) for line in lines} <= {len(phrases), len(phrases) - 1}:
            return cls(phrases, len(phrases))
        return cls(spans if len(spans) >= max(widths) else [], max(widths))

    def cells(self, line: str) -> list[str]:
        line = line.expandtabs()
        if re.match(r" *[#%] ", line) and len(line.split()) > self.width:
            names = self._split(re.sub("[#%]", " ", line, count=1))
            if kinds_of(names) == WORD * self.width:  # a header written as a comment
                return names
        return self._split(line)

    def _split(self, line: str) -> list[str]:
        words = _WORD.findall(line)
        if not self.spans:
            if NUMBER not in kinds_of(words):
                words = _PHRASE.findall(line) if "  " in line.strip() else re.findall(r"\S+(?: [(\[][^)\]]*.)?", line)
            return [word.strip('"') for word in words]
        if len(words) == len(self.spans) and set(kinds_of(words)) == {NUMBER}:
            return words
        if len(phrases := _PHRASE.findall(line)) == len(self.spans):
            return [phrase.strip('"') for phrase in phrases]
        cells: list[list[str]] = [[] for _ in self.spans]
        for phrase in _PHRASE.finditer(line):
            bridges = sum(_overlap(phrase.span(), span) > 0 for span in self.spans) > 1
            for part in _WORD.finditer(line, *phrase.span()) if bridges else [phrase]:
                overlaps = [_overlap(part.span(), span) for span in self.spans]
                cells[overlaps.index(max(overlaps))].append(part[0].strip('"'))
        # Two numbers that fell into one column must not pass for one with a thousands separator.
        return [(" & " if set(kinds_of(parts)) == {NUMBER} else " ").join(parts) for parts in cells]


def _covered(lines: list[str], pattern: re.Pattern[str]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found.span() for line in lines for found in pattern.finditer(line)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _overlap(first: Span, second: Span) -> int:
    """Negative when they are apart."""
    return min(first[1], second[1]) - max(first[0], second[0])
