"""Flow stress as a function of plastic strain, temperature in kelvin and strain rate in 1/s."""

import numpy as np

from solvus.arrays import Array

GAS_CONSTANT = 8.314462618  # J/(mol K)


def voce(strain: Array, initial: Array, saturation: Array, scale: Array) -> Array:
    return saturation - (saturation - initial) * np.exp(-strain / scale)


def johnson_cook(strain: Array, kelvin: Array, rate: Array, constants: Array) -> Array:
    """The constants are A, B, n, C, m, the melting and reference temperatures, and the reference rate.

    Below the reference temperature, where T*^m is undefined, the softening continues linearly in T*.
    """
    a, b, n, c, m, melting, reference, reference_rate = constants
    homologous = np.minimum((kelvin - reference) / (melting - reference), 0.999)
    softening = np.where(homologous > 0, np.abs(homologous) ** m, homologous)
    return (a + b * strain**n) * np.maximum(1 + c * np.log(rate / reference_rate), 0.01) * (1 - softening)


def hensel_spittel_terms(strain: Array, kelvin: Array, rate: Array) -> Array:
    """What ln A, m1, m2, m3, m4, m5, m7 and m8 multiply in the logarithm of the stress, along the last axis."""
    celsius, log_rate = kelvin - 273.15, np.log(rate)
    terms = (1.0, celsius, np.log(strain), log_rate, 1 / strain, celsius * np.log1p(strain), strain, celsius * log_rate)
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def arrhenius(kelvin: Array, rate: Array, alpha: Array, n: Array, energy: Array, log_a: Array) -> Array:
    """The stress at which rate = A sinh(alpha stress)^n exp(-Q / RT), with Q in kJ/mol."""
    log_z = np.log(rate) + 1e3 * energy / (GAS_CONSTANT * kelvin)
    return np.arcsinh(np.exp(np.clip((log_z - log_a) / n, -50, 50))) / alpha
