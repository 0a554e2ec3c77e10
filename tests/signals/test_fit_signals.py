"""Fitting recorded runs: honest scores, labels, groups, and what is wrong with an input."""

import shutil

import numpy as np
import pandas as pd
import pytest

import solvus

QUICK = {"effort": "quick", "features": ["levels", "spectrum"]}


def test_stretches_label_their_windows_and_runs_stay_whole(fused):
    held_out = fused.held_out
    assert held_out.groupby("row")["fold"].nunique().eq(1).all()
    cracked = held_out[held_out["measured"] == "crack"]
    assert (len(held_out), len(cracked), cracked["start"].min(), cracked["end"].max()) == (96, 24, 0.5, 1.5)
    assert fused.scores.loc["state", ["balanced_accuracy", "recall", "false_alarms"]].tolist() == [1, 1, 0]


def test_the_report_compares_each_sensor_with_the_fusion(fused, tmp_path):
    blocks = {
        block.title: block.numbers
        for part in fused.page().sections
        for block in part.blocks
        if hasattr(block, "numbers")
    }
    alone = blocks["Each sensor alone, and their fusion"].set_index("sensor").iloc[:, 0]
    assert alone["mic"] == alone["all together"] == 100 and alone["light"] < 75
    assert blocks["Per run"].iloc[:, 1:].to_numpy().tolist() == [[6, 0], [0, 6]]
    assert blocks["Per window"].iloc[:, 1:].to_numpy().sum() == 96
    assert "Recall against false alarms" in fused.report(tmp_path / "report.html").read_text("utf-8")


def test_a_saved_model_is_the_same_model(fused, welds, tmp_path):
    loaded = solvus.load(fused.save(tmp_path / "model.solvus"))
    pd.testing.assert_frame_equal(loaded.predict_windows(welds), fused.predict_windows(welds), check_exact=True)
    assert (loaded.identity, loaded.verdict()) == (fused.identity, fused.verdict())
    assert loaded.predict(welds)["verdict"][:3].tolist() == ["OK", "defective", "defective"]
    assert loaded.predict(solvus.read_table(welds)[:0]).empty


def test_a_label_that_the_sound_does_not_carry_scores_like_guessing(lab, tmp_path):
    """Each run has a pitch of its own, which shuffled windows give away."""
    rng = np.random.default_rng(1)
    files = [lab.write_sound(tmp_path / f"{n}.wav", lab.sound(n, (0, 2), pitch=60 * 1.26**n)) for n in range(18)]
    runs = pd.DataFrame({"mic": files, "state": rng.permutation(["ok", "pore"] * 9)})
    model = solvus.fit_signals(runs, "state", window=0.25, paper_validation=True, **QUICK)
    shuffled = next(paper for paper in model.fit.papers if paper.model == "extra trees")
    assert model.scores["balanced_accuracy"].iloc[0] < 0.7 < 0.95 < shuffled.scores["balanced_accuracy"]
    assert "beat guessing" in model.verdict()[0]


@pytest.mark.parametrize(
    ("column", "values", "named"),
    [
        ("power (W)", [500, 2000], '"power (W)"'),
        ("made", ["2024-03-01 10:15", "2024-03-04 09:00"], "the recording day"),
    ],
)
def test_what_predicts_the_label_without_a_sensor_comes_first(sounds, heard, column, values, named):
    model = solvus.fit_signals(sounds.assign(**{column: values * 8}), "state", **QUICK)
    assert f"predicted by {named} alone" in model.verdict()[0]
    assert "Caution" not in heard.verdict()[0]


def test_a_setting_that_is_spread_over_the_labels_is_no_concern(sounds):
    model = solvus.fit_signals(
        sounds.assign(**{"power (W)": [500, 500, 900, 900] * 3 + [500, 500, None, None]}), "state", **QUICK
    )
    assert [one.is_strong for one in model.fit.confounders] == [False]


