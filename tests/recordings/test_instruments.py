"""Files from real instruments, against independent readings of them."""

import json

import numpy as np
import pytest

from solvus import SolvusError, read_recording
from solvus.formats.recordings.mistras_features import FEATURES
from solvus.signals.hits import find_hits


@pytest.fixture
def samples(shared):
    """The recording and the expected reading of each file whose name matches."""
    expected = json.loads((shared / "files/recordings.json").read_text("utf-8"))

    def matching(start, end=""):
        names = [name for name in expected if name.startswith(start) and name.endswith(end)]
        assert names
        return [(read_recording(shared / "files" / name), expected[name]["reading"]) for name in names]

    return matching


def test_lvm(samples):
    for found, expected in samples("lvm"):
        cells = zip(expected["channels"], expected["first_row"], strict=False)
        first = {name: value for name, value in cells if name != "X_Value" and value is not None}
        assert [one.values[0] for one in found.waveforms] == list(first.values())
        for one, name in zip(found.waveforms, first, strict=True):
            assert name.startswith(one.name.replace("ã", ""))
            assert len(one) == expected["shape"][0]
            assert one.uneven_times is not None or one.rate == pytest.approx(1 / expected["delta_x"][0])


def test_tdms(samples):
    for found, expected in samples("tdms"):
        for one, channel in zip(found.waveforms, expected, strict=True):
            assert one.name in (channel["channel"], f"{channel['group']}/{channel['channel']}")
            assert (len(one), one.rate, *one.values[:3]) == pytest.approx(
                (channel["n"], channel["rate_hz"], *channel["first"])
            )


def test_ocean_optics(samples):
    for found, expected in samples("ocean"):
        [one] = found.spectra
        assert one.values.shape == (expected.get("spectra", 1), expected["pixels"])
        if expected["layout"] == "single":
            for key, pixel in {"first": 0, "last": -1, "max": one.values.argmax()}.items():
                assert [one.wavelengths[pixel], one.values[0, pixel]] == expected[key]
        else:
            rows = np.array([row[1:] for row in expected["rows"]], float)
            assert (one.axis_unit, *map(str, one.wavelengths[[0, -1]])) == ("1/cm", *expected["x_range"])
            np.testing.assert_array_equal(one.values[:, :3], rows[:, 1:])
            np.testing.assert_allclose(one.times, (rows[:, 0] - rows[0, 0]) / 1e3)


def test_wav_and_mat(samples):
    [(sound, expected)] = samples("wav")
    for one, rms, value in zip(sound.waveforms, expected["rms"], expected["frame_100000"], strict=True):
        assert (len(one), one.rate, one.values[100_000]) == (expected["frames"], expected["rate_hz"], value)
        assert np.sqrt(np.mean(one.values**2)) == pytest.approx(rms, 1e-5)
    [(found, expected)] = samples("mat")
    assert [(one.name, len(one), one.rate) for one in found.waveforms] == [
        (n, expected["n"], None) for n in expected["channels"]
    ]


def assert_listed(hits, row, listed):
    names = {one.heading: (one.name, one.to_si) for one in FEATURES.values()} | {"CH": ("channel", 1)}
    for heading in listed.keys() - {"ID", "SSSSSSSS.mmmuuun"}:
        name, factor = names.get(heading, (heading, 1))
        assert hits.features[name][row] == pytest.approx(listed[heading] * factor), heading


def test_aewin(samples):
    for found, expected in samples("aewin", "TXT") + samples("mistras", "15.DTA"):
        [hits] = found.hits
        assert (len(hits), hits.times[0]) == (
            expected["hits"],
            pytest.approx(expected["first_hit"]["SSSSSSSS.mmmuuun"]),
        )
        assert_listed(hits, 0, expected["first_hit"])
    assert [(one.rate, len(one), one.pretrigger) for one in hits.waveforms] == [(1e7, 3072, 1280)] * 8
    [(found, expected)] = samples("aewin", "csv")
    [one] = found.waveforms
    assert (len(one), one.rate, one.start, one.unit) == (expected["samples"], 5e6, 5.4090665, "V")
    assert (one.values[:3].tolist(), np.abs(one.values).max()) == (expected["first"], expected["peak"])


