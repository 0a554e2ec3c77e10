"""Stress and strain in a uniaxial test. Compression is counted positive."""

import numpy as np

from solvus.arrays import Array


def to_true(strain: Array, stress: Array, compression: bool) -> tuple[Array, Array]:
    """From engineering values, at constant volume. In tension this holds only until necking."""
    sign = -1 if compression else 1
    stretch = np.maximum(1 + sign * strain, 1e-6)
    return sign * np.log(stretch), stress * stretch


def to_engineering(strain: Array, stress: Array, compression: bool) -> tuple[Array, Array]:
    sign = -1 if compression else 1
    stretch = np.exp(sign * np.minimum(strain, 30))
    return sign * (stretch - 1), stress / stretch


def friction_factor(coefficient: float, diameter: float, height: float, true_strain: Array) -> Array:
    """Mean pressure over flow stress for a cylinder that slides on its platens (slab analysis, Coulomb friction)."""
    slip = coefficient * diameter / height * np.exp(1.5 * true_strain)
    return 2 * (np.expm1(slip) - slip) / slip**2


def adiabatic_share(rate: float) -> float:
    """The share of deformation heat that stays in the specimen: none up to 0.001/s, 0.95 from 1/s on."""
    return float(np.clip(0.95 * (1 + np.log10(rate) / 3), 0, 0.95))
