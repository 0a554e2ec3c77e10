"""The small parts that every page is made of. Text is only ever given to elements that show it as text."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from nicegui import ui

from solvus.errors import SolvusError

Tone = Literal["good", "warning", "error", "plain"]
FIELD = "outlined dense stack-label"
_ICONS = {"good": "check_circle", "warning": "warning", "error": "error", "plain": "info"}


def box(classes: str) -> ui.element:
    return ui.element("div").classes(classes)


@contextmanager
def card(title: str = "", classes: str = "") -> Iterator[ui.element]:
    with box(f"card {classes}") as element:
        if title:
            ui.label(title).classes("card-title")
        yield element


def hint(text: str) -> ui.label:
    return ui.label(text).classes("hint")


def remark(text: str, tone: Tone = "plain") -> None:
    with box(f"remark {tone}").props("role=alert" if tone == "error" else ""):
        ui.icon(_ICONS[tone])
        ui.label(text)


def bullets(lines: Iterable[str]) -> None:
    with ui.element("ul").classes("bullets"):
        for line in lines:
            with ui.element("li"):
                ui.label(line)


def button(text: str, action: Callable[[], Any], icon: str | None = None, look: str = "unelevated") -> ui.button:
    return ui.button(text, on_click=lambda: action(), icon=icon).props(f"no-caps {look}")


def link_button(text: str, action: Callable[[], Any], icon: str | None = None) -> ui.button:
    return button(text, action, icon, "flat dense size=12px")


def choice(label: str, options: Any, value: Any, changed: Callable[[Any], Any], **more: Any) -> ui.select:
    """A drop-down of a list of values, or of a dict from values to labels. A value that it lacks is not shown."""
    if more.get("multiple"):
        value = [item for item in value or [] if item in options]
    elif value not in list(options):
        value = None
    select = ui.select(options, label=label, value=value, on_change=lambda event: changed(event.value), **more)
    return select.props(f"{FIELD} options-dense {'use-chips' if more.get('multiple') else ''}")


def number(label: str | None, value: float | None, changed: Callable[[Any], Any], **more: Any) -> ui.number:
    return ui.number(label, value=value, on_change=lambda event: changed(event.value), **more).props(
        f"{FIELD} step=any"
    )


def tabs(value: Any, changed: Callable[[Any], Any]) -> ui.tabs:
    return ui.tabs(value=value, on_change=lambda event: changed(event.value)).props("no-caps")


def text_field(label: str, value: str, changed: Callable[[str], Any], example: str = "") -> ui.input:
    """Reports its text on Enter or on leaving it, as half a text is seldom valid."""
    field = ui.input(label, value=value, placeholder=example).props(FIELD)
    return field.on("change", lambda: changed(field.value.strip()))


def drop_zone(text: str, note: str, received: Callable[[list[ui.upload.FileUpload]], Any]) -> None:
    def failed() -> None:
        upload.reset()
        raise SolvusError("The files did not arrive. Drop a folder, or more than 1,000 files, as one zip file.")

    with box("drop"):
        upload = ui.upload(multiple=True, auto_upload=True, on_multi_upload=lambda event: received(event.files))
        with upload.props("flat").add_slot("header"), box("drop-text"):
            ui.element("q-uploader-add-trigger")
            ui.icon("upload_file")
            title = ui.label(text).classes("card-title")
            hint(note)
    # The uploader ignores a file that it has seen. A reset from the server could come too early, and abort an upload.
    upload.on("uploaded", js_handler=f"() => runMethod({upload.id}, 'removeUploadedFiles', [])")
    upload.on("failed", failed, args=[])
    upload.on("start", lambda: title.set_text("Receiving…"), args=[])
    upload.on("finish", lambda: title.set_text(text), args=[])
