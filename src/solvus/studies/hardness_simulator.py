"""Simulated age hardening of Al-Sc-Zr-Si-Fe alloys.

Scandium held in solution precipitates as Al3Sc (Avrami kinetics) and coarsens (r³ ∝ t). Dislocations cut small
precipitates and bow around large ones, which makes the peak. The constants are plausible, not fitted to measurements.
"""

import numpy as np
import pandas as pd

from solvus.arrays import Array

ELEMENTS = ["Sc (wt%)", "Zr (wt%)", "Si (wt%)", "Fe (wt%)"]
PROCESS = ["Solution temperature (°C)", "Solution time (h)", "Ageing temperature (°C)", "Ageing time (h)"]
TARGET = "Hardness (HV)"
SOLIDUS = "Solidus (°C)"
ALLOYS, ROWS = 28, 492
_MEGAPASCALS_PER_HV = 9.807
_GAS_CONSTANT = 8.314


def true_hardness(recipes: pd.DataFrame) -> Array:
    """Hardness without scatter. A step that is not done is 25 °C for 0 h."""
    sc, zr, si, fe, solution_c, solution_h, ageing_c, ageing_h = recipes[ELEMENTS + PROCESS].to_numpy(float).T
    # Casting traps more scandium than is soluble; a solution treatment loses that excess but evens out zirconium.
    trapped = 0.55 * np.tanh(sc / 0.55) * (1 - 1.5 * np.maximum(si - 0.18, 0))
    homogenised = 1 - np.exp(-solution_h * _arrhenius(173e3, solution_c, 600))
    dissolved = trapped - homogenised * np.maximum(trapped - _solubility(solution_c), 0)
    active_zr = zr * (0.35 + 0.5 * homogenised)
    exposure = ageing_h * _arrhenius(173e3, ageing_c, 300)  # in hours at 300 °C
    formed = 1 - np.exp(-((exposure * (1 + 8 * si) * (0.2 + 4 * dissolved)) ** 0.9))
    zr_formed = 1 - np.exp(-ageing_h * _arrhenius(242e3, ageing_c, 400) / 3)
    precipitated = formed * np.maximum(dissolved - _solubility(ageing_c), 0) + 0.5 * zr_formed * active_zr
    relative_radius = np.cbrt(0.15 + 0.06 * exposure / (1 + 250 * active_zr))  # 1 is the size of peak strength
    strength = 2 * np.sqrt(relative_radius) / (1 + relative_radius**1.3)
    solid_solution = 22 * (dissolved * (1 - formed)) ** (2 / 3) + 9 * zr + 14 * si
    return 19 + 16 * np.sqrt(fe) + solid_solution + 98 * np.sqrt(precipitated) * strength


def simulate(seed: int = 0) -> pd.DataFrame:
    """Ageing curves as the literature has them: each alloy has its own bias, and each reading its scatter."""
    rng, recipes = np.random.default_rng(seed), []
    for alloy, rows in enumerate(np.array_split(np.arange(ROWS), ALLOYS)):
        additions = rng.uniform([0.05, 0.04, 0.02, 0.01], [0.5, 0.3, 0.25, 0.2]) * (rng.random(4) < [1, 0.5, 0.5, 0.6])
        solution = (rng.choice([600, 620, 640]), rng.choice([2, 24, 72])) if rng.random() < 0.45 else (25, 0)
        isothermal = [(c, h) for c in rng.choice([250, 300, 350, 400], 2, replace=False) for h in (0.1, 0.5, 2, 12, 72)]
        ageings = [(25, 0), *isothermal, *((c, 1) for c in (200, 275, 325, 375, 425, 475, 550))][: len(rows)]
        recipes += [(f"A{alloy + 1:02}", *additions.round(2), *solution, *ageing) for ageing in ageings]
    table = pd.DataFrame(recipes, columns=["Alloy", *ELEMENTS, *PROCESS])
    bias = rng.normal(1, 0.035, ALLOYS)[pd.factorize(table["Alloy"])[0]]
    return table.assign(**{TARGET: (true_hardness(table) * bias + rng.normal(0, 1.2, ROWS)).round(1)})


def as_published(table: pd.DataFrame) -> pd.DataFrame:
    """As collected from papers: steps listed in order with no word of their kind, and some hardness in MPa."""
    steps = table[PROCESS].to_numpy(float).reshape(-1, 2, 2)
    steps[steps[:, :, 1] == 0] = np.nan
    steps = np.where(np.isnan(steps[:, :1]), steps[:, ::-1], steps)
    headers = [f"Step {number} {part}" for number in (1, 2) for part in ("temperature (°C)", "time (h)")]
    in_megapascals = pd.factorize(table["Alloy"])[0] % 4 == 0
    return table[["Alloy", *ELEMENTS]].assign(**{
        SOLIDUS: (658 - 60 * table["Si (wt%)"]).round(),
        **dict(zip(headers, steps.reshape(-1, 4).T, strict=True)),
        TARGET: table[TARGET].mask(in_megapascals),
        "Hardness (MPa)": (table[TARGET] * _MEGAPASCALS_PER_HV).round().where(in_megapascals),
    })  # fmt: skip


def best_hardness(table: pd.DataFrame) -> float:
    """The highest true hardness within the ranges of a table's inputs."""
    from scipy.optimize import differential_evolution

    def loss(recipes: Array) -> Array:
        return -true_hardness(pd.DataFrame(recipes.T, columns=ELEMENTS + PROCESS))

    ranges = [(table[name].min(), table[name].max()) for name in ELEMENTS + PROCESS]
    settings = {"vectorized": True, "updating": "deferred", "polish": False, "tol": 1e-4, "popsize": 30, "seed": 0}
    return -float(differential_evolution(loss, ranges, **settings).fun)


def _arrhenius(energy: float, celsius: Array, reference: float) -> Array:
    return np.exp(-energy / _GAS_CONSTANT * (1 / (celsius + 273.15) - 1 / (reference + 273.15)))


def _solubility(celsius: Array) -> Array:
    """Of scandium in aluminium, in wt%."""
    return 0.36 * _arrhenius(59e3, celsius, 655)
