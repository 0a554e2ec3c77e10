"""Simulated compression tests of deposited Ti-6Al-4V, as the machine writes them: load and crosshead travel.

Beyond the laws that Solvus fits, the specimens harden in two stages, barrel, seat on their platens and break at
scattered strains, and the frame stretches.
"""

from itertools import product

import numpy as np
import pandas as pd

from solvus.metallurgy.tension import to_engineering

POWER, POWDER, SPEED = "power (W)", "powder (g/min)", "speed (mm/min)"
DIAMETER, HEIGHT = 6.0, 9.0  # mm
TEST = "200W-0.7-1000"
_READINGS = 224_182
_INTERVAL, _RATE = 0.05, 1e-3  # s, 1/s
_MODULUS, _COMPLIANCE = 112e3, 1.5e-3  # MPa, mm/kN


def simulate(seed: int = 0) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The index of the 80 builds, and the record of each."""
    rng = np.random.default_rng(seed)
    levels = product((160, 180, 200, 220), (0.4, 0.5, 0.6, 0.7), (850, 890, 925, 960, 1000))
    index = pd.DataFrame(levels, columns=[POWER, POWDER, SPEED])
    index.insert(
        0, "specimen", [f"{power}W-{powder}-{speed}" for power, powder, speed in index.itertuples(index=False)]
    )
    energy = np.log(index[POWER] / index[SPEED] / (190 / 925)).to_numpy()  # coarsens the laths, and takes up oxygen
    melting = np.log(index[POWER] / index[POWDER] / (190 / 0.55)).to_numpy()  # too little leaves pores
    pores = 1 / (1 + np.exp((melting + 0.33) / 0.04))
    strength = (1030 - 260 * energy + 190 * melting - 70 * pores) * rng.normal(1, 0.012, len(index))
    ductility = np.exp(-0.9 * melting - 0.8 * energy - 3 * energy**2 - 0.45 * pores + rng.normal(0, 0.07, len(index)))
    counts = np.diff(np.rint(np.cumsum(ductility) * _READINGS / ductility.sum()), prepend=0).astype(int)
    records = {
        name: _record(own, 1 + 0.8 * heat, count, rng)
        for name, own, heat, count in zip(index["specimen"], strength, energy, counts, strict=True)
    }
    return index, records


def _record(strength: float, hardening: float, count: int, rng: np.random.Generator) -> pd.DataFrame:
    plastic = 0.5 * np.linspace(0, 1, 600) ** 3
    flow = strength * (0.8 + 0.2 * -np.expm1(-plastic / 0.002)) + hardening * (
        230 * -np.expm1(-plastic / 0.03) + 420 * plastic
    )
    flow *= 1 + 0.25 * rng.normal(1, 0.2) * plastic**1.5  # barrelling
    flow, plastic = np.append(np.linspace(0, flow[0], 40, endpoint=False), flow), np.append(np.zeros(40), plastic)
    strain, stress = to_engineering(plastic + flow / _MODULUS, flow, compression=True)
    load = stress * np.pi / 4 * DIAMETER**2 / 1e3
    travel = strain * HEIGHT + _COMPLIANCE * load + rng.uniform(0.005, 0.02) * -np.expm1(-load / 1.5)
    time = np.arange(count) * _INTERVAL
    crosshead = time * _RATE * HEIGHT
    force = np.interp(crosshead, travel, load) + rng.normal(0, 0.02, count)
    force[-3:] *= (0.55, 0.1, 0.02)  # it shears through
    return pd.DataFrame({"time (s)": time, "load (kN)": -force, "crosshead (mm)": -crosshead}).round(5)
