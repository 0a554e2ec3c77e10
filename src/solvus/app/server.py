"""Serve the app on this computer."""

import contextlib
import logging
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from solvus.app.frame import Frame
from solvus.app.guard import OwnPagesOnly
from solvus.app.workspace import Workspace
from solvus.errors import SolvusError
from solvus.learning.parallel import one_blas_thread
from solvus.report.page import COLOURS

HOST = "127.0.0.1"
USUAL_PORT = 8765
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#1f6fb2"/>'
    '<path d="M6 26C9 13 16 8 26 7" fill="none" stroke="white" stroke-width="3.5" stroke-linecap="round"/></svg>'
)


def serve(folder: Path, port: int | None, ready: Callable[[str], None]) -> None:
    """Run until interrupted. `ready` is given the address once a browser can connect."""
    listener = _listen(port)
    port = listener.getsockname()[1]
    workspace = Workspace(folder.resolve())
    logging.getLogger("solvus.app").addHandler(logging.StreamHandler())
    logging.getLogger("nicegui").addFilter(_is_no_user_mistake)

    @ui.page("/")
    def page() -> None:
        Frame(workspace)

    app.colors(primary=COLOURS[0], positive=COLOURS[2], negative=COLOURS[3])
    app.on_startup(lambda: ready(f"http://{HOST}:{port}"))
    app.on_shutdown(workspace.close)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site, title="Solvus", favicon=_ICON, tailwind=False, gzip_middleware_factory=None,
        reconnect_timeout=30,  # a busy computer can miss the browser's heartbeat for a while
    )  # fmt: skip
    config = uvicorn.Config(
        OwnPagesOnly(site, port), log_level="warning", ws_per_message_deflate=False, timeout_graceful_shutdown=1
    )
    # The sliders predict a few rows at a time, which more threads only slow down.
    with one_blas_thread(), contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _is_no_user_mistake(record: logging.LogRecord) -> bool:
    """NiceGUI logs a traceback even for an exception that the page has shown as a message."""
    return not (record.exc_info and isinstance(record.exc_info[1], SolvusError))


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise SolvusError(f"Port {port} cannot be used: {error.strerror}. Choose another, or omit --port.") from None
