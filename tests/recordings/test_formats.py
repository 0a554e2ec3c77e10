"""Every format gives back what was written into it."""

import shutil
import struct

import h5py
import nptdms
import numpy as np
import pytest
import scipy.io
import soundfile

from solvus import SolvusError, read_recording
from solvus.formats.recordings import is_recording, summarize


def test_waveforms(files, waveform_file, truth):
    found = read_recording(files / waveform_file).waveforms
    assert len(found) == (1 if waveform_file in ("export.csv", "continuous.tradb") else 2)
    for waveform, values in zip(found, truth.samples.T, strict=False):
        np.testing.assert_array_equal(waveform.values, values)
        assert (waveform.rate, waveform.start, waveform.uneven_times) == (truth.rate, 0, None)


def test_spectra(files, series_file, truth):
    [found] = read_recording(files / series_file).spectra
    np.testing.assert_array_equal(found.values, truth.spectra)
    np.testing.assert_array_equal(found.wavelengths, truth.wavelengths)
    np.testing.assert_allclose(found.times, np.arange(30) / 100, atol=1e-9)


def test_hits(files, hit_file, truth):
    [found] = read_recording(files / hit_file).hits
    columns = [found.features[name] for name in ("channel", "rise time", "counts", "duration", "amplitude")]
    np.testing.assert_allclose(np.column_stack([found.times, *columns]), truth.hits * [1, 1, 1e-6, 1, 1e-6, 1], 1e-3)
    np.testing.assert_allclose(found.features["average frequency"], [7 / 300e-6, 21 / 900e-6, 0], 1e-3)


def test_a_dta_has_waveforms_at_the_sensor_and_parametrics(files):
    found = read_recording(files / "hits.DTA")
    [stored] = found.hits[0].waveforms
    np.testing.assert_allclose(stored.values[:3], [0, 0.05, -0.1], 1e-6)  # 10 V, less 40 dB
    assert (stored.rate, stored.pretrigger, stored.trigger) == (1e6, 2, pytest.approx(0.75))
    assert (found["parametric 1"].rate, *found["parametric 1"].values) == (10, -5, -5, -5, -5)
    assert found["channel 1 ASL"].values.tolist() == [30] * 4


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rate.txt", {"전류": "A", "전압": "V"}),
        ("wide.txt", {"a": "°C", "b": "μm"}),
        ("groups.h5", {"weld/a": "V", "weld/b": "V"}),
    ],
)
def test_names_and_units(files, name, expected):
    assert {one.name: one.unit for one in read_recording(files / name).waveforms} == expected


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i2", "i4", "u4"])
def test_integers_become_exact_floats(tmp_path, dtype):
    extremes = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    np.save(tmp_path / "raw.npy", np.array(extremes, dtype))
    values = read_recording(tmp_path / "raw.npy", rate=10)["channel"].values
    assert np.abs(values).tolist() == [abs(extreme) for extreme in extremes]
    np.testing.assert_allclose(values**2, [float(extreme) ** 2 for extreme in extremes], 1e-6)


def test_a_rate_is_given_only_where_the_file_has_none(tmp_path, files):
    np.save(tmp_path / "raw.npy", np.ones(5))
    with pytest.raises(SolvusError, match="Give the rate"):
        read_recording(tmp_path / "raw.npy")["channel"].times  # noqa: B018
    assert read_recording(tmp_path / "raw.npy", rate=4)["channel"].times[-1] == 1
    with pytest.raises(SolvusError, match=r"16\.wav.*2000 Hz, not at the 1000 Hz"):
        read_recording(files / "16.wav", rate=1000)
    for wrong in (0, -1, np.nan, "fast"):
        with pytest.raises(SolvusError, match="positive number of Hz"):
            read_recording(tmp_path / "raw.npy", rate=wrong)


def test_each_group_has_its_own_clock(tmp_path):
    with h5py.File(tmp_path / "two.h5", "w") as file:
        file["fast/x"], file["fast/fs_khz"] = np.arange(9.0), 2
        file["slow/x"], file["slow/time"] = np.arange(9.0), np.arange(9) * 100
        file["slow/time"].attrs["unit"] = "ms"
        file["image"] = np.ones((2, 2, 2))
    found = read_recording(tmp_path / "two.h5")
    assert {one.name: one.rate for one in found.waveforms} == {"fast/x": 2000, "slow/x": 10}
    assert '"image"' in found.notes[0]


