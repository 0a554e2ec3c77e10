"""A small simulated rig: a microphone, a spectrometer and a list of hits, two seconds per weld."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import soundfile

import solvus

RATE, WAVELENGTHS = 8000, np.linspace(380, 420, 120)


def sound(seed, crack=(0, 0), seconds=2.0, rate=RATE, pitch=2500):
    times = np.arange(round(seconds * rate)) / rate
    whistle = 0.08 * np.sin(2 * np.pi * pitch * times) * ((times >= crack[0]) & (times < crack[1]))
    return (np.random.default_rng(seed).normal(0, 0.05, len(times)) + whistle).astype(np.float32)


def write_sound(path, values, rate=RATE):
    soundfile.write(path, values, rate, "FLOAT")
    return str(path)


def write_listing(path, times, amplitude=60):
    lines = [
        f"  1   0 00:00:{time:010.7f}   1   20   {10 + at}   5   300   {amplitude}" for at, time in enumerate(times)
    ]
    path.write_text("\n".join([" ID  DD HH:MM:SS.mmmuuun  CH RISE  COUN  ENER  DURATION  AMP", *lines, ""]))


def write_weld(folder, number, crack):
    names = {"mic": f"w{number}-mic.wav", "light": f"w{number}-light.npz", "ae": f"w{number}-ae.txt"}
    write_sound(folder / names["mic"], sound(number, crack))
    spectra = 100 + 500 * np.exp(-((WAVELENGTHS - 396) ** 2)) + np.random.default_rng(number).normal(0, 5, (100, 120))
    np.savez(folder / names["light"], spectra=spectra, wavelengths=WAVELENGTHS, rate=50)
    write_listing(folder / names["ae"], [0.1, *np.arange(*crack, 0.125) + 0.01])
    return names


@pytest.fixture(scope="session")
def lab():
    return SimpleNamespace(sound=sound, write_sound=write_sound, write_listing=write_listing, rate=RATE)


@pytest.fixture(scope="session")
def welds(tmp_path_factory):
    """The path of a table of twelve welds. The odd ones crack from 0.5 to 1.5 s, which is 5 to 15 mm."""
    folder, rows = tmp_path_factory.mktemp("welds"), []
    for number in range(12):
        files = write_weld(folder, number, (0.5, 1.5) if number % 2 else (0, 0))
        rows.append({"weld": number} | files | {"state": "OK"})
        rows += [{"weld": number} | files | {"state": "crack", "from (mm)": 5, "to (mm)": 15}] * (number % 2)
    pd.DataFrame(rows).to_csv(folder / "runs.csv", index=False)
    return folder / "runs.csv"


@pytest.fixture(scope="session")
def fused(welds):
    """A model of all three sensors. It is shared between tests: do not change it."""
    return solvus.fit_signals(
        welds,
        "state",
        window=0.25,
        stretches=["from (mm)", "to (mm)"],
        speed=10,
        lines={"Al": 396, "Mn": 403},
        effort="quick",
    )


@pytest.fixture(scope="session")
def sounds(tmp_path_factory):
    """A table of sixteen one-second recordings with a label and a strength for each whole run."""
    folder, rows = tmp_path_factory.mktemp("sounds"), []
    for number in range(16):
        values = sound(100 + number, (0, number % 2), seconds=1)
        rows.append({"mic": write_sound(folder / f"{number}.wav", values), "state": ("ok", "pore")[number % 2]})
    strength = 900 - 400 * (np.arange(16) % 2) + np.random.default_rng(0).normal(0, 20, 16)
    return pd.DataFrame(rows).assign(**{"strength (N)": strength})


@pytest.fixture(scope="session")
def heard(sounds):
    """A model of the microphone alone, from labels of whole runs."""
    return solvus.fit_signals(sounds, "state", window=0.25, effort="quick")
