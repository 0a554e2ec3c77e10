"""Watch a folder: judge each part once its files are complete, and keep a log with a row per part."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

import pandas as pd

from solvus.errors import SolvusError
from solvus.formats.recordings import SUFFIXES
from solvus.formats.sheets import csv_bytes, csv_text
from solvus.signals.detector import ANOMALY, RISK
from solvus.signals.monitor import Line, Monitor

COLUMNS = ("time", "part", "verdict", "reason", "prediction", RISK, ANOMALY, "defects", "windows", "model", "files")
_PAUSE = 0.25  # seconds between looks at the folder


class PartLog:
    """A CSV file that only grows. Rows wait while another program, such as Excel, has it locked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.waiting: list[Line] = []
        content = path.read_bytes() if path.is_file() else b""
        if content and re.findall(rb"[a-z ]+", content.partition(b"\n")[0]) != [name.encode() for name in COLUMNS]:
            raise SolvusError(f'"{path}" exists and is no log of parts. Choose another file for the log.')
        if path.suffix.lower() != ".csv" or not path.parent.is_dir() or path.is_dir():
            raise SolvusError(f'The log must be a .csv file in a folder that exists, not "{path}".')
        self.known = {digest.decode() for digest in re.findall(rb"\bid[0-9a-f]{16}\b", content)}

    def add(self, row: Line) -> None:
        self.known.add(row["files"])
        self.waiting.append(row)
        self.flush()

    def flush(self) -> bool:
        if not self.waiting:
            return True
        rows = pd.DataFrame(self.waiting, columns=COLUMNS)
        try:
            with self.path.open("ab") as file:
                file.write(csv_text(rows).partition("\n")[2].encode() if file.tell() else csv_bytes(rows))
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            return False
        self.waiting = []
        return True


def log_row(monitor: Monitor, part: str, files: str) -> Line:
    line, response = monitor.part(), monitor.detector.response
    prediction = line.get(f"predicted {response.name}", line.get(response.name)) if response else None
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    row = line | {"time": now, "part": part, "prediction": prediction, "files": files}
    return {name: row.get(name) for name in COLUMNS}


def files_id(identity: str, files: Mapping[str, Path]) -> str:
    """It changes when a file does, so that a machine which reuses a name still gets a row for every part."""
    states = sorted((str(path.absolute()), (stat := path.stat()).st_size, stat.st_mtime_ns) for path in files.values())
    return "id" + hashlib.sha256(repr((identity, states)).encode()).hexdigest()[:16]


def watch(
    new_monitor: Callable[[], Monitor],
    folder: Path,
    patterns: Mapping[str, str],
    parts: PartLog,
    idle: float,
    once: bool,
) -> Iterator[Line]:
    """A row per part. Files count as complete when they have not changed for `idle` seconds.

    A part that the log already holds is skipped. `once` stops when no part is left to judge.
    """
    example = new_monitor()
    for name, pattern in patterns.items():
        example.check_name(name)
        if pattern.count("*") != 1:
            raise SolvusError(f'A pattern has one * for the name of the part, as in "*-mic.wav", unlike "{pattern}".')
    waiting: dict[str, float] = {}
    while True:
        seen, began = {}, time.process_time()
        for part, files in _parts_in(folder, example.sensors, patterns, parts.path).items():
            try:
                key = files_id(example.identity, files)
            except OSError:  # moved away since the folder was listed
                continue
            if key in parts.known:
                continue
            since = waiting.get(key, time.monotonic())
            if time.monotonic() - since < idle + example.patience * (len(files) < len(example.sensors)):
                seen[key] = since
                continue
            parts.add(row := _judged(new_monitor(), part, files, key))
            yield row
        waiting = seen
        parts.flush()
        if once and not waiting:
            return
        time.sleep(min(max(_PAUSE, 2 * (time.process_time() - began)), 5))  # a large folder must not take a whole core


def _judged(monitor: Monitor, part: str, files: Mapping[str, Path], key: str) -> Line:
    try:
        for _ in monitor.replay(files):
            pass
    except SolvusError as error:  # a damaged file voids this part's verdict, and must not stop the line
        return log_row(monitor, part, key) | {"reason": str(error)}
    return log_row(monitor, part, key)


def _parts_in(
    folder: Path, sensors: list[str], patterns: Mapping[str, str], log_file: Path
) -> dict[str, dict[str, Path]]:
    parts: dict[str, dict[str, Path]] = {}
    for place, _, names in sorted(os.walk(folder)):
        for path in (Path(place, name) for name in sorted(names) if not name.startswith((".", "~$"))):
            if path.name == log_file.name and path.resolve() == log_file.resolve():
                continue
            for sensor in sorted(sensors, key=len, reverse=True):
                part = _part_name(path.relative_to(folder), sensor, patterns.get(sensor), len(sensors) == 1)
                if part is not None:
                    parts.setdefault(part, {})[sensor] = path
                    break
    return parts


def _part_name(path: Path, sensor: str, pattern: str | None, is_alone: bool) -> str | None:
    """What is left of the path without the pattern, or else without the sensor's name and the suffix."""
    if pattern:
        before, after = map(re.escape, pattern.replace("\\", "/").split("*"))
        found = re.fullmatch(f"{before}(.*){after}", path.as_posix(), re.I)
        return found[1] if found else None
    if path.suffix.lower() not in SUFFIXES:
        return None
    if is_alone:
        return path.as_posix()
    rest, count = re.subn(
        rf"[-_ ./]*(?<![^\W\d_]){re.escape(sensor)}(?![^\W\d_])", "", path.with_suffix("").as_posix(), flags=re.I
    )
    return rest.strip("-_ ./") if count else None
