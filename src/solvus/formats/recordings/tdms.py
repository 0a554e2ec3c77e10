"""National Instruments TDMS. A channel's time is its waveform properties, or else the time channel of its group."""

import logging
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from nptdms import TdmsFile
from nptdms.log import log_manager

from solvus.errors import SolvusError, listed
from solvus.formats.recordings.channels import Recording, Waveform
from solvus.formats.recordings.names import seconds_per, time_unit
from solvus.formats.recordings.sampling import Timeline
from solvus.formats.recordings.source import BLOCK_VALUES, Source, cut_off

_LEAD_IN = 28
_BIG_ENDIAN = 1 << 6
_UNFINISHED = 2**64 - 1
_NO_DATE = np.datetime64("1904-01-01")


@dataclass
class _Progress:
    timeline: Timeline
    done: int = 0


def read(source: Source) -> Iterator[Recording]:
    log_manager.set_level(logging.ERROR)  # it warns of every unfinished segment of a growing file
    progress: dict[str, _Progress] = {}
    complete = 0
    while True:
        growing, before = source.growing, complete
        complete, unfinished = _complete_bytes(source, complete)
        if not growing and complete < source.path.stat().st_size:
            raise cut_off("in its last segment")
        if complete > before or not growing:
            # Given an open file, npTDMS leaves alone the index file beside it, which may be stale.
            with source.path.open("rb") as stream, TdmsFile.open(stream) as file:
                yield from _new_blocks(source, file, progress)
        if not growing:
            break
        yield source.wait()
    notes = ["The recorder did not finish the last segment. Its complete samples were read."] if unfinished else []
    yield Recording.of((rest for one in progress.values() for rest in one.timeline.finish()), notes)


def _complete_bytes(source: Source, position: int) -> tuple[int, bool]:
    """Where the last whole segment ends, and whether its length was never written. npTDMS forgives a cut file."""
    size = source.path.stat().st_size
    with source.path.open("rb") as file:
        while file.seek(position) + _LEAD_IN <= size:
            lead_in = file.read(_LEAD_IN)
            if lead_in[:4] != b"TDSm":
                raise SolvusError(f"it is damaged at byte {position:,}, or is no TDMS file.")
            length, described = struct.unpack_from(">QQ" if lead_in[4] & _BIG_ENDIAN else "<QQ", lead_in, 12)
            if length == _UNFINISHED and not source.growing and position + _LEAD_IN + described <= size:
                return size, True
            if position + _LEAD_IN + length > size:
                break
            position += _LEAD_IN + length
    return position, False


def _new_blocks(source: Source, file: Any, progress: dict[str, _Progress]) -> Iterator[Recording]:
    filled = [(group, channel) for group in file.groups() for channel in group.channels() if len(channel)]
    if sum(len(channel) for _, channel in filled) > 8 * source.path.stat().st_size:
        raise SolvusError("it claims more samples than it can hold.")
    clocks = {group.name: channel for group, channel in filled if _is_clock(channel)}
    signals = [(group, one) for group, one in filled if one.dtype.kind in "biuf" and not _is_clock(one)]
    source.expect(sum(len(channel) for _, channel in signals), len(signals))
    others = [one.name for _, one in filled if one.dtype.kind not in "biuf" and not _is_clock(one)]
    yield Recording({}, notes=(f"Left out, as they hold no real numbers: {listed(others)}.",) if others else ())
    uses = Counter(channel.name for _, channel in signals)
    readers = []
    for group, channel in signals:
        if channel.path not in progress:
            name = channel.name if uses[channel.name] == 1 else f"{group.name}/{channel.name}"
            progress[channel.path] = _Progress(_timeline(source, name, channel.properties, signals[0][1].properties))
        clock = clocks.get(group.name)
        # LabVIEW gives samples that have no timing an increment of 1.
        timed = clock is not None and channel.properties.get("wf_increment", 1) == 1
        timed = timed and (source.growing or len(clock) == len(channel))  # type: ignore[arg-type]
        readers.append(_new_samples(channel, clock if timed else None, progress[channel.path]))
    while blocks := [block for block in (next(reader, None) for reader in readers) if block is not None]:
        yield Recording.of(waveform for block in blocks for waveform in block)


def _is_clock(channel: Any) -> bool:
    return channel.dtype.kind == "M" or (channel.dtype.kind in "iuf" and time_unit(channel.name) is not None)


def _timeline(source: Source, name: str, properties: dict[str, Any], first: dict[str, Any]) -> Timeline:
    """Time counts from the start of the file's first channel."""
    scale = seconds_per(properties.get("wf_xunit_string", ""))
    step = properties.get("wf_increment", 0) * scale
    rate = float(f"{1 / step:.12g}") if step else None
    start = properties.get("wf_start_offset", 0.0) * scale
    began, origin = (one.get("wf_start_time", _NO_DATE) for one in (properties, first))
    if min(began, origin) > _NO_DATE:
        start += float((began - origin) / np.timedelta64(1, "s"))
    return Timeline(source, [(name, str(properties.get("unit_string", "")))], rate, start)


def _new_samples(channel: Any, clock: Any, progress: _Progress) -> Iterator[list[Waveform]]:
    end = len(channel) if clock is None else min(len(channel), len(clock))
    if progress.done >= end:
        return
    # npTDMS reads a chunk whole whichever part is asked for, and some writers put a channel into a single chunk.
    step = max(BLOCK_VALUES, len(next(channel.data_chunks())))
    for first in range(progress.done, end, step):
        count = min(step, end - first)
        values, times = channel.read_data(first, count), None if clock is None else _seconds(clock, first, count)
        progress.done = first + count
        for part in (slice(start, start + BLOCK_VALUES) for start in range(0, count, BLOCK_VALUES)):
            yield progress.timeline.push([values[part]], None if times is None else times[part])


def _seconds(clock: Any, first: int, count: int) -> np.ndarray:
    times = clock.read_data(first, count)
    if times.dtype.kind == "M":
        return (times - clock[0]) / np.timedelta64(1, "s")
    return times.astype(float) * seconds_per(time_unit(clock.name) or clock.properties.get("unit_string", ""))
