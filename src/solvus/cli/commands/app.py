"""`solvus app`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer


def register(app: Typer) -> None:
    app.command("app")(start)


def start(
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="[default: 8765, or any free one]")] = None,
    browser: Annotated[bool, Option(help="Open the app in the browser.")] = True,
    folder: Annotated[Path, Option(metavar="DIR", help="Where the app keeps files and results.")] = Path("solvus-app"),
) -> None:
    """Do the whole job in a browser, on this computer only."""
    import webbrowser

    from solvus.app.server import serve
    from solvus.cli.output import tell

    def ready(address: str) -> None:
        tell(f"Solvus is at {address}\nYour work is kept in {folder.resolve()}\nPress Ctrl+C to stop.")
        if browser:
            webbrowser.open(address)

    serve(folder, port, ready)