def test_matlab_variables_that_are_no_signals_are_passed_over(tmp_path):
    others = {"z": np.array([1j, 2]), "sparse": scipy.sparse.eye(3).tocsc(), "empty": [], "text": "a", "flag": True}
    scipy.io.savemat(tmp_path / "mixed.mat", {"x": np.arange(4.0), **others})
    assert list(read_recording(tmp_path / "mixed.mat").channels) == ["x"]


@pytest.mark.parametrize("size", [0, 400, 2**32 - 1])
def test_a_wav_whose_length_was_never_written_is_read_in_full(files, tmp_path, truth, size):
    content = (files / "16.wav").read_bytes()
    (tmp_path / "x.wav").write_bytes(
        content[:4] + struct.pack("<I", 36) + content[8:40] + struct.pack("<I", size) + content[44:]
    )
    found = read_recording(tmp_path / "x.wav")
    np.testing.assert_array_equal(found["channel 2"].values, truth.samples[:, 1])
    assert "did not write the length" in found.notes[0]


@pytest.mark.parametrize("tag", [b"LIST\4\0\0\0INFO", b"ID3\3" + bytes(50)])
def test_tags_after_the_samples_are_not_samples(files, tmp_path, tag):
    (tmp_path / "x.wav").write_bytes((files / "16.wav").read_bytes() + tag)
    assert len(read_recording(tmp_path / "x.wav")["channel 1"]) == 700


def test_a_compressed_wav(tmp_path, truth):
    soundfile.write(tmp_path / "x.wav", truth.samples, 8000, "ULAW")
    np.testing.assert_allclose(read_recording(tmp_path / "x.wav")["channel 1"].values, truth.samples[:, 0], atol=0.04)


@pytest.mark.parametrize("name", ["hits.pridb", "16.wav", "groups.h5", "waveform.tdms", "packed.mat"])
def test_any_file_name_will_do(files, tmp_path, name, assert_same):
    odd = shutil.copy(files / name, tmp_path / f"용접 2%Fe #1 {name.upper()}")
    assert_same(read_recording(odd), read_recording(files / name))


def test_the_summary_names_dead_clipped_and_missing_samples(tmp_path):
    soundfile.write(tmp_path / "x.wav", np.column_stack([np.zeros(100), np.linspace(-2, 2, 100).clip(-1, 1)]), 50)
    summary = summarize(tmp_path / "x.wav")
    assert summary.channels.iloc[1].tolist()[:8] == ["channel 2", "waveform", "", 100, 50, 0, 2, -1]
    assert summary.notes[0].startswith('"channel 1" never changes')
    assert "full scale in 50 samples" in summary.notes[1]
    np.save(tmp_path / "x.npy", [1, np.nan, 2])
    assert summarize(tmp_path / "x.npy", rate=1).notes == ('"channel" lacks 1 of its values.',)


def test_a_plain_table_is_not_taken_for_a_recording(files):
    names = ["ocean.txt", "export.csv", "16.wav", "timed.csv", "sheet.xlsx", "absent.wav"]
    assert [is_recording(files / name) for name in names] == [True] * 3 + [False] * 3


def test_a_tdms_channel_of_time_stamps(tmp_path):
    stamps = np.datetime64("2024-02-01T10:00:00") + np.arange(40) * np.timedelta64(20, "ms")
    columns = {"stamp": stamps, "x": np.arange(40, dtype="i2"), "remark": ["a"] * 40}
    with nptdms.TdmsWriter(str(tmp_path / "x.tdms")) as writer:
        writer.write_segment([nptdms.ChannelObject("run", name, values) for name, values in columns.items()])
    found = read_recording(tmp_path / "x.tdms")
    assert [(one.name, one.rate, one.uneven_times) for one in found.waveforms] == [("x", 50, None)]
    assert '"remark"' in found.notes[0]


def test_tdms_channels_that_start_apart_share_one_clock(tmp_path):
    starts = {"a": "2024-02-01T10:00:00", "b": "2024-02-01T10:00:00.25", "undated": "1904-01-01T00:00:00"}
    with nptdms.TdmsWriter(str(tmp_path / "x.tdms")) as writer:
        for name, start in starts.items():
            timing = {"wf_increment": 0.001, "wf_start_time": np.datetime64(start, "us")}
            writer.write_segment([nptdms.ChannelObject("run", name, np.ones(5), timing)])
    assert [one.start for one in read_recording(tmp_path / "x.tdms").waveforms] == pytest.approx([0, 0.25, 0], abs=1e-5)