def test_a_number_has_an_interval_and_a_range_to_accept(sounds, tmp_path):
    model = solvus.fit_signals(sounds, "strength (N)", window=0.5, accept_from=700, effort="quick")
    predicted, narrow = (model.predict(sounds[:2], level) for level in (0.9, 0.5))
    assert model.scores["mae"].iloc[0] < 60
    assert predicted["verdict"].tolist() == ["OK", "defective"]
    assert (predicted["strength (N) lower"] < narrow["strength (N) lower"]).all()
    assert "Measured against predicted" in model.report(tmp_path / "report.html").read_text("utf-8")


def test_a_stated_recall_sets_a_threshold_and_too_few_parts_are_named(sounds):
    model = solvus.fit_signals(sounds, "state", recall=0.99, **QUICK)
    assert 0 < model.fit.detector.decision.threshold < 1
    assert "it takes 99 such parts, and there are 8" in repr(model)


def test_sound_runs_alone_give_an_anomaly_score(sounds, lab, tmp_path):
    model = solvus.fit_signals(sounds[sounds["state"] == "ok"], "state", window=0.25)
    new = [lab.write_sound(tmp_path / f"{n}.wav", lab.sound(n, (0, n % 2), seconds=1)) for n in range(6)]
    loaded = solvus.load(model.save(tmp_path / "model.solvus"))
    assert loaded.predict({"mic": new})["verdict"].tolist() == ["OK", "defective"] * 3
    assert "Anomaly score of held-out runs" in loaded.report(tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("header", "labels"), [("균열", [0, 1]), ("passed", [True, False]), ("판정", ["양품", "불량"])]
)
def test_the_sound_class_is_read_from_labels_and_headers(sounds, header, labels):
    model = solvus.fit_signals(
        sounds[["mic"]].assign(**{header: labels * 8}), header, models="ridge", features="spectrum"
    )
    predicted = model.predict(sounds[:2])
    assert (predicted[header].tolist(), predicted["verdict"].tolist()) == (labels, ["OK", "defective"])


def test_span_overlap_and_offsets_place_the_windows(lab, tmp_path):
    """A ramp shows which samples a window got. The second logger started 0.3 s later."""
    for number in range(3):
        np.save(tmp_path / f"a{number}.npy", np.arange(3000) / 1000 + number * 1e-4)
        np.save(tmp_path / f"b{number}.npy", 0.3 + np.arange(600) / 200 + number * 1e-4)
    runs = pd.DataFrame({name: [str(tmp_path / f"{name}{n}.npy") for n in range(3)] for name in "ab"}).assign(
        **{"lag (ms)": 300}
    )
    options = {"rates": {"a": 1000, "b": 200}, "offsets": {"b": "lag (ms)"}, "span": (0.5, 2.6), "overlap": 0.5}
    table = solvus.fit_signals(runs, window=1, features="levels", **options).features(runs[:1])
    assert table["start"].tolist() == [0.5, 1, 1.5]
    assert np.allclose(table.filter(like="mean (unit)").T, [1, 1.5, 2], atol=0.003)


def test_copies_stay_together_and_a_dead_run_is_left_out(sounds, lab, tmp_path):
    copy, dead = (
        shutil.copy(sounds["mic"][0], tmp_path / "copy.wav"),
        lab.write_sound(tmp_path / "dead.wav", np.zeros(8000)),
    )
    runs = pd.concat([sounds, pd.DataFrame({"mic": [str(copy), dead], "state": "ok"})])
    model = solvus.fit_signals(runs, "state", **QUICK)
    groups = model.held_out.set_index("row")["group"]
    assert groups[1] == groups[17] and 18 not in groups
    assert any('mic is dead: "dead.wav"' in note for note in model.notes)


