import itertools
import zipfile

import numpy as np
import pandas as pd
import soundfile
from pandas.testing import assert_frame_equal

import solvus
from solvus.report.wording import amount

HEAT, RATE, STRESS = "Temperature (°C)", "Strain rate (1/s)", "Stress (MPa)"


def write_curves(folder):
    """Simulated flow curves, a file each, with their index."""
    rng, strain, index = np.random.default_rng(0), np.linspace(0, 0.6, 60), []
    for number, (heat, rate) in enumerate(itertools.product([900, 950, 1000, 1050], [0.01, 0.1, 1])):
        stress = 2e4 * np.exp(-heat / 200) * rate**0.12 * (1 - np.exp(-strain / 0.06)) + rng.normal(0, 0.2, 60)
        pd.DataFrame({"Strain": strain, STRESS: stress}).to_csv(folder / f"test-{number}.csv", index=False)
        index.append({"Specimen": f"test-{number}", HEAT: heat, RATE: rate})
    pd.DataFrame(index).to_csv(folder / "index.csv", index=False)


def write_welds(folder):
    """Simulated sound: a cracked weld rings at 1.5 kHz."""
    rng, time, runs = np.random.default_rng(0), np.arange(8000) / 8000, []
    (folder / "sound").mkdir()
    for number in range(12):
        values = rng.normal(0, 0.05, 8000) + 0.2 * (number % 2) * np.sin(2 * np.pi * 1500 * time)
        soundfile.write(folder / "sound" / f"weld-{number}.wav", values, 8000)
        runs.append({"microphone": f"sound/weld-{number}.wav", "result": ["ok", "crack"][number % 2]})
    pd.DataFrame(runs).to_csv(folder / "runs.csv", index=False)
    return folder / "runs.csv"


def test_curves_from_upload_to_download(user, tmp_path, cli):
    (folder := tmp_path / "flow").mkdir()
    write_curves(folder)
    model = solvus.fit_curves(folder, effort="quick")
    user.start_with(*folder.iterdir())
    user.sees(f"12 curves of {STRESS} against Strain")
    user.go("Fit")
    user.pick("Effort", "Quick")
    user.click("Fit")
    user.sees(model.verdict()[0])

    user.go("What if")
    setting, columns = {HEAT: 975, RATE: 0.3}, ["Strain", STRESS, f"{STRESS} lower", f"{STRESS} upper"]
    for name, value in setting.items():
        user.type(name, value)
    user.sees(amount(model.properties(setting)["peak (MPa)"][0], STRESS))
    assert_frame_equal(user.sheet("Predicted curve")[columns], model.predict(setting)[columns])

    user.go("Predict")
    pd.DataFrame({HEAT: [925, 1025], RATE: [0.05, 0.5]}).to_csv(new := tmp_path / "new.csv", index=False)
    user.drop(new)
    assert_frame_equal(user.sheet("Points of the curves")[columns], model.predict(new)[columns])

    user.go("Design")
    model.predict(setting)[columns[:2]].to_csv(wanted := tmp_path / "wanted.csv", index=False)
    user.click("Remove the goal")
    user.page.locator(".goal").wait_for(state="detached")
    user.drop(wanted)
    user.sees("Match the curve in wanted.csv")
    user.click("Find candidates")
    designed = solvus.design(model, match=wanted)
    assert_frame_equal(user.sheet("Recipes")[[HEAT, RATE]], designed[[HEAT, RATE]], check_dtype=False)

    zipfile.ZipFile(user.download("Study")).extractall("elsewhere")
    assert cli("run", "elsewhere/study.toml", "--out", "again").status == 0
    for path in (user.download("Model"), "again"):
        assert_frame_equal(solvus.load(path).predict(new), model.predict(new))


def test_recordings_from_upload_to_download(user, tmp_path):
    runs = write_welds(tmp_path)
    model, files = solvus.fit_signals(runs, "result", window=0.25), [runs, *tmp_path.glob("sound/*")]
    user.start_with(*files[1:])
    user.is_told("Recordings need a list of runs")
    user.start_with(*files)
    user.sees("12 runs, with 1 sensor")
    user.type("Window (s)", 0.25)
    user.click("Fit")
    user.sees(model.verdict()[0])

    user.go("Monitor")
    user.pick("Weld", "2: weld-1.wav")
    user.click("Replay")
    user.sees("This weld: defective")
    columns = ["start", "end", "verdict", "defect probability"]
    windows = model.predict_windows(runs).query("row == 1").reset_index()
    assert_frame_equal(user.sheet("Along the weld")[columns], windows[columns], check_dtype=False)

    soundfile.write(silent := tmp_path / "unplugged.wav", np.zeros(8000), 8000)
    user.drop(silent)
    user.page.get_by_text("The model learned from these welds").wait_for(state="detached")
    user.click("Replay")
    user.sees("This weld: no verdict")

    user.go("Predict")
    user.drop(*files)
    user.sees("Predicted 12 rows")
    columns = ["result", "verdict", "defect probability"]
    assert_frame_equal(user.sheet("Predictions")[columns], model.predict(runs)[columns], check_dtype=False)
    assert solvus.load(user.download("Model")).identity == model.identity

    user.start_with(user.download("Study"))
    user.sees("12 runs, with 1 sensor")
    assert user.page.get_by_label("Window (s)").input_value() == "0.25"
