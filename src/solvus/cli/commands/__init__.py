"""Each module adds its commands with `register(app)`, and imports the library only when one runs."""
