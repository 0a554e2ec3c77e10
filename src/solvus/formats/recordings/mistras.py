"""AEwin's .DTA files, after "Data File Definition for AEwin": messages of a 2-byte length, an ID and a body."""

import struct
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Channel, Recording, Transient
from solvus.formats.recordings.mistras_features import FEATURES, PARTIAL_POWERS, hits_from
from solvus.formats.recordings.sampling import Timeline
from solvus.formats.recordings.source import Source, cut_off

_HIT, _SAMPLE, _HIT_LAYOUT, _SAMPLE_LAYOUT, _CONTINUED, _PREAMPLIFIER, _GAIN = 1, 2, 5, 6, 8, 20, 23
_PRODUCT, _SETUP, _POWER_BANDS, _RECORDER = 41, 42, 109, 173
_TRIGGERED, _TIMED = 1, 10  # the recorder's waveforms
_TICK = 0.25e-6
_VOLTS_PER_STEP = 10 / 32768


def read(source: Source) -> Iterator[Recording]:
    test, pending, position = _Test(source), b"", 0
    for chunk in source.chunks():
        pending += chunk
        if not position and len(pending) > 2 and pending[2] not in (_PRODUCT, _CONTINUED):
            raise SolvusError("it does not start as a .DTA file of AEwin does.")
        used = 0
        for kind, body, end in _messages(pending):
            test.take(kind, body)
            used = end
        pending, position = pending[used:], position + used
        yield test.block(last=False)
    if pending or test.hit_features is None:
        raise cut_off(f"at byte {position + len(pending):,}")
    yield test.block(last=True)


def _messages(content: bytes, nested: bool = False) -> Iterator[tuple[int, bytes, int]]:
    """The ID, the body and the end of each complete message."""
    position = 0
    while position + 3 <= len(content):
        length, kind = struct.unpack_from("<HB", content, position)
        if not length and not nested:
            raise SolvusError("it is damaged: one of its messages has no length.")
        if kind == _CONTINUED and not nested:
            length = 9  # after its date, it wraps the first file's set-up, which reads as any other messages do
        if (end := position + 2 + length) > len(content):
            return
        yield kind if length else 0, content[position + 3 : end], end
        position = end