def test_dta_with_partial_powers(samples):
    [(first, _)], [(continued, _)] = samples("mistras", "1para.DTA"), samples("mistras", "__2.DTA")
    assert (len(first["hits"]), len(first["hits"].waveforms), len(first["parametric 1"])) == (0, 40, 1368)
    [hits] = continued.hits
    assert (len(hits), [len(one) for one in hits.waveforms]) == (244, [5120] * 243)
    listed = {
        "CH": 4,
        "RISE": 0,
        "COUN": 8,
        "ENER": 89,
        "DURATION": 989,
        "AMP": 68,
        "A-FRQ": 8,
        "R-FRQ": 7,
        "I-FRQ": 1000,
    }
    assert_listed(hits, 1, listed)  # it ended first, and so is first in the file


def test_dta_waveforms_reach_the_amplitudes_of_their_hits(samples):
    for found, _ in samples("mistras", "15.DTA") + samples("mistras", "__2.DTA"):
        [hits] = found.hits
        rows = [
            np.argmin(np.abs(hits.times - one.trigger) + (hits.features["channel"] != one.channel))
            for one in hits.waveforms
        ]
        peaks = [20 * np.log10(np.abs(one.values).max() / 1e-6) for one in hits.waveforms]
        assert 0 <= np.median(peaks - hits.features["amplitude"][rows]) < 1  # the instrument keeps whole decibels


def test_vallen(samples):
    for found, expected in samples("vallen", "pridb"):
        [hits] = found.hits
        assert len(hits) == expected["hits"]
        for row, hit in enumerate(expected["first_hits"]):
            mine = {name: values[row] for name, values in hits.features.items()}
            volts = {name: 1e-6 * 10 ** (mine[name] / 20) for name in ("amplitude", "threshold")}
            others = {"time": hits.times[row], "trai": mine["waveform number"], "rms": mine["background RMS"]}
            mine |= volts | others | {"signal strength": mine["signal strength"] / 1e3}
            assert {key: mine[key.replace("_", " ")] for key in hit} == pytest.approx(hit)
    for found, expected in samples("vallen", "tradb"):
        stored = found.hits[0].waveforms
        assert len(stored) == expected["waveforms"]
        for one, wave in zip(stored, expected["first"], strict=False):
            assert (one.name, len(one)) == (f"waveform {wave['trai']}", wave["n"])
            assert (one.rate, one.pretrigger, *one.values[:3]) == pytest.approx(
                (wave["rate_hz"], wave["pretrigger"], *wave["first"])
            )
    assert len(found["channel 1"]) == 490 * 5000  # the bearing was recorded without a break
    [(found, expected)] = samples("vallen", "trfdb")
    names = {
        "FFT_CoG": "frequency centroid",
        "FFT_FoM": "peak frequency",
        "FI": "initiation frequency",
        "FR": "reverberation frequency",
    }
    features = found["hits"].features
    for row, listed in enumerate(expected.values()):
        mine = {key: features[names[key]][row] / 1e3 for key in names} | {"CTP": features["counts to peak"][row]}
        assert mine | {key: features[key][row] for key in ("PA", "RT", "Dur")} == pytest.approx(listed)


def test_waveform_features_need_their_hits(shared, tmp_path):
    (tmp_path / "x.trfdb").write_bytes((shared / "files/vallen/sample.trfdb").read_bytes())
    with pytest.raises(SolvusError, match=r'Put "x\.pridb" beside it'):
        read_recording(tmp_path / "x.trfdb")
    (tmp_path / "x.pridb").write_bytes((shared / "files/vallen/bearing.pridb").read_bytes())
    with pytest.raises(SolvusError, match="another test"):
        read_recording(tmp_path / "x.trfdb")


def test_hits_agree_with_the_vallen_instrument(shared):
    own, measured = (read_recording(shared / f"files/vallen/sample.{end}")["hits"] for end in ("pridb", "tradb"))
    levels = zip(measured.waveforms, own.features["threshold"], strict=True)
    first, *rest = (find_hits(one, level, convention="Vallen") for one, level in levels)
    for hits in (measured, first.followed_by(rest)):
        np.testing.assert_allclose(hits.times, own.times, atol=1e-6)
        np.testing.assert_allclose(
            10 ** (hits.features["amplitude"] / 20), 10 ** (own.features["amplitude"] / 20), 0.01
        )
        np.testing.assert_allclose(hits.features["energy"], own.features["energy"], 0.01)
        np.testing.assert_allclose(hits.features["counts"], own.features["counts"], 0.02)
