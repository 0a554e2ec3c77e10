"""Searches for the best settings of a model, scored on grouped folds."""
