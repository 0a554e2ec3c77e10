"""Families of curves: their preparation, candidates, loss and properties."""
