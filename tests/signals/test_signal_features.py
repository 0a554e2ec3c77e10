"""Features against sums done by hand, through the same path as a user's files."""

import statistics

import numpy as np
import pandas as pd
import pytest
import soundfile

import solvus
from solvus.signals.decision import threshold_for
from solvus.signals.features import PAPER_LINES, waveform
from solvus.signals.features.fourier import magnitudes_of
from solvus.signals.sensors import Sensor
from solvus.signals.shares import share


def five(values):
    values = [float(value) for value in values]
    rms = statistics.fmean(value**2 for value in values) ** 0.5
    return [statistics.fmean(values), rms, statistics.stdev(values), statistics.median(values), max(values)]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """Three short runs at the paper's rates, with integer samples near full scale and one raw burst."""
    folder, rng, rows = tmp_path_factory.mktemp("paper"), np.random.default_rng(0), []
    wavelengths = np.linspace(275, 875, 3648)
    for number in range(3):
        sound = rng.integers(-32768, 32768, 40960, dtype=np.int16)
        spectra = rng.integers(50000, 65536, (20, 3648), dtype=np.uint16)
        volts = rng.normal(0, 1e-6, 200_000)
        volts[150_000:150_200] = 1e-3 * np.sin(2 * np.pi * np.arange(200) / 20)
        soundfile.write(folder / f"{number}.wav", sound, 204_800, "PCM_16")
        np.savez(folder / f"{number}.npz", spectra=spectra, wavelengths=wavelengths, rate=100)
        np.save(folder / f"{number}.npy", volts)
        rows.append(
            {name: str(folder / f"{number}.{kind}") for name, kind in (("mic", "wav"), ("light", "npz"), ("ae", "npy"))}
        )
    runs = pd.DataFrame(rows)
    model = solvus.fit_signals(runs, window=0.1, features="paper", rates={"ae": 1e6}, hits={"ae": {"threshold": 40}})
    return model.features(runs[-1:]), sound, spectra, wavelengths, runs


def test_the_paper_set_has_112_named_features(paper):
    table = paper[0]
    assert table.shape == (2, 3 + 112) and table.columns.is_unique
    assert table[["start", "end"]].to_numpy().tolist() == [[0, 0.1], [0.1, 0.2]]


def test_band_statistics_are_those_of_the_amplitude_spectrum(paper):
    table, sound = paper[:2]
    magnitudes = np.abs(np.fft.rfft(sound[20480:] / 32768)) * 2 / 20480  # 10 Hz per bin
    expected = [value for band in range(10) for value in five(magnitudes[1000 * band : 1000 * (band + 1)])]
    assert table.filter(like="mic").iloc[1].tolist() == pytest.approx(expected, rel=1e-4)


def test_line_statistics_do_not_overflow(paper):
    table, _, spectra, wavelengths, _ = paper
    pixels = [np.abs(wavelengths - centre).argmin() for centre in PAPER_LINES.values()]
    expected = [value for pixel in pixels for value in five(spectra[10:, pixel])]
    assert table.filter(like="light").iloc[1].tolist() == pytest.approx(expected)


def test_hit_features_are_zero_without_a_hit(paper):
    quiet, loud = (row for _, row in paper[0].filter(like="ae hits").iterrows())
    assert not quiet.any()
    assert loud["ae hits amplitude (dB)"] == pytest.approx(60, abs=0.01)
    assert loud["ae hits counts"] == 10
    assert loud["ae hits peak frequency (Hz)"] == pytest.approx(50e3, rel=0.06)


def test_a_line_outside_the_spectrometer_is_an_error(paper):
    with pytest.raises(solvus.SolvusError, match=r'"Zn" lies outside .* 275 to 875 nm'):
        solvus.fit_signals(paper[-1], sensors="light", window=0.1, lines={"Zn": 213.9})


def test_bands_above_half_the_rate_are_an_error(sounds):
    with pytest.raises(solvus.SolvusError, match="nothing above 4 kHz"):
        solvus.fit_signals(sounds, "state", features="paper")


def test_the_envelope_shows_the_rate_of_impacts():
    times = np.arange(12000) / 12000
    x = np.random.default_rng(0).normal(size=12000) * (1 + 3 * (times * 107 % 1 < 0.3))
    found = waveform.envelope(Sensor("a", "a", "waveform", ("a",), ("",), 12000.0, length=12000), x[None])
    low, high = (float(word) for word in list(found.names)[found.values.argmax()].split()[3:7:3])
    assert low <= 107 < high


def test_line_ratios_ignore_glow_and_fouling(fused, welds, tmp_path):
    run = solvus.read_table(welds)[:1].copy()
    stored = dict(np.load(welds.parent / run["light"][0]))
    np.savez(tmp_path / "dim.npz", **stored | {"spectra": 0.5 * stored["spectra"] + 300})
    clean, dim = (
        fused.features(one).filter(like="log ratio") for one in (run, run.assign(light=str(tmp_path / "dim.npz")))
    )
    assert clean.shape[1] == 1 and np.allclose(clean, dim, atol=0.02)


@pytest.mark.parametrize(("recall", "false_alarms"), [(0.9, None), (None, 0.1)])
def test_a_threshold_meets_its_rate_on_new_parts(recall, false_alarms):
    from scipy.stats import norm

    rng, is_defect = np.random.default_rng(0), np.arange(60) % 2 == 1
    found = np.array([threshold_for(rng.normal(is_defect * 1.0), is_defect, recall, false_alarms) for _ in range(500)])
    assert 0.07 < (norm.cdf(found - 1) if recall else norm.sf(found)).mean() <= 0.1


def test_intervals_count_runs_and_not_windows():
    from scipy.stats import binomtest

    runs = np.repeat(np.arange(5), 200)
    assert share(np.ones(1000, bool), runs, runs).lower == pytest.approx(
        binomtest(5, 5).proportion_ci(0.9, "wilson").low, abs=1e-3
    )


@pytest.mark.parametrize("count", [100, 4096, 5004, 6000])
def test_the_split_transform_is_the_plain_one(count):
    x = np.random.default_rng(0).normal(size=(2, count))
    assert np.allclose(magnitudes_of(x), np.abs(np.fft.rfft(x)), atol=1e-3)
