"""`solvus fit-signals`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from solvus.cli import arguments as arg
from solvus.cli import sensor_arguments as sensor
from solvus.cli.arguments import Many
from solvus.errors import SolvusError


def register(app: Typer) -> None:
    app.command("fit-signals")(fit_signals)


def fit_signals(
    runs: Annotated[
        Path, Argument(metavar="RUNS", help="A table with a row per run and a column of files per sensor.")
    ],
    target: Annotated[str | None, Option(metavar="COL", help="A label or a number. Without it, all are sound.")] = None,
    sensors: Annotated[
        Many, Option("--sensors", "--sensor", metavar="COL", help="[default: every column that names recordings]")
    ] = None,
    group: arg.Group = None,
    window: Annotated[float | None, Option(metavar="SECONDS", help="[default: the run is one sample]")] = None,
    overlap: Annotated[float | None, Option(metavar="SHARE", help="Of one window with the next.")] = None,
    span: Annotated[str | None, Option(metavar="FROM:TO", help="The stable part of a run, in seconds.")] = None,
    stretches: Annotated[Many, Option(metavar="FROM,TO", help="Columns that say where a row's label holds.")] = None,
    speed: sensor.Speed = None,
    offset: sensor.Offsets = None,
    rate: sensor.Rates = None,
    channels: Annotated[Many, Option(metavar="[SENSOR=]A,B", help="The channels to use. [default: all]")] = None,
    hits: Annotated[
        Many, Option(metavar="[SENSOR=]DB|FILE", help="Find hits above a threshold or an idle run.")
    ] = None,
    gain: Annotated[float | None, Option(metavar="DB", help="Of the preamplifier, for --hits.")] = None,
    hit_times: Annotated[str | None, Option(metavar="PEAK:HIT:LOCKOUT", help="In µs. [default: 200:400:400]")] = None,
    features: Annotated[Many, Option(metavar="SET", help="auto, paper, or families of features.")] = None,
    line: Annotated[Many, Option(metavar="NAME=NM", help="An emission line.")] = None,
    band: Annotated[Many, Option(metavar="FROM:TO", help="A band of frequencies, in Hz.")] = None,
    classes: Annotated[bool, Option("--classes", help="The target's numbers are codes.")] = False,
    sound: Annotated[Many, Option(metavar="CLASS", help='A class without defect. [default: "ok" and the like]')] = None,
    accept_from: Annotated[float | None, Option(help="A part with a lower number is defective.")] = None,
    accept_to: Annotated[float | None, Option(help="A part with a higher number is defective.")] = None,
    recall: Annotated[float | None, Option(metavar="SHARE", help="Of the defective parts to catch.")] = None,
    false_alarms: Annotated[float | None, Option(metavar="SHARE", help="Of the sound parts to reject.")] = None,
    settings: Annotated[Many, arg.columns("--settings", "Machine settings, to check against the label.")] = None,
    hit_classes: Annotated[bool, Option("--hit-classes", help="Learn each class without and with a hit.")] = False,
    compare_sensors: Annotated[bool, Option(help="Also validate each sensor alone.")] = True,
    paper_validation: Annotated[bool, Option("--paper-validation", help="Also score on shuffled windows.")] = False,
    models: arg.Models = None,
    effort: arg.Effort = "normal",
    seed: arg.Seed = 0,
    sheet: arg.Sheet = None,
    encoding: arg.Encoding = None,
    names: arg.Names = None,
    missing: arg.Missing = None,
    decimal: arg.Decimal = None,
    header: arg.Header = None,
    cluster: arg.Cluster = None,
    out: arg.Out = None,
    overwrite: arg.Overwrite = False,
    as_json: arg.Json = False,
) -> None:
    """Fit and validate a model of recorded runs; write the model and its report."""
    from solvus.cli.studies import run_and_show
    from solvus.formats.tables import read_table
    from solvus.signals.runs import sensor_columns
    from solvus.studies.study import Study

    read = arg.reading(sheet, encoding, names, missing, decimal, header)
    table = read_table(runs, **read)
    headers = list(table)
    columns = arg.names(sensors, headers) or sensor_columns(table)
    if (gain is not None or hit_times) and not hits:
        raise SolvusError("--gain and --hit-times belong to --hits.")
    chosen = sensor.by_sensor(channels, "--channels", columns)
    options = arg.given(
        target=target, sensors=arg.names(sensors, headers), group=group, window=window, overlap=overlap,
        span=span and _numbers(span, "--span", 2), stretches=arg.names(stretches, headers),
        speed=arg.number_or_text(speed), rates=sensor.numbers(rate, "--rate", columns),
        offsets={name: arg.number_or_text(own) for name, own in sensor.by_sensor(offset, "--offset", columns).items()},
        channels={name: arg.names([own], []) for name, own in chosen.items()},
        hits={name: _hits(own, gain, hit_times) for name, own in sensor.by_sensor(hits, "--hits", columns).items()},
        features=arg.names(features, []), lines=arg.pairs(line, "--line"),
        bands=[_numbers(own, "--band", 2) for own in band or []], classes=classes, sound=sound,
        accept_from=accept_from, accept_to=accept_to, recall=recall, false_alarms=false_alarms,
        settings=arg.names(settings, headers), hit_classes=hit_classes, compare_sensors=compare_sensors,
        paper_validation=paper_validation, models=models, effort=effort, seed=seed,
    )  # fmt: skip
    run_and_show(Study(kind="signals", data=runs, read=read, fit=options), out, overwrite, as_json, table)


def _numbers(text: str, flag: str, count: int) -> list[float]:
    parts = [arg.number_or_text(part) for part in re.split(r":|,|\.\.|(?<=\d)-", text)]
    if len(parts) != count or any(isinstance(part, str) for part in parts):
        raise SolvusError(f'{flag} takes {count} numbers with colons between them, not "{text}".')
    return parts


def _hits(level: str, gain: float | None, times: str | None) -> dict[str, Any]:
    threshold = arg.number_or_text(level)
    options = arg.given(**{"idle" if isinstance(threshold, str) else "threshold": threshold}, gain=gain)
    if times:
        seconds = [own / 1e6 for own in _numbers(times, "--hit-times", 3)]
        options |= dict(zip(("peak_time", "hit_time", "lockout_time"), seconds, strict=True))
    return options
