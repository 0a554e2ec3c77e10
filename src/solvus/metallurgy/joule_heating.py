"""The temperature rise of a conductor under pulses of current. Times are in seconds."""

import numpy as np

from solvus.arrays import Array


def joule_coefficient(resistivity: float, specific_heat: float, density: float) -> float:
    """K/s per (A/mm²)² with no loss, from Ω m, J/(g K) and g/cm³."""
    return resistivity * 1e12 / (specific_heat * density * 1e6)


def thermal_stress_limit(yield_stress: float, modulus: float, expansion: float) -> float:
    """The rise in K at which a fully restrained part yields, from MPa, GPa and 1/K."""
    return yield_stress / (modulus * 1e3 * expansion)


def time_on(time: Array, duration: Array, period: Array, pulses: Array) -> Array:
    """How long the current has flowed by this time."""
    finished = np.clip(time // period, 0, pulses - 1)
    return finished * duration + np.clip(time - finished * period, 0, duration)


def heat_balance(
    time: Array, heating: Array, duration: Array, period: Array, pulses: Array, feedback: float, cooling_time: float
) -> Array:
    """The solution of dθ/dt = heating (1 + feedback θ) [while on] - θ / cooling_time, from θ = 0."""
    growth = heating * feedback - 1 / cooling_time
    growth = np.where(np.abs(growth) < 1e-9, 1e-9, growth)
    rise = np.zeros(np.broadcast(time, heating).shape)
    for pulse in range(int(np.max(pulses))):
        since, is_given = time - pulse * period, pulse < pulses
        on = np.clip(since, 0, duration) * is_given
        off = np.clip(since - duration, 0, np.where(pulse + 1 < pulses, period - duration, np.inf)) * is_given
        gain = np.expm1(np.minimum(growth * on, 20))
        rise = (rise + (rise + heating / growth) * gain) * np.exp(-off / cooling_time)
    return rise
