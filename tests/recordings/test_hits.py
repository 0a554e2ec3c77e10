"""Hits found in a raw waveform."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from solvus import SolvusError
from solvus.formats.recordings import HIT_FEATURES, Waveform
from solvus.signals.hits import HitDetector, find_hits, idle_threshold

RATE = 1e6


def pulses(**millivolts):
    """Single samples, at the microseconds that follow "at"."""
    values = np.zeros(3000)
    for place, height in millivolts.items():
        values[int(place[2:])] = height
    return Waveform("x", values, RATE, "mV")


def test_the_features_of_a_decaying_tone():
    rate, frequency, decay, peak, threshold = 1e7, 1.25e5, 2e-4, 0.01, 1e-4
    time = np.arange(20_000) / rate
    values = np.concatenate([np.zeros(1000), peak * np.exp(-time / decay) * np.sin(2 * np.pi * frequency * time)])
    hits = find_hits(Waveform("x", values * 100, rate, start=2), 40, gain=40, convention="Vallen")
    found, duration = {name: one.item() for name, one in hits.features.items()}, decay * np.log(peak / threshold)
    assert hits.times == pytest.approx([2.0001], abs=2e-7)
    assert found["amplitude"] == pytest.approx(80, abs=0.1)
    assert found["duration"] == pytest.approx(duration, abs=0.5 / frequency)
    assert found["rise time"] == pytest.approx(0.25 / frequency, abs=2e-7)
    assert (found["counts"], found["counts to peak"]) == (pytest.approx(duration * frequency, abs=1), 1)
    assert found["energy"] == pytest.approx(peak**2 * decay / 4 / 1e-14, 0.005)
    assert found["RMS"] == pytest.approx(peak * np.sqrt(decay / 4 / duration), 0.005)
    for name in ("average frequency", "reverberation frequency", "peak frequency"):
        assert found[name] == pytest.approx(frequency, 0.01)


def test_hit_and_lockout_times():
    signal = pulses(at100=1, at500=-1, at901=1, at1300=1, at1301=1, at2999=1)
    assert find_hits(signal, 40).times * RATE == pytest.approx([100, 1301, 2999])
    assert find_hits(signal, 40).features["duration"] * RATE == pytest.approx([400, 0, 0])
    assert find_hits(signal, 40, lockout_time=0).times * RATE == pytest.approx([100, 901, 2999])


def test_the_peak_time_ends_the_rise_but_does_not_hide_a_higher_peak():
    signal = pulses(at100=1, at150=2, at450=10)
    early, late = (find_hits(signal, 40, peak_time=time).features for time in (200e-6, 400e-6))
    assert [*early["rise time"], *late["rise time"]] == pytest.approx([50e-6, 350e-6])
    assert [*early["amplitude"], *late["amplitude"]] == pytest.approx([80, 80])


def test_continuous_emission_is_cut_into_hits_and_loses_no_energy():
    hits = find_hits(Waveform("x", np.full(3500, -32768, np.int16), RATE), 40, longest_hit=1e-3)
    assert hits.times == pytest.approx([0, 1e-3, 2e-3, 3e-3])
    assert hits.features["energy"].sum() == 3500 * 32768**2


@given(st.lists(st.integers(0, 4000), max_size=12), st.integers(0, 20))
def test_any_chunking_gives_the_same_hits(cuts, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(0, 4e-5, 4000) * np.repeat(rng.choice([0.5, 1, 5], 40), 100)
    values[rng.integers(0, 4000, 5)] = np.nan
    options = {"hit_time": 30e-6, "lockout_time": 20e-6, "peak_time": 10e-6, "longest_hit": 150e-6}
    whole, detector, parts = find_hits(Waveform("x", values, RATE), 40, **options), HitDetector(RATE, 40, **options), []
    for chunk in np.split(values, sorted(cuts)):
        parts.append(detector.push(chunk))
        assert sum(map(len, parts)) == (whole.times < detector.settled).sum()
    found = parts[0].followed_by([*parts[1:], detector.finish()])
    assert len(found) > 5
    np.testing.assert_equal((found.times, found.features), (whole.times, whole.features))
    assert np.isfinite(list(found.features.values())).all()


def test_an_idle_recording_gives_no_hit_at_its_own_threshold():
    for seed in range(20):
        idle = Waveform("x", np.random.default_rng(seed).normal(0, 3, 500).astype("f4"), RATE, "mV")
        threshold = idle_threshold([idle], gain=26)
        hits = find_hits(idle, threshold, gain=26)
        assert (len(hits), len(find_hits(idle, threshold - 0.01, gain=26))) == (0, 1)
    assert set(HIT_FEATURES) <= set(hits.features)


def test_mistakes():
    with pytest.raises(SolvusError, match="silent"):
        idle_threshold([pulses()])
    with pytest.raises(SolvusError, match="sampling rate"):
        find_hits(Waveform("x", np.ones(3), None), 40)
    for wrong in ({"threshold": np.nan}, {"hit_time": 0}, {"lockout_time": -1}, {"convention": "joules"}):
        with pytest.raises(SolvusError):
            HitDetector(RATE, **{"threshold": 40} | wrong)
