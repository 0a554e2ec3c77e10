"""Blocks, growing files and pipes give the numbers of the whole file."""

import io
import sqlite3
import tracemalloc
from contextlib import closing
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from solvus import SolvusError, read_recording
from solvus.formats.recordings import GrowingFile, Recording, Resampler, Waveform, read_blocks, read_pipe

LIVE = (".wav", ".tdms", ".lvm", ".txt", "timed.csv", "spectra.csv", ".DTA")


def test_blocks(files, any_file, assert_same, monkeypatch):
    whole = read_recording(files / any_file)
    monkeypatch.setattr("solvus.formats.recordings.source.BLOCK_BYTES", 101)
    for module in ("arrays", "audio", "tdms"):
        monkeypatch.setattr(f"solvus.formats.recordings.{module}.BLOCK_VALUES", 64)
    assert_same(Recording.joined(read_blocks(files / any_file)), whole)


def test_a_growing_file(files, any_file, tmp_path, assert_same):
    content, path = (files / any_file).read_bytes(), tmp_path / any_file
    growing = GrowingFile(path)
    blocks = list(growing.read())
    cuts = np.sort(np.random.default_rng(0).integers(0, len(content), 60))
    for end in [*range(120), *cuts[cuts >= 120], len(content)]:
        path.write_bytes(content[:end])
        blocks += growing.read()
    assert blocks or not any_file.endswith(LIVE) or any_file == "single.txt"
    assert_same(Recording.joined([*blocks, *growing.read(last=True)]), read_recording(path))


def test_a_wav_is_followed_while_its_recorder_runs(tmp_path, truth):
    growing, found = GrowingFile(tmp_path / "live.wav"), []
    with soundfile.SoundFile(tmp_path / "live.wav", "w", truth.rate, 2) as recorder:
        for part in np.split(truth.samples, 7):
            recorder.write(part)
            recorder.flush()
            found.append(Recording.joined(growing.read())["channel 1"])
    assert list(growing.read(last=True)) == []
    assert [block.start for block in found] == pytest.approx(np.arange(7) * 0.05)
    np.testing.assert_array_equal(np.concatenate([block.values for block in found]), truth.samples[:, 0])


def test_vallen_hits_are_followed(files, tmp_path):
    path = tmp_path / "live.pridb"
    path.write_bytes((files / "hits.pridb").read_bytes())
    growing = GrowingFile(path)
    assert len(Recording.joined(growing.read())["hits"]) == 3
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("INSERT INTO ae_data (SetType, Time, Chan, ParamID, Amp) VALUES (2, 10000000, 1, 1, 5)")
        writer.commit()
        assert Recording.joined(growing.read())["hits"].times.tolist() == [1]
    assert list(growing.read()) == []


def test_a_file_that_is_started_again_is_refused(files, tmp_path):
    (path := tmp_path / "x.csv").write_bytes((files / "timed.csv").read_bytes())
    growing = GrowingFile(path)
    list(growing.read())
    path.write_text("Time (s),a\n")
    with pytest.raises(SolvusError, match="became shorter"):
        list(growing.read())


class Trickle(io.BytesIO):
    def read1(self, _):
        return self.read(37)


@pytest.mark.parametrize(
    "name", ["16.wav", "float.wav", "timed.csv", "rate.txt", "ocean.txt", "listing.txt", "no-x.lvm"]
)
def test_a_pipe(files, name, assert_same):
    pipe = Trickle((files / name).read_bytes())
    assert_same(Recording.joined(read_pipe(pipe)), read_recording(files / name))


def test_a_pipe_is_not_read_ahead(files):
    pipe = Trickle((files / "16.wav").read_bytes())
    next(read_pipe(pipe))
    assert pipe.tell() < 100


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".npy", ".csv"])
def test_memory_does_not_grow_with_length(tmp_path, suffix):
    peaks = []
    for length in (700_000, 2_800_000):
        path = tmp_path / f"{length}{suffix}"
        if suffix == ".csv":
            path.write_text("x\n" + "0.250000001\n" * (length // 3))
        elif suffix == ".npy":
            np.save(path, np.zeros(length))
        else:
            soundfile.write(path, np.zeros(length), 8000, "PCM_24")
        next(read_blocks(path))  # imports the reader
        tracemalloc.start()
        assert sum(len(one) for block in read_blocks(path) for one in block.waveforms) in (length, length // 3)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


@given(st.lists(st.integers(1, 59), unique=True), st.integers(0, 9))
def test_resampling_does_not_depend_on_the_chunks(cuts, seed):
    rng = np.random.default_rng(seed)
    times = np.cumsum(rng.choice([0.1, 0.07, 0.23, 3.0], 60, p=[0.6, 0.2, 0.15, 0.05]))
    values, resampler = 3 * times + 1, Resampler()
    pieces = zip(np.split(values, sorted(cuts)), np.split(times, sorted(cuts)), strict=True)
    found = np.concatenate([resampler.push(Waveform("x", v, 10, start=t[0], uneven_times=t)).values for v, t in pieces])
    grid = times[0] + np.arange(len(found)) / 10
    in_pause = [any(a + 1e-6 < t < b - 1e-6 for a, b in pairwise(times) if b - a > 2) for t in grid]
    np.testing.assert_allclose(found, np.where(in_pause, np.nan, 3 * grid + 1), atol=1e-4)
    assert times[-1] - grid[-1] < 0.1
