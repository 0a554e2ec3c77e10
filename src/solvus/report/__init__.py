"""A plain summary of a result, its figures, and one HTML page."""