def test_runs_at_a_higher_rate_are_taken_at_the_lowest(sounds, lab, tmp_path):
    fast = [lab.write_sound(tmp_path / f"{n}.wav", lab.sound(n, (0, 1), 1, 16000), 16000) for n in range(8)]
    runs = sounds.copy()
    runs.loc[runs["state"] == "pore", "mic"] = fast
    model = solvus.fit_signals(runs, "state", window=0.5, **QUICK)
    assert 'the sampling rate of "mic" alone' in model.verdict()[0]
    spectrum = model.features(runs[1:2]).filter(like="spectrum").iloc[0]
    assert spectrum.idxmax().startswith("mic spectrum 2.")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"mic": "absent.wav"}, {}, r'absent.wav", named for "mic" in row 1, does not exist'),
        ({"mic": None}, {"sensors": "mic"}, "No file is named"),
        ({"mic": 3}, {}, "No column holds the paths"),
        ({"state": "pore"}, {}, "nothing to learn"),
        ({"day": 1}, {"group": "day"}, "Too few groups"),
        ({}, {"window": 5}, "holds no whole window"),
        ({}, {"window": 0.001}, "only 8 samples"),
        ({}, {"sound": "fine"}, 'no class "fine"'),
        ({}, {"features": "papre"}, 'Did you mean "paper"'),
        ({}, {"features": "lines"}, "suits"),
        ({}, {"offsets": {"mike": 1}}, 'no sensor "mike"'),
        ({}, {"recall": 0.9, "false_alarms": 0.1}, "cannot promise both"),
        ({"a (mm)": 1, "b (mm)": 2}, {"window": 0.5, "stretches": ["a (mm)", "b (mm)"]}, 'needs a "speed"'),
    ],
)
def test_a_mistake_is_named(sounds, change, options, message):
    with pytest.raises(solvus.SolvusError, match=message):
        solvus.fit_signals(sounds.assign(**change), "state", **options)


def test_two_labels_for_one_run_need_stretches(welds):
    with pytest.raises(solvus.SolvusError, match=r'Rows 2 and 3 give "w1-mic.wav" different labels'):
        solvus.fit_signals(welds, "state", "mic", **QUICK)


def test_the_command_line_fits_repeats_and_predicts(cli, welds, tmp_path):
    done = cli(
        "fit-signals", welds, "--target", "state", "--sensors", "mic,ae", "--window", "0.5", "--span", "0:2",
        "--stretches", "from (mm),to (mm)", "--speed", "0.6 m/min", "--features", "bands,hits", "--band", "0:2000",
        "--band", "2000:4000", "--false-alarms", "0.2", "--offset", "ae=0", "--effort", "quick", "--out", "a",
        "--no-compare-sensors",
    )  # fmt: skip
    assert done.status == 0 and "balanced accuracy 100%" in done.out, done.err
    assert cli("run", "a", "--out", "b").status == 0
    assert solvus.load("a").identity == solvus.load("b").identity
    assert len(cli("predict", "a", welds, "--windows").out.splitlines()) == 1 + 18 * 4
    assert "mic 2 kHz to 4 kHz RMS" in cli("predict", "a", welds, "--features").out


def test_measured_bearing_faults_of_an_unseen_size(shared):
    runs = solvus.read_table(shared / "signals/cwru-bearing/runs.csv")
    model = solvus.fit_signals(runs, "label", window=0.5, effort="quick", compare_sensors=False)
    assert model.options["group"] == "group" and len(model.held_out) == 180
    assert 0.55 < model.scores["balanced_accuracy"].iloc[0] < 0.95  # shuffled windows give 100%


def test_a_logger_with_uneven_time_stamps_keeps_one_rate(tmp_path):
    rng, files = np.random.default_rng(0), [tmp_path / f"{number}.csv" for number in range(6)]
    for number, file in enumerate(files):
        times = np.cumsum(rng.uniform(0.8, 1.2, 1200)) * (0.97 + 0.012 * number) / 1000
        pd.DataFrame({"Time (s)": times, "Current (A)": np.sin(2 * np.pi * 50 * times)}).to_csv(file, index=False)
    model = solvus.fit_signals({"log": list(map(str, files))}, window=0.5, features="bands", bands=[(49, 51)])
    assert len(model.fit.detector.rig.sensors[0].rates) == 1
    assert np.allclose(model.features({"log": list(map(str, files))}).filter(like="maximum"), 1, atol=0.03)


def test_a_cluster_gives_the_local_model(sounds, heard):
    from distributed import LocalCluster

    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as workers,
        solvus.cluster(workers.scheduler_address),
    ):
        assert solvus.fit_signals(sounds, "state", window=0.25, effort="quick").identity == heard.identity
