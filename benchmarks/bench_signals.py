"""Features and the monitor on one core, on simulated welds at the rates of the hot-cracking study; tsfresh beside."""

import time
from pathlib import Path

import numpy as np
from harness import isolated, solvus_command

RATE, WINDOW = 204_800, 102_400
READING = {"window": 0.5, "stretches": ["from (mm)", "to (mm)"], "speed": "1 m/min", "compare_sensors": False}
HITS = {"emission": {"threshold": 40, "gain": 40}}
TSFRESH = dict.fromkeys(["mean", "root_mean_square", "standard_deviation", "median", "maximum"])


def least_seconds(work, repeats=7):
    """Processor time, after a first run that is not counted."""
    result, times = work(), []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times), result


def four_seconds():
    return np.random.default_rng(0).normal(size=(8, WINDOW)).astype(np.float32)


def solvus_bands():
    from solvus.signals.features import PAPER_BANDS
    from solvus.signals.features.waveform import band_statistics
    from solvus.signals.sensors import Sensor

    sensor, sound = Sensor("mic", "mic", "waveform", ("mic",), ("",), RATE, bands=PAPER_BANDS), four_seconds()
    seconds, values = least_seconds(lambda: [band_statistics(sensor, window[None]).values for window in sound])
    return seconds, np.reshape(values, (-1, 5)).tolist()


def tsfresh_bands():
    import pandas as pd
    from scipy import fft
    from tsfresh import extract_features

    sound = four_seconds()

    def work():
        magnitudes = np.abs(fft.rfft(sound))[:, :50_000] * (2 / WINDOW)  # 2 Hz per bin, so 5,000 in a band
        long = pd.DataFrame({"id": np.repeat(np.arange(80), 5000), "x": magnitudes.ravel()})
        return extract_features(long, TSFRESH, column_id="id", n_jobs=0, disable_progressbar=True)

    seconds, table = least_seconds(work)
    return seconds, table[[f"x__{name}" for name in TSFRESH]].to_numpy(float).tolist()


def prepare(scratch):
    import soundfile

    import solvus
    from solvus.studies.hot_cracking_simulator import simulate

    scratch = Path(scratch)
    simulate(scratch / "recordings").to_csv(runs := scratch / "runs.csv", index=False)
    for features in ("paper", "auto"):
        solvus.fit_signals(runs, "state", features=features, hits=HITS, **READING).save(scratch / f"{features}.solvus")
    solvus.fit_signals(runs, "state", "microphone", features="paper", **READING).save(scratch / "microphone.solvus")
    sound = soundfile.read(scratch / "recordings/weld-01-microphone.wav", dtype="int16")[0]
    for minutes in (1, 60):
        with soundfile.SoundFile(scratch / f"{minutes}.wav", "w", RATE, 1, "PCM_16") as file:
            for _ in range(12 * minutes):
                file.write(sound)


def weld(scratch):
    from solvus import read_recording

    files = sorted(Path(scratch, "recordings").glob("weld-02-*"))
    return {path.stem.removeprefix("weld-02-"): read_recording(path) for path in files}


def all_features(scratch):
    """From recordings in memory, with the hits found in two raw channels; then from a list of those hits."""
    from dataclasses import replace

    from solvus import load
    from solvus.formats.recordings import Recording
    from solvus.signals.hits import find_hits
    from solvus.signals.stream import Stream

    def features(rig, recordings):
        stream = Stream(rig, {})
        for name, recording in recordings.items():
            stream.add(name, recording)
        assert [len(window.features) for window in stream.rest()] == [112] * 10

    rig, raw = load(Path(scratch, "paper.solvus")).fit.detector.rig, weld(scratch)
    first, second = (find_hits(channel, **HITS["emission"]) for channel in raw["emission"].waveforms)
    listed = raw | {"emission": Recording.of([first.followed_by([second])])}
    listing = replace(rig, sensors=tuple(replace(one, detection={}) for one in rig.sensors if one.families))
    return [5 / least_seconds(lambda own=own: features(*own))[0] for own in ((rig, raw), (listing, listed))]


def latency(scratch, features):
    """Milliseconds from handing over the 10 ms of data that complete a window to its verdict."""
    from solvus import load

    model, recordings, waits = load(Path(scratch, f"{features}.solvus")), weld(scratch), []
    arrays = {name: np.column_stack([one.values for one in own.channels.values()]) for name, own in recordings.items()}
    chunks = {name: np.split(values, 500) for name, values in arrays.items()}
    for _ in range(30):
        monitor = model.monitor()
        for step in range(500):
            start = time.perf_counter()
            lines = [line for name, own in chunks.items() for line in monitor.push(name, own[step])]
            waits += [1000 * (time.perf_counter() - start)] * len(lines)
    return np.percentile(waits, [50, 99]).tolist()


def measure(setup):
    seconds, ours = isolated(solvus_bands, cores=1).result
    their_seconds, theirs = isolated(tsfresh_bands, python=setup.peers, cores=1).result
    assert np.allclose(ours, theirs, rtol=2e-4)  # tsfresh divides a variance by N, not N − 1
    yield {
        "band statistics of 4 s, ms": 1000 * seconds,
        "tsfresh ms": 1000 * their_seconds,
        "times faster": their_seconds / seconds,
    }
    isolated(prepare, setup.scratch)
    raw, listed = isolated(all_features, setup.scratch, cores=1).result
    yield {"112 features, times real time": listed, "with hits found in 2 x 500 kHz": raw}
    for features in ("paper", "auto"):
        median, worst = isolated(latency, setup.scratch, features, cores=1).result
        yield {"verdict with features": features, "median ms": median, "99th percentile ms": worst}
    for minutes in (1, 60):
        run = solvus_command("monitor", setup.scratch / "microphone.solvus", setup.scratch / f"{minutes}.wav", cores=1)
        yield {"monitored minutes": minutes, "seconds": run.seconds, "MB": run.megabytes}
