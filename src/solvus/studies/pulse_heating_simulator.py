"""Simulated infrared readings of a magnesium strip under one pulse of current.

Beyond the laws that Solvus fits, the strip loses heat to its grips and by radiation, its properties change with
temperature, and the camera lags, is noisy and drops frames.
"""

import numpy as np
import pandas as pd

from solvus.arrays import Array

TIME, TEMPERATURE = "time (s)", "temperature (°C)"
CURRENT, DURATION = "current density (A/mm²)", "duration (ms)"
TEST = "59.5 A/mm², 1700 ms"
MATERIAL = {
    "resistivity": 6.00e-8, "specific heat": 1.00, "density": 1.83,
    "modulus": 45.0, "expansion": 27.0e-6, "yield stress": 250.0,
}  # fmt: skip
_PULSES = (  # A/mm², ms, readings
    (42.4, 3700, 1130), (45.0, 3200, 1075), (47.6, 2900, 1010), (50.1, 2500, 985), (52.4, 2300, 960),
    (54.9, 2100, 1002), (57.3, 1900, 905), (59.5, 1700, 672), (62.6, 1600, 890), (65.8, 1400, 874),
    (69.3, 1300, 851), (73.1, 1200, 837),
)  # fmt: skip
_FRAME = 1 / 30  # s
_STEPS = 10  # per frame
_NODES, _LENGTH = 29, 70.0  # mm
_DIFFUSIVITY = 60.0  # mm²/s
_DELIVERED = 0.83  # of the nominal power


def simulate(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    current, duration, readings = np.array(_PULSES).T
    start = rng.permutation(np.linspace(15.4, 22.6, len(_PULSES)))
    power = _DELIVERED * rng.normal(1, 0.008, len(_PULSES)) * current**2
    rises = _centre_rise(power, duration / 1e3, start, rng.normal(1, 0.05, len(_PULSES)), int(readings.max()))
    tests = []
    for place, (density, milliseconds, count) in enumerate(_PULSES):
        name, seen = (
            f"{density} A/mm², {milliseconds} ms",
            start[place] + rises[place, :count] + rng.normal(0, 0.25, count),
        )
        if name != TEST:
            seen[rng.integers(120, count - 5, rng.poisson(0.7))] = start[place]
        columns = {"specimen": name, CURRENT: density, DURATION: milliseconds, TIME: np.arange(count) * _FRAME}
        tests.append(pd.DataFrame({**columns, TEMPERATURE: seen}).round({TIME: 4, TEMPERATURE: 1}))
    return pd.concat(tests, ignore_index=True)


def _centre_rise(power: Array, duration: Array, start: Array, contact: Array, frames: int) -> Array:
    """Explicit finite differences along the strip, for all pulses at once."""
    step, spacing, room = _FRAME / _STEPS, _LENGTH / (_NODES - 1), start[:, None] + 273.15
    per_power = MATERIAL["resistivity"] * 1e6 / (MATERIAL["specific heat"] * MATERIAL["density"])
    rise, camera, seen = np.zeros((len(power), _NODES)), np.zeros(len(power)), np.zeros((len(power), frames))
    for tick in range((frames - 1) * _STEPS):
        on = np.clip((duration - tick * step) / step, 0, 1) * -np.expm1(-(tick + 0.5) * step / 0.02)
        padded = np.pad(rise, ((0, 0), (1, 1)), mode="edge")
        padded[:, [0, -1]] *= 1 - 0.12 * contact[:, None]  # the grips draw heat through an imperfect contact
        conduction = _DIFFUSIVITY * np.diff(padded, 2) / spacing**2
        losses = 0.0025 * np.abs(rise) ** 1.25 + 3.3e-11 * ((rise + room) ** 4 - room**4)
        heating = (per_power * power * on)[:, None] * (1 + 0.0017 * rise)
        rise += step * (heating + conduction - losses) / (1 + 0.0005 * rise)
        camera += (rise[:, _NODES // 2] - camera) * step / 0.012
        seen[:, -(-(tick + 1) // _STEPS)] = camera
    return seen
