"""Simulated penetration of laser lap welds between aluminium and copper.

A keyhole opens once the beam heats the surface to boiling; below that, only a shallow pool melts. The keyhole is a
moving line source (Rosenthal), which spends the absorbed power on the top sheet first and stops at the far side.
The constants are plausible, not fitted to measurements.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from solvus.arrays import Array

TOP, UPPER, LOWER = "Top metal", "Top thickness (mm)", "Bottom thickness (mm)"
SPEED, POWER, BEAM = "Speed (m/min)", "Power (kW)", "Beam diameter (µm)"
TARGET = "Penetration depth (mm)"
FULL_PENETRATION = f"[{UPPER}] + [{LOWER}]"
WELDS = 250

_STACKS = (("Al", 0.5, 0.3), ("Cu", 0.3, 0.5), ("Al", 1.0, 1.0), ("Cu", 1.0, 1.0))
_POWERS = {20: (0.7, 2.0), 83: (0.8, 3.0), 170: (1.0, 4.0), 200: (1.0, 5.0), 340: (1.5, 5.0)}  # kW, by beam
_THIN_SPEEDS, _THICK_SPEEDS = (20, 30, 40), (1, 3, 5, 10)


class _Metal(NamedTuple):
    conductivity: float  # W/(m K), when hot
    diffusivity: float  # m²/s
    melting: float  # K above the room
    boiling: float
    surface_absorption: float  # of a flat surface
    keyhole_absorption: float


_ALUMINIUM = _Metal(160, 5.5e-5, 640, 2450, 0.12, 0.75)
_COPPER = _Metal(330, 8.5e-5, 1065, 2540, 0.14, 0.70)


def true_depth(welds: pd.DataFrame) -> Array:
    """Depth in mm without scatter."""
    from scipy.special import i0e, k0e

    on_top = (welds[TOP] == "Al").to_numpy()[:, None]
    top, bottom = (_Metal(*np.where(own, _ALUMINIUM, _COPPER).T) for own in (on_top, ~on_top))
    upper, lower, speed, power, beam = welds[[UPPER, LOWER, SPEED, POWER, BEAM]].to_numpy(float).T
    speed, power, beam = speed / 60, power * 1e3, beam * 1e-6
    radius = np.hypot(beam, 80e-6) / 2  # vapour widens the narrowest keyholes

    def power_per_mm(metal: _Metal) -> Array:
        peclet = speed * radius / (2 * metal.diffusivity)
        return 2e-3 * np.pi * metal.conductivity * metal.boiling / (k0e(peclet) * i0e(peclet))

    absorbed = top.keyhole_absorption * power
    in_top = np.minimum(absorbed / power_per_mm(top), upper)
    keyhole = in_top + (absorbed - in_top * power_per_mm(top)) / power_per_mm(bottom)
    # The rise of temperature under a moving Gaussian spot.
    rise = top.surface_absorption * power / (top.conductivity * beam * np.sqrt(np.pi / 2))
    rise /= np.sqrt(1 + speed * beam / (2 * top.diffusivity))
    pool = 1e3 * beam / 2 * np.maximum(rise / top.melting - 0.5, 0)
    return np.minimum(np.where(rise < top.boiling, np.minimum(pool, keyhole), keyhole), upper + lower)


def simulate(seed: int = 0) -> pd.DataFrame:
    """Series of rising power, some welds made twice. Now and then a keyhole falters, so that repeats disagree."""
    rng, settings = np.random.default_rng(seed), []
    series = [
        (*stack, speed, beam)
        for stack in _STACKS
        for speed in (_THIN_SPEEDS if stack[1] < 1 else _THICK_SPEEDS)
        for beam in _POWERS
    ]
    for index in rng.permutation(len(series)):
        *fixed, beam = series[index]
        powers = np.linspace(*_POWERS[beam], rng.integers(4, 9)).round(1)
        settings += [(*fixed, power, beam) for power in powers for _ in range(1 + (rng.random() < 0.12))]
    welds = pd.DataFrame(settings[:WELDS], columns=[TOP, UPPER, LOWER, SPEED, POWER, BEAM])
    scatter = rng.lognormal(0, 0.04, WELDS) * np.where(rng.random(WELDS) < 0.03, 0.65, 1)
    # Scatter acts on the absorbed power, so a weld with power to spare still goes right through.
    depth = true_depth(welds.assign(**{POWER: welds[POWER] * scatter}))
    return welds.assign(**{TARGET: depth.round(3)})
