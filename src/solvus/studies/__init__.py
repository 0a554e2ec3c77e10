"""The study file, and the built-in studies with their simulators."""
