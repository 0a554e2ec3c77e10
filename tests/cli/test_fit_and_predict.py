import io
import json
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import solvus

FIT = ("fit", "alloys.csv", "--target", "HV", "--effort", "quick")
RESULTS = {"model.solvus", "report.html", "leaderboard.csv", "held-out.csv", "study.toml"}


@pytest.fixture(autouse=True)
def data_file(alloys, tmp_path):
    alloys.assign(**{"Specimen ID": [f"S{row}" for row in range(90)]}).to_csv(tmp_path / "alloys.csv", index=False)


def test_a_fit_writes_its_results_and_explains_its_choices(cli):
    done = cli(*FIT, "--out", "결과")
    assert done.status == 0
    assert {path.name for path in Path("결과").iterdir()} == RESULTS
    assert 'Left out "Specimen ID"' in done.out
    assert "Validating" in done.err and "Validating" not in done.out


def test_the_study_file_repeats_the_run_and_keeps_why_rows_were_excluded(cli, monkeypatch):
    exclusions = ("--exclude", "2,5-6: cracked: see notebook", "--exclude", "HV > 135: off scale")
    first = json.loads(cli(*FIT, *exclusions, "--seed", 3, "--json").out)
    study = tomllib.loads(Path("solvus-results/study.toml").read_text("utf-8"))
    assert study["fit"]["exclude"][0] == {"rows": [2, 5, 6], "reason": "cracked: see notebook"}
    held_out = pd.read_csv("solvus-results/held-out.csv")
    assert not held_out["row"].isin([2, 5, 6]).any() and held_out["measured"].max() <= 135
    monkeypatch.chdir("solvus-results")
    assert json.loads(cli("run", "study.toml", "--out", "again", "--json").out)["scores"] == first["scores"]


def test_a_second_run_never_overwrites_unasked(cli):
    cli(*FIT)
    before = Path("solvus-results/held-out.csv").read_bytes()
    assert cli(*FIT, "--seed", 1).status == 0 and Path("solvus-results-2/model.solvus").exists()
    refused = cli(*FIT, "--seed", 1, "--out", "solvus-results")
    assert refused.status == 2 and "--overwrite" in refused.err and "Validating" not in refused.err
    assert cli("predict", "solvus-results", "alloys.csv", "-o", "solvus-results/held-out.csv").status == 2
    assert Path("solvus-results/held-out.csv").read_bytes() == before
    assert cli(*FIT, "--seed", 1, "--out", "solvus-results", "--overwrite").status == 0
    assert Path("solvus-results/held-out.csv").read_bytes() != before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("fit", "alloys.csv", "--target", "VH (kg)"), "no column"),
        (("fit", "absent.csv", "--target", "HV"), "absent.csv"),
        ((*FIT, "--exclude", "3"), "needs a reason"),
        ((*FIT, "--out", "alloys.csv"), "is a file"),
        ((*FIT, "--folds", "1"), "at least 2 folds"),
        (("predict", "alloys.csv", "alloys.csv"), "not a Solvus model"),
        (("run", "alloys.csv"), "not a valid study file"),
        (("demo", "hardnes"), 'Did you mean "hardness"'),
    ],
)
def test_a_mistake_gets_one_message_and_status_2(cli, arguments, message):
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err and len(done.err.splitlines()) == 1
    assert [path.name for path in Path().iterdir()] == ["alloys.csv"]


@pytest.mark.parametrize(("target", "encoding"), [("경도 (HV)", "cp949"), ("깊이 (µm)", "utf-8-sig")])
def test_korean_paths_and_headers_with_output_redirected_under_cp949(program, alloys, tmp_path, target, encoding):
    table = alloys.rename(columns={"HV": target, "Quench": "냉각 방법"}).replace({"air": "공랭", "water": "수랭"})
    table.to_csv(tmp_path / "시험 결과.csv", index=False, encoding=encoding)
    korean = {"PYTHONIOENCODING": "cp949"}
    fitted = program("fit", "시험 결과.csv", "--target", target, "--effort", "quick", "--out", "모델", **korean)
    assert fitted.returncode == 0 and "냉각 방법" in fitted.stdout.decode("cp949")
    printed = program("predict", "모델/model.solvus", "시험 결과.csv", **korean).stdout
    predicted = pd.read_csv(io.BytesIO(printed), encoding=encoding)
    assert list(predicted[target]) == pytest.approx(list(solvus.load(tmp_path / "모델").predict(table)[target]), 1e-12)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "solvus", "fit", "alloys.csv", "--target", "HV", "--effort", "best"]

    def listen():  # a background job starts with Ctrl-C ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as child:
        assert "Validating" in child.stderr.readline()
        child.send_signal(signal.SIGINT)
        assert "Traceback" not in child.stderr.read()
    assert child.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["alloys.csv"]


@pytest.mark.parametrize(
    ("arguments", "barred"),
    [
        (["--help"], {"numpy", "pandas", "pydantic"}),
        (["predict", "m.solvus", "alloys.csv"], {"sklearn", "lightgbm", "xgboost", "jax", "scipy", "plotly", "pint"}),
    ],
)
def test_start_up_imports_only_what_it_needs(program, alloy_model, tmp_path, arguments, barred):
    alloy_model.save(tmp_path / "m.solvus")
    done = program(*arguments, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0 and "typer" in imported
    assert not imported & barred


def test_the_copper_database_fits_as_it_was_saved(cli, program, shared):
    data = shared / "tables/cu-alloys-ageing/original/Cu_alloys_database.csv"
    fitted = json.loads(cli("fit", data, "--target", "Hardness (HV)", "--json").out)
    assert "a new alloy" in fitted["verdict"][0]
    assert not [name for name in fitted["options"]["inputs"] if "strength" in name or "conductivity" in name]
    printed = pd.read_csv(io.BytesIO(program("predict", "solvus-results", data).stdout))
    pd.testing.assert_frame_equal(
        printed.iloc[:, :4], solvus.load("solvus-results").predict(data).iloc[:, :4], rtol=1e-12
    )
