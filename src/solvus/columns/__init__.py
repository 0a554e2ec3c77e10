"""Roles, encoding and domain of the user's columns."""
