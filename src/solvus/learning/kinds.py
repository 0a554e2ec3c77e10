"""Importing this registers every kind of predictor that a model file may hold. None needs a training library."""

from solvus.learning import estimator, kernels, predictors, scaling, trees, validation
from solvus.learning.search import record

__all__ = ["estimator", "kernels", "predictors", "record", "scaling", "trees", "validation"]
