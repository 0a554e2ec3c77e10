"""WAV and FLAC. Integer samples are scaled to a full scale of 1."""

import io
import itertools
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import soundfile

from solvus.errors import SolvusError
from solvus.formats.recordings.channels import Recording, Waveform
from solvus.formats.recordings.source import BLOCK_BYTES, BLOCK_VALUES, Source, cut_off

# By format tag and bits per sample. Every frame of these has the same size, so that any stretch decodes alone.
_PLAIN = {
    (1, 8): "PCM_U8",
    (1, 16): "PCM_16",
    (1, 24): "PCM_24",
    (1, 32): "PCM_32",
    (3, 32): "FLOAT",
    (3, 64): "DOUBLE",
}
_EXTENSIBLE = 0xFFFE
# Recorders that cannot know the length write 0, or a number at or just under 2³¹ or 2³².
_UNKNOWN_SIZES = (range(1), range(2**31 - 2**13, 2**31 + 1), range(2**32 - 2**7, 2**32), range(2**63 - 1, 2**64))
_TAGS = (b"ID3", b"id3 ", b"TAG", b"LIST")


class _Header(NamedTuple):
    subtype: str | None
    channels: int
    rate: int
    frame_bytes: int
    length: int
    data_bytes: int | None
    has_trailer: bool


def read_wav(source: Source) -> Iterator[Recording]:
    """libsndfile decodes the samples. The header is read here, as it trusts that of a cut or unfinished file."""
    chunks, pending = source.chunks(), b""
    while (header := _header(pending)) is None:
        yield Recording({})
        if (chunk := next(chunks, None)) is None:
            raise cut_off("in its header")
        pending += chunk
    if header.subtype is None:
        if source.pipe:
            raise SolvusError("its WAV stream is compressed. Send plain integer or floating-point samples.")
        while source.growing:
            yield source.wait()
        if header.data_bytes and header.length + header.data_bytes > source.path.stat().st_size:
            raise cut_off("in its samples")
        yield from read_packed(source)
        return
    source.expect(0 if source.pipe else source.path.stat().st_size // header.frame_bytes * header.channels)
    layout = {"samplerate": header.rate, "channels": header.channels, "subtype": header.subtype, "endian": "LITTLE"}
    done, first, pending = 0, pending[header.length :], b""
    for chunk in itertools.chain([first], chunks, [b""]):
        pending += chunk
        if not source.pipe:  # a recorder updates the length as it goes, or when it stops
            header = _header(source.bytes_at(0, header.length)) or header
        end = _end_of_samples(header, source)
        frames = max(min(len(pending), end - done * header.frame_bytes), 0) // header.frame_bytes
        if frames:
            raw = io.BytesIO(pending[: frames * header.frame_bytes])
            samples, _ = soundfile.read(raw, dtype=_dtype(header.subtype), always_2d=True, format="RAW", **layout)
            yield _block(samples, source.rate_or(float(header.rate)), header.subtype, done)
        else:
            yield Recording({})
        done += frames
        pending = pending[frames * header.frame_bytes :][: 2 * BLOCK_BYTES]
    stated = (header.data_bytes or 0) // header.frame_bytes
    if done < stated:
        raise cut_off(f"after {done:,} of its {stated:,} samples")
    if done != stated and not source.pipe:
        yield Recording({}, notes=("The recorder did not write the length into the header. All samples were read.",))


def read_packed(source: Source) -> Iterator[Recording]:
    with source.path.open("rb") as stream, soundfile.SoundFile(stream) as file:
        source.expect(file.frames * file.channels, file.channels)
        done = 0
        while len(samples := file.read(BLOCK_VALUES // file.channels, _dtype(file.subtype), always_2d=True)):
            yield _block(samples, source.rate_or(float(file.samplerate)), file.subtype, done)
            done += len(samples)
        if done < file.frames:
            raise cut_off(f"after {done:,} of its {file.frames:,} samples")


def _header(content: bytes) -> _Header | None:
    """None until the header is complete."""
    if len(content) >= 12 and (content[:4] not in (b"RIFF", b"RF64") or content[8:12] != b"WAVE"):
        raise SolvusError("it does not start as a WAV file does.")
    position, parts = 12, {}
    while position + 8 <= len(content):
        name, size = struct.unpack_from("<4sI", content, position)
        position += 8
        if name == b"data":
            break
        parts[name] = content[position : position + min(size, 40)]
        position += size + size % 2
        if position > 16 * BLOCK_BYTES:
            raise SolvusError("its header is damaged: no samples follow it.")
    else:
        return None
    if len(parts.get(b"fmt ", b"")) < 16:
        raise SolvusError("its header is damaged: it does not say how the samples are stored.")
    tag, channels, rate, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", parts[b"fmt "])
    if tag == _EXTENSIBLE:
        tag = int.from_bytes(parts[b"fmt "][24:26], "little")
    subtype = _PLAIN.get((tag, 8 * frame_bytes / max(channels, 1)))
    if not (channels and rate and frame_bytes) or (subtype and bits > 8 * frame_bytes / channels):
        raise SolvusError("its header is damaged: the rate, channels and sample size do not agree.")
    total = int.from_bytes(content[4:8], "little")
    if len(parts.get(b"ds64", b"")) >= 16:
        total, size = struct.unpack_from("<QQ", parts[b"ds64"])
    data_bytes = None if any(size in sizes for sizes in _UNKNOWN_SIZES) else size
    return _Header(subtype, channels, rate, frame_bytes, position, data_bytes, total + 8 > position + size + 1)


def _end_of_samples(header: _Header, source: Source) -> int:
    """How many bytes are samples. Those past the stated length are too, unless they are tags."""
    if header.data_bytes is None:
        return 2**62
    if source.pipe or header.has_trailer:
        return header.data_bytes
    after = header.length + header.data_bytes + header.data_bytes % 2
    more = source.path.stat().st_size >= after + 4 and not source.bytes_at(after, 4).startswith(_TAGS)
    return 2**62 if more else header.data_bytes


def _dtype(subtype: str | None) -> str:
    return "float64" if subtype in ("PCM_32", "DOUBLE") else "float32"


def _block(samples: np.ndarray, rate: float | None, subtype: str | None, done: int) -> Recording:
    full_scale = None if subtype in ("FLOAT", "DOUBLE") else 1.0
    start = done / (rate or 1)
    return Recording.of(
        Waveform(f"channel {number}", values, rate, "", start, full_scale) for number, values in enumerate(samples.T, 1)
    )
