"""Simulated laser lap welds in Al 6014, recorded by a microphone, a spectrometer and two emission sensors.

Nothing here is measured. Sound welds run at low power with a fine beam and cracked ones at high power with a wide
beam, as in Kim, Lee and Lee (2024). Each weld has its own gains, as it has after a sensor is mounted again.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from solvus.arrays import Array
from solvus.signals.features import PAPER_LINES

SECONDS, SPEED = 5.0, 1000 / 60  # mm/s
MICROPHONE_RATE, SPECTRA_RATE, EMISSION_RATE = 204_800, 100, 500_000
GAIN, IDLE_PEAK = 40.0, 40.0  # dB: of the preamplifier, and of the largest signal while idle
WAVELENGTHS = np.linspace(275, 875, 3648)
POWERS = (400, 2000, 500, 2000, 600, 2000, 700, 2000, 550, 2000)
SENSORS = ("microphone", "spectra", "emission")
Crack = tuple[float, float]  # from when to when


def simulate(folder: Path, seed: int = 0) -> pd.DataFrame:
    """Write ten welds and an idle recording. The table has a row per weld, and one more for each crack."""
    folder.mkdir(exist_ok=True)
    rng, rows = np.random.default_rng(seed), []
    _write_emission(folder / "idle.flac", _emission(rng, 0.5, [(0.2, IDLE_PEAK, 60e3, 1e-3)]))
    for number, power in enumerate(POWERS, 1):
        start = rng.uniform(0.6, 1.8)
        crack = (start, start + rng.uniform(1.8, 3.0)) if power > 1000 else (0.0, 0.0)
        files = [
            f"weld-{number:02}-{sensor}.{kind}" for sensor, kind in zip(SENSORS, ("wav", "npz", "flac"), strict=True)
        ]
        soundfile.write(folder / files[0], _sound(rng, power, crack), MICROPHONE_RATE, "PCM_16")
        np.savez(folder / files[1], spectra=_spectra(rng, power, crack), wavelengths=WAVELENGTHS, rate=SPECTRA_RATE)
        _write_emission(folder / files[2], _emission(rng, SECONDS, _bursts(rng, crack)))
        weld = {
            "weld": number,
            **{sensor: f"{folder.name}/{file}" for sensor, file in zip(SENSORS, files, strict=True)},
        }
        weld |= {"power (W)": power, "beam diameter (µm)": 400 if power > 1000 else 100}
        rows.append(weld | {"state": "sound"})
        if crack[1]:
            rows.append(
                weld
                | {"state": "cracked", "from (mm)": round(crack[0] * SPEED, 1), "to (mm)": round(crack[1] * SPEED, 1)}
            )
    return pd.DataFrame(rows)


def _cracking(rate: float, crack: Crack) -> Array:
    times = np.arange(round(SECONDS * rate)) / rate
    return (times >= crack[0]) & (times < crack[1])


def _wander(rng: np.random.Generator, count: int, size: float) -> Array:
    """A factor near 1 that changes within tenths of a second."""
    return np.exp(np.interp(np.linspace(0, 20, count), np.arange(21), rng.normal(0, size, 21)))


def _sound(rng: np.random.Generator, power: float, crack: Crack) -> Array:
    """The keyhole's hum and hiss, and more sound between 40 and 70 kHz while the seam tears."""
    count = round(SECONDS * MICROPHONE_RATE)
    frequencies = np.fft.rfftfreq(count, 1 / MICROPHONE_RATE)

    def noise(spectrum: Array) -> Array:
        return np.fft.irfft(np.fft.rfft(rng.normal(size=count)) * spectrum) * _wander(rng, count, 0.12)

    hum = noise(1 / (1 + (frequencies / rng.normal(9e3, 800)) ** 2) + 0.08 * rng.lognormal(0, 0.15))
    tearing = noise(0.1 * np.exp(-(((frequencies - 55e3) / 12e3) ** 2))) * _cracking(MICROPHONE_RATE, crack)
    return 0.1 * (power / 1000) ** 0.4 * rng.lognormal(0, 0.15) * (hum + tearing)


def _spectra(rng: np.random.Generator, power: float, crack: Crack) -> Array:
    """Lines on the plume's glow. Magnesium evaporates more where the seam cracks."""
    count = round(SECONDS * SPECTRA_RATE)
    spectra = np.outer(_wander(rng, count, 0.1), 900 * np.exp(-(((WAVELENGTHS - 680) / 220) ** 2)))
    for name, centre in PAPER_LINES.items():
        height = {"Al": 5000, "Mg": 3000}.get(name[:2], 600) * rng.lognormal(0, 0.1) * _wander(rng, count, 0.1)
        height *= rng.lognormal(0, 0.15, count) * (1 + 0.25 * name.startswith("Mg") * _cracking(SPECTRA_RATE, crack))
        spectra += np.outer(height, np.exp(-(((WAVELENGTHS - centre) / 0.3) ** 2)))
    spectra *= (power / 1000) ** 0.7 * rng.lognormal(0, 0.15)
    return (1500 + spectra + rng.normal(0, 25, spectra.shape)).clip(0, 65535).astype(np.uint16)


def _bursts(rng: np.random.Generator, crack: Crack) -> list[tuple[float, float, float, float]]:
    """Each has a time, a peak in dB, a frequency and a decay time. Spatter rings low and long; a crack snaps."""
    spatter, cracks = (
        rng.uniform(0, SECONDS - 0.02, rng.poisson(5)),
        rng.uniform(*crack, rng.poisson(4 * np.ptp(crack))),
    )
    return [
        *((time, rng.uniform(42, 56), rng.normal(90e3, 15e3), rng.uniform(2e-4, 6e-4)) for time in spatter),
        *((time, rng.uniform(48, 74), rng.normal(170e3, 20e3), rng.uniform(8e-5, 3e-4)) for time in cracks),
    ]


def _emission(rng: np.random.Generator, seconds: float, bursts: list[tuple[float, float, float, float]]) -> Array:
    """Volts after the preamplifier. The second sensor lies further from the seam."""
    volts = 1e-4 * rng.standard_normal((round(seconds * EMISSION_RATE), 2), dtype=np.float32)
    since = np.arange(2500) / EMISSION_RATE
    for time, peak, frequency, decay in bursts:
        burst = np.sin(2 * np.pi * frequency * since) * np.exp(-since / decay) * -np.expm1(-since / 2e-5)
        burst *= 1e-6 * 10 ** ((peak + GAIN) / 20) / np.abs(burst).max()
        for channel, (delay, share) in enumerate([(0, 1.0), (10, 0.6)]):
            first = round(time * EMISSION_RATE) + delay
            volts[first : first + len(burst), channel] += share * burst
    return volts


def _write_emission(path: Path, volts: Array) -> None:
    soundfile.write(path, volts, EMISSION_RATE, "PCM_16")
