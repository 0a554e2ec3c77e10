"""The public functions and model classes."""
