"""A cut, damaged or tampered file gets a clear error, and runs no code."""

import contextlib
import io
import pickle
import shutil
import sqlite3
import struct
import zipfile

import h5py
import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from solvus import SolvusError, read_recording
from solvus.formats.recordings import summarize

# Text and messages may end after any line, so a cut there cannot always be told.
OPEN_ENDED = ("timed.csv", "spectra.csv", "rate.txt", "wide.txt", "listing.txt", "ocean.txt", ".lvm")
PLACES = st.one_of(st.integers(0, 300), st.integers(0, 10**6))
EDITS = st.lists(st.tuples(PLACES, st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=4)


@settings(max_examples=25)
@given(edits=EDITS)
def test_damaged_bytes_are_read_or_refused(files, any_file, tmp_path_factory, edits):
    content = bytearray((files / any_file).read_bytes())
    for place, removed, added in edits:
        content[place % len(content) : place % len(content) + (removed or len(added))] = added
    (path := tmp_path_factory.getbasetemp() / f"damaged-{any_file}").write_bytes(content)
    try:
        assert len(summarize(path).channels)
    except SolvusError as error:
        assert path.name in str(error)


@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_cut_file_is_refused(files, any_file, tmp_path, share):
    content = (files / any_file).read_bytes()
    end = int(len(content) * share)
    if any_file.endswith(OPEN_ENDED):  # just after the start of a line
        end = content.rindex(b"\n", 0, max(end, len(content) // 2)) + 4
    elif any_file == "single.txt":
        end = min(end, len(content) - 60)
    (tmp_path / any_file).write_bytes(content[:end])
    with pytest.raises(SolvusError, match=any_file):
        read_recording(tmp_path / any_file)


def test_absent_files_and_folders(tmp_path):
    for path in (tmp_path / "absent.wav", tmp_path):
        with pytest.raises(SolvusError, match="cannot be opened"):
            read_recording(path)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_pickles_never_run(files, tmp_path):
    trap = Trap(tmp_path / "ran")
    np.save(tmp_path / "x.npy", np.array([trap, 1], object))
    np.savez(tmp_path / "x.npz", x=np.array([trap, 1], object))
    (tmp_path / "bare.npy").write_bytes(pickle.dumps(trap))
    for name in ("x.npy", "x.npz", "bare.npy"):
        with pytest.raises(SolvusError, match=r"pickled|damaged"):
            read_recording(tmp_path / name)
    shutil.copy(files / "no-x.lvm", tmp_path)
    (tmp_path / "no-x.lvm.pkl").write_bytes(pickle.dumps(trap))
    assert len(read_recording(tmp_path / "no-x.lvm").waveforms) == 2
    assert not trap.path.exists()


@pytest.mark.parametrize("way", ["link", "soft link", "storage", "virtual"])
def test_hdf5_opens_no_other_file(files, tmp_path, way):
    other = str(files / "groups.h5")
    with h5py.File(tmp_path / "x.h5", "w") as file:
        if way == "storage":
            file.create_dataset("x", (10,), "u1", external=[(other, 0, 10)])
        elif way == "virtual":
            layout = h5py.VirtualLayout((700,), "f8")
            layout[:] = h5py.VirtualSource(other, "weld/a", (700,))
            file.create_virtual_dataset("x", layout)
        else:
            file["x"] = h5py.ExternalLink(other, "/weld")
            file["a"] = h5py.SoftLink("/x/a") if way == "soft link" else np.ones(3)
    with pytest.raises(SolvusError, match='"x" points to another file'):
        read_recording(tmp_path / "x.h5")


def test_hdf5_loops_plug_ins_and_hollow_arrays(tmp_path):
    with h5py.File(tmp_path / "loop.h5", "w") as file:
        file["group/x"] = np.ones(3)
        file["group/again"] = file["/"]
    assert list(read_recording(tmp_path / "loop.h5").channels) == ["group/x"]
    with h5py.File(tmp_path / "filter.h5", "w") as file:
        file.create_dataset("x", (10,), "f4", compression=32015, allow_unknown_filter=True)
    with pytest.raises(SolvusError, match="plug-in"):
        read_recording(tmp_path / "filter.h5")
    with h5py.File(tmp_path / "hollow.h5", "w") as file:
        file.create_dataset("x", (10**13,), "f4", chunks=(1000,))
    with pytest.raises(SolvusError, match="far more than the file can hold"):
        summarize(tmp_path / "hollow.h5")


def test_a_false_array_size_is_refused_before_memory_is_taken(tmp_path):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": (10**11,)}
    )
    with zipfile.ZipFile(tmp_path / "x.npz", "w") as archive:
        archive.writestr("x.npy", header.getvalue())
    with pytest.raises(SolvusError, match="cut off"):
        read_recording(tmp_path / "x.npz")
    scipy.io.savemat(tmp_path / "x.mat", {"c": np.array([[np.ones(3), "a"]], object)})
    content = (tmp_path / "x.mat").read_bytes()
    (tmp_path / "x.mat").write_bytes(content[:160] + struct.pack("<ii", 10**5, 10**5) + content[168:])
    with pytest.raises(SolvusError, match="variables is damaged"):
        read_recording(tmp_path / "x.mat")


def test_limits(files, monkeypatch, tmp_path):
    np.save(tmp_path / "wide.npy", np.zeros((1100, 1100), "u1"))
    with pytest.raises(SolvusError, match="1,100 channels"):
        read_recording(tmp_path / "wide.npy")
    (tmp_path / "line.csv").write_text("1" * 5_000_000)
    with pytest.raises(SolvusError, match="line 1 is longer"):
        read_recording(tmp_path / "line.csv")
    monkeypatch.setattr("solvus.formats.recordings.source.MAX_VALUES", 1000)
    for name in ("sound.flac", "16.wav", "timed.csv", "groups.h5", "waveform.tdms"):
        with pytest.raises(SolvusError, match="more than 1,000 values"):
            read_recording(files / name)
        assert summarize(files / name).channels["count"].sum() == 1400  # blocks have no such limit
    monkeypatch.setattr("solvus.formats.recordings.source.MAX_UNPACKED", 8000)
    for name in ("arrays.npz", "packed.mat"):
        with pytest.raises(SolvusError, match="unpacks to more"):
            summarize(files / name)


@pytest.mark.parametrize(
    "query",
    [
        "WITH RECURSIVE n(SetID) AS (SELECT 1 UNION ALL SELECT SetID + 1 FROM n) SELECT * FROM n",
        "SELECT a.SetID FROM "
        + ", ".join(f"ae_data {name}" for name in "abcdefghijklmnopqrstuvwx")
        + " WHERE x.Chan + a.Chan = 9",
        "SELECT 1 AS SetID, zeroblob(900000000) AS Time",
    ],
    ids=["recursion", "join", "function"],
)
def test_a_vallen_view_cannot_run_away(files, tmp_path, query):
    path = shutil.copy(files / "hits.pridb", tmp_path)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"DROP VIEW view_ae_data; CREATE VIEW view_ae_data AS {query}")
    with pytest.raises(SolvusError, match=r"authorized|interrupted"):
        read_recording(path)
