import contextlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import numpy as np
import pandas as pd
import pytest

import solvus
from solvus.cli.main import main

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
hypothesis.settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of measured data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("the measured data is absent")
    return SHARED


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run the command line in this process, in an empty folder. Gives .status, .out and .err."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return SimpleNamespace(
            status=stop.value.code or 0, out=out.buffer.getvalue().decode(), err=err.buffer.getvalue().decode()
        )

    return run


@pytest.fixture
def program(tmp_path):
    """Run the command line as a process of its own; keyword arguments are environment variables."""

    def run(*arguments, **environment):
        command = [sys.executable, "-m", "solvus", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, cwd=tmp_path, env=os.environ | environment, check=False)

    return run


@pytest.fixture(scope="module")
def browser():
    """Playwright, driving the system's Chromium."""
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def _alloys():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.repeat(rng.uniform(0, 1, (15, 2)).round(2), 6, axis=0), columns=["Mg (wt%)", "Si (wt%)"])
    table["Temperature (°C)"] = np.tile([150, 175, 200], 30)
    table["Quench"] = np.tile(np.repeat(["air", "water"], 3), 15)
    effect = 50 * table["Mg (wt%)"] + 20 * table["Si (wt%)"] ** 2 + 10 * (table["Quench"] == "water")
    table["HV"] = (80 + effect - (table["Temperature (°C)"] - 180) ** 2 / 60 + rng.normal(0, 2, 90)).round(1)
    return table


@pytest.fixture
def alloys():
    """A simulated table: 15 alloys, each at three temperatures and two quenches, and their "HV"."""
    return _alloys()


@pytest.fixture(scope="session")
def alloy_model():
    """The default model of `alloys`. It is shared between tests: do not change it."""
    return solvus.fit(_alloys(), "HV")
