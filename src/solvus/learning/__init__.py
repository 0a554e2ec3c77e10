"""Learners, predictors, splits, searches, the blend and its intervals. It knows no metals and no files."""
