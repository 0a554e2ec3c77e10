"""Memory against length, reading beside each format's own library, and hit features beside the instrument's."""

import time

import numpy as np
from harness import isolated

RATE = 204_800


def cpu_seconds(work):
    work()  # imports and compiles
    start = time.process_time()
    work()
    return time.process_time() - start


def count_in_blocks(path):
    from solvus.formats.recordings import read_blocks

    return sum(len(waveform) for block in read_blocks(path) for waveform in block.waveforms)


def reading(scratch):
    import nptdms
    import pandas as pd
    import soundfile

    from solvus import read_recording

    samples = np.random.default_rng(0).normal(0, 0.1, (20 * RATE, 2)).astype("f4")
    soundfile.write(scratch / "x.wav", samples, RATE)
    with nptdms.TdmsWriter(str(scratch / "x.tdms")) as writer:
        for part in np.split(samples[:, 0].copy(), 200):
            writer.write_segment([nptdms.ChannelObject("weld", "x", part, {"wf_increment": 1 / RATE})])
    rows = np.column_stack([np.arange(500_000) / 1e5, samples[:500_000]])
    np.savetxt(scratch / "x.csv", rows, "%.6f", ",", header="time,a,b", comments="")
    for name, peer in {"x.wav": soundfile.read, "x.tdms": nptdms.TdmsFile.read, "x.csv": pd.read_csv}.items():
        own, other = (cpu_seconds(lambda r=read, p=scratch / name: r(p)) for read in (read_recording, peer))
        yield {"file": name, "MB": (scratch / name).stat().st_size / 1e6, "Solvus s": own, "its library s": other}


def memory(scratch):
    import soundfile

    second = np.random.default_rng(0).integers(-3000, 3000, RATE, dtype="i2")
    for seconds in (60, 3600):
        with soundfile.SoundFile(scratch / "long.wav", "w", RATE, 1) as file:
            for _ in range(seconds):
                file.write(second)
        run = isolated(count_in_blocks, scratch / "long.wav", cores=1)
        yield {"WAV in blocks, s": run.result / RATE, "peak MB": run.megabytes, "seconds": run.seconds}


def hits(data):
    from solvus import read_recording
    from solvus.signals.hits import find_hits

    for name in ("sample", "bearing"):
        own, measured = (read_recording(data / f"files/vallen/{name}.{end}")["hits"] for end in ("pridb", "tradb"))
        ratios = {"amplitude": 10 ** ((measured.features["amplitude"] - own.features["amplitude"]) / 20)}
        for key in ("energy", "counts"):
            ratios[key] = np.maximum(measured.features[key], 1) / np.maximum(own.features[key], 1)
        for summary in (np.median, np.max):
            errors = {f"{key} %": 100 * float(summary(np.abs(ratio - 1))) for key, ratio in ratios.items()}
            yield {"against the instrument": name, "hits": len(own), "error": summary.__name__, **errors}
    [waveform] = read_recording(data / "files/vallen/bearing.tradb").waveforms
    seconds = cpu_seconds(lambda: find_hits(waveform, 55))
    yield {"hits found": len(find_hits(waveform, 55)), "times real time": len(waveform) / waveform.rate / seconds}


def measure(setup):
    yield from memory(setup.scratch)  # first: a child's peak memory starts from its parent's
    yield from reading(setup.scratch)
    yield from hits(setup.data)
