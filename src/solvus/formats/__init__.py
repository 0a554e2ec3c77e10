"""Lab files in; results and model files out."""
