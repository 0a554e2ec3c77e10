"""Files that version 0.1.0 saved."""

from pathlib import Path

import pandas as pd
import pytest

import solvus
from solvus.studies.study import read_study

STORED = Path(__file__).parent / "format-1"
NAMES = sorted(path.stem for path in STORED.glob("*.solvus"))


@pytest.mark.parametrize("name", NAMES)
def test_a_model_predicts_what_it_did_and_writes_its_report(name, tmp_path):
    model, expected = solvus.load(STORED / f"{name}.solvus"), pd.read_csv(STORED / f"{name}.csv")
    new = solvus.read_table(read_study(STORED / f"{name}.toml").data)
    predicted = model.predict(new[:1] if model.kind == "curves" else new)
    pd.testing.assert_frame_equal(predicted[list(expected)], expected, check_dtype=False, rtol=1e-4, atol=1e-6)
    assert model.simulated
    assert model.report(tmp_path / "report.html").stat().st_size


@pytest.mark.parametrize("name", NAMES)
def test_a_study_runs_and_gives_a_model_of_the_same_things(name):
    again, stored = read_study(STORED / f"{name}.toml").run(), solvus.load(STORED / f"{name}.solvus")
    assert again.kind == stored.kind
    assert list(again.scores.index) == list(stored.scores.index)
    assert len(again.held_out) == len(stored.held_out)
