"""`solvus monitor`."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli import sensor_arguments as sensor
from solvus.cli.output import check_output, tell
from solvus.errors import SolvusError, listed

if TYPE_CHECKING:
    from solvus.signals.monitor import Line, Monitor

_SOURCES = "A file for each sensor, or - for standard input. With --watch, patterns such as mic=*-mic.wav."
_DEFAULT_LOG = Path("solvus-parts.csv")


def register(app: Typer) -> None:
    app.command()(monitor)


def monitor(
    model: arg.ModelFile,
    sources: Annotated[list[str] | None, Argument(metavar="[SENSOR=]FILE...", help=_SOURCES)] = None,
    follow: Annotated[bool, Option("--follow", help="The files are still being written.")] = False,
    watch: Annotated[Path | None, Option(metavar="DIR", help="Judge every part that appears in a folder.")] = None,
    once: Annotated[bool, Option("--once", help="Stop watching when no part is left to judge.")] = False,
    log: Annotated[
        Path | None, Option(metavar="CSV", help=f"Add a row per part. [default with --watch: {_DEFAULT_LOG}]")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="HTML", help="Write the timeline along the weld.")] = None,
    summary: Annotated[bool, Option("--summary", help="End with a JSON line for the whole part.")] = False,
    rate: sensor.Rates = None,
    offset: sensor.Offsets = None,
    speed: sensor.Speed = None,
    idle: Annotated[float, Option(min=0, help="Seconds without growth after which a file is complete.")] = 3.0,
    patience: Annotated[float, Option(help="Seconds to wait for a sensor that lags behind.")] = 5.0,
    overwrite: arg.Overwrite = False,
) -> None:
    """Judge welds from their sensors: a JSON line per window, or per part when watching a folder."""
    from solvus.api.loading import load
    from solvus.api.model import SIMULATED
    from solvus.signals.watching import PartLog, files_id, log_row

    check_output(plot, overwrite)
    loaded, sources = load(model), sources or []
    if loaded.kind != "signals":
        raise SolvusError(f'"{model}" is a model of {loaded.kind}. Only one from `solvus fit-signals` can monitor.')
    if loaded.simulated:
        tell(SIMULATED)
    rates, offsets = (sensor.numbers(*given, loaded.sensors) for given in ((rate, "--rate"), (offset, "--offset")))
    new_monitor = partial(loaded.monitor, rates, offsets, arg.number_or_text(speed), patience)
    if folders := [source for source in sources if source and Path(source).is_dir()]:
        raise SolvusError(f'"{folders[0]}" is a folder. To judge the parts in it, put --watch before it.')
    if watch:
        if plot or follow:
            raise SolvusError("--plot and --follow are for one part, and --watch is for many.")
        _watch(new_monitor, watch, sensor.by_sensor(sources, "A pattern", loaded.sensors), log, idle, once)
        return
    places, parts, one = _places(sources, loaded.sensors), log and PartLog(log), new_monitor()
    lines = []
    for line in _lines(one, places, follow, idle):
        _say_line(line)
        lines += [line] if plot else []
    part, name = one.part(), Path(next(iter(places.values()))).name
    tell(_sentence(name, part))
    if summary:
        _say_line({"part": name} | part)
    if parts:
        files = {own: Path(place) for own, place in places.items() if Path(place).is_file()}
        parts.add(log_row(one, name, files_id(loaded.identity, files)))
        _check_written(parts)
    if plot:
        from solvus.report.signal_timeline import write_timeline

        banner = SIMULATED * loaded.simulated
        tell(f"Wrote {write_timeline(plot, _sentence(name, part), lines, one.detector.decision.threshold, banner)}")


def _places(sources: list[str], sensors: list[str]) -> dict[str, str]:
    """Files without a sensor's name go to the sensors in the order of the fit."""
    places = sensor.by_sensor([text for text in sources if "=" in text and not Path(text).exists()], "", sensors)
    bare = [text for text in sources if "=" not in text or Path(text).exists()]
    missing = [name for name in sensors if name not in places]
    if len(bare) != len(missing):
        raise SolvusError(f'Give one file for each of the sensors {listed(sensors)}, as in "{sensors[0]}=FILE".')
    places |= dict(zip(missing, bare, strict=True))
    if list(places.values()).count("-") > 1:
        raise SolvusError("Standard input can carry one sensor only.")
    return places


def _lines(one: "Monitor", places: dict[str, str], growing: bool, idle: float) -> Iterator["Line"]:
    from solvus.signals.live import follow

    pipes = {name: place for name, place in places.items() if place == "-" or Path(place).is_fifo()}
    if absent := [place for name, place in places.items() if name not in pipes and not Path(place).is_file()]:
        if not growing:
            raise SolvusError(f"The file {listed(absent)} does not exist. To wait for it, add --follow.")
        tell(f"Waiting for {listed(absent)}...")
    if not pipes and not growing:
        return one.replay(places)
    # Python's own `sys.stdin` would still be locked by the reading thread at exit.
    opened = {
        name: open(sys.stdin.fileno() if place == "-" else place, "rb", closefd=place != "-")  # noqa: SIM115
        for name, place in pipes.items()
    }
    return follow(one, {name: opened.get(name) or Path(place) for name, place in places.items()}, idle * growing)


def _watch(
    new_monitor: Callable[[], "Monitor"],
    folder: Path,
    patterns: dict[str, str],
    log: Path | None,
    idle: float,
    once: bool,
) -> None:
    from solvus.signals.watching import PartLog, watch

    if not folder.is_dir():
        raise SolvusError(f'The folder "{folder}" does not exist.')
    parts, count = PartLog(log or _DEFAULT_LOG), 0
    tell(f'Watching "{folder}", and logging to "{parts.path}".' + ("" if once else " Stop with Ctrl+C."))
    try:
        for row in watch(new_monitor, folder, patterns, parts, idle, once):
            count += 1
            _say_line(row)
            if parts.waiting:
                tell(f'"{parts.path}" cannot be written. Close it; {len(parts.waiting)} rows are waiting.')
    except KeyboardInterrupt:
        pass
    tell(f"Judged {count} new parts.")
    _check_written(parts)


def _check_written(parts: Any) -> None:
    if not parts.flush():
        raise SolvusError(f'"{parts.path}" cannot be written, and lacks the last {len(parts.waiting)} parts.')


def _say_line(line: "Line") -> None:
    print(json.dumps(line), flush=True)


def _sentence(name: str, part: "Line") -> str:
    where = f" at {part['defects']}" if part["defects"] and part["verdict"] == "defective" else ""
    return f"{name}: {part['verdict']}{where}" + (f" ({part['reason']})" if part["reason"] else "") + "."
