"""The models that a user can name: their families, presets and settings."""
