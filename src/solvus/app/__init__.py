"""The local web app: choose, call the library, show."""
