"""Recorded runs: sensors on one clock, their windows and features, and the verdict on a part."""