class _Test:
    """The set-up that the messages so far describe, and the data not yet handed on."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.hit_features: bytes | None = None
        self._sampled_features, self._parametrics, self._bands = b"", b"", 0
        self._gains: dict[int, dict[int, int]] = defaultdict(dict)  # by channel, those of both amplifiers
        self._recorders: dict[int, tuple[float, int]] = {}  # by channel, the rate and the trigger's delay
        self._bodies: dict[int, list[bytes]] = {_HIT: [], _SAMPLE: []}
        self._waveforms: list[Transient] = []
        self._timeline: Timeline | None = None
        self._stored, self._volts_per_step = 0, _VOLTS_PER_STEP

    def take(self, kind: int, body: bytes) -> None:
        if kind in self._bodies:
            self._bodies[kind].append(body)
        elif kind == _PRODUCT and b"Micro-SHM" in body:
            # Its set-up states 10 V as well, but only with 2 V do its waveforms match the amplitudes of their hits.
            self._volts_per_step = 2 / 32768
        elif kind == _SETUP:
            for part, content, _ in _messages(body[3:], nested=True):
                self._set_up(part, content)
        elif kind == _RECORDER and body[0] in (_TRIGGERED, _TIMED):
            if self._source.whole:
                self._waveforms.append(self._waveform(body))
        elif kind in (_POWER_BANDS, _RECORDER, _GAIN):
            self._set_up(kind, body)

    def _set_up(self, kind: int, body: bytes) -> None:
        if kind == _HIT_LAYOUT:
            self.hit_features = body[1 : 1 + body[0]]
        elif kind == _SAMPLE_LAYOUT:
            self._sampled_features, rest = body[1 : 1 + body[0]], body[1 + body[0] :]
            self._parametrics = rest[1 : 1 + rest[0]]
        elif kind == _POWER_BANDS:
            self._bands = min(struct.unpack_from("<H", body, 1)[0], 255)
        elif kind in (_PREAMPLIFIER, _GAIN):
            self._gains[body[0]][kind] = body[1]
        elif kind == _RECORDER and body[0] == _SETUP:
            count, size = struct.unpack_from("<BxH", body, 4)
            for number in range(count):
                channel, kilohertz, delay = struct.unpack_from("<B4xH4xh", body, 8 + number * size)
                self._recorders[channel] = (1000.0 * kilohertz, delay)

    def _waveform(self, body: bytes) -> Transient:
        """In volts at the sensor, as the amplitudes of the hits are."""
        channel = body[7]
        if not (recorder := self._recorders.get(channel) or self._recorders.get(0)) or not recorder[0]:
            raise SolvusError(f"it has a waveform of channel {channel}, but no sampling rate for it.")
        rate, delay = recorder
        step = self._volts_per_step / 10 ** (sum((self._gains[0] | self._gains[channel]).values()) / 20)
        volts = np.frombuffer(body, "<i2", offset=9) * np.float32(step)
        start = int.from_bytes(body[1:7], "little") * _TICK + delay / rate
        self._stored += 1
        name = f"waveform {self._stored}"
        return Transient(name, volts, rate, "V", start, 32768 * step, channel=channel, pretrigger=-delay)

    def block(self, last: bool) -> Recording:
        channels: list[Channel] = []
        if self._bodies[_HIT] or self._waveforms or last:
            if self.hit_features is None:
                raise SolvusError("it has hits, but does not say which features they hold.")
            times, listed = self._table(_HIT, [("CH", "u1", 1.0), *self._fields(self.hit_features)])
            channels.append(hits_from(times, listed, tuple(self._waveforms)))
            self._waveforms = []
        if self._bodies[_SAMPLE]:
            channels += self._samples()
        return Recording.of([*channels, *(self._timeline.finish() if last and self._timeline else ())])

    def _fields(self, features: bytes, prefix: str = "") -> list[tuple[str, str, float]]:
        """The heading, type and step of each stored number."""
        fields = []
        for code in features:
            if code == PARTIAL_POWERS:
                fields += [(f"{prefix}FREQPP{band}", "u1", 1.0) for band in range(1, self._bands + 1)]
            elif feature := FEATURES.get(code):
                fields.append((feature.heading and prefix + feature.heading, feature.stored, feature.step))
            else:
                raise SolvusError(f"it holds a feature of the unknown number {code}. Export a line listing instead.")
        return fields

    def _table(self, kind: int, fields: list[tuple[str, str, float]]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The times and the named fields of the waiting messages of one kind."""
        layout = np.dtype([("low", "<u4"), ("high", "<u2"), *((f"f{n}", field[1]) for n, field in enumerate(fields))])
        bodies, self._bodies[kind] = self._bodies[kind], []
        if any(len(body) < layout.itemsize for body in bodies):
            raise SolvusError("it is damaged: one of its messages is shorter than its set-up says.")
        rows = np.frombuffer(b"".join(body[: layout.itemsize] for body in bodies), layout)
        with np.errstate(invalid="ignore"):
            named = {name: rows[f"f{n}"].astype(float) * step for n, (name, _, step) in enumerate(fields) if name}
        return (rows["low"] + rows["high"] * 2.0**32) * _TICK, named

    def _samples(self) -> list[Channel]:
        """The parametric inputs and each channel's levels, which are taken at a fixed interval."""
        first = self._bodies[_SAMPLE][0]
        fields = [
            field
            for number in self._parametrics
            for field in (("", "u1", 1.0), (f"parametric {number}", "<i2", _VOLTS_PER_STEP))
        ]
        per_channel = 1 + sum(np.dtype(stored).itemsize for _, stored, _ in self._fields(self._sampled_features))
        levels = first[6 + 3 * len(self._parametrics) :]
        # A cycle counter has a fourth byte at a place that the set-up does not tell.
        if len(levels) % per_channel or not (self._parametrics or self._sampled_features):
            self._bodies[_SAMPLE] = []
            return []
        for channel in levels[::per_channel]:
            fields += [("", "u1", 1.0), *self._fields(self._sampled_features, f"channel {channel} ")]
        times, named = self._table(_SAMPLE, fields)
        units = {"parametric": "V", "RMS": "V", "ASL": "dB", "THR": "dB", "ABS-ENERGY": "aJ"}
        labels = [(name, next((units[word] for word in name.split() if word in units), "")) for name in named]
        self._timeline = self._timeline or Timeline(Source(self._source.path), labels)
        return [*self._timeline.push(list(named.values()), times)]
