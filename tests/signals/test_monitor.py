"""The monitor: the same numbers however the data arrives, and never "OK" when it cannot know."""

import itertools
import json
import shutil
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import solvus
from solvus.formats.recordings import Recording, Waveform
from solvus.signals.live import follow


def files_of(welds, number):
    return {name: next(welds.parent.glob(f"w{number}-{name}.*")) for name in ("mic", "light", "ae")}


def judged(model, values, **options):
    monitor = model.monitor(**options)
    return monitor.push("mic", values) + monitor.finish(), monitor.part()


@pytest.fixture(scope="module")
def saved(heard, fused, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return heard.save(folder / "heard.solvus"), fused.save(folder / "fused.solvus")


@settings(max_examples=12)
@given(st.lists(st.integers(1, 9000), min_size=1, max_size=4), st.integers(1, 60), st.randoms(use_true_random=False))
def test_any_chunking_gives_the_numbers_of_the_whole_files(fused, welds, sizes, spectra_at_once, order):
    files = files_of(welds, 1)
    whole = list(fused.monitor().replay(files))
    (sound,), (light,), (hits,) = (solvus.read_recording(path).channels.values() for path in files.values())
    edges = np.cumsum(list(itertools.islice(itertools.cycle(sizes), 200)))
    chunks = {
        "mic": np.split(sound.values, edges[edges < len(sound)]),
        "light": np.split(light.values, range(spectra_at_once, len(light), spectra_at_once)),
        "ae": [hits.take(np.array([place])) for place in range(len(hits))],
    }
    turns = [name for name, own in chunks.items() for _ in own]
    order.shuffle(turns)
    monitor = fused.monitor(patience=np.inf)
    assert [line for name in turns for line in monitor.push(name, chunks[name].pop(0))] + monitor.finish() == whole


def test_the_monitor_agrees_with_predict_and_places_the_defect(fused, welds):
    monitor, run = fused.monitor(), solvus.read_table(welds)[1:2]
    lines = pd.DataFrame(monitor.replay(files_of(welds, 1)))
    assert np.allclose(lines["defect probability"], fused.predict_windows(run)["defect probability"], atol=1e-9)
    part = monitor.part()
    assert (part["verdict"], part["defects"], part["model"]) == ("defective", "5 to 15 mm", fused.identity)


def test_a_verdict_comes_with_the_last_sample_of_its_window(fused, welds):
    (sound,), (light,), (hits,) = (
        solvus.read_recording(path).channels.values() for path in files_of(welds, 0).values()
    )
    monitor = fused.monitor()
    assert monitor.push("ae", hits, until=0.5) == monitor.push("light", light.values[:13]) == []
    assert monitor.push("mic", sound.values[:1999]) == []
    assert [line["verdict"] for line in monitor.push("mic", sound.values[1999:2000])] == ["OK"]


def test_a_short_defect_in_a_long_weld_is_not_averaged_away(heard, lab):
    _, part = judged(heard, lab.sound(1, (5, 5.5), seconds=8))
    assert (part["verdict"], part["defects"]) == ("defective", "5 to 5.5 s")


@pytest.mark.parametrize(
    ("spoil", "options", "reason"),
    [
        (lambda x: x * 0, {}, "mic is dead"),
        (lambda x: x * 0.01, {}, "mic is dead"),
        (lambda x: np.where(np.arange(len(x)) > 4000, 0.2, x), {}, "mic is dead"),
        (lambda x: np.where(np.arange(len(x)) // 300 == 8, 0, x), {}, "mic is dead in part"),
        (lambda x: np.where(np.arange(len(x)) == 5000, 9.9e37, x), {}, "mic is out of range"),
        (lambda x: Waveform("a", x, None), {"rates": {"mic": 7000}}, "sampled at 7 kHz"),
        (lambda x: x.clip(-0.11, 0.11), {}, "mic is clipped"),
        (lambda x: np.where(np.arange(len(x)) // 500 == 5, np.nan, x), {}, "mic has missing data"),
        (lambda x: x, {"rates": {"mic": 7000}}, "sampled at 7 kHz, and the model learned from 8 kHz"),
        (lambda x: x + 0.2 * np.sin(np.arange(len(x)) / 5), {}, "unlike the training runs in mic"),
        (lambda x: x[:1000], {}, "no whole window"),
        (lambda x: x[:2500], {}, "the shortest training run"),
        (lambda x: x[:0], {}, "mic"),
    ],
)
def test_what_cannot_be_judged_gets_no_verdict(heard, lab, spoil, options, reason):
    values = lab.sound(1, seconds=1)
    assert judged(heard, values)[1]["verdict"] == "OK"
    _, part = judged(heard, spoil(values), **options)
    assert (part["verdict"], part["state"]) == ("no verdict", None) and reason in part["reason"]


def test_dead_training_runs_do_not_make_a_dead_sensor_normal(sounds, lab, tmp_path):
    dead = [lab.write_sound(tmp_path / f"{number}.wav", np.zeros(8000 + number)) for number in range(3)]
    runs = pd.concat([sounds[:8], pd.DataFrame({"mic": dead, "state": "ok"})], ignore_index=True)
    model = solvus.fit_signals(runs, "state", window=0.25, effort="quick")
    assert judged(model, np.zeros(8000))[1]["reason"] == "mic is dead"
    assert model.fit.run_count == 8


def test_a_sensor_that_dies_is_not_taken_for_the_pause_that_every_run_has(lab, tmp_path):
    def run(seed, until=2.0):
        times = np.arange(2 * lab.rate) / lab.rate
        return lab.sound(seed) * np.where((times >= 0.25) & (times < until), 1, 0.01)

    model = solvus.fit_signals({"mic": [lab.write_sound(tmp_path / f"{n}.wav", run(n)) for n in range(8)]}, window=0.25)
    assert judged(model, run(9))[1]["verdict"] == "OK"
    assert judged(model, run(9, until=1))[1]["reason"] == "mic is dead in 62% of the run"


@pytest.mark.parametrize("kind", ["int16", "int32"])
def test_integers_from_a_sound_card_give_the_numbers_of_their_file(lab, tmp_path, kind):
    paths = [tmp_path / f"{number}.wav" for number in range(5)]
    for number, path in enumerate(paths):
        soundfile.write(path, lab.sound(number, seconds=1), lab.rate, "PCM_16")
    model = solvus.fit_signals({"mic": list(map(str, paths[1:]))}, window=0.25)
    assert judged(model, soundfile.read(paths[0], dtype=kind)[0])[0] == list(model.monitor().replay({"mic": paths[0]}))


def test_a_slow_spectrometer_is_noticed_in_windows_of_few_spectra(welds):
    runs = solvus.read_table(welds)
    model = solvus.fit_signals(runs[runs["state"] == "OK"], sensors=["light"], window=0.06)
    (light,) = solvus.read_recording(files_of(welds, 0)["light"]).channels.values()
    for rate, reason in ((50, ""), (35, "light has 35 spectra per second, and the model learned from 50")):
        monitor = model.monitor(rates={"light": rate})
        monitor.push("light", light.values)
        assert monitor.part()["reason"] == reason


def test_a_file_that_breaks_off_with_an_error_clears_no_part(heard, lab, monkeypatch):
    def blocks(path, rate):
        yield Recording.of([Waveform("channel 1", lab.sound(1, seconds=1), lab.rate)])
        raise solvus.SolvusError("It is damaged.")

    monkeypatch.setattr("solvus.formats.recordings.read_blocks", blocks)
    monitor = heard.monitor()
    with pytest.raises(solvus.SolvusError):
        list(monitor.replay({"mic": "a.wav"}))
    assert (monitor.part()["verdict"], monitor.part()["reason"]) == ("no verdict", "It is damaged.")


def test_predict_still_calls_the_likeliest_class_outside_the_domain(heard, lab, tmp_path):
    predicted = heard.predict({"mic": lab.write_sound(tmp_path / "a.wav", lab.sound(1, (0, 1), 1, 12000), 12000)}).iloc[
        0
    ]
    assert (predicted["state"], predicted["in_domain"]) == ("pore", False) and "12 kHz" in predicted["why_outside"]


def test_a_late_sensor_is_waited_for_only_so_long(fused, welds):
    files, monitor = files_of(welds, 0), fused.monitor(patience=0.01)
    monitor.push("ae", solvus.read_recording(files["ae"]), until=2)
    lines = monitor.push("mic", solvus.read_recording(files["mic"]))
    time.sleep(0.02)
    assert [line["reason"] for line in lines + monitor.poll()] == ["light is late"] * 8
    assert monitor.push("light", solvus.read_recording(files["light"])) == []
    assert monitor.part()["verdict"] == "no verdict"


def test_hits_that_come_after_their_window_void_the_verdict(fused, welds):
    files, monitor = files_of(welds, 0), fused.monitor()
    for name in files:
        monitor.push(name, solvus.read_recording(files[name]), until=2)
    monitor.push("ae", solvus.read_recording(files_of(welds, 1)["ae"]))
    assert "ae is late" in monitor.part()["reason"]


@pytest.mark.parametrize("reason", ["mic stopped early", "ae sent no data", "there was no hit"])
def test_one_failing_sensor_of_several_voids_the_verdict(fused, welds, lab, tmp_path, reason):
    files, monitor = files_of(welds, 0), fused.monitor()
    if reason.startswith("mic"):
        files["mic"] = lab.write_sound(tmp_path / "short.wav", lab.sound(0, seconds=1.1))
    elif reason.startswith("ae"):
        del files["ae"]
    else:
        files["ae"] = tmp_path / "none.txt"
        lab.write_listing(files["ae"], [])
    assert len(list(monitor.replay(files))) == 8
    assert monitor.part()["verdict"] == "no verdict" and reason in monitor.part()["reason"]


def test_a_class_that_was_withheld_is_never_called_sound(shared):
    runs = solvus.read_table(shared / "signals/ultrasonic-weld/runs.csv")[::2]
    withheld = runs["label"] == "sonotrode_changed"
    model = solvus.fit_signals(runs[~withheld], "label", effort="quick", compare_sensors=False)
    verdicts = model.predict(runs[withheld])["verdict"]
    assert "OK" not in set(verdicts) and (verdicts == "no verdict").mean() > 0.5  # some pass for another defect


def test_memory_does_not_grow_with_the_recording(heard, lab):
    monitor, chunk, used = heard.monitor(), lab.sound(1), []
    tracemalloc.start()
    for _ in range(12):
        monitor.push("mic", chunk)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] - used[3] < 2 * chunk.nbytes


@pytest.mark.parametrize(
    ("name", "chunk", "message"), [("mike", [0.0], "mic"), ("mic", np.zeros((9, 2)), "1 channels")]
)
def test_a_wrong_chunk_is_named(heard, name, chunk, message):
    with pytest.raises(solvus.SolvusError, match=message):
        heard.monitor().push(name, chunk)


def test_a_growing_file_is_judged_while_it_grows(heard, lab, tmp_path):
    whole = Path(lab.write_sound(tmp_path / "whole.wav", lab.sound(1, (1, 2))))
    content, path, lines = whole.read_bytes(), tmp_path / "growing.wav", []
    path.write_bytes(content[:20001])
    for line in follow(heard.monitor(), {"mic": path}, idle=0.2):
        lines.append(line)
        if len(lines) == 2:
            with path.open("ab") as file:
                file.write(content[20001:])
    assert lines == list(heard.monitor().replay({"mic": whole}))


def test_a_pipe_gives_a_line_before_it_closes(saved, lab, tmp_path):
    content = Path(lab.write_sound(tmp_path / "a.wav", lab.sound(1, (0, 2)))).read_bytes()
    command = [sys.executable, "-m", "solvus", "monitor", saved[0], "-", "--summary"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        guard = threading.Timer(60, process.kill)
        guard.start()
        process.stdin.write(content[:9000])
        process.stdin.flush()
        first = json.loads(process.stdout.readline())
        rest = process.communicate(content[9000:])[0].splitlines()
        guard.cancel()
    assert (first["end"], len(rest), json.loads(rest[-1])["verdict"], process.returncode) == (0.25, 8, "defective", 0)


def test_replay_from_the_command_line(cli, saved, welds):
    files = [f"{name}={path}" for name, path in files_of(welds, 1).items()]
    done = cli("monitor", saved[1], *files, "--plot", "weld.html", "--log", "log.csv")
    assert [json.loads(line)["start (mm)"] for line in done.out.splitlines()] == list(np.arange(8) * 2.5)
    assert "defective at 5 to 15 mm" in done.err and "Position along the weld" in Path("weld.html").read_text("utf-8")
    assert pd.read_csv("log.csv")["prediction"].tolist() == ["crack"]
    assert "one file for each of the sensors" in cli("monitor", saved[1], files[0]).err


def test_watching_logs_each_part_once(cli, saved, welds, fused, tmp_path):
    (folder := tmp_path / "line").mkdir()
    for path in itertools.chain(*(files_of(welds, number).values() for number in range(4))):
        shutil.copy(path, folder)
    (folder / "w2-light.npz").unlink()
    (folder / "w3-mic.wav").write_bytes(b"RIFF")
    command = (
        "monitor",
        saved[1],
        "--watch",
        folder,
        "--once",
        "--idle",
        "0",
        "--patience",
        "0.1",
        "--log",
        folder / "log.csv",
    )
    assert len(cli(*command).out.splitlines()) == 4
    log = pd.read_csv(folder / "log.csv", dtype=str).set_index("part").sort_index()
    assert log["verdict"].to_dict() == {"w0": "OK", "w1": "defective", "w2": "no verdict", "w3": "no verdict"}
    assert (log["defects"]["w1"], log["reason"]["w2"], set(log["model"])) == (
        "5 to 15 mm",
        "light sent no data",
        {fused.identity},
    )
    assert cli(*command).out == ""
    shutil.copy(files_of(welds, 2)["light"], folder)
    assert json.loads(cli(*command).out)["verdict"] == "OK" and len(pd.read_csv(folder / "log.csv")) == 5


def test_another_file_is_never_taken_for_the_log(cli, saved, tmp_path):
    Path("mine.csv").write_text("a,b\n1,2\n")
    done = cli("monitor", saved[0], "--watch", tmp_path, "--once", "--log", "mine.csv")
    assert (done.status, Path("mine.csv").read_text()) == (2, "a,b\n1,2\n")
