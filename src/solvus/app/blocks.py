"""The report's figures, tables and sections, drawn in the app with their downloads."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
from nicegui import run, ui

from solvus.app.answers import Answer
from solvus.app.widgets import box, bullets, card, hint, link_button, remark
from solvus.formats.sheets import excel_bytes
from solvus.report.html import file_name, in_rows
from solvus.report.page import Figure, Table
from solvus.report.wording import HEADINGS, shown

_ROWS_SENT = 500
_ROWS_PER_PAGE = 12
_CONFIG = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["toImage", "lasso2d", "select2d"]}
# A point whose hover text calls its customdata a row is a row of the user's table.
_EMIT_ROW = "({points: [point]}) => point.data.hovertemplate?.startsWith('row %{customdata}') && emit(point.customdata)"


class FigureCard:
    """A figure that can be replaced in place."""

    def __init__(self, figure: Figure, simulated: bool, on_row: Callable[[int], Any] | None = None) -> None:
        self.figure, self.simulated = figure, simulated
        with card(classes="figure wide" if figure.wide else "figure"):
            with box("card-head"):
                self.title = ui.label(figure.title).classes("card-title")
                link_button("SVG", partial(self._save_image, "svg"))
                link_button("PNG", partial(self._save_image, "png"))
                link_button("Excel", lambda: save_excel(self.figure.title, self.figure.numbers, simulated))
            content = figure.plotly()
            with box("plot") as self.frame:
                self.plot = ui.plotly(content | {"config": _CONFIG}).style(f"height: {content['layout']['height']}px")
            self.caption = hint(figure.caption)
        if on_row:
            self.plot.on("plotly_click", lambda event: on_row(int(event.args)), js_handler=_EMIT_ROW)

    def replace(self, figure: Figure) -> None:
        self.figure, content = figure, figure.plotly()
        self.title.text, self.caption.text = figure.title, figure.caption
        self.plot.style(f"height: {content['layout']['height']}px").update_figure(content | {"config": _CONFIG})

    def _save_image(self, kind: str) -> None:
        name = _download_name(self.figure.title, self.simulated)
        self.plot.run_plot_method("downloadImage", {"format": kind, "filename": name, "scale": 1 + 2 * (kind == "png")})


def table_card(table: Table, simulated: bool) -> None:
    with card(classes="wide" if table.wide else ""):
        with box("card-head"):
            ui.label(table.title).classes("card-title")
            link_button("Excel", lambda: save_excel(table.title, table.numbers, simulated), "download")
        grid(table.numbers)
        if len(table.numbers) > _ROWS_SENT:
            hint(f"The first {_ROWS_SENT} of {len(table.numbers)} rows; the download has all.")
        if table.caption:
            hint(table.caption)


def grid(numbers: pd.DataFrame) -> None:
    """Fields are named by position, since a header may hold anything."""
    columns = [
        {"name": f"c{place}", "field": f"c{place}", "label": HEADINGS.get(name, str(name)),
         "align": "right" if dtype.kind in "fiu" else "left"}
        for place, (name, dtype) in enumerate(numbers.dtypes.items())
    ]  # fmt: skip
    rows = [
        {"id": row, **{f"c{place}": shown(cell) for place, cell in enumerate(cells)}}
        for row, cells in enumerate(numbers.head(_ROWS_SENT).itertuples(index=False, name=None))
    ]
    pages = _ROWS_PER_PAGE if len(rows) > 1.5 * _ROWS_PER_PAGE else None
    ui.table(rows=rows, columns=columns, pagination=pages).props("dense flat")


def show_blocks(
    blocks: Sequence[Figure | Table | str], simulated: bool, on_row: Callable[[int], Any] | None = None
) -> None:
    with box("blocks"):
        for block in in_rows(blocks):
            if isinstance(block, Figure):
                FigureCard(block, simulated, on_row)
            elif isinstance(block, Table):
                table_card(block, simulated)
            else:
                ui.label(block).classes("wide")


def show_verdict(sentences: Sequence[str]) -> None:
    if sentences:
        with card(classes="verdict"):
            for sentence in sentences:
                ui.label(sentence)


def show_answer(answer: Answer | None, simulated: bool) -> None:
    if answer is None:
        return
    show_verdict(answer.verdict)
    if answer.warning:
        remark(answer.warning, "warning")
    show_blocks(answer.blocks, simulated)
    if answer.notes:
        with card("Notes"):
            bullets(answer.notes)


async def save_excel(title: str, numbers: pd.DataFrame, simulated: bool) -> None:
    content = await run.io_bound(excel_bytes, numbers)
    ui.download.content(content, f"{_download_name(title, simulated)}.xlsx")


def _download_name(title: str, simulated: bool) -> str:
    return "simulated-" * simulated + file_name(title)
