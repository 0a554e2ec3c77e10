"""Data: what was read, what looks wrong, and the part that each column plays."""

import asyncio
from copy import deepcopy
from functools import partial
from pathlib import Path

from nicegui import background_tasks, run, ui

from solvus.app.blocks import show_blocks
from solvus.app.forms import StudyForm
from solvus.app.guessing import source_as
from solvus.app.pages.fit import start_fit
from solvus.app.review import Review, review
from solvus.app.source import READING, Source
from solvus.app.widgets import box, bullets, button, card, choice, hint, remark
from solvus.app.workspace import Workspace
from solvus.curves.layouts import SUFFIXES

_KINDS = {"table": "Table", "curves": "Curves", "signals": "Recordings"}
_NOTES_IN_SIGHT = 5
_SIGNS = str.maketrans("", "", "°µμ")  # these are no sign of a wrong code page
_ENCODINGS = {
    "cp949": "Korean", "cp932": "Japanese", "gbk": "Chinese, simplified", "big5": "Chinese, traditional",
    "cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic", "utf-8": "Unicode",
}  # fmt: skip


def show(workspace: Workspace) -> None:
    assert workspace.source
    _Data(workspace, workspace.source)


class _Data:
    def __init__(self, workspace: Workspace, source: Source) -> None:
        self.workspace, self.source, self.asked, self.is_form_stale = workspace, source, 0, True
        with box("split"):
            with card():
                with box("card-head"):
                    kinds = ui.toggle(_KINDS, value=source.kind, on_change=lambda event: self._start_over(event.value))
                    kinds.props("no-caps unelevated dense padding='4px 12px'").classes("kinds")
                    ui.space()
                    button("Fit", partial(start_fit, workspace), "play_arrow")
                self.form = box("fields")
            with box("stack") as self.findings:
                hint("Reading…")
        self._changed(True)

    def _changed(self, redraw: bool) -> None:
        self.asked, self.is_form_stale = self.asked + 1, self.is_form_stale or redraw
        self.findings.classes("stale")
        background_tasks.create(self._review(self.asked))

    async def _review(self, asked: int) -> None:
        await asyncio.sleep(0.3 * (asked > 1))  # a number is typed digit by digit
        if asked != self.asked:
            return
        found = await run.io_bound(review, deepcopy(self.source))
        if found is None or asked != self.asked or self.form.is_deleted:  # overtaken by a later choice
            return
        if self.is_form_stale:
            self.is_form_stale = False
            with self.form.clear():
                self._files(found)
                StudyForm(self.source, found, self._changed, self.workspace.memory)
        with self.findings.clear().classes(remove="stale"):
            self._show(found)

    def _files(self, found: Review) -> None:
        source, tables = self.source, self._tables()

        def reread(option: str, value: str | None) -> None:
            self._start_over(source.kind, source.data, **{option: value})

        if len(tables) > 1 and source.data.is_file():
            names = {str(path): path.name for path in tables}
            choice("File", names, str(source.data), lambda path: self._start_over(source.kind, Path(path)))
        if len(found.sheets) > 1:
            choice("Sheet", found.sheets, source.reading.get("sheet"), partial(reread, "sheet"), clearable=True)
        encoding, is_plain = source.reading.get("encoding"), "".join(found.columns).translate(_SIGNS).isascii()
        if not found.sheets and (encoding or not found.columns or not is_plain):
            choice("If the headers look garbled", _ENCODINGS, encoding, partial(reread, "encoding"), clearable=True)

    def _tables(self) -> list[Path]:
        assert self.workspace.project
        return [file for file in self.workspace.project.files if file.suffix.lower() in SUFFIXES]

    def _start_over(self, kind: str, path: Path | None = None, **read: str | None) -> None:
        """Other data, or another kind of study, has other choices."""
        source, tables = self.source, self._tables()
        if path is None:
            read = {name: source.reading.get(name) for name in READING}
            path = source.data if source.data.is_file() else min(tables, key=lambda file: file.stat().st_size)
            path = path.parent if kind == "curves" and len(tables) > 2 else path
        self.workspace.source = source_as(kind, path, **{name: value for name, value in read.items() if value})
        self.workspace.source.simulated = source.simulated
        self.workspace.go()

    def _show(self, found: Review) -> None:
        remark(*((self.workspace.shortened(found.problem), "error") if found.problem else (found.plan, "good")))
        for title, lines, tone in (("What looks wrong", found.oddities, "odd"), ("What was read", found.notes, "")):
            if lines:
                with card(title, tone):
                    bullets(lines[:_NOTES_IN_SIGHT])
                    if rest := lines[_NOTES_IN_SIGHT:]:
                        with ui.expansion(f"{len(rest)} more").props("dense :duration=0 header-class=more"):
                            bullets(rest)
        show_blocks(found.blocks, self.source.simulated)
